// Two groups of documents, or two stores.
const PLOTTED = 150;

function keynessPlot(rows, names) {
  const [width, height, left, bottom] = [600, 300, 44, 268];
  const rates = rows.flatMap((row) => [row.per_million, row.vs_per_million]).filter(Boolean);
  // A rate of 0 is drawn at the edge.
  const [low, high] = [Math.min(...rates) / 2, Math.max(...rates) * 1.6].map(Math.log10);
  const share = (rate) => Math.max(0.01, (Math.log10(rate) - low) / (high - low));
  const [x, y] = [(rate) => left + share(rate) * (width - left), (rate) => bottom * (1 - share(rate))];
  const ticks = [0.1, 1, 10, 100, 1e3, 1e4, 1e5].filter((rate) => low < Math.log10(rate) && Math.log10(rate) < high);
  const grid = ticks.map((rate) => [rule(left, y(rate), width, y(rate)), rule(x(rate), 0, x(rate), bottom), label(left - 4, y(rate) + 3, whole(rate), "end"), label(x(rate), bottom + 13, whole(rate), "middle")]);
  const point = (row) => ({ text: row.phrase, kind: row.kind ?? "bundle", x: x(row.vs_per_million), y: y(row.per_million), title: `${row.phrase}: ${whole(row.count)} against ${whole(row.vs_count)}` });
  const points = rows.toSorted((a, b) => Math.abs(b.g2) - Math.abs(a.g2)).map(point);
  const axes = [label(width, height - 3, `B: ${shortened(names[1], 60)}`, "end"), label(left + 4, 11, `A: ${shortened(names[0], 60)}`)];
  return canvas(width, height, "Rates on both sides", grid, rule(left, bottom, width, 0, "axis even"), axes, scatterPoints(points, width, bottom, 24));
}

function compareView(list) {
  const field = status.fields.find((own) => own.size > 1);
  if (!route.options.size && field) {
    return void go({ where: `${field.name}=${field.values[0]}`, vs_where: `${field.name}=${field.values[1]}` }, { quietly: true });
  }
  wherePicker(list, "where", "A");
  wherePicker(list, "vs_where", "B");
  const stores = () => status.others.length > 0 && selectBox("vs", "B is in", [["", "this store"], ...status.others.map((name) => [name, name])]);
  controls(list, "controls", () => [searchBox("search", "Search the comparison"), stores(), selectBox("list", "List", ["phrases", "bundles"])], status.others);
  const [name, { where, vs_where, vs }] = [option("list") ?? "phrases", optionsOf("where vs_where vs")];
  const holder = part(list, "table");
  if (!vs && !(where && vs_where)) {
    const advice = field || status.others.length ? "Pick documents for A and for B, or another store." : "Put the files in subfolders, give them fields with --metadata, or start with --vs STORE.";
    return void fill(holder, advice, () => empty("Choose two sides", advice));
  }
  const names = [where?.join(", ") ?? status.title, [vs, vs_where?.join(", ")].filter(Boolean).join(": ")];
  const options = (name === "phrases" ? curated : Object)(optionsOf(`where vs_where vs search sort${name === "phrases" ? " kind" : ""}`));
  const above = async (answer, signal) => {
    const ends = await Promise.all(["g2", "g2:asc"].map((sort) => ask(name, { ...options, sort }, signal, 0, PLOTTED)));
    const rows = [...new Map(ends.flatMap((end) => end.rows).map((row) => [row.phrase, row])).values()];
    const plot = rows.length > 0 && figure(`Uses per million of the ${whole(rows.length)} most distinctive`, keynessPlot(rows, names), name, options);
    return [plot, answer.kinds && kindChips(answer.kinds), tabs("sort", [["g2", "Typical of A"], ["g2:asc", "Typical of B"]], { page: null })];
  };
  const choose = (row) => ({ q: row.phrase, "d.of": row.g2 < 0 ? "b" : null });
  showTable(holder, name, options, { noun: name.slice(0, -1), sort: "g2", above, choose, columns: ["phrase", "count", "vs_count", "per_million", "vs_per_million", "log_ratio", "g2"] });
  const side = option("d.of") ? { where: vs_where, store: vs } : { where };
  return { ...side, ...(name === "phrases" ? { listed: true } : { exact: true, whole_words: true }), sides: names };
}
