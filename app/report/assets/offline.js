// The report's answers, from what it embeds. See offline.py for the layout.
let data;

async function unpack() {
  const bytes = Uint8Array.from(atob(embedded.textContent), (letter) => letter.charCodeAt(0));
  data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  for (const table of Object.values(data.tables)) {
    const names = Object.keys(table.columns);
    const rowAt = (_, at) => Object.fromEntries(names.map((name) => [name, table.columns[name][at]]));
    table.rows = (table.columns[names[0]] ?? []).map(rowAt);
    table.rows.forEach((row, at) => Object.defineProperty(row, "evidence", { value: table.evidence?.[at] }));
  }
  return data.status;
}

const binPlace = (by) => Object.keys(data.bins).indexOf(by);

// The field that some conditions are about, and for each of its values whether it meets them.
function binsMeeting(conditions) {
  const parsed = conditions.map((text) => text.match(/^(.+?)(!?=)(.*)$/s) ?? ["", ""]);
  const by = parsed[0][1].toUpperCase();
  if (!data.bins[by] || parsed.some(([, field]) => field.toUpperCase() !== by)) {
    throw new Refusal("A report can narrow its counts by one field at a time. For more, run setphrase explore.");
  }
  return [by, data.bins[by].map(({ value }) => parsed.some(([, , sign, wanted]) => (sign === "=") === ((value ?? "") === wanted)))];
}

function within(row, conditions, prefix = "") {
  const [by, meets] = binsMeeting(conditions);
  const sums = { count: 0, documents: 0 };
  const spread = row.evidence.spreads[binPlace(by)] ?? [];
  for (let at = 0; at < spread.length; at += 3) {
    if (meets[spread[at]]) [sums.count, sums.documents] = [sums.count + spread[at + 1], sums.documents + spread[at + 2]];
  }
  const words = data.bins[by].reduce((sum, bin, at) => sum + meets[at] * bin.words, 0) || 1;
  const figures = { count: sums.count, per_million: (1e6 * sums.count) / words, documents: sums.documents };
  return [Object.fromEntries(Object.entries(figures).map(([name, value]) => [prefix + name, value])), words];
}

function contrasted(row, { where, vs_where }) {
  const [ours, words] = within(row, where);
  if (!vs_where) return { phrase: row.phrase, kind: row.kind, ...ours };
  const [theirs, others] = within(row, vs_where, "vs_");
  const [a, b] = [ours.count, theirs.vs_count];
  const share = (a + b) / (words + others);
  const term = (seen, expected) => (seen ? 2 * seen * Math.log(seen / expected) : 0);
  const g2 = term(a, words * share) + term(b, others * share) + term(words - a, words * (1 - share)) + term(others - b, others * (1 - share));
  const log_ratio = Math.log2((a || 0.5) / words / ((b || 0.5) / others));
  return { phrase: row.phrase, kind: row.kind, ...ours, ...theirs, g2: a / words < b / others ? -g2 : g2, log_ratio };
}

function sorted(rows, sort) {
  const [, name, way] = sort.match(/^(.*?)(?::(asc|desc))?$/s);
  const isText = rows.some((row) => typeof row[name] === "string");
  const sign = way === "asc" || (isText && !way) ? 1 : -1;
  const order = isText ? (a, b) => (a ?? "").localeCompare(b ?? "") : (a, b) => a - b;
  return rows.toSorted((a, b) => sign * order(a[name], b[name]));
}

function listed(name, options) {
  const table = data.tables[name];
  if (!table) throw new Refusal("The corpus is too large for this to be in its report. Run setphrase explore.");
  const wanted = (options.search ?? "").trim().toLowerCase();
  const size = (row) => row.phrase?.split(" ").length ?? 1;
  const texts = (row) => [row.phrase ?? row.name ?? "", ...(row.variants ?? []).map((own) => own.text)];
  let rows = table.rows.filter((row) => texts(row).some((text) => text.toLowerCase().includes(wanted)));
  if (options.where && table.evidence) rows = rows.map((row) => contrasted(row, options)).filter((row) => row.count || row.vs_count);
  else if (options.where) {
    const [by, meets] = binsMeeting(options.where);
    const values = new Set(data.bins[by].filter((_, at) => meets[at]).map((bin) => bin.value));
    const column = Object.keys(table.columns).find((own) => own.toUpperCase() === by);
    rows = rows.filter((row) => values.has(row[column]));
  }
  const { min_count = 0, min_documents = 0, min_length = 0, max_length = Infinity } = options;
  rows = rows.filter((row) => !(row.count < min_count || row.documents < min_documents || size(row) < min_length || size(row) > max_length));
  const total = table.kinds ? Object.values(table.kinds).reduce((a, b) => a + b, 0) : table.total;
  const answer = { caveat: table.rows.length < total && `This report holds ${whole(table.rows.length)} of the corpus's ${whole(total)} rows. Searches, counts and order are among those.` };
  if (options.where && table.evidence) answer.caveat ||= "These are the rows of the whole corpus's list, counted in the chosen documents.";
  if (name === "phrases" || name === "trends") {
    answer.kinds = {};
    for (const row of rows) answer.kinds[row.kind] = (answer.kinds[row.kind] ?? 0) + 1;
    const kinds = options.kind ?? status.kinds.filter((kind) => !kind.hidden).map((kind) => kind.name);
    rows = rows.filter((row) => kinds.includes("all") || kinds.includes(row.kind));
  }
  const sort = options.sort ?? (options.vs_where ? "g2" : options.where && table.evidence && "count");
  return { ...answer, rows: sort ? sorted(rows, sort) : rows };
}

