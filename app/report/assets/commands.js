// The command that gives the same result as a question.
const quoted = (text) => (/^[\w./:,=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function commandOf(name, { query, store = status.store, start, end, ...options }) {
  const words = { map: ["embed", store, "-o", "map.parquet"], explain: ["phrases", store], label: [name], check: [name] }[name] ?? [name, store];
  if (name === "explain") [options.explain, query] = [query, undefined];
  if (name === "label" && status.model) options.model = status.model;
  if (name === "label" && status.language !== "en") options.store = store;
  if (name === "collocates" && !options.exact) options.no_exact = true;
  if (options.lexicon) options.lexicon = name === "map" ? null : status.lexicon;
  for (const [own, values] of Object.entries(options)) {
    const flag = `--${own.replaceAll("_", "-")}`;
    for (const value of [values || []].flat()) words.push(...(value === true ? [flag] : [flag, String(value)]));
  }
  if (query?.startsWith("-")) words.push("--", query);
  else if (query) words.splice(2, 0, query);
  return ["setphrase", ...words].map(quoted).join(" ");
}

function commandBox(name, options) {
  const text = name === "convergence" ? `setphrase.Store(${JSON.stringify(status.store)}).convergence()` : commandOf(name, options);
  const copy = () => navigator.clipboard.writeText(text).then(() => announce("Copied."), () => announce("Select the command to copy it."));
  return h("div", { class: "command" }, h("code", {}, text), button("Copy", copy));
}

// A small menu that folds away, so that a table's own rows stay near.
const menu = (title, ...content) => h("details", { class: "menu", name: "menu" }, h("summary", { "data-id": title }, title), h("div", {}, content));

function exportMenu(name, options, plot) {
  const formats = embedded ? [["CSV", "csv"]] : [["CSV", "csv"], ["Excel", "xlsx"]];
  const buttons = formats.map(([title, format]) => button(title, () => exportAnswer(name, options, format)));
  if (plot) buttons.unshift(button("SVG", () => savePlot(name, plot)));
  return menu("Export", h("div", { class: "row" }, buttons), name !== "lexicon" && [note("The same from a terminal:"), commandBox(name, options)]);
}
