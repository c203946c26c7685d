// Each column's heading, and what it means.
const COLUMNS = {
  phrase: ["Phrase", "Its citation form. Inflected and gapped uses count toward it."],
  kind: ["Kind", "What the identifier marked it as, or what its statistics suggest."],
  count: ["Count", "How often it occurs."],
  per_million: ["Per million", "Uses in a million words."],
  documents: ["Documents", "How many documents have it."],
  independent: ["Alone", "Uses that lie outside longer listed phrases."],
  marked: ["Marked", "Uses that the identifier marked."],
  dp: ["DP", "Gries's deviation of proportions over documents: 0 is even, and near 1 is clumped."],
  salience: ["Salience", "How strongly the words hold together, times how widely the phrase is used."],
  pmi: ["PMI", "Pointwise mutual information, in bits. It favours rare pairs."],
  npmi: ["NPMI", "PMI scaled to lie from −1 to 1, where 0 is chance."],
  weighted_mi: ["Weighted MI", "PMI times the pair's probability."],
  t: ["t", "The t-score. It favours frequent pairs."],
  log_dice: ["logDice", "Association, up to 14, that doesn't depend on the corpus's size."],
  g2: ["G²", "Log-likelihood. In a comparison it is negative where the second side has the higher rate."],
  delta_p: ["ΔP →", "How much the first part raises the chance of the second."],
  delta_p_back: ["ΔP ←", "How much the second part raises the chance of the first."],
  function: ["Function", "What it does in talk or argument."],
  meaning: ["Meaning", "From the phrasicon, which a language model wrote."],
  variants: ["Variants", "Each spelling, with its count."],
  example: ["Example", "One use, in context."],
  structure: ["Structure", "Its grammatical shape, told by rules."],
  fillers: ["Fillers", "The commonest words in the slot."],
  types: ["Types", "How many different words fill the slot."],
  type_token_ratio: ["Types per use", "Near 1 if few fillers come twice."],
  entropy: ["Entropy", "How unpredictable the filler is, in bits."],
  slot_entropy: ["Slot entropy", "How unpredictable the filler is, in bits."],
  vs_count: ["Count B", "How often it occurs on the second side."],
  vs_per_million: ["Per million B", "Uses in a million words of the second side."],
  vs_documents: ["Documents B", "How many documents of the second side have it."],
  log_ratio: ["Log ratio", "1 is twice as frequent on the first side, and −1 half as frequent."],
  range_g2: ["Range G²", "Log-likelihood of the documents that have it."],
  trend: ["Trend", "New if it never occurred before the window, and otherwise rising."],
  first_seen: ["First seen", "The time of its earliest use."],
  baseline_count: ["Count before", "Uses before the window."],
  baseline_documents: ["Documents before", "Documents that have it before the window."],
  baseline_per_million: ["Per million before", "Its rate before the window."],
  p: ["p", "The chance of such a rise, corrected for all the phrases that were tested."],
  collocate: ["Collocate", "A word in the window, within the same sentence."],
  left: ["Left", "Uses before the phrase."],
  right: ["Right", "Uses after the phrase."],
  weight: ["Weight", "The sum of 1/distance over its uses."],
  name: ["Name", "A document's id without needless folders; in a profile, the share of words in names."],
  document: ["Document", "Its id, without needless folders."],
  words: ["Words", "Its length, without punctuation."],
  coverage: ["Coverage", "The share of its words that lie in a marked expression."],
  spans: ["Marks", "How many expressions are marked."],
  types_per_thousand: ["Types per 1,000", "Different expressions in a thousand words."],
  distance: ["Distance", "On the map."],
  status: ["Status", "An accepted phrase is always marked, and a rejected one never."],
};

function columnOf(name) {
  const isShare = name.startsWith("function:") || status.kinds.some((kind) => kind.name === name);
  return COLUMNS[name] ?? [titled(name.replace("function:", "")), isShare ? "The share of words in expressions of this sort." : ""];
}

const colourOf = (name) => (status.kinds.find((kind) => kind.name === name)?.colour ?? [128, 136, 148]).join(" ");
const kindTag = (kind) => h("span", { class: "kind", "--c": colourOf(kind) }, spaced(kind));
const dateOf = (time) => time.replace(/(T00:00:00)?(\.\d+)?\+00:00$/, "").replace("T", " ");
const WHOLE_NUMBERS = /(^|_)(count|documents)$|^(independent|marked|types|words|spans|left|right|number|start|end)$/;

function cellOf(name, value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.slice(0, 6).map((item) => item.text ?? item).join(", ");
  if (name === "kind") return kindTag(value);
  if (name === "time" || name === "first_seen") return dateOf(value);
  if (typeof value !== "number") return value === true ? "yes" : value || "no".repeat(value === false);
  if (name === "p" || name === "weighted_mi") return value.toPrecision(2);
  if (name === "coverage" || columnOf(name)[1].startsWith("The share") || name === "name") return `${(100 * value).toFixed(1)}%`;
  return WHOLE_NUMBERS.test(name) ? whole(value) : decimal(value);
}
