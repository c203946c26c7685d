// A phrase's lines, the wider context of one, and its collocates.
const CONTEXT = 600;

function lineRow(line) {
  const choice = link({ "d.line": [line.number, line.start, line.end, line.name].join(":") }, { class: "choice" }, line.match);
  const onclick = ({ target }) => !target.closest("a") && !String(getSelection()) && (choice.focus(), choice.click());
  const side = (name) => h("td", { class: name }, h("span", {}, line[name]));
  return h("tr", { onclick }, h("th", { scope: "row" }, line.name), side("left"), h("td", { class: "match" }, choice), side("right"));
}

function showLines(parent, lookup) {
  const orders = [["document", "corpus order"], ["left", "words before"], ["right", "words after"], ["match", "the match"], ...(embedded ? [] : ["time", "random"])];
  const sampling = () => [numberBox("d.sample", "Sample", "all"), checkBox("d.sentences", "Sentences"), status.has_spans && checkBox("d.marked", "Only marked")];
  controls(parent, "order", () => [selectBox("d.sort", "Sort by", orders), !embedded && sampling()]);
  const options = { ...lookup, ...optionsOf(`only near sort sample sentences${option("d.near") ? " window side" : ""}`, "d.") };
  const offset = offsetOf("d.page");
  fill(part(parent, "lines"), [options, offset, status.version], async (signal) => {
    const { rows, total, caveat } = await ask("kwic", options, signal, offset, PAGE);
    const filters = [options.only && removable(options.only.replace(/^[^=]*=/, "") || "(none)", { "d.only": null, "d.page": null }), options.near && removable(`near ${options.near}`, { "d.near": null, "d.page": null })];
    const head = h("tr", {}, ["Source", "Before", "Match", "After"].map((title) => h("th", { scope: "col" }, title)));
    const direction = ["ar", "he", "fa", "ur"].includes(status.language) ? "rtl" : null;
    const table = h("table", { class: `lines chooses${options.sentences ? " sentences" : ""}`, dir: direction }, h("thead", {}, head), roving(h("tbody", { lang: status.language }, rows.map(lineRow))));
    return [h("div", { class: "row tools" }, filters, pager("d.page", total, "line"), exportMenu("kwic", options)), caveat && note(caveat), rows.length ? table : empty("No lines", caveat ? "None of those that the report holds is here." : "It doesn't occur in these documents.")];
  });
  showContext(part(parent, "context", "div", { class: "context" }), lookup.store);
}

function showContext(holder, store) {
  const [, number, start, end, name] = option("d.line")?.match(/^(\d+):(\d+):(\d+):(.*)$/s) ?? [];
  holder.hidden = !number;
  fill(holder, [option("d.line"), store, status.version], async (signal) => {
    if (!number) return [];
    const found = [Number(start), Number(end)];
    const record = await ask("document", curated({ query: name, number, store, start: Math.max(0, found[0] - CONTEXT), end: found[1] + CONTEXT }), signal);
    const open = link({ name, number, store, at: found.join("-"), page: Math.floor(found[0] / DOCUMENT_PAGE) + 1 }, { view: "document" }, "Open the document");
    const text = filled(markedText(record, { found }), { tabindex: 0 }, []);
    requestAnimationFrame(() => (text.scrollTop = (text.querySelector(".found")?.offsetTop ?? 0) - text.offsetTop - 70));
    return [h("div", { class: "row tools" }, h("strong", { class: "total" }, name), open, link({ "d.line": null }, {}, "Close")), text];
  });
}

function showCollocates(parent, lookup) {
  controls(parent, "window", () => [numberBox("d.window", "Window", "5"), selectBox("d.side", "Side", ["both", "left", "right"]), numberBox("d.min_count", "Least count", "1")]);
  showTable(part(parent, "collocates"), "collocates", { exact: false, ...lookup, ...optionsOf("only window side sort min_count", "d.") }, {
    ...{ prefix: "d.", noun: "collocate", sort: "log_dice", columns: ["collocate", "count", "left", "right", "log_dice", "pmi", "t", "g2"] },
    choose: (row) => ({ "d.near": row.collocate, "d.tab": null, "d.sort": null, "d.page": null }),
  });
}
