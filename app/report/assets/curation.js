// Decisions, which the server saves to the lexicon at once.
function announce(...message) {
  const toast = document.getElementById("toast");
  replace(toast, message[0] && [message, button("×", () => announce(), { "aria-label": "Dismiss" })]);
}

async function change(path, body, message) {
  try {
    status = await (await post(path, body)).json();
    render();
    announce(message, status.undo && button("Undo", undo));
  } catch (error) {
    announce(error.message);
  }
}

const undo = () => change("undo", {}, `Took back the decision on “${status.undo}”.`);

function decide(phrase, decision, kind = "") {
  const done = { accept: "Accepted", reject: "Rejected", remove: "Removed" }[decision];
  return change("decide", { phrase, status: decision, kind }, `${done} “${phrase}” in ${status.lexicon}.`);
}

function kindSelect(current, onchange) {
  const choices = status.kinds.map(({ name }) => h("option", { value: name, selected: name === current }, spaced(name)));
  return h("select", { "aria-label": "Kind", "data-id": "kind", onchange }, h("option", { value: "" }, "kind…"), choices);
}

function curationBar(facts) {
  const phrase = facts.entry ?? facts.phrase;
  const kind = kindSelect(facts.kind, () => decide(phrase, "accept", kind.value));
  const toggle = (text, decision) =>
    button(text, () => decide(phrase, facts.status === decision ? "remove" : decision, kind.value), { "aria-pressed": String(facts.status === decision) });
  return h("div", { class: "row curation", role: "group", "aria-label": "Your lexicon" }, toggle("Accept", "accept"), toggle("Reject", "reject"), kind);
}

function addForm(text = "") {
  const [input, kind] = [h("input", { value: text, required: true, class: "wide", placeholder: "A phrase", "aria-label": "Phrase to add" }), kindSelect()];
  const onsubmit = (event) => (event.preventDefault(), decide(input.value, "accept", kind.value), (input.value = ""));
  return h("form", { class: "row query", onsubmit }, input, kind, h("button", { class: "primary" }, "Add to lexicon"));
}

function offerSelection() {
  const selection = getSelection();
  const text = String(selection).trim().replace(/\s+/g, " ");
  const isProse = selection.anchorNode?.parentElement?.closest(".prose, .lines");
  if (isProse && text.length > 1 && text.length < 200) announce(addForm(text));
}

function lexiconView(list) {
  controls(list, "controls", () => [note("Your decisions, in ", h("code", {}, status.lexicon), ". Pass it as --lexicon to label, stream or refresh."), addForm(), searchBox("search", "Search the lexicon")]);
  const none = () => !option("search") ? empty("No decisions yet", "Accept or reject a phrase on its page, or select some words in a document.") : null;
  showTable(part(list, "table"), "lexicon", optionsOf("search sort"), { noun: "decision", choose: (row) => ({ q: row.phrase }), none });
  return { listed: true };
}