function rowOf({ query, whole_words }) {
  const tables = (whole_words ? ["bundles"] : ["phrases", "map"]).map((name) => data.tables[name].rows);
  const row = tables.flat().find((own) => own.phrase.toLowerCase() === query.toLowerCase());
  if (!row) throw new Refusal(`This report holds no lines for “${query}”, which is too rare to be listed. setphrase explore finds any phrase.`);
  return row;
}

function linesOf(options) {
  const row = rowOf(options);
  let lines = row.evidence.lines;
  const keep = (by, meets) => (lines = lines.filter((line) => meets[line[7 + binPlace(by)]]));
  if (options.where && row.evidence.spreads.length) keep(...binsMeeting(options.where));
  const [, by, value] = options.only?.match(/^(.*?)=(.*)$/s) ?? [];
  if (by === "form") lines = lines.filter((line) => line[3] === value);
  else if (by) keep(by, data.bins[by].map((bin) => (bin.value ?? "") === value));
  const rows = lines.map(([left, match, right, , number, start, end]) => ({ name: data.names[number], left, match, right, number, start, end }));
  const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const key = { left: (own) => words(own.left).reverse(), right: (own) => words(own.right), match: (own) => words(`${own.match} ${own.right}`) }[options.sort];
  if (key) rows.sort((a, b) => key(a).join(" ").localeCompare(key(b).join(" ")));
  const held = row.evidence.lines.length;
  return { rows, caveat: held < row.count && `This report holds a random ${whole(held)} of its ${counted(row.count, "line")}.` };
}

function spreadOf(options) {
  const row = rowOf(options);
  if (options.by === "form") return { rows: (row.variants ?? []).map(({ text, count }) => ({ value: text, count })) };
  const spread = row.evidence.spreads[binPlace(options.by)];
  const rows = spread ? data.bins[options.by].map(({ size, ...bin }) => ({ ...bin, count: 0, documents: 0 })) : [];
  for (let at = 0; at < spread?.length; at += 3) Object.assign(rows[spread[at]], { count: spread[at + 1], documents: spread[at + 2] });
  for (const own of rows) if ("words" in own) own.per_million = (1e6 * own.count) / (own.words || 1);
  return { rows };
}

function documentOf({ query, number, start = 0, end = Infinity }) {
  const row = data.tables.contents.rows.find((own) => (number ? own.number === Number(number) : own.name === query));
  const held = data.documents[row?.number];
  if (!held) throw new Refusal("The corpus is too large for its report to hold every document, and this one is left out. Run setphrase explore.");
  const letters = Array.from(held.text);
  const spans = held.spans.map(([parts, phrase, kind, score]) => ({ parts, phrase, kind, score, start: parts[0][0], end: parts.at(-1)[1] }));
  const { number: _, name, group, time, words, ...metadata } = row;
  const text = letters.slice(start, end).join("");
  return { ...row, metadata, text, offset: start, length: letters.length, spans: spans.filter((span) => span.end > start && span.start < end) };
}

function answerOffline(name, options, offset, limit) {
  if (name === "document") {
    const record = documentOf(options);
    return { ...record, rows: record.spans, columns: ["start", "end", "phrase", "kind", "score"] };
  }
  if (name === "describe") {
    const row = rowOf(options);
    return options.where && row.evidence.spreads.length ? { ...row, dp: null, ...within(row, options.where)[0] } : row;
  }
  const answer = name === "kwic" ? linesOf(options) : name === "distribution" ? spreadOf(options) : listed(name, options);
  const columns = Object.keys(answer.rows[0] ?? {}).filter((column) => answer.rows[0][column] !== undefined);
  return { ...answer, columns, total: answer.rows.length, rows: answer.rows.slice(offset, offset + limit) };
}
