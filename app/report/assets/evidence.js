// A phrase's page. `lookup` says which of its uses are meant.
const MOST_BARS = 12;
const toLines = (only) => ({ "d.only": only, "d.tab": null, "d.page": null, "d.line": null, ...(option("d.tab") && { "d.sort": null }) });

function showFacts(holder, lookup) {
  const isPhrase = !(lookup.query.startsWith("[") || lookup.relation);
  const title = lookup.relation ? `${lookup.query} + ${lookup.collocate}` : lookup.query;
  const name = (kind) => h("h2", { dir: "auto" }, title, " ", kind && kindTag(kind), lookup.relation && h("small", {}, spaced(lookup.relation)));
  return fill(holder, [lookup, option("d.kind"), status.version], async (signal) => {
    const questions = [ask("describe", curated(lookup), signal), ask("distribution", { ...lookup, by: "form" }, signal, 0, MOST_BARS)];
    const [facts, forms] = await Promise.all(questions).catch((error) => (embedded && error instanceof Refusal ? [] : Promise.reject(error)));
    if (!facts) return name(option("d.kind"));
    facts.kind ??= option("d.kind");
    const figures = ["count", "per_million", "documents", "dp", "npmi", "log_dice"].filter((own) => facts[own] != null);
    const variants = forms.rows.map((row) => link(toLines(`form=${row.value}`), { class: "chip choice" }, row.value, h("small", {}, whole(row.count))));
    return [
      h("div", { class: "row title" }, name(facts.kind), !embedded && isPhrase && curationBar(facts)),
      (facts.meaning || facts.function) && h("p", { class: "meaning" }, facts.meaning, facts.function && h("em", {}, ` ${spaced(facts.function)}`)),
      h("dl", { class: "figures" }, figures.map((own) => h("div", { title: columnOf(own)[1] }, h("dt", {}, columnOf(own)[0]), h("dd", {}, cellOf(own, facts[own]))))),
      forms.total > 1 && roving(h("div", { class: "chips", role: "group", "aria-label": "Variants" }, variants, forms.total > MOST_BARS && h("small", {}, `and ${whole(forms.total - MOST_BARS)} more`))),
    ];
  });
}

function showSpread(holder, lookup, by, title, draw, ...tools) {
  const options = { ...lookup, by };
  fill(holder, [options, status.version], async (signal) => {
    const { rows } = await ask("distribution", options, signal).catch((error) => (error instanceof Refusal ? { rows: [] } : Promise.reject(error)));
    if (!rows.some((row) => row.count)) return [];
    const plot = draw(rows, title, (row) => toLines(`${by}=${row.value ?? ""}`));
    const isWider = embedded && lookup.where;
    return [figure(isWider ? `${title} (whole corpus)` : title, plot, "distribution", options, tools), draw === highestBars && rows.length > MOST_BARS && note(`The highest ${MOST_BARS} of ${whole(rows.length)}. The export has them all.`)];
  });
}

const highestBars = (rows, ...rest) => barChart(rows.length > MOST_BARS ? rows.toSorted((a, b) => b.per_million - a.per_million).slice(0, MOST_BARS) : rows, ...rest);

function showPlots(holder, lookup) {
  showSpread(part(holder, "position"), lookup, "position", "Uses along the corpus", columnChart);
  if (status.has_times) showSpread(part(holder, "time"), lookup, "time", "Per million over time, with counts", (...terms) => columnChart(...terms, true));
  const fields = status.fields.filter((field) => field.size > 1).map((field) => field.name);
  if (!fields.length || lookup.store) return;
  const by = option("d.by") ?? fields[0];
  const choices = fields.map((name) => h("option", { selected: name === by }, name));
  const select = h("select", { "aria-label": "Field", "data-id": "by", onchange: ({ target }) => go({ "d.by": target.value }) }, choices);
  showSpread(part(holder, "field"), lookup, by.toUpperCase(), fields[1] ? "Per million (count) by " : `Per million (count) by ${by}`, highestBars, fields[1] && select);
}

function showEvidence(holder, given) {
  const lookup = { ...optionsOf("where"), query: option("q"), ...given, ...optionsOf("marked", "d.") };
  // Another phrase starts with nothing of the last one's.
  if (holder.about !== (holder.about = JSON.stringify([lookup.query, lookup.collocate, lookup.relation]))) {
    for (const name of ["facts", "plots", "body"]) [...holder.children].find((own) => own.dataset.part === name)?.classList.add("stale");
    holder.scrollTop = 0;
  }
  const facts = part(holder, "facts");
  showFacts(facts, lookup).then(() => facts.hasAttribute("aria-busy") || holder.querySelectorAll(".stale").forEach((own) => own.classList.remove("stale")));
  showPlots(part(holder, "plots", "div", { class: "plots" }), lookup);
  const isPlain = !(lookup.query.startsWith("[") || lookup.relation);
  const choices = [["lines", "Concordance"], ["collocates", "Collocates"], ...(isPlain ? [["similar", "Used alike"], ["why", "Why listed"]] : [])];
  const tab = embedded ? undefined : option("d.tab");
  fill(part(holder, "tabs"), [tab, isPlain], () => !embedded && tabs("d.tab", choices, { "d.page": null, "d.sort": null, "d.columns": null }));
  const body = part(holder, "body");
  if (body.tab !== (body.tab = tab ?? "")) clear(body);
  const { query, store, where } = lookup;
  if (tab === "collocates") showCollocates(body, lookup);
  else if (tab === "why") showTable(part(body, "why"), "explain", { query, where }, { prefix: "d.", noun: "test", isFixed: true });
  else if (tab === "similar") showTable(part(body, "similar"), "neighbours", { query, store, method: "map" }, { prefix: "d.", noun: "neighbour", isFixed: true, choose: (row) => ({ view: "search", q: row.phrase }) });
  else showLines(body, lookup);
}
