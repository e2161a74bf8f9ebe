// The address holds the state, so that a link or Back shows the same page. Nothing in it is trusted.
const panels = rows.map(row => row.querySelector("details"));
let latestAction = null;

function addressOf(shown) {
  const fields = new URLSearchParams();
  shown.open.forEach(place => fields.append("row", rowKeys[place]));
  shown.beside.forEach(place => fields.append("beside", rowKeys[place]));
  if (shown.search) fields.set("search", shown.search);
  if (shown.sort !== "rank") fields.set("sort", shown.sort);
  if (shown.order !== "ascending") fields.set("order", shown.order);
  Object.entries(shown.weights).forEach(([node, weight]) => fields.set(`weight:${sliders.get(+node).part.name}`, weight));
  if (shown.section) fields.set("section", shown.section);
  return `#${fields}`;
}

function stateIn(address) {
  const fields = new URLSearchParams(address.slice(1));
  const placesOf = field => [...new Set(fields.getAll(field).map(key => rowKeys.indexOf(key)))].filter(place => place >= 0);
  const weights = [...sliders.keys()].map(node => [node, parseFloat(fields.get(`weight:${sliders.get(node).part.name}`))]);
  return {
    search: fields.get("search") ?? "",
    sort: fields.get("sort") ?? "rank",
    order: fields.get("order") === "descending" ? "descending" : "ascending",
    open: placesOf("row"),
    beside: placesOf("beside"),
    weights: Object.fromEntries(weights.filter(([, weight]) => weight >= 0 && weight <= MOST && weight !== PUBLISHED)),
    section: fields.get("section") ?? "",
  };
}

// What an address names, and this page lacks: it may be from an earlier edition.
function showUnknown(address) {
  const known = new Set([...sliders.values()].map(({ part }) => `weight:${part.name}`));
  const unknown = [...new URLSearchParams(address.slice(1))].flatMap(([field, value]) => {
    if (["row", "beside"].includes(field)) return rowKeys.includes(value) ? [] : [`the row “${value}”`];
    return /^w(eight:|\d)/.test(field) && !known.has(field) ? [`a weight for “${field.replace("weight:", "")}”`] : [];
  });
  byId("unknown").hidden = unknown.length === 0;
  byId("unknown").textContent = `The link has ${listed(unknown, 5)}, which this page lacks. That is left out.`;
}

function show() {
  showWeights();
  showOrder();
  showHiddenColumns();
  showSearch();
  panels.forEach((panel, place) => { panel.open = state.open.includes(place); });
  showBeside();
}

// Typing on, or dragging on, is one step of the history.
function update(action, changes) {
  state = { ...state, section: "", ...changes };
  show();
  const goesOn = action === latestAction && /^(search|weight)/.test(action);
  latestAction = action;
  history[goesOn ? "replaceState" : "pushState"]("visited", "", addressOf(state));
}

function followAddress() {
  state = stateIn(location.hash);
  latestAction = null;
  showUnknown(location.hash);
  show();
  if (document.body.matches(".own")) byId("weights").open = true;
  if (history.state) return;  // by Back or Forward: the browser knows where the reader was
  history.replaceState("visited", "");
  const targets = [!byId("unknown").hidden && byId("unknown"), state.section && byId(state.section),
    rows[state.open.at(-1)], state.beside.length && byId("beside")];
  requestAnimationFrame(() => setTimeout(() => targets.find(Boolean)?.scrollIntoView()));  // once the header is measured
}

panels.forEach((panel, place) => panel.addEventListener("toggle", () => {
  if (panel.open === state.open.includes(place)) return;
  const others = state.open.filter(other => other !== place);
  update("open", { open: panel.open ? [...others, place] : others });
}));

// A link within the page is a step of the history too, and keeps the state.
document.addEventListener("click", event => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  const target = byId(link.hash.slice(1));
  update("go", { section: target.id });
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus();
  target.scrollIntoView();
});
addEventListener("popstate", followAddress);
followAddress();
