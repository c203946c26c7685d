// Plots are plain SVG, in which each bar or point is a link.
const label = (x, y, text, anchor = "start", attributes = {}) => shape("text", { x, y, "text-anchor": anchor, ...attributes }, text);
const rule = (x1, y1, x2, y2, kind = "grid") => shape("line", { x1, y1, x2, y2, class: kind });
const canvas = (width, height, title, ...content) => roving(shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title }, content));
const plotLink = (changes, title, ...content) => link(changes, { tag: shape, class: "choice" }, shape("title", {}, title), content);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function savePlot(name, plot) {
  const copy = plot.cloneNode(true);
  // Its look is written into it, in the light scheme's colours.
  document.documentElement.classList.add("light");
  const originals = plot.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((node, at) => {
    const style = getComputedStyle(originals[at]);
    for (const own of ["fill", "stroke", "stroke-width", "stroke-dasharray", "paint-order", "opacity", "font-size", "font-family"]) node.setAttribute(own, style.getPropertyValue(own));
    for (const own of ["href", "style", "class", "tabindex", "data-id"]) node.removeAttribute(own);
  });
  document.documentElement.classList.remove("light");
  save(`${name}.svg`, new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
}

function binTitle(row) {
  const rate = row.per_million == null ? "" : `, ${decimal(row.per_million)} per million words`;
  return `${row.value ?? "(none)"}: ${counted(row.count, "use")} in ${counted(row.documents, "document")}${rate}`;
}

// Upright bars, for stretches of the text or periods of time. Heights are rates where those are known.
function columnChart(rows, title, choose, hasPeriods) {
  const [width, top, bottom, left] = [340, 16, 84, hasPeriods ? 32 : 4];
  const size = (row) => row.per_million ?? row.count;
  const [most, step] = [Math.max(1e-9, ...rows.map(size)), (width - left) / rows.length];
  const every = hasPeriods ? Math.ceil((6 * Math.max(...rows.map((row) => row.value.length)) + 12) / step) : rows.length / 5;
  const bars = rows.map((row, at) => {
    const [x, height] = [left + at * step, ((bottom - top) * size(row)) / most];
    const bar = shape("rect", { x: x + 0.1 * step, y: bottom - height, width: 0.8 * step, height, class: "bar" });
    const count = hasPeriods && step > 5 * String(row.count).length && label(x + step / 2, bottom - height - 3, row.count, "middle", { class: "small" });
    const name = at % every === 0 && x < width - 0.7 * every * step && [rule(x, bottom, x, bottom + 4, "axis"), label(x, bottom + 15, hasPeriods ? row.value : `${(100 * at) / rows.length}%`)];
    return [row.count > 0 && plotLink(choose(row), binTitle(row), shape("rect", { x, y: 0, width: step, height: bottom, class: "target" }), bar, count), name];
  });
  const scale = hasPeriods ? [label(left - 4, top + 3, decimal(most), "end"), label(left - 4, bottom, "0", "end")] : label(left, 9, `at most ${whole(Math.round(most))}`);
  return canvas(width, bottom + 20, title, rule(left, top, width, top), rule(left, bottom, width, bottom, "axis"), scale, bars);
}

function barChart(rows, title, choose) {
  const [width, left, step] = [340, 96, 19];
  const most = Math.max(1e-9, ...rows.map((row) => row.per_million));
  const bars = rows.map((row, at) => {
    const [y, size] = [at * step, ((width - left - 92) * row.per_million) / most];
    const texts = [label(left - 6, y + 13, shortened(row.value ?? "(none)", 16), "end"), label(left + size + 5, y + 13, `${decimal(row.per_million)} (${whole(row.count)})`)];
    return plotLink(choose(row), binTitle(row), shape("rect", { x: 0, y, width, height: step, class: "target" }), shape("rect", { x: left, y: y + 3, width: size, height: 12, class: "bar" }), texts);
  });
  return canvas(width, step * rows.length, title, bars);
}

// Each gets its label, in the order given, if there is still room for it.
function placeLabels(points, width, height, most) {
  const placed = [];
  for (const point of points) {
    const half = 3.3 * point.text.length + 5;
    if (point.x < half || point.x > width - half || point.y < 18 || point.y > height) continue;
    if (placed.some((other) => Math.abs(other.y - point.y) < 20 && Math.abs(other.x - point.x) < other.half + half)) continue;
    if (placed.push(Object.assign(point, { half })) === most) break;
  }
  return new Set(placed);
}

// Labelled points are drawn last, so that a click on a label is never one on another point.
function scatterPoints(points, width, height, most) {
  const named = placeLabels(points, width, height, most);
  const draw = (point) => {
    const dot = shape("circle", { cx: point.x.toFixed(1), cy: point.y.toFixed(1), r: point.r ?? 3, class: "dot", "--c": colourOf(point.kind) });
    const box = named.has(point) && shape("rect", { x: point.x - point.half, y: point.y - 17, width: 2 * point.half, height: 16, class: "target" });
    return plotLink({ q: point.text }, point.title, dot, box && [box, label(point.x, point.y - 5, point.text, "middle", { class: "name" })]);
  };
  return [...points.filter((point) => !named.has(point)), ...[...named].reverse()].map(draw);
}

function figure(title, plot, name, options, ...tools) {
  return h("figure", {}, h("figcaption", { class: "row tools" }, h("span", { class: "total" }, title, tools), exportMenu(name, options, plot)), plot);
}
