find("#facts").append(
  ...Object.entries(data.facts).map(([name, number]) => element("div", {}, element("dt", {}, name), element("dd", {}, written(number)))),
);
// A view's plots are drawn when it is first shown.
const unstarted = { map: startMap, convergence: startConvergence };
find("[data-view=map]").hidden = !points.length;
find("[data-view=convergence]").hidden = !data.convergence;
for (const tab of find("#tabs").children) {
  const name = tab.dataset.view;
  tab.onclick = () => {
    press(tab);
    for (const section of document.querySelectorAll("section")) section.hidden = section.id !== name;
    find("#detail").hidden = !(name === "phrases" ? view.selected : name === "map" && chosen);
    find("main").className = `on-${name}`;
    unstarted[name]?.();
    delete unstarted[name];
  };
}
startTable();
