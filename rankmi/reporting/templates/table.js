// Search and sorting. Without any script the page is whole, in the order of the ranking.
const byId = id => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const table = byId("rows");
const rows = [...table.tBodies[0].rows];
const names = rows.map(row => row.querySelector("summary").textContent);
// A row's name tells it apart in the address, with a number if the name repeats.
const timesNamed = new Map();
const rowKeys = names.map(name => {
  timesNamed.set(name, (timesNamed.get(name) ?? 0) + 1);
  return timesNamed.get(name) > 1 ? `${name} (${timesNamed.get(name)})` : name;
});
const heads = () => [...table.tHead.rows[0].cells];
const numberIn = cell => parseFloat(cell.textContent.replace(/[,=]/g, ""));

// All that the reader has done. address.js keeps it in the address.
let state = { search: "", sort: "rank", order: "ascending", open: [], beside: [], weights: {} };

// Text only ever goes in as text.
function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const plain = text => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const plainNames = names.map(plain);

function showSearch() {
  const words = state.search.split(/[\s-]+/).map(plain);
  rows.forEach((row, place) => { row.hidden = !words.every(word => plainNames[place].includes(word)); });
  const count = rows.filter(row => !row.hidden).length;
  const shown = `Showing only the names that match “${state.search}”: ${count} of ${rows.length}.`;
  byId("count").textContent = count < rows.length ? shown : "";
  byId("search").value = state.search;
}

const byName = new Intl.Collator(undefined, { numeric: true });

function showOrder() {
  const head = heads().find(one => one.dataset.key === state.sort && isInUse(one)) ?? heads()[0];
  heads().forEach(other => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", state.order);
  document.body.dataset.chosen = head.dataset.key;
  byId("sorting").replaceChildren(...heads().filter(isInUse).map(one =>
    made("option", { value: one.dataset.key, selected: one === head }, `Sort by ${one.textContent}`)));

  const sign = state.order === "ascending" ? 1 : -1;
  const ranks = rows.map(row => numberIn(row.cells[0]));
  const keys = rows.map(row => head.cellIndex === 1 ? 0 : numberIn(row.cells[head.cellIndex]));
  const byKey = head.cellIndex === 1
    ? (a, b) => sign * byName.compare(names[a], names[b])
    : (a, b) => isNaN(keys[a]) - isNaN(keys[b]) || sign * (keys[a] - keys[b]);
  const order = [...rows.keys()].sort((a, b) =>
    isNaN(ranks[a]) - isNaN(ranks[b]) || byKey(a, b) || ranks[a] - ranks[b] || a - b);
  const body = table.tBodies[0];
  const now = [...body.rows];
  if (order.some((place, at) => now[at] !== rows[place])) {
    body.replaceChildren();  // or each move would lay the table out again
    body.append(...order.map(place => rows[place]));
  }
}

// The range and the change hold for the published weights only, and the move for the reader's.
function isInUse(head) {
  return !head.matches(document.body.classList.contains("own") ? ".r, .c" : ".m");
}

function sortBy(head, order = head.dataset.first ?? "ascending") {
  update("sort", { sort: head.dataset.key, order });
}

function makeSortable(head) {
  const onclick = () => sortBy(head, { ascending: "descending", descending: "ascending" }[head.ariaSort]);
  head.append(made("button", { onclick }, ...head.childNodes));
}

heads().forEach(makeSortable);
byId("search").hidden = false;
byId("search").oninput = event => update("search", { search: event.target.value });
byId("sorting").hidden = false;
byId("sorting").onchange = event => sortBy(heads().find(head => head.dataset.key === event.target.value));
byId("save").onkeydown = event => {
  if (event.key === " ") {
    event.preventDefault();
    event.target.click();
  }
};
