const COLUMNS = [
  { key: "phrase", label: "Phrase" },
  { key: "kind", label: "Kind" },
  { key: "count", label: "Count", digits: 0 },
  { key: "per_million", label: "Per million", digits: 1 },
  { key: "documents", label: "Documents", digits: 0 },
  { key: "dp", label: "DP", digits: 2, title: "Gries's dispersion: 0 is even, 1 is clumped" },
  { key: "npmi", label: "NPMI", digits: 2, title: "Normalised pointwise mutual information" },
  { key: "salience", label: "Salience", digits: 1, title: "How firmly it holds together, and how widely it is used" },
];
// Rows are made as they are scrolled to.
const PAGE = 100;
const backwards = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).reverse().join(" ").trim();
const LINE_ORDERS = [
  { label: "corpus order", key: () => "" },
  { label: "left", key: (line) => backwards(line[1]) },
  { label: "right", key: (line) => line[3].toLowerCase().replace(/^[^\p{L}\p{N}]+/u, "") },
];
const view = { kinds: [], sort: "salience", descending: true, rows: [], selected: null };
const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b);

function showLines(phrase, order) {
  const lines = [...phrase.lines].sort((a, b) => compare(order.key(a), order.key(b)));
  find("#lines").replaceChildren(
    ...lines.map(([id, left, match, right]) =>
      element(
        "tr",
        {},
        element("td", { title: id }, id),
        element("td", {}, element("span", {}, left)),
        element("td", {}, element("b", {}, match), right),
      ),
    ),
  );
}

function showDetail(phrase) {
  view.selected = phrase;
  find("#detail").hidden = false;
  find("#detail h2").replaceChildren(phrase.phrase, chip(phrase.kind, phrase.kind), element("small", {}, ` ${phrase.meaning ?? ""}`));
  find("#figures").textContent = phrase.spread
    ? `${written(phrase.count)} uses in ${written(phrase.documents)} documents; ${written(phrase.independent)} outside ` +
      `longer phrases. logDice ${written(phrase.log_dice, 1)}, G² ${written(phrase.g2)}.`
    : `${written(phrase.count)} uses.`;
  find("#variants").replaceChildren(
    ...[["Variants ", phrase.variants], ["Fillers ", phrase.fillers]]
      .filter(([, items]) => items)
      .map(([label, items]) => element("p", {}, label, ...items.map(([text, count]) => chip(`${text} · ${written(count)}`)))),
  );
  choice(find("#orders"), LINE_ORDERS, (order) => showLines(phrase, order));
  showLines(phrase, LINE_ORDERS[0]);
  find("#sampled").textContent =
    phrase.lines.length < phrase.count ? `A random ${phrase.lines.length} of its uses. setphrase kwic lists them all.` : "";
  plotUses(phrase);
}

function rowOf(phrase) {
  const cells = COLUMNS.map(({ key, digits }) =>
    element("td", {}, key === "kind" ? chip(phrase.kind, phrase.kind) : key === "phrase" ? phrase.phrase : written(phrase[key], digits)),
  );
  const row = element("tr", { tabIndex: 0, ariaSelected: phrase === view.selected }, ...cells);
  row.onfocus = () => {
    for (const other of row.parentNode.children) other.ariaSelected = other === row;
    showDetail(phrase);
  };
  row.onclick = () => row.focus();
  row.onkeydown = (event) => {
    const next = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  };
  return row;
}

function addRows() {
  const body = find("#table tbody");
  body.append(...view.rows.slice(body.children.length, body.children.length + PAGE).map(rowOf));
}

function showTable() {
  const wanted = find("#search").value.trim().toLowerCase();
  const holds = (phrase) => [phrase.phrase.toLowerCase(), ...phrase.variants.map(([text]) => text)].some((text) => text.includes(wanted));
  view.rows = data.phrases.filter((phrase) => view.kinds.includes(phrase.kind) && holds(phrase));
  view.rows.sort((a, b) => compare(a[view.sort], b[view.sort]) * (view.descending ? -1 : 1));
  COLUMNS.forEach(({ key }, at) => {
    find("#table thead tr").children[at].ariaSort = key !== view.sort ? "none" : view.descending ? "descending" : "ascending";
  });
  find("#table tbody").replaceChildren();
  find("#phrases .scroller").scrollTop = 0;
  addRows();
  const left = data.facts.phrases - data.phrases.length;
  find("#shown").textContent =
    `${written(view.rows.length)} shown.` + (left ? ` This page leaves out ${written(left)} less salient phrases, which setphrase phrases lists.` : "");
}

function startTable() {
  const headings = COLUMNS.map(({ key, label, digits, title = "" }) => {
    const heading = element("th", { title }, element("button", {}, label));
    heading.onclick = () => {
      view.descending = view.sort === key ? !view.descending : digits !== undefined;
      view.sort = key;
      showTable();
    };
    return heading;
  });
  find("#table thead").append(element("tr", {}, ...headings));
  const options = [
    { label: "all expressions", kinds: data.kinds.filter((kind) => !kind.hidden).map((kind) => kind.name) },
    ...data.kinds.map(({ name, rows }) => ({ label: `${name} ${written(rows)}`, className: name, kinds: [name] })),
  ];
  const choose = (option) => {
    view.kinds = option.kinds;
    showTable();
  };
  choice(find("#kinds"), options, choose);
  find("#search").oninput = showTable;
  find("#phrases .scroller").onscroll = ({ target }) => {
    if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows();
  };
  const first = data.phrases.find((phrase) => options[0].kinds.includes(phrase.kind));
  if (first) showDetail(first);
  choose(options[0]);
}
