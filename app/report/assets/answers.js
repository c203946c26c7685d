// Asks the explorer's server or, in a report, the data that the page holds.
const embedded = document.getElementById("data");
const token = new URLSearchParams(location.search).get("token");
let status;

class Refusal extends Error {}

async function post(path, body = {}, signal) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body), signal };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Refusal("The explorer has stopped. Run setphrase explore again, and open its link.");
  });
  if (!response.ok) throw new Refusal((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

async function ask(name, options, signal, offset = 0, limit = 50_000) {
  if (embedded) return answerOffline(name, options, offset, limit);
  return (await post(`ask/${name}`, { options, offset, limit }, signal)).json();
}

// For a question whose answer the lexicon changes.
const curated = (options) => (status.has_lexicon ? { ...options, lexicon: true } : options);

function csvOf({ rows, columns }) {
  const flat = (cell) => (Array.isArray(cell) ? cell.map((item) => (item.text ? `${item.text} (${item.count})` : item)).join("; ") : (cell ?? ""));
  // A spreadsheet would run a cell that looks like a formula.
  const quoted = (cell) => (typeof cell === "string" ? `"${cell.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : cell);
  const lines = [columns, ...rows.map((row) => columns.map((name) => flat(row[name])))];
  return new Blob(["\ufeff", ...lines.map((cells) => `${cells.map(quoted)}\n`)]);
}

async function exportAnswer(name, options, format) {
  announce("Exporting…");
  try {
    const file = embedded ? csvOf(answerOffline(name, options, 0, Infinity)) : await (await post(`ask/${name}`, { options, format })).blob();
    save(`${name}.${format}`, file);
    announce("");
  } catch (error) {
    announce(error.message);
  }
}
