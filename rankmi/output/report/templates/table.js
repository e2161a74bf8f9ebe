// The state of the page, the helpers that the other scripts share, and searching and sorting.
// Without JavaScript the page is still complete, with its rows in order of rank.
// A row's `index` is its position in `rows`, which keeps the original order whatever the sorting.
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
  period: "",  // the name of the period in the table, or "" for the last one
  search: "",
  sort: "rank",
  order: "ascending",
  open: [],  // the indices of the expanded rows
  beside: [],  // the indices of the rows that are side by side
  weights: {},  // percentages of the author's weights, by node
  section: "",
};

const getHeaders = () => [...table.tHead.rows[0].cells];
// The table has a row for every name, including those that the shown period lacks.
const isAbsent = index => rows[index].classList.contains("absent");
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

const splitWords = text => text.split(/[\s-]+/).map(toSearchKey).filter(Boolean);
// In a table of countries, each has its code and its other names, as lists of words.
const otherNames = rows.map((_, index) => (model.otherNames[index] ?? []).map(splitWords));

// Returns the indices of the countries that have exactly the query as another name.
function findCountries(query) {
  const key = toSearchKey(query);
  return [...rows.keys()].filter(index => otherNames[index].some(name => name.join("") === key));
}

// Returns the indices of the rows whose names contain every word of the query, and of the countries
// that go by it. Part of another name counts only if nothing else matches, or else "United" would
// find the United Mexican States.
function findMatchingRows(query) {
  const words = splitWords(query);
  const countries = findCountries(query);
  const matches = [...rows.keys()].filter(index =>
    countries.includes(index) || words.every(word => searchKeys[index].includes(word)));
  if (matches.length) return matches;
  const hasWords = name => words.every(word => name.some(part => part.startsWith(word)));
  return [...rows.keys()].filter(index => otherNames[index].some(hasWords));
}

// A row that the shown period lacks appears only if it is searched for or open.
function renderSearch() {
  const matches = new Set(findMatchingRows(state.search));
  const isSearching = toSearchKey(state.search) !== "";
  rows.forEach((row, index) => {
    const isListed = !isAbsent(index) || isSearching || state.open.includes(index);
    row.hidden = !(isListed && matches.has(index));
  });
  const message =
    `Showing only the names that match “${state.search}”: ${matches.size} of ${rows.length}.`;
  byId("count").textContent = matches.size < rows.length ? message : "";
  byId("search").value = state.search;
}

// Counts the rows without a rank. Custom weights have their own message for those that lose one.
function renderRowCounts() {
  const absent = [...rows.keys()].filter(isAbsent);
  const nUnranked = rows.filter(row => isNaN(parseNumber(row.cells[RANK_COLUMN]))).length
    - absent.length;
  const count = number => number === 1 ? "1 name has" : `${formatNumber(number, 0)} names have`;
  byId("unranked").hidden = nUnranked === 0;
  byId("unranked").textContent = `${count(nUnranked)} too many missing values to be ranked.`;
  byId("absent").hidden = absent.length === 0;
  byId("absent").textContent = `${count(absent.length)} no entry for ${shownPeriod.name}: `
    + `${formatList(absent.map(index => names[index]), 3)}. `
    + `Use “Find by name” to see ${absent.length === 1 ? "it" : "them"}.`;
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
  // In an index without groups, an indicator's column is shown only while it is sorted by.
  if (table.querySelector("th.i")) byId("parts-legend").hidden = !sortHeader.matches(".i");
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

// Returns the row indices in order of a column. A row with nothing in that column comes last, so an
// unranked row still sorts by the scores that it has. Ties go by rank.
function sortRows(column, sign) {
  const readColumn = position => rows.map(row => parseNumber(row.cells[position]));
  const compareNumbers = (a, b, direction) => isNaN(a) - isNaN(b) || direction * (a - b);
  const ranks = readColumn(RANK_COLUMN);
  let compareCells = (a, b) => sign * nameCollator.compare(names[a], names[b]);
  if (column !== NAME_COLUMN) {
    // The scores are rounded, whereas the ranks hold their exact order.
    const values = column === SCORE_COLUMN ? ranks.map(rank => -rank) : readColumn(column);
    compareCells = (a, b) => compareNumbers(values[a], values[b], sign);
  }
  const absent = rows.map((_, index) => isAbsent(index));
  return [...rows.keys()].sort((a, b) => absent[a] - absent[b] || compareCells(a, b)
    || compareNumbers(ranks[a], ranks[b], 1) || a - b);
}

// Lists the columns that columns.css hides for lack of room.
function renderHiddenColumnsNote() {
  const hidden = getHeaders().filter(header => header.matches(".g:not(.i)") && !header.offsetWidth);
  const titles = formatList(hidden.map(header => header.textContent), 4);
  byId("hidden-columns").hidden = hidden.length === 0;
  byId("hidden-columns").textContent =
    `There is no room here for ${titles}. Choose one under “Sort by”, or select a name to see all.`;
}

// The interval and the change apply only to the author's weights, and the move to custom ones.
function isActive(header) {
  return !header.hidden && !header.matches(document.body.classList.contains("custom") ? ".r, .c" : ".m");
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
