find("#facts").append(
  ...Object.entries(data.facts).map(([name, number]) => element("div", {}, element("dt", {}, name), element("dd", {}, written(number)))),
);
for (const tab of find("#tabs").children) {
  tab.onclick = () => {
    press(tab);
    for (const section of document.querySelectorAll("section")) section.hidden = section.id !== tab.dataset.view;
    find("#detail").hidden = tab.dataset.view === "documents" || !view.selected;
  };
}
startTable();
