// Inputs that each set one option of the address. They last while a view does, so typing goes on.
const resets = (name) => (name.startsWith("d.") ? { "d.page": null, "d.line": null } : { page: null });
const set = (name, value, how) => go({ ...resets(name), [name]: value }, how);
const labelled = (title, input) => h("label", {}, h("span", {}, title), input);

function searchBox(name, title) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    // A word that is being typed is one step of the history.
    timer = setTimeout(() => target.isConnected && set(name, target.value, { quietly: option(name) && target.value }), 150);
  };
  return h("input", { type: "search", name, placeholder: title, "aria-label": title, class: "wide", oninput });
}

const changed = ({ target }) => set(target.name, target.type === "checkbox" ? target.checked : target.value);
const textBox = (name, title, placeholder) => labelled(title, h("input", { name, placeholder, size: 9, onchange: changed }));
const numberBox = (name, title, placeholder) => labelled(title, h("input", { type: "number", name, min: 0, step: "any", placeholder, onchange: changed }));
const checkBox = (name, title) => h("label", { class: "check" }, h("input", { type: "checkbox", name, onchange: changed }), title);

// The first choice is the default, which the address leaves out.
function selectBox(name, title, choices) {
  const entries = choices.map((own) => (Array.isArray(own) ? own : [own, spaced(String(own))]));
  return labelled(title, h("select", { name, onchange: changed }, entries.map(([value, text], at) => h("option", { value: at ? value : "" }, text))));
}

// Nothing is asked until it is sent.
function queryForm(name, title, action, input) {
  const onsubmit = (event) => (event.preventDefault(), go({ q: null, page: null, [name]: input.value.trim() }));
  filled(input, { name, "aria-label": title, class: "wide", spellcheck: "false", autocapitalize: "none" }, []);
  return h("form", { class: "row query", onsubmit }, input, h("button", { class: "primary" }, action));
}

function controls(parent, name, build, key = null) {
  const holder = part(parent, name, "div", { class: "row controls" });
  fill(holder, key, build);
  for (const input of holder.querySelectorAll("[name]:is(input, select, textarea)")) {
    const value = option(input.name) ?? "";
    if (input.type === "checkbox") input.checked = Boolean(value);
    else if (input.shown !== value && input.value.trim() !== value.trim()) input.value = value;
    input.shown = value;
  }
}

const removable = (text, changes) => link(changes, { class: "chip removable", "aria-label": `Remove the filter ${text}` }, text);

function wherePicker(parent, name = "where", title = "Documents") {
  const own = route.options.getAll(name);
  const add = ({ target }) => target.value.trim() && set(name, [...new Set([...own, target.value.trim()])]);
  const build = () => {
    const groups = status.fields.map((field) =>
      h("optgroup", { label: field.name }, field.values.map((value) => h("option", { value: `${field.name}=${value}` }, value))),
    );
    const select = h("select", { onchange: add, "data-id": name }, h("option", { value: "" }, own.length ? "add…" : "all"), groups);
    const typed = h("input", { onchange: add, "data-id": `${name} typed`, size: 13, placeholder: "or time>=1990", "aria-label": `A condition: ${title}` });
    return [labelled(title, select), !embedded && typed, own.map((text) => removable(text, { page: null, [name]: own.filter((other) => other !== text) }))];
  };
  const holder = part(parent, name, "div", { class: "row controls" });
  holder.hidden = !(own.length || status.fields.length || (status.has_times && !embedded));
  fill(holder, [own, status.fields], build);
}

function kindChips(counts) {
  const chosen = route.options.getAll("kind");
  const chip = (text, count, kind, isOn, colour) =>
    link({ kind, page: null }, { class: "chip", "data-id": text, "aria-current": isOn && "true", "--c": colour }, text, h("small", {}, whole(count)));
  const usual = status.kinds.reduce((sum, kind) => sum + (kind.hidden ? 0 : (counts[kind.name] ?? 0)), 0);
  const chips = status.kinds.filter(({ name }) => counts[name] || chosen.includes(name)).map(({ name }) => {
    const others = chosen.filter((own) => own !== name && own !== "all");
    return chip(spaced(name), counts[name] ?? 0, chosen.includes(name) ? others : [...others, name], chosen.includes(name), colourOf(name));
  });
  return roving(h("div", { class: "chips", role: "group", "aria-label": "Kinds" }, chip("usual kinds", usual, null, !chosen.length), chips));
}

const tabs = (name, choices, clears = {}) =>
  h("div", { class: "tabs" }, choices.map(([value, title], at) => link({ ...clears, [name]: at ? value : null }, { "aria-current": (option(name) ?? choices[0][0]) === value && "true" }, title)));
