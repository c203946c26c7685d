const LABELS = 260;
const LABEL_HEIGHT = 16;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "11px system-ui, sans-serif" });
const points = data.points.filter((point) => !point.hidden);
const tabled = new Map(data.phrases.map((phrase) => [phrase.phrase, phrase]));
// The library reads a few HTML tags in any text that it draws.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
let chosen = null;

function extent(axis) {
  const values = points.map((point) => point.at[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - 0.04 * (high - low) - 0.5, high + 0.04 * (high - low) + 0.5];
}

// Commoner terms get labels first, wherever there is still room.
function labelsInView(holder) {
  const [[left, right], [bottom, top]] = [holder.layout.xaxis.range, holder.layout.yaxis.range];
  const first = chosen ? [chosen, ...chosen.links.map(([target]) => data.points[target])] : [];
  const placed = [];
  for (const point of [...first, ...points]) {
    const x = ((point.at[0] - left) / (right - left)) * holder.clientWidth;
    const y = ((point.at[1] - bottom) / (top - bottom)) * holder.clientHeight;
    const half = (point.width ??= ruler.measureText(point.phrase).width) / 2 + 4;
    if (point.hidden || x < half || x > holder.clientWidth - half || y < 0 || y > holder.clientHeight - 2 * LABEL_HEIGHT) continue;
    if (placed.some((other) => Math.abs(other.y - y) < LABEL_HEIGHT && Math.abs(other.x - x) < other.half + half)) continue;
    if (placed.push({ point, x, y, half }) === LABELS) break;
  }
  return placed.map(({ point }) => point);
}

function drawLabels() {
  const holder = find("#plane");
  const labelled = labelsInView(holder);
  const update = {
    x: [labelled.map((point) => point.at[0])],
    y: [labelled.map((point) => point.at[1])],
    text: [labelled.map((point) => literal(point.phrase))],
    "textfont.color": [labelled.map((point) => (point === chosen ? "#b04a00" : "#1d2430"))],
  };
  return Plotly.restyle(holder, update, holder.data.length - 1);
}

function choosePoint(point, zoom) {
  chosen = point;
  showDetail(tabled.get(point.phrase) ?? point);
  const links = point.links.map(([target, strength]) => [data.points[target], strength]).filter(([other]) => !other.hidden);
  const buttons = links.map(([other, strength]) =>
    element("button", { className: "chip", onclick: () => choosePoint(other, true) }, `${other.phrase} · ${written(strength, 2)}`),
  );
  if (buttons.length) find("#variants").append(element("p", {}, "Most alike ", ...buttons));
  const layout = {
    shapes: links.map(([other, strength]) => ({
      type: "line",
      ...{ x0: point.at[0], y0: point.at[1], x1: other.at[0], y1: other.at[1] },
      line: { width: 5 * strength ** 2, color: "rgba(176, 74, 0, 0.5)" },
    })),
  };
  for (const [axis, name] of zoom ? ["xaxis", "yaxis"].entries() : []) {
    const [low, high] = extent(axis);
    layout[`${name}.range`] = [-1, 1].map((side) => point.at[axis] + (side * (high - low)) / Math.sqrt(4 + points.length / 20));
  }
  Plotly.relayout(find("#plane"), layout);
}

async function startMap() {
  const kinds = [...new Set(points.map((point) => point.kind))];
  find("#map-kinds").append(...kinds.map((kind) => chip(kind, kind)));
  const dots = kinds.map((kind) => {
    const own = points.filter((point) => point.kind === kind);
    return {
      type: document.createElement("canvas").getContext("webgl") ? "scattergl" : "scatter",
      mode: "markers",
      x: own.map((point) => point.at[0]),
      y: own.map((point) => point.at[1]),
      text: own.map((point) => literal(point.phrase)),
      hoverinfo: "text",
      marker: { color: colourOf(kind), opacity: kind === "word" ? 0.3 : 0.7, size: own.map((point) => 2 + Math.log(point.count)), line: { width: 0 } },
      meta: kind,
    };
  });
  const labels = { type: "scatter", mode: "text", textposition: "top center", hoverinfo: "skip", textfont: { size: 11 } };
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    dragmode: "pan",
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    xaxis: { visible: false, range: extent(0) },
    yaxis: { visible: false, range: extent(1) },
  };
  const holder = await plot(find("#plane"), [...dots, labels], layout, { scrollZoom: true, doubleClick: "reset" });
  holder.on("plotly_relayout", drawLabels);
  holder.on("plotly_click", ({ points: [hit] }) => choosePoint(points.filter((point) => point.kind === hit.data.meta)[hit.pointIndex], false));
  new ResizeObserver(() => holder.clientWidth && Plotly.Plots.resize(holder)).observe(holder);
  find("#map-search").oninput = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    const found = points.find((point) => point.phrase === wanted) ?? points.find((point) => point.phrase.startsWith(wanted));
    if (!wanted) Plotly.relayout(holder, { "xaxis.range": extent(0), "yaxis.range": extent(1) });
    else if (found) choosePoint(found, true);
  };
  drawLabels();
}

function startConvergence() {
  const { bigrams, velocities, limit } = data.convergence;
  plot(find("#velocities"), [{ type: "box", x: bigrams, y: velocities, marker: { color: "#0072b2", size: 3 }, line: { width: 1 } }], {
    margin: { l: 56, r: 12, t: 12, b: 44 },
    xaxis: { title: { text: "Bigrams read" } },
    yaxis: { title: { text: "Mean velocity" }, rangemode: "tozero" },
    shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line: { dash: "dot", width: 1 } }],
  });
}
