// A table that the server sorts and pages. Its tools come first, so that Tab leads from a row to its details.
const PAGE = 100;

function pager(name, total, noun, size = PAGE) {
  const [page, pages] = [Number(option(name) ?? 1), Math.ceil(total / size)];
  const turn = (to) => go({ [name]: to > 1 ? Math.min(pages, Math.floor(to)) : null });
  const input = h("input", { type: "number", min: 1, max: pages, value: page, "aria-label": "Page", "data-id": name, onchange: ({ target }) => turn(target.value) });
  const step = (text, title, to) => button(text, () => turn(to), { "aria-label": title, disabled: to < 1 || to > Math.max(pages, page - 1) });
  return [
    h("span", { class: "total", role: "status" }, counted(total, noun)),
    (pages > 1 || page > 1) && h("span", { class: "pager" }, step("‹", "Previous page", page - 1), input, `of ${whole(pages)}`, step("›", "Next page", page + 1)),
  ];
}

const offsetOf = (name) => PAGE * Math.max(0, Math.floor(Number(option(name)) - 1) || 0);

function heading(name, isText, prefix, usual) {
  const [title, meaning] = columnOf(name);
  const [, sortedBy, way] = (option(`${prefix}sort`) ?? usual ?? "").match(/^(.*?)(?::(asc|desc))?$/s);
  const isRising = way ? way === "asc" : isText;
  const sort = sortedBy !== name ? name : `${name}:${isRising ? "desc" : "asc"}`;
  const attributes = { scope: "col", class: isText ? null : "number", title: meaning, "aria-sort": sortedBy === name && (isRising ? "ascending" : "descending") };
  return h("th", attributes, prefix == null ? title : link({ [`${prefix}sort`]: sort, [`${prefix}page`]: null }, { "data-id": name }, title));
}

// `choose` gives the options that a row sets, or those and another view.
function tableOf(rows, columns, { choose, prefix, sort, mark, isFixed }) {
  const sample = (name) => rows.find((row) => row[name] != null)?.[name];
  const isText = columns.map((name) => typeof sample(name) !== "number");
  const head = columns.map((name, at) => heading(name, isText[at], isFixed || Array.isArray(sample(name)) ? null : prefix, sort));
  const body = rows.map((row, number) => {
    const cells = columns.map((name) => cellOf(name, row[name]));
    const { view, ...changes } = choose?.(row) ?? {};
    const first = choose && link(changes, { class: "choice", view }, cells[0] || "(none)");
    const onclick = ({ target }) => first && !target.closest("a") && !String(getSelection()) && (first.focus(), first.click());
    const rest = cells.slice(1).map((cell, at) => h("td", { class: isText[at + 1] ? null : "number" }, cell));
    return h("tr", { onclick }, h("th", { scope: "row", dir: "auto" }, first || cells[0], mark?.(number)), rest);
  });
  const table = h("table", { class: choose && "chooses" }, h("thead", {}, roving(h("tr", {}, head))), roving(h("tbody", {}, body)));
  return h("div", { class: "scroller", tabindex: choose ? null : 0 }, table);
}

function columnsMenu(columns, prefix) {
  const meanings = columns.filter((name) => columnOf(name)[1]).map((name) => [h("dt", {}, columnOf(name)[0]), h("dd", {}, columnOf(name)[1])]);
  const isAll = option(`${prefix}columns`);
  return menu("Columns", link({ [`${prefix}columns`]: isAll ? null : "all" }, { "data-id": "Columns" }, isAll ? "Show the main columns" : "Show every column"), h("dl", {}, meanings));
}

// Shows a page of a question's answer. `above` and `none` are given that answer.
function showTable(holder, name, options, { columns, noun = "row", above, none, prefix = "", ...how }) {
  const offset = offsetOf(`${prefix}page`);
  holder.classList.add("listing");
  fill(holder, [name, options, offset, option(`${prefix}columns`), status.version], async (signal) => {
    const answer = await ask(name, options, signal, offset, PAGE);
    const main = (columns ?? answer.columns).filter((own, at) => answer.columns.includes(own) && (!at || answer.rows.some((row) => row[own] != null)));
    const shown = option(`${prefix}columns`) ? [...new Set([...main, ...answer.columns])] : main;
    const mark = (at) => answer.accepted?.[at] && h("span", { class: "accepted", title: "In your lexicon" }, " ✓");
    return [
      await above?.(answer, signal),
      h("div", { class: "row tools" }, pager(`${prefix}page`, answer.total, noun), columnsMenu(shown, prefix), exportMenu(name, options)),
      answer.caveat && note(answer.caveat),
      answer.rows.length ? tableOf(answer.rows, shown, { prefix, mark, ...how }) : answer.total ? empty("This page is past the end") : ((await none?.(answer, signal)) ?? empty(`No ${noun} meets these filters`)),
    ];
  });
}
