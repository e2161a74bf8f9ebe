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
  Object.entries(shown.weights).forEach(([node, weight]) => fields.set(`w${node}`, weight));
  return `#${fields}`;
}

function stateIn(address) {
  const fields = new URLSearchParams(address.slice(1));
  const placesOf = field => [...new Set(fields.getAll(field).map(key => rowKeys.indexOf(key)))].filter(place => place >= 0);
  const weights = [...sliders.keys()].map(node => [node, parseFloat(fields.get(`w${node}`))]);
  return {
    search: fields.get("search") ?? "",
    sort: fields.get("sort") ?? "rank",
    order: fields.get("order") === "descending" ? "descending" : "ascending",
    open: placesOf("row"),
    beside: placesOf("beside"),
    weights: Object.fromEntries(weights.filter(([, weight]) => weight >= 0 && weight <= 100)),
  };
}

function show() {
  showWeights();
  showOrder();
  showSearch();
  panels.forEach((panel, place) => { panel.open = state.open.includes(place); });
  showBeside();
}

// Typing on, or dragging on, is one step of the history.
function update(action, changes) {
  state = { ...state, ...changes };
  show();
  const goesOn = action === latestAction && /^(search|weight)/.test(action);
  latestAction = action;
  history[goesOn ? "replaceState" : "pushState"](null, "", addressOf(state));
}

function followAddress() {
  state = stateIn(location.hash);
  latestAction = null;
  show();
  if (document.body.matches(".own")) byId("weights").open = true;
  if (state.open.length) rows[state.open.at(-1)].scrollIntoView();
  else if (state.beside.length) byId("beside").scrollIntoView();
}

panels.forEach((panel, place) => panel.addEventListener("toggle", () => {
  if (panel.open === state.open.includes(place)) return;
  const others = state.open.filter(other => other !== place);
  update("open", { open: panel.open ? [...others, place] : others });
}));

// A link within the page must not wipe the state from the address.
document.addEventListener("click", event => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || addressOf(state) === "#") return;
  event.preventDefault();
  const target = byId(link.hash.slice(1));
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.focus();
  target.scrollIntoView();
});
addEventListener("hashchange", followAddress);
followAddress();
