// Sliders with which a reader sets custom weights. Each gives a percentage of the published weight.
const PUBLISHED_PERCENT = 100;
const MAX_PERCENT = 400;
const MAX_NODES_EXPANDED = 12;  // With more nodes, the sliders within each group start collapsed.
const SETTLE_MILLISECONDS = 400;

const sliders = new Map();  // from a node to its { input, shareLabel, item, siblings }
let rescoring = null;  // what prepareRescoring returns, once the weights first change
let renderedWeights = "{}";
let settleTimer = null;

function computeWeights(percentages) {
  return model.weights.map((weight, node) =>
    weight * ((percentages[node] ?? PUBLISHED_PERCENT) / PUBLISHED_PERCENT));
}

function setWeight(node, percentage) {
  // Layout takes most of the time of an update, so page.css hides the rows far below the fold until
  // the slider comes to rest.
  table.classList.toggle("moving", !state.search);
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => table.classList.remove("moving"), SETTLE_MILLISECONDS);

  const weights = { ...state.weights, [node]: percentage };
  if (percentage === PUBLISHED_PERCENT) delete weights[node];
  updateState(`weight ${node}`, { weights });
}

function createTickMarks() {
  return Object.entries({ "½": 0.5, "1": 1, "2": 2 }).map(([label, factor]) => {
    const style = `--at: ${factor * PUBLISHED_PERCENT / MAX_PERCENT}`;
    return createElement("i", { ariaHidden: "true", style }, `×${label}`);
  });
}

function createSlider(item, siblings, title) {
  const input = createElement("input", { type: "range", min: 0, max: MAX_PERCENT, step: 10 });
  input.dataset.node = item.node;
  input.oninput = () => setWeight(item.node, input.valueAsNumber);
  const shareLabel = createElement("b");
  sliders.set(item.node, { input, shareLabel, item, siblings });
  const track = createElement("span", { className: "track" }, input, ...createTickMarks());
  return createElement("label", {}, title, track, shareLabel);
}

// Returns a nested list for these items of the outline.
function createSliderList(items) {
  return createElement("ul", {}, ...items.map(item => {
    const direction = createElement("small", {}, item.directionText ?? "");
    const title = createElement("span", {}, item.title, " ", direction);
    // Weights are relative within a group, so a slider for its only member would do nothing.
    const control = items.length > 1 ? createSlider(item, items, title) : title;
    const listItem = createElement("li", {}, control);
    if (item.members.length) {
      const open = model.weights.length <= MAX_NODES_EXPANDED;
      const summary = createElement("summary", {}, `Within ${item.title}`);
      listItem.append(createElement("details", { open }, summary, createSliderList(item.members)));
    }
    return listItem;
  }));
}

// Adds the Move column, decodes the values, and records the cells that custom weights overwrite.
function prepareRescoring() {
  const moveHeader = createElement("th", { className: "m" }, "Move");
  Object.assign(moveHeader.dataset, { key: "move", first: "descending" });
  getHeaders()[SCORE_COLUMN].after(moveHeader);
  makeSortable(moveHeader);
  rows.forEach(row => row.cells[SCORE_COLUMN].after(createElement("td", { className: "m" })));

  const bytes = Uint8Array.from(atob(model.normalised), character => character.charCodeAt(0));
  const values = new Float64Array(bytes.buffer);
  const normalisedRows = rows.map((_, index) =>
    [...values.subarray(index * model.nIndicators, (index + 1) * model.nIndicators)]);

  // A group's score is shown twice: in its column, and in its heading within the row's panel.
  const groupHeaders = getHeaders().filter(header => header.matches(".g"));
  const groupElements = [...groupHeaders, ...rows[0].querySelectorAll("h4 b")];
  const groupColumns = groupHeaders.map(header => header.cellIndex);
  const columns = [RANK_COLUMN, SCORE_COLUMN, moveHeader.cellIndex, ...groupColumns];
  const cells = rows.map(row =>
    [...columns.map(column => row.cells[column]), ...row.querySelectorAll("h4 b")]);
  return {
    normalisedRows,
    groupNodes: groupElements.map(element => Number(element.dataset.node)),
    cells,
    publishedTexts: cells.map(rowCells => rowCells.map(cell => cell.textContent)),
    publishedRanks: rows.map(row => parseNumber(row.cells[RANK_COLUMN])),
  };
}

// By default, this matches the macro format_score in macros.html.
function formatNumber(value, decimals = Math.abs(value) < 100 ? 3 : 1) {
  if (Number.isNaN(value)) return "–";
  const [integer, fraction] = value.toFixed(decimals).split(".");
  return integer.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

function renderSliders(weights) {
  const changes = [];
  for (const [node, { input, shareLabel, item, siblings }] of sliders) {
    const total = siblings.reduce((sum, sibling) => sum + weights[sibling.node], 0);
    const share = `${formatNumber(100 * weights[node] / (total || 1), 1)}%`;
    input.value = state.weights[node] ?? PUBLISHED_PERCENT;
    input.ariaValueText = share;
    shareLabel.textContent = share;
    if (node in state.weights) changes.push(`${item.title} ${share}`);
  }
  byId("custom-weights").textContent = `Changed, as shares of their group: ${changes.join("; ")}.`;
}

function renderWeights() {
  if (JSON.stringify(state.weights) === renderedWeights) return;
  renderedWeights = JSON.stringify(state.weights);
  const isCustom = Object.keys(state.weights).length > 0;
  const weights = computeWeights(state.weights);
  rescoring ??= prepareRescoring();
  document.body.classList.toggle("custom", isCustom);
  renderSliders(weights);

  const results = scoreAndRank(model, rescoring.normalisedRows, weights);
  results.forEach((result, index) => {
    const texts = isCustom ? formatResult(result, index) : rescoring.publishedTexts[index];
    rescoring.cells[index].forEach((cell, position) => { cell.textContent = texts[position]; });
  });
  renderLeaders(results);
}

// Returns the text for each of a row's cells, in the order of `rescoring.cells`.
function formatResult({ rank, score, nodeValues }, index) {
  const move = rescoring.publishedRanks[index] - rank;
  return [
    formatNumber(rank, 0),
    formatNumber(score),
    (move > 0 ? "+" : "") + formatNumber(move, 0),
    ...rescoring.groupNodes.map(node => formatNumber(nodeValues[node])),
  ];
}

// Names the rows that rank first, and those that lose their rank for lack of coverage.
function renderLeaders(results) {
  const isUnranked = index => isNaN(results[index].rank);
  const leaders = names.filter((_, index) => results[index].rank === 1);
  const dropped = names.filter((_, index) => isUnranked(index) && rescoring.publishedRanks[index]);
  rows.forEach((row, index) => row.classList.toggle("unranked", isUnranked(index)));
  const leadersText = leaders.length
    ? `First: ${formatList(leaders, 3)}. Move is the places gained through your weights.`
    : "";
  const droppedText = dropped.length
    ? `With these weights there are too few values to rank ${formatList(dropped, 5)}.`
    : "";
  byId("leaders").textContent = `${leadersText} ${droppedText}`;
}

if (model.normalised) {
  byId("sliders").append(createSliderList(model.outline));
  byId("weights").hidden = sliders.size === 0;
  renderSliders(model.weights);
}
byId("reset").onclick = () => {
  updateState("reset", { weights: {}, sort: "rank", order: "ascending" });
  byId("weights").querySelector("summary").focus();
};
