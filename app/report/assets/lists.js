// The lists. A view fills the list's pane, and returns which uses its details are about.
const choosePhrase = (row) => ({ q: row.phrase });
const moreFilters = (...inputs) => menu("Filters", h("div", { class: "row" }, inputs));
const searchInstead = () => !embedded && option("search") && link({ q: option("search") }, { view: "search" }, `Search the text for “${option("search")}”`);

async function whyNoPhrases(options, signal) {
  const { total, rows } = await ask("phrases", { ...options, kind: ["all"] }, signal, 0, PAGE);
  const kinds = [...new Set(rows.map((row) => row.kind))];
  if (total) return empty(`${counted(total, "row")} of another kind`, `These filters hide the kind ${kinds.map(spaced).join(", ")}. `, link({ kind: "all", page: null }, {}, "Show every kind"));
  if (!status.words) return empty("The corpus has no words");
  const isFiltered = Object.keys(options).some((name) => name !== "lexicon");
  return empty(isFiltered ? "No listed phrase meets these filters" : "No phrase recurs often enough to be listed", searchInstead());
}

function phrasesView(list) {
  const limits = () => [numberBox("min_count", "Least count"), numberBox("min_documents", "Least documents"), numberBox("min_length", "Fewest words"), numberBox("max_length", "Most words")];
  controls(list, "controls", () => [searchBox("search", "Search the phrase list"), moreFilters(limits(), !embedded && [textBox("contains", "Has the word"), textBox("set", "Setting", "least_npmi=0.4")])]);
  wherePicker(list);
  const options = curated(optionsOf("search kind sort where min_count min_documents min_length max_length contains set"));
  showTable(part(list, "table"), "phrases", options, {
    ...{ noun: "phrase", sort: embedded && options.where ? "count" : "salience", choose: choosePhrase, columns: ["phrase", "kind", "count", "per_million", "documents", "salience"] },
    above: (answer) => kindChips(answer.kinds),
    none: (_, signal) => whyNoPhrases(options, signal),
  });
  return { listed: true };
}

function bundlesView(list) {
  const thresholds = () => [selectBox("length", "Words", [4, 2, 3, 5, 6, 7, 8]), moreFilters(numberBox("per_million", "Least per million", "40"), numberBox("min_documents", "Least documents", "5"), checkBox("merge", "Merge overlaps"))];
  controls(list, "controls", () => [searchBox("search", "Search the bundles"), !embedded && thresholds()]);
  wherePicker(list);
  const none = () => empty("No bundle meets these thresholds", "By default a bundle has 40 uses per million words, in 5 documents or more.");
  showTable(part(list, "table"), "bundles", optionsOf("search sort where length per_million min_documents merge"), { noun: "bundle", sort: "count", choose: choosePhrase, none, columns: ["phrase", "count", "per_million", "documents", "function"] });
  return { exact: true, whole_words: true };
}

function framesView(list) {
  controls(list, "controls", () => [searchBox("search", "Search the frames"), selectBox("length", "Words", [4, 3, 5, 6, 7, 8]), moreFilters(numberBox("min_count", "Least count"), checkBox("edges", "Slots at the edges too"))]);
  wherePicker(list);
  showTable(part(list, "table"), "frames", optionsOf("search sort where length min_count edges"), { noun: "frame", sort: "count", choose: choosePhrase, columns: ["phrase", "count", "types", "entropy", "fillers"] });
  return { exact: true, whole_words: true };
}

function risingView(list) {
  if (!status.has_times) return void fill(part(list, "none"), 0, () => empty("These documents have no times to compare", "Give each a time field, or name one with --time-field or --metadata."));
  controls(list, "controls", () => [
    note("Phrases that are new or rising in the latest documents, against all before them."),
    !embedded && [textBox("window", "Window", "latest tenth"), textBox("at", "Ending", "2024-03-01"), numberBox("min_documents", "Least documents", "5"), numberBox("alpha", "Highest p", "0.05")],
  ]);
  if (!embedded) wherePicker(list);
  const none = () => empty("Nothing is rising", "No phrase has doubled its rate beyond what chance would explain.");
  const options = curated(optionsOf(`sort window at min_documents alpha${embedded ? "" : " where"}`));
  showTable(part(list, "table"), "trends", options, { noun: "phrase", sort: "g2", choose: choosePhrase, none, columns: ["phrase", "trend", "count", "per_million", "baseline_per_million", "g2"] });
  return { listed: true };
}
