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
let state = { search: "", sort: "rank", order: "ascending", open: [], beside: [], weights: {}, section: "" };

// Text only ever goes in as text.
function made(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const listed = (words, most) => words.slice(0, most).join(", ") + (words.length > most ? ` and ${words.length - most} more` : "");
const plain = text => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const plainNames = names.map(plain);

function rowsMatching(text) {
  const words = text.split(/[\s-]+/).map(plain);
  return [...rows.keys()].filter(place => words.every(word => plainNames[place].includes(word)));
}

function showSearch() {
  const matching = new Set(rowsMatching(state.search));
  rows.forEach((row, place) => { row.hidden = !matching.has(place); });
  const count = matching.size;
  const shown = `Showing only the names that match “${state.search}”: ${count} of ${rows.length}.`;
  byId("count").textContent = count < rows.length ? shown : "";
  byId("search").value = state.search;
}

const byName = new Intl.Collator(undefined, { numeric: true });

function showOrder() {
  const wanted = heads().find(one => one.dataset.key === state.sort && isInUse(one));
  const [head, way] = wanted ? [wanted, state.order] : [heads()[0], "ascending"];
  heads().forEach(other => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", way);
  document.body.dataset.chosen = head.dataset.node ?? "";
  document.body.dataset.sort = head.dataset.key;
  byId("sorting").replaceChildren(...heads().filter(isInUse).map(one =>
    made("option", { value: one.dataset.key, selected: one === head }, `Sort by ${one.textContent}`)));

  const sign = way === "ascending" ? 1 : -1;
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

function showHiddenColumns() {
  const hidden = heads().filter(head => head.matches(".g") && !head.offsetWidth).map(head => head.textContent);
  byId("more").hidden = hidden.length === 0;
  byId("more").textContent = `No room here for ${listed(hidden, 4)}. Open a row to see all, or pick one under “Sort by”.`;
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
// A row that is scrolled to must clear the header, however many lines that takes.
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${table.tHead.offsetHeight + 12}px`;
  showHiddenColumns();
}).observe(table.tHead);
byId("search").hidden = false;
byId("search").oninput = ({ target }) => followsLink(target.value) || update("search", { search: target.value });
byId("sorting").hidden = false;
byId("sorting").onchange = event => sortBy(heads().find(head => head.dataset.key === event.target.value));
byId("save").onkeydown = event => {
  if (event.key === " ") {
    event.preventDefault();
    event.target.click();
  }
};
