// Keeps the state of the page in the URL's hash, so that a link or the Back button restores it.
// The hash is untrusted input, so every name and number in it is checked before it is used.
const disclosures = rows.map(row => row.querySelector("details"));
let latestAction = null;

const getWeightField = node => `weight:${sliders.get(node).item.name}`;

function stateToHash({ period, open, beside, search, sort, order, weights, section }) {
  const fields = new URLSearchParams();
  open.forEach(index => fields.append("row", rowKeys[index]));
  beside.forEach(index => fields.append("beside", rowKeys[index]));
  if (period) fields.set(periodWord, period);
  if (search) fields.set("search", search);
  if (sort !== "rank") fields.set("sort", sort);
  if (order !== "ascending") fields.set("order", order);
  for (const [node, percentage] of Object.entries(weights)) {
    fields.set(getWeightField(Number(node)), percentage);
  }
  if (section) fields.set("section", section);
  // Mail programs take punctuation at the end of a link to be part of the sentence around it.
  const escape = character => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return `#${fields}`.replace(/[.*_-]$/, escape);
}

function isKnownValue(field, value) {
  if (field === "row" || field === "beside") return rowKeys.includes(value);
  if (field === "sort") return getHeaders().some(header => header.dataset.key === value);
  if (field === "year" || field === "period") return Boolean(findPeriod(value));
  return field === "search";
}

// Returns the fields of a hash, without any punctuation from the sentence in which the link stood.
// A name such as "Korea, Rep." keeps the punctuation that belongs to it.
function parseHash(hash) {
  const fields = [...new URLSearchParams(hash.slice(1))];
  if (fields.length && !hash.endsWith("&")) {
    let [field, value] = fields.pop();
    while (/[\p{P}>]$/u.test(value) && !isKnownValue(field, value)) value = value.slice(0, -1);
    if (value) fields.push([field, value]);
  }
  return new URLSearchParams(fields);
}

function hashToState(hash) {
  const fields = parseHash(hash);
  function parseRows(field) {
    const indices = fields.getAll(field).map(key => rowKeys.indexOf(key));
    return [...new Set(indices)].filter(index => index >= 0);
  }
  const weights = {};
  for (const node of sliders.keys()) {
    const percentage = parseFloat(fields.get(getWeightField(node)));
    const isInRange = percentage >= 0 && percentage <= MAX_PERCENT;
    if (isInRange && percentage !== PUBLISHED_PERCENT) weights[node] = percentage;
  }
  return {
    period: parsePeriod(fields.get("year") ?? fields.get("period"), weights),
    search: fields.get("search") ?? "",
    sort: fields.get("sort") ?? "rank",
    order: fields.get("order") === "descending" ? "descending" : "ascending",
    open: parseRows("row"),
    beside: parseRows("beside"),
    weights,
    section: fields.get("section") ?? "",
  };
}

// Warns of rows and weights that the page lacks, as when the link is for an earlier edition.
function renderUnknownNames(hash) {
  const weightFields = new Set([...sliders.keys()].map(getWeightField));
  const unknown = [];
  for (const [field, value] of parseHash(hash)) {
    if (["row", "beside"].includes(field) && !rowKeys.includes(value)) {
      unknown.push(`“${value}”`);
    } else if (["year", "period"].includes(field) && value !== (state.period || lastPeriod.name)) {
      unknown.push(`the ${field} “${value}”${findPeriod(value) ? " under other weights" : ""}`);
    } else if (/^w(eight:|\d)/.test(field) && !weightFields.has(field)) {
      unknown.push(`a weight for “${field.replace("weight:", "")}”`);
    }
  }
  byId("unknown").hidden = unknown.length === 0;
  byId("unknown").textContent =
    `The link asks for ${joinWithAnd(unknown, 5)}, which this page does not have. `
    + "It may be for another edition. The rest of the link has been followed.";
}

function render() {
  renderPeriod();
  renderWeights();
  renderRowCounts();
  renderSorting();
  renderHiddenColumnsNote();
  renderSearch();
  disclosures.forEach((disclosure, index) => { disclosure.open = state.open.includes(index); });
  renderSideBySide();
  renderLinks();
}

// Applies changes to the state, shows them, and records them in the browser's history.
function updateState(action, changes) {
  state = { ...state, section: "", ...changes };
  render();
  // Continuing to type, or to drag the same slider, makes a single entry in the history.
  const isContinuation = action === latestAction && /^(search|weight)/.test(action);
  latestAction = action;
  history[isContinuation ? "replaceState" : "pushState"]("visited", "", stateToHash(state));
}

function restoreStateFromUrl() {
  state = hashToState(location.hash);
  latestAction = null;
  renderUnknownNames(location.hash);
  render();
  if (document.body.matches(".custom")) byId("weights").open = true;

  // After Back or Forward, the browser restores the scroll position by itself.
  if (history.state) return;
  history.replaceState("visited", "");
  const scrollTarget = [
    !byId("unknown").hidden && byId("unknown"),
    state.section && byId(state.section),
    rows[state.open.at(-1)],
    state.beside.length && byId("beside"),
    document.body.matches(".custom") && byId("weights"),
  ].find(Boolean);
  // Scroll only after the next frame, when table.js has measured the sticky header.
  requestAnimationFrame(() => setTimeout(() => scrollTarget?.scrollIntoView()));
}

disclosures.forEach((disclosure, index) => disclosure.addEventListener("toggle", () => {
  if (disclosure.open === state.open.includes(index)) return;  // render() caused this toggle.
  const others = state.open.filter(other => other !== index);
  updateState("open", { open: disclosure.open ? [...others, index] : others });
}));

// A link within the page would overwrite the hash, so its target is stored in the state instead.
document.addEventListener("click", event => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  const target = byId(link.hash.slice(1));
  updateState("go", { section: target.id });
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus();
  target.scrollIntoView();
});
addEventListener("popstate", restoreStateFromUrl);
restoreStateFromUrl();
