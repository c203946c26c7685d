// The corpus's documents, and text that is pasted in.
const DOCUMENT_PAGE = 200_000;

function documentsView(list) {
  const fields = status.fields.map((field) => field.name);
  const hasProfiles = status.has_spans && (!embedded || data.tables.profile);
  const profiles = [["document", "profiles of documents"], ...(embedded ? [] : fields.map((name) => [name, `profiles by ${name}`]))];
  const references = () => option("by") && status.others.length > 0 && selectBox("reference", "Reference", [["", "none"], ...status.others.map((name) => [name, name])]);
  const by = hasProfiles && option("by");
  const show = () => filled(selectBox("by", "Show", [["", "the list"], ...profiles]), { onchange: () => go({ sort: null }, { quietly: true }) }, []);
  controls(list, "controls", () => [!by && searchBox("search", "Find a document by name"), hasProfiles && show(), references()], [by, fields]);
  wherePicker(list);
  const open = (row) => ({ view: "document", name: row.document ?? row.name, number: row.number });
  if (!by) return void showTable(part(list, "table"), "contents", optionsOf("search sort where"), { noun: "document", choose: open, columns: ["name", "words", ...new Set(["group", "time", ...fields.slice(0, 6)])] });
  const choose = by === "document" ? open : (row) => ({ by: null, sort: null, page: null, where: `${by}=${row[by] ?? ""}` });
  const kinds = status.kinds.filter((kind) => !kind.hidden).map((kind) => kind.name);
  showTable(part(list, "table"), "profile", { by, ...optionsOf("sort where reference") }, { choose, columns: [by, "documents", "words", "coverage", "types_per_thousand", ...kinds] });
}

function documentView(list) {
  const page = Math.max(1, Math.floor(option("page")) || 1);
  const options = curated({ query: option("name"), ...optionsOf("number store") });
  const found = option("at")?.split("-").map(Number);
  fill(part(list, "document", "article", { class: "scrolls" }), [options, page, found, status.version], async (signal) => {
    const record = await ask("document", { ...options, start: (page - 1) * DOCUMENT_PAGE, end: page * DOCUMENT_PAGE }, signal);
    const fields = Object.entries({ group: record.group, ...record.metadata }).filter(([, value]) => value);
    const chips = fields.map(([name, value]) => link({ where: `${name}=${value}` }, { view: "documents", class: "chip" }, h("small", {}, name), shortened(String(value), 60)));
    const profile = h("div", {});
    if (status.has_spans && !options.store) showProfile(profile, record);
    requestAnimationFrame(() => list.querySelector(".found")?.scrollIntoView({ block: "center" }));
    return [
      h("h2", {}, record.name),
      roving(h("div", { class: "chips" }, record.time && h("span", { class: "chip" }, dateOf(record.time)), chips)),
      profile,
      h("div", { class: "row tools" }, pager("page", record.length, "character", DOCUMENT_PAGE), exportMenu("document", options)),
      record.spans.length ? legend(record.spans) : note(status.has_spans ? "Nothing is marked in it." : "Nothing is marked, as the corpus was scanned without labels."),
      markedText(record, { choose: chooseSpan, found }),
    ];
  });
  return { listed: true, ...optionsOf("store") };
}

function showProfile(holder, record) {
  const figures = (row) => ["words", "coverage", "spans", "types_per_thousand"].map((name) => h("div", { title: columnOf(name)[1] }, h("dt", {}, columnOf(name)[0]), h("dd", {}, cellOf(name, row[name]))));
  fill(holder, 0, async (signal) => {
    const rows = embedded ? data.tables.profile?.rows : record.id && (await ask("profile", { where: [`id=${record.id}`] }, signal)).rows;
    const row = rows?.find((own) => own.number === record.number);
    return row && h("dl", { class: "figures" }, figures(row));
  });
}

function textView(list) {
  const box = () => h("textarea", { rows: 5, placeholder: "Paste some text, to see its expressions and any near misses", maxlength: 100_000 });
  controls(list, "controls", () => queryForm("text", "Your text", "Mark it", box()));
  const text = option("text");
  const results = part(list, "results", "div", { class: "scrolls" });
  const [labelling, checking] = [part(results, "marks"), part(results, "misses")];
  fill(labelling, [text, status.version], async (signal) => {
    if (!text) return [];
    const options = curated({ text });
    const record = await ask("label", options, signal);
    const tools = h("div", { class: "row tools" }, h("span", { class: "total" }, counted(record.spans.length, "expression")), exportMenu("label", options));
    return [tools, legend(record.spans), markedText(record, { choose: chooseSpan })];
  });
  checking.hidden = !text || status.language !== "en";
  const how = { noun: "possible slip", isFixed: true, columns: ["found", "suggestion", "problem"], choose: choosePhrase, none: () => note("No near miss of a known expression was found.") };
  if (!checking.hidden) showTable(checking, "check", { text }, how);
  return { listed: true };
}
