// A record's text with its spans marked. Offsets are in code points.
function markedText(record, { choose, found } = {}) {
  const letters = Array.from(record.text);
  const [base, end] = [record.offset ?? 0, (record.offset ?? 0) + letters.length];
  const spans = record.spans.toSorted((a, b) => a.start - b.start);
  const inner = [...spans.flatMap((span) => span.parts.flat()), ...(found ?? [])].filter((at) => base < at && at < end);
  const edges = [...new Set([base, end, ...inner])].sort((a, b) => a - b);
  let [around, next] = [[], 0];
  const pieces = edges.slice(1).map((stop, at) => {
    const start = edges[at];
    while (spans[next]?.start <= start) around.push(spans[next++]);
    around = around.filter((span) => span.end > start).sort((a, b) => a.end - a.start - (b.end - b.start));
    let [piece, isLinked] = [letters.slice(start - base, stop - base).join(""), !choose];
    if (found && found[0] <= start && start < found[1]) piece = h("b", { class: "found" }, piece);
    for (const span of around) {
      const isGap = !span.parts.some(([from, to]) => from <= start && start < to);
      const title = `${span.phrase}: ${[spaced(span.kind), span.function].filter(Boolean).join(", ")}`;
      piece = h("mark", { class: isGap && "gap", title, "--c": colourOf(span.kind) }, piece);
      if (!isGap && !isLinked) [piece, isLinked] = [link(choose(span), { class: "choice", "data-id": start }, piece), true];
    }
    return piece;
  });
  return roving(h("div", { class: "prose", dir: "auto", lang: status.language }, pieces));
}

function legend(spans) {
  const counts = Map.groupBy(spans, (span) => span.kind);
  const tags = status.kinds.filter(({ name }) => counts.has(name)).map(({ name }) => h("span", {}, kindTag(name), h("small", {}, whole(counts.get(name).length))));
  return h("div", { class: "chips legend" }, tags);
}

const chooseSpan = (span) => ({ q: span.phrase, "d.kind": span.kind });
