// The frame around the views, and the loop that follows the store.
const VIEWS = {
  phrases: { title: "Phrases", show: phrasesView },
  bundles: { title: "Bundles", show: bundlesView },
  frames: { title: "Frames", show: framesView, isLive: true },
  search: { title: "Search", show: searchView, isLive: true },
  sketch: { title: "Sketch", show: sketchView, isLive: true },
  compare: { title: "Compare", show: compareView },
  rising: { title: "Rising", show: risingView },
  map: { title: "Map", show: mapView },
  documents: { title: "Documents", show: documentsView },
  document: { title: "Document", show: documentView, under: "documents" },
  text: { title: "Your text", show: textView, isLive: true },
  lexicon: { title: "Lexicon", show: lexiconView, isLive: true },
};
const header = h("header");
const listPane = h("section", { class: "pane list", "aria-label": "List" });
const detailPane = h("section", { class: "pane evidence", "aria-label": "Details" });
const main = h("main", {}, listPane, detailPane);

function showHeader(views) {
  const facts = [counted(status.words, "word"), counted(status.documents, "document"), status.bad_records && `${counted(status.bad_records, "record")} set aside`];
  const current = views[route.view]?.under ?? route.view;
  const tab = ([view, { title }]) => h("a", { href: freshAddress(view), "data-id": view, "aria-current": view === current && "page" }, title);
  fill(header, [facts, route.view, route.options.getAll("where"), status.undo], () => [
    h("div", { class: "row" }, h("span", { class: "brand" }, "setphrase"), h("h1", {}, status.title), h("span", { class: "facts" }, facts.filter(Boolean).join(" · ")), status.undo && button("Undo", undo, { title: `Take back the decision on “${status.undo}”` })),
    h("nav", { "aria-label": "Views" }, Object.entries(views).filter(([, view]) => !view.under).map(tab)),
  ]);
  header.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function showScan({ step, done }) {
  const bar = h("progress", { value: done, "aria-label": step });
  fill(header, "scan", () => []);
  replace(listPane, h("div", { class: "splash" }, h("h1", {}, status.title), bar, h("p", { role: "status" }, `${step}…`)));
  detailPane.hidden = true;
}

function render() {
  readRoute();
  if (status.scan) return showScan(status.scan);
  const views = Object.fromEntries(Object.entries(VIEWS).filter(([, view]) => !(embedded && view.isLive)));
  const view = Object.hasOwn(views, route.view) && views[route.view];
  if (main.dataset.view !== route.view) [listPane, detailPane].forEach(clear);
  main.dataset.view = route.view;
  document.title = [option("q") ?? option("name"), view?.title, status.title].filter(Boolean).join(" · ");
  showHeader(views);
  if (!view) fill(part(listPane, "none"), 0, () => empty("There is no such view here"));
  const { sides, ...lookup } = (view && view.show(listPane)) || { isAlone: true };
  const hadDetails = !detailPane.hidden;
  detailPane.hidden = lookup.isAlone || !option("q");
  if (detailPane.hidden) clear(detailPane);
  else {
    const choices = sides && [["a", `A: ${sides[0]}`], ["b", `B: ${sides[1]}`]];
    fill(part(detailPane, "close", "div", { class: "close" }), [sides, option("d.of")], () => [link({ q: null }, { class: "back", "aria-label": "Close the details" }, "×"), sides && tabs("d.of", choices, { "d.page": null, "d.line": null })]);
    showEvidence(detailPane, lookup);
  }
  // On a narrow screen the details take the list's place.
  if (hadDetails === detailPane.hidden && !document.activeElement.checkVisibility?.()) (detailPane.querySelector("a") ?? listPane.querySelector('.roving a[tabindex="0"].choice'))?.focus();
  markChosen();
}

async function follow() {
  try {
    const before = status;
    const latest = await (await post("status")).json();
    // A decision that was made meanwhile has brought a later one.
    if (status === before && JSON.stringify(latest) !== JSON.stringify(status)) {
      status = latest;
      render();
    }
    if (follow.hasFailed) announce();
    follow.hasFailed = false;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!follow.hasFailed) announce(error.message);
    follow.hasFailed = true;
  }
  setTimeout(follow, status?.scan ? 300 : 1500);
}

document.body.append(header, main, h("div", { id: "toast", role: "status" }));
addEventListener("popstate", () => status && render());
addEventListener("click", ({ target }) => document.querySelectorAll(".menu[open]").forEach((own) => own.contains(target) || !target.isConnected || (own.open = false)));
addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelectorAll(".menu[open]").forEach((own) => ((own.open = false), own.firstChild.focus())));
if (embedded) {
  status = await unpack();
  render();
} else {
  localStorage.setItem("token", token);
  for (const name of ["pointerup", "keyup"]) main.addEventListener(name, () => setTimeout(offerSelection));
  follow();
}
