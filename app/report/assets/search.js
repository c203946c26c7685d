// Searches of the whole text, and word sketches.
const EXAMPLES = [
  ["take into account", "a phrase, in any inflection"],
  ["in the * of", "any word in a slot"],
  ["govern*", "the start of a word"],
  ['[lemma="make"] []{0,2} [pos="NOUN"]', "CQL, over lemmas and tags"],
];

function searchView(list) {
  controls(list, "controls", () => [queryForm("q", "A phrase or CQL", "Search", h("input", { type: "search", placeholder: "A phrase, or CQL", autofocus: true })), checkBox("exact", "Only as written")]);
  wherePicker(list);
  const examples = () => h("dl", { class: "examples" }, EXAMPLES.map(([q, meaning]) => [h("dt", {}, link({ q }, {}, h("code", {}, q))), h("dd", {}, meaning)]));
  const [help, results] = [part(list, "help"), part(list, "results", "div", { class: "evidence" })];
  fill(help, 0, examples);
  [help.hidden, results.hidden] = [Boolean(option("q")), !option("q")];
  if (option("q")) showEvidence(results, optionsOf("exact"));
}

function relationCard(relation, rows, { query, vs }) {
  const choose = (row) => ({ q: vs && row.vs_count > row.count ? vs : query, "d.relation": relation, "d.collocate": row.collocate });
  const table = tableOf(rows, vs ? ["collocate", "count", "vs_count", "difference"] : ["collocate", "count", "log_dice"], { choose });
  return h("section", { class: "card" }, h("h2", {}, titled(relation)), table);
}

function sketchView(list) {
  const tags = [["", "any"], ["VERB", "verb"], ["NOUN", "noun"], ["ADJ", "adjective"], ["ADV", "adverb"], ["ADP", "preposition"]];
  controls(list, "controls", () => [queryForm("query", "A lemma", "Sketch", h("input", { type: "search", placeholder: "A lemma, such as make" })), selectBox("pos", "As", tags), textBox("vs", "B: against", "a lemma"), numberBox("top", "Rows", "25")]);
  wherePicker(list);
  const options = optionsOf("query pos vs top where");
  fill(part(list, "sketch", "div", { class: "scrolls" }), [options, status.version], async (signal) => {
    if (!options.query) return empty("What does a word go with?", "A sketch lists its usual objects, subjects, modifiers and prepositions.");
    const { rows } = await ask("sketch", options, signal);
    if (!rows.length) return empty(`“${options.query}” has no relations here`, "Give its dictionary form. Outside English, a sketch needs a scan with --spacy.");
    const cards = [...Map.groupBy(rows, (row) => row.relation)].map(([relation, own]) => relationCard(relation, own, options));
    return [h("div", { class: "row tools" }, h("span", { class: "total" }, counted(rows.length, "collocate")), exportMenu("sketch", options)), h("div", { class: "cards" }, cards)];
  });
  return { ...optionsOf("relation collocate", "d."), ...optionsOf("pos") };
}
