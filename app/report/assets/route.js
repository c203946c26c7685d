// All that a view shows follows from the address: #/view?option=value. Options that begin with
// "d." are of the details beside the list, and `q` is what those are about.
let route;

function readRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  route = { view: path || "phrases", options: new URLSearchParams(query.join("?")) };
}

const option = (name) => route.options.get(name) || undefined;
const isDetail = (name) => name === "q" || name.startsWith("d.");

// Another view starts afresh, but for the chosen documents. New details start afresh too.
function address(changes, view = route.view) {
  const isKept = ([name]) => (view === route.view ? !("q" in changes && isDetail(name)) : name === "where" && route.view !== "compare");
  const options = new URLSearchParams([...route.options].filter(isKept));
  for (const [name, values] of Object.entries(changes)) {
    options.delete(name);
    for (const value of [values].flat()) if (value || value === 0) options.append(name, value === true ? 1 : value);
  }
  return `#/${view}${options.size ? "?" : ""}${options}`;
}

function freshAddress(view) {
  const where = [view, route.view].includes("compare") ? [] : route.options.getAll("where");
  return `#/${view}${where.length ? "?" : ""}${new URLSearchParams(where.map((text) => ["where", text]))}`;
}

function go(changes, { view, quietly } = {}) {
  history[quietly ? "replaceState" : "pushState"](null, "", address(changes, view));
  render();
}

// Its address is made again when it is followed, as other options may have changed since.
function link(changes, attributes, ...children) {
  const { view, tag = h, ...rest } = attributes;
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes, { view });
  };
  const node = tag("a", { href: address(changes, view), onclick: follow, "data-id": JSON.stringify(changes), ...rest }, children);
  return Object.assign(node, { changes: view && view !== route.view ? null : changes });
}

function markChosen() {
  for (const node of document.querySelectorAll("main a.choice")) {
    const isSet = ([name, value]) => name.endsWith("page") || (option(name) ?? "") === String(value === true ? 1 : value || "");
    const isChosen = node.changes && Object.entries(node.changes).every(isSet);
    if (!isChosen) node.removeAttribute("aria-current");
    else if (!node.hasAttribute("aria-current")) {
      node.setAttribute("aria-current", "true");
      if (!node.closest(".roving")?.contains(document.activeElement)) makeStop(node);
    }
  }
}

const LISTED = ["where", "vs_where", "kind", "set"];
const FLAGS = ["exact", "marked", "merge", "edges", "sentences"];

// The values that the address gives to these options of a question.
function optionsOf(names, prefix = "") {
  const valueOf = (name) => {
    const values = route.options.getAll(prefix + name).filter(Boolean);
    return !values.length ? undefined : LISTED.includes(name) ? values : FLAGS.includes(name) || values[0];
  };
  return Object.fromEntries(names.split(" ").map((name) => [name, valueOf(name)]).filter(([, value]) => value));
}
