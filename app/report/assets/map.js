// The map of words and phrases that are used alike, and the particles' convergence.
const [MAP_POINTS, DRAWN_POINTS, MAP_LABELS] = [20_000, 900, 220];

// The camera is the middle of what is shown, and how many times it is magnified.
function drawMap(plot, rows, camera, chosen) {
  const [width, height] = [plot.clientWidth, plot.clientHeight];
  const [scaleX, scaleY] = [(camera.zoom * width) / camera.width, (camera.zoom * height) / camera.height];
  const place = (row) => ({ text: row.phrase, kind: row.kind, x: width / 2 + (row.x - camera.x) * scaleX, y: height / 2 - (row.y - camera.y) * scaleY, r: 1.5 + Math.log10(row.count), title: `${row.phrase}: ${counted(row.count, "use")}` });
  const linked = chosen ? rows.filter((row) => chosen.alike.includes(row.phrase)) : [];
  const isShown = (row) => Math.abs(row.x - camera.x) * scaleX < width / 2 && Math.abs(row.y - camera.y) * scaleY < height / 2;
  const points = [...new Set([...(chosen ? [chosen] : []), ...linked, ...rows].filter(isShown))].slice(0, DRAWN_POINTS).map(place);
  const ties = linked.map(place).map(({ x, y }) => rule(x, y, place(chosen).x, place(chosen).y, "tie"));
  plot.setAttribute("viewBox", `0 0 ${width} ${height}`);
  replace(plot, [ties, roving(shape("g", {}, scatterPoints(points, width, height, MAP_LABELS)))]);
  markChosen();
  return [scaleX, scaleY];
}

function mapOf(rows, options) {
  const range = (axis) => [Math.min(...rows.map((row) => row[axis])), Math.max(...rows.map((row) => row[axis]))];
  const [[left, right], [bottom, top]] = [range("x"), range("y")];
  const home = { x: (left + right) / 2, y: (bottom + top) / 2, zoom: 1, width: 1.15 * (right - left) || 1, height: 1.15 * (top - bottom) || 1 };
  const plot = shape("svg", { class: "plane", role: "group", "aria-label": "The map" });
  let [camera, scales, frame, timer, drag] = [home, [1, 1]];
  const draw = () => (scales = plot.clientWidth ? drawMap(plot, rows, camera, rows.find((row) => row.phrase === option("q"))) : scales);
  const move = (changes) => {
    camera = { ...camera, ...changes };
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    frame = requestAnimationFrame(draw);
    timer = setTimeout(() => plot.isConnected && go({ camera: [camera.x, camera.y, camera.zoom].map((own) => own.toFixed(3)).join(",") }, { quietly: true }), 200);
  };
  const zoom = (factor, dx = 0, dy = 0) => {
    const next = Math.min(500, Math.max(0.5, camera.zoom * factor));
    const shift = 1 - camera.zoom / next;
    move({ zoom: next, x: camera.x + (shift * dx) / scales[0], y: camera.y - (shift * dy) / scales[1] });
  };
  const onwheel = (event) => (event.preventDefault(), zoom(Math.exp(-event.deltaY / 400), event.offsetX - plot.clientWidth / 2, event.offsetY - plot.clientHeight / 2));
  const onpointerdown = (event) => (drag = { ...camera, from: [event.clientX, event.clientY] });
  const onpointermove = (event) => {
    const [dx, dy] = drag ? [event.clientX - drag.from[0], event.clientY - drag.from[1]] : [];
    if (!event.buttons || !(plot.hasPointerCapture(event.pointerId) || Math.hypot(dx, dy) > 4)) return;
    // The plot now gets the click that ends the drag, and no point does.
    plot.setPointerCapture(event.pointerId);
    move({ x: drag.x - dx / scales[0], y: drag.y + dy / scales[1] });
  };
  filled(plot, { onwheel, onpointerdown, onpointermove, ondragstart: (event) => event.preventDefault() }, []);
  new ResizeObserver(draw).observe(plot);
  // An address that has a camera has already followed its search.
  let followed = option("camera") && option("search")?.trim().toLowerCase();
  const missing = h("span", { role: "status", class: "total" });
  plot.follow = () => {
    const [x, y, own] = option("camera")?.split(",").map(Number) ?? [];
    camera = own ? { ...home, x, y, zoom: own } : home;
    const wanted = option("search")?.trim().toLowerCase();
    const isFound = (test) => rows.find((row) => test(row.phrase.toLowerCase()));
    const found = wanted && (isFound((text) => text === wanted) ?? isFound((text) => text.startsWith(wanted)));
    missing.textContent = wanted && !found ? `“${option("search")}” was not found among the map's ${counted(rows.length, "term")}.` : `${counted(rows.length, "term")}. Neighbours are used alike.`;
    const isNew = wanted !== followed;
    followed = wanted;
    if (found && isNew) go({ q: found.phrase, camera: [found.x, found.y, Math.sqrt(4 + rows.length / 60).toFixed(1)].join(",") }, { quietly: true });
    else draw();
  };
  const tools = [button("+", () => zoom(1.6), { "aria-label": "Zoom in" }), button("−", () => zoom(1 / 1.6), { "aria-label": "Zoom out" }), button("Whole map", () => move(home))];
  requestAnimationFrame(plot.follow);
  return [h("div", { class: "row tools" }, missing, tools, exportMenu("map", options, plot)), plot];
}

function convergencePlot(rows) {
  const [width, left, bottom] = [640, 44, 270];
  const [most, step] = [1.1 * Math.max(...rows.flatMap((row) => [row.most, row.limit])), (width - left) / rows.length];
  const y = (value) => bottom * (1 - value / most);
  const box = (row, at) => {
    const x = left + (at + 0.5) * step;
    const body = shape("rect", { x: x - 0.3 * step, y: y(row.upper), width: 0.6 * step, height: Math.max(1, y(row.lower) - y(row.upper)), class: "bar" }, shape("title", {}, `Median ${decimal(row.median)}`));
    return [rule(x, y(row.least), x, y(row.most), "axis"), body, at % 4 === 0 && label(x, bottom + 14, whole(row.bigrams), "middle")];
  };
  const levels = [0, rows[0].limit].map((value) => [rule(left, y(value), width, y(value), value ? "axis even" : "axis"), label(left - 4, y(value) + 3, decimal(value), "end")]);
  return canvas(width, bottom + 34, "Mean velocity", levels, rows.map(box), label(width, bottom + 30, "Bigrams read", "end"));
}

function mapView(list) {
  const isMap = !option("plot");
  controls(list, "controls", () => [isMap && searchBox("search", "Find a word or phrase"), selectBox("plot", "Show", [["", "the map"], ["convergence", "particles' convergence"]])], isMap);
  const [holder, options] = [part(list, "map", "div", { class: "listing" }), curated({})];
  // The map would move under the pointer at each commit, so it stays until the view is opened again.
  fill(holder, [isMap, options], async (signal) => {
    const { rows } = await ask(isMap ? "map" : "convergence", isMap ? options : {}, signal, 0, MAP_POINTS);
    if (!rows.length) return empty("The corpus is too small for this");
    if (isMap) return mapOf(rows, options);
    const meaning = "The particle model of Bi, Liang and Huang (2016). Each box holds the mean velocities of its sampling periods. Under the dotted line they call the system converged.";
    return [figure("Mean velocity", convergencePlot(rows), "convergence", {}), note(meaning)];
  });
  holder.querySelector(".plane")?.follow();
  return { listed: true };
}
