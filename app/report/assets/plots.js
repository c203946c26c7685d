// The library is stored compressed, and the table doesn't wait for it.
const plotlyLoaded = (async () => {
  const bytes = Uint8Array.from(atob(find("script#plotly").textContent), (letter) => letter.charCodeAt(0));
  const source = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
  document.head.append(element("script", { textContent: await source.text() }));
})();

const colourOf = (kind) => `rgb(${data.kinds.find((entry) => entry.name === kind)?.colour ?? [90, 100, 115]})`;

async function plot(holder, traces, layout, config = {}) {
  await plotlyLoaded;
  const defaults = {
    margin: { l: 40, r: 12, t: 6, b: 24 },
    font: { family: "system-ui, sans-serif", size: 11, color: "#616b7c" },
    showlegend: false,
  };
  return Plotly.react(holder, traces, { ...defaults, ...layout }, { displayModeBar: false, responsive: true, ...config });
}

function plotUses(phrase) {
  find("#plots").hidden = !phrase.spread;
  find("#trend").parentNode.hidden = !data.timeline;
  if (!phrase.spread) return;
  const marker = { color: colourOf(phrase.kind) };
  const yaxis = { fixedrange: true, rangemode: "tozero", gridcolor: "#eef0f3", nticks: 4 };
  const step = 100 / phrase.spread.length;
  plot(
    find("#spread"),
    [{ type: "bar", x0: step / 2, dx: step, y: phrase.spread, marker, hoverinfo: "y" }],
    { xaxis: { range: [0, 100], ticksuffix: "%", fixedrange: true }, yaxis },
  );
  if (!data.timeline) return;
  const { starts, words } = data.timeline;
  const y = phrase.trend.map((count, at) => (words[at] ? (1e6 * count) / words[at] : null));
  plot(
    find("#trend"),
    [{ mode: "lines+markers", x: starts, y, marker: { ...marker, size: 4 }, hovertemplate: "%{x}: %{y:.1f}<extra></extra>" }],
    { xaxis: { fixedrange: true, showgrid: false, nticks: 4 }, yaxis: { ...yaxis } },
  );
}
