// Elements are built from nodes and strings, so no text can become markup.
const SVG = "http://www.w3.org/2000/svg";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const button = (text, onclick, attributes = {}) => h("button", { type: "button", "data-id": text, onclick, ...attributes }, text);
const note = (...text) => h("p", { class: "note" }, text);
const empty = (title, ...text) => h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, text));
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (name) => name.replace(/[_-]/g, " ");
const titled = (name) => name[0].toUpperCase() + spaced(name).slice(1);

function decimal(number) {
  const digits = Math.abs(number) >= 100 ? 0 : Math.abs(number) >= 10 ? 1 : 2;
  return number.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

// The child of this name, which lasts until its parent is emptied.
function part(parent, name, tag = "div", attributes = {}) {
  const found = [...parent.children].find((child) => child.dataset.part === name);
  return found ?? parent.appendChild(h(tag, { "data-part": name, ...attributes }));
}

function clear(holder) {
  for (const inner of holder.querySelectorAll("[data-part]")) inner.work?.abort();
  holder.replaceChildren();
}

function replace(holder, nodes) {
  const focused = holder.contains(document.activeElement) && document.activeElement.dataset.id;
  holder.replaceChildren();
  filled(holder, {}, [nodes]);
  if (focused) holder.querySelector(`[data-id="${CSS.escape(focused)}"]:not(:disabled)`)?.focus({ preventScroll: true });
}

// Fills the holder anew whenever the key changes. `build` may wait, and can then be cancelled.
async function fill(holder, key, build) {
  if (holder.key === (key = JSON.stringify(key))) return;
  holder.key = key;
  holder.work?.abort();
  const work = (holder.work = new AbortController());
  const again = () => button("Try again", () => ((holder.key = null), render()));
  const cancel = () => (work.abort(), replace(holder, empty("Cancelled", again())), holder.removeAttribute("aria-busy"));
  const waiting = h("div", { class: "waiting", role: "status" }, h("progress", { "aria-label": "Working" }), button("Cancel", cancel));
  const timer = setTimeout(() => work.signal.aborted || holder.prepend(waiting), 500);
  holder.setAttribute("aria-busy", "true");
  try {
    let nodes = build(work.signal);
    if (nodes instanceof Promise) nodes = await nodes;
    if (work.signal.aborted) return;
    replace(holder, nodes);
    markChosen();
  } catch (error) {
    if (work.signal.aborted) return;
    if (!(error instanceof Refusal)) reportError(error);
    replace(holder, h("div", { class: "empty error", role: "alert" }, h("p", {}, error.message), again()));
  } finally {
    clearTimeout(timer);
    waiting.remove();
    if (holder.work === work) holder.removeAttribute("aria-busy");
  }
}

// Its links are one stop for Tab, and the arrow keys move among them.
function roving(node) {
  const links = [...node.querySelectorAll("a")];
  links.forEach((link, at) => link.setAttribute("tabindex", at ? -1 : 0));
  node.classList.add("roving");
  node.addEventListener("focusin", ({ target }) => links.includes(target) && makeStop(target));
  node.addEventListener("keydown", (event) => {
    const at = links.indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: links.length - 1 }[event.key];
    if (at < 0 || event.altKey || event.metaKey || !links[to]) return;
    event.preventDefault();
    links[to].focus();
  });
  return node;
}

function makeStop(link) {
  link.closest(".roving")?.querySelector('a[tabindex="0"]')?.setAttribute("tabindex", -1);
  link.setAttribute("tabindex", 0);
}

function save(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: `${status.title}-${name}`.replace(/[^\p{L}\p{N}.]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
