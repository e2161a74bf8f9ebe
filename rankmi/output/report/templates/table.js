// The state of the page, the helpers that the other scripts share, and searching and sorting.
// Without JavaScript the page is still complete, with its rows in order of rank.
// A row's `index` is its position in `rows`, which keeps the published order whatever the sorting.
const byId = id => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const table = byId("rows");
const rows = [...table.tBodies[0].rows];
const names = rows.map(row => row.querySelector("summary").textContent);
const [RANK_COLUMN, NAME_COLUMN, SCORE_COLUMN] = [0, 1, 2];

// The URL identifies a row by its name, followed by a number if the name is repeated.
const nameCounts = new Map();
const rowKeys = names.map(name => {
  const count = (nameCounts.get(name) ?? 0) + 1;
  nameCounts.set(name, count);
  return count > 1 ? `${name} (${count})` : name;
});

// Everything that the reader has changed. url_state.js keeps it in the URL.
let state = {
  search: "",
  sort: "rank",
  order: "ascending",
  open: [],  // the indices of the expanded rows
  beside: [],  // the indices of the rows that are side by side
  weights: {},  // percentages of the published weights, by node
  section: "",
};

const getHeaders = () => [...table.tHead.rows[0].cells];
const parseNumber = cell => parseFloat(cell.textContent.replace(/[,=]/g, ""));

// Children that are strings become text nodes, so a user's text is never parsed as HTML.
function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function formatList(items, limit) {
  const rest = items.length > limit ? ` and ${items.length - limit} more` : "";
  return items.slice(0, limit).join(", ") + rest;
}

// Searching ignores letter case, accents, punctuation and spaces.
const toSearchKey = text => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const searchKeys = names.map(toSearchKey);

// Returns the indices of the rows whose names contain every word of the query.
function findMatchingRows(query) {
  const words = query.split(/[\s-]+/).map(toSearchKey);
  return [...rows.keys()].filter(index => words.every(word => searchKeys[index].includes(word)));
}

function renderSearch() {
  const matches = new Set(findMatchingRows(state.search));
  rows.forEach((row, index) => { row.hidden = !matches.has(index); });
  const message =
    `Showing only the names that match “${state.search}”: ${matches.size} of ${rows.length}.`;
  byId("count").textContent = matches.size < rows.length ? message : "";
  byId("search").value = state.search;
}

const nameCollator = new Intl.Collator(undefined, { numeric: true });

function renderSorting() {
  const headers = getHeaders();
  const requested = headers.find(header => header.dataset.key === state.sort && isActive(header));
  const sortHeader = requested ?? headers[RANK_COLUMN];
  const order = requested ? state.order : "ascending";
  headers.forEach(header => header.removeAttribute("aria-sort"));
  sortHeader.setAttribute("aria-sort", order);
  // The stylesheets use these two to keep the sorted column visible on a narrow screen.
  document.body.dataset.chosen = sortHeader.dataset.node ?? "";
  document.body.dataset.sort = sortHeader.dataset.key;
  byId("sorting").replaceChildren(...headers.filter(isActive).map(header => createElement(
    "option",
    { value: header.dataset.key, selected: header === sortHeader },
    `Sort by ${header.textContent}`,
  )));

  const sorted = sortRows(sortHeader.cellIndex, order === "ascending" ? 1 : -1);
  const body = table.tBodies[0];
  const currentRows = [...body.rows];
  if (sorted.some((index, position) => currentRows[position] !== rows[index])) {
    body.replaceChildren();  // Otherwise the table is laid out again after each row moves.
    body.append(...sorted.map(index => rows[index]));
  }
}

// Returns the row indices in order of a column. Unranked rows come last, and ties go by rank.
function sortRows(column, sign) {
  let compareCells = (a, b) => sign * nameCollator.compare(names[a], names[b]);
  if (column !== NAME_COLUMN) {
    const values = rows.map(row => parseNumber(row.cells[column]));
    compareCells = (a, b) => isNaN(values[a]) - isNaN(values[b]) || sign * (values[a] - values[b]);
  }
  const ranks = rows.map(row => parseNumber(row.cells[RANK_COLUMN]));
  return [...rows.keys()].sort((a, b) =>
    isNaN(ranks[a]) - isNaN(ranks[b]) || compareCells(a, b) || ranks[a] - ranks[b] || a - b);
}

// Lists the group columns that columns.css hides for lack of room.
function renderHiddenColumnsNote() {
  const hidden = getHeaders().filter(header => header.matches(".g") && !header.offsetWidth);
  const titles = formatList(hidden.map(header => header.textContent), 4);
  byId("hidden-columns").hidden = hidden.length === 0;
  byId("hidden-columns").textContent =
    `No room here for ${titles}. Open a row to see all, or pick one under “Sort by”.`;
}

// The interval and the change apply only to the published weights, and the move to custom ones.
function isActive(header) {
  return !header.matches(document.body.classList.contains("custom") ? ".r, .c" : ".m");
}

function sortBy(header, order = header.dataset.first ?? "ascending") {
  updateState("sort", { sort: header.dataset.key, order });
}

function makeSortable(header) {
  const opposites = { ascending: "descending", descending: "ascending" };
  const onclick = () => sortBy(header, opposites[header.ariaSort]);
  header.append(createElement("button", { onclick }, ...header.childNodes));
}

getHeaders().forEach(makeSortable);

// A row that is scrolled into view must not end up under the sticky header, whose height varies.
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${table.tHead.offsetHeight + 12}px`;
  renderHiddenColumnsNote();
}).observe(table.tHead);

byId("search").hidden = false;
byId("search").oninput = ({ target }) => {
  if (!followPastedLink(target.value)) updateState("search", { search: target.value });
};
byId("sorting").hidden = false;
byId("sorting").onchange = ({ target }) => {
  sortBy(getHeaders().find(header => header.dataset.key === target.value));
};
// The download link looks like a button, so the space bar must work on it too.
byId("save").onkeydown = event => {
  if (event.key === " ") {
    event.preventDefault();
    event.target.click();
  }
};
