// Sliders with which a reader sets custom weights. Each gives a percentage of the author's weight.
const PUBLISHED_PERCENT = 100;
const MAX_PERCENT = 400;
const MAX_NODES_EXPANDED = 12;  // With more nodes, the sliders within each group start collapsed.
const SETTLE_MILLISECONDS = 400;
const DIRECTION_TEXTS = { "1": "higher moves it up the list", "-1": "lower moves it up the list" };

const sliders = new Map();  // from a node to its { input, shareLabel, item }
let rescoring = null;  // what prepareRescoring returns, once the weights first change
let renderedWeights = JSON.stringify([{}, ""]);  // the weights and the period in the table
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

// On a phone the news is beneath the sliders, so it is brought into view once one is released.
function revealLeaders() {
  const isBeneath = byId("leaders").offsetLeft === byId("sliders").offsetLeft;
  if (isBeneath) byId("leaders").scrollIntoView({ block: "nearest" });
}

function createTickMarks() {
  return Object.entries({ "½": 0.5, "1": 1, "2": 2 }).map(([label, factor]) => {
    const style = `--at: ${factor * PUBLISHED_PERCENT / MAX_PERCENT}`;
    return createElement("i", { ariaHidden: "true", style }, `×${label}`);
  });
}

function createSlider(item, title) {
  const input = createElement("input", { type: "range", min: 0, max: MAX_PERCENT, step: 10 });
  input.ariaLabel = item.title;
  input.dataset.node = item.node;
  input.oninput = () => setWeight(item.node, input.valueAsNumber);
  input.onchange = revealLeaders;
  const shareLabel = createElement("b");
  sliders.set(item.node, { input, shareLabel, item });
  const track = createElement("span", { className: "track" }, input, ...createTickMarks());
  return createElement("label", {}, title, track, shareLabel);
}

// Returns a nested list for these items of the outline.
function createSliderList(items) {
  return createElement("ul", {}, ...items.map(item => {
    const direction = createElement("small", {}, DIRECTION_TEXTS[item.direction] ?? "");
    const title = createElement("span", {}, item.title, " ", direction);
    // Weights are relative within a group, so a slider for its only member would do nothing.
    const control = items.length > 1 ? createSlider(item, title) : title;
    const listItem = createElement("li", {}, control);
    if (item.members.length) {
      const open = model.weights.length <= MAX_NODES_EXPANDED;
      const summary = createElement("summary", {}, `Within ${item.title}`);
      listItem.append(createElement("details", { open }, summary, createSliderList(item.members)));
    }
    return listItem;
  }));
}

// Adds the column of places moved, and records the cells that custom weights overwrite.
function prepareRescoring() {
  const moveHeader = createElement("th", { className: "m" }, "Places moved");
  Object.assign(moveHeader.dataset, { key: "move", first: "descending" });
  getHeaders()[SCORE_COLUMN].after(moveHeader);
  makeSortable(moveHeader);
  rows.forEach(row => row.cells[SCORE_COLUMN].after(createElement("td", { className: "m" })));

  // A group's score is shown twice: in its column, and in its heading within the row's panel.
  const partHeaders = getHeaders().filter(header => header.matches(".g"));
  const partColumns = partHeaders.map(header => header.cellIndex);
  const columns = [RANK_COLUMN, SCORE_COLUMN, moveHeader.cellIndex, ...partColumns];
  const panelCells = rows.map(row => [...row.querySelectorAll("h4 b")]);
  const getNode = element => Number(element.dataset.node);
  return {
    columnKeys: columns.map(column => getHeaders()[column].dataset.key),
    columnNodes: partHeaders.map(getNode),
    panelNodes: panelCells[0].map(getNode),
    panelRows: decodeValues(model.normalised),
    panelTexts: panelCells.map(cells => cells.map(cell => cell.textContent)),
    cells: rows.map((row, index) =>
      [...columns.map(column => row.cells[column]), ...panelCells[index]]),
  };
}

// Returns the part of `rescoring` that depends on the period in the table.
function readShownPeriod() {
  const columns = rescoring.columnKeys.map(getAuthorTexts);
  return {
    period: shownPeriod,
    normalisedRows: shownPeriod.normalised ? getShownValues() : rows.map(() => null),
    publishedTexts: rows.map((_, index) =>
      [...columns.map(texts => texts[index]), ...rescoring.panelTexts[index]]),
    publishedRanks: getAuthorTexts("rank").map(textContent => parseNumber({ textContent })),
  };
}

// This keeps a group's score on the scale of its panel, like PanelFormatter.format_score.
function formatPanelScore(score) {
  return model.isPanelFrom0To100 ? formatNumber(100 * score, 0) : formatNumber(score, 2);
}

// By default, this matches the macro format_score in macros.html.
function formatNumber(value, decimals = Math.abs(value) < 100 ? 3 : 1) {
  if (Number.isNaN(value)) return "–";
  const [integer, fraction] = value.toFixed(decimals).split(".");
  return integer.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

// Returns each node's share of the whole score. A group whose members all have no weight drops out.
function computeShares(weights) {
  const shares = new Map();
  const hasWeight = item =>
    weights[item.node] > 0 && (item.members.length === 0 || item.members.some(hasWeight));
  function divide(share, items) {
    const total = items.filter(hasWeight).reduce((sum, item) => sum + weights[item.node], 0);
    for (const item of items) {
      shares.set(item.node, hasWeight(item) ? share * weights[item.node] / total : 0);
      divide(shares.get(item.node), item.members);
    }
  }
  divide(1, model.outline);
  return shares;
}

function formatShare(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  const needsDecimal = share > 0 && share < 0.0995;
  return `${formatNumber(100 * share, needsDecimal ? 1 : 0)}%`;
}

function renderSliders(weights) {
  const shares = computeShares(weights);
  const authorShares = computeShares(model.weights);
  const changes = [];
  for (const [node, { input, shareLabel, item }] of sliders) {
    const text = `weight ${formatShare(shares.get(node))}`;
    input.value = state.weights[node] ?? PUBLISHED_PERCENT;
    input.ariaValueText = text;
    shareLabel.textContent = text;
    if (node in state.weights) {
      changes.push(`${item.title}, ${text} (the author's is ${formatShare(authorShares.get(node))})`);
    }
  }
  byId("custom-weights").textContent = `You changed: ${changes.join("; ")}.`;
}

function renderWeights() {
  if (!model.normalised || JSON.stringify([state.weights, state.period]) === renderedWeights) return;
  renderedWeights = JSON.stringify([state.weights, state.period]);
  const isCustom = Object.keys(state.weights).length > 0;
  const weights = computeWeights(state.weights);
  rescoring ??= prepareRescoring();
  if (rescoring.period !== shownPeriod) Object.assign(rescoring, readShownPeriod());
  document.body.classList.toggle("custom", isCustom);
  renderSliders(weights);

  const results = scoreAndRank(model, rescoring.normalisedRows, weights);
  // A row's panel describes its own latest period, whichever period the table shows.
  const panelResults = periodChoice ? scoreAndRank(model, rescoring.panelRows, weights) : results;
  results.forEach((result, index) => {
    const texts = isCustom
      ? formatResult(result, panelResults[index], index)
      : rescoring.publishedTexts[index];
    rescoring.cells[index].forEach((cell, position) => { cell.textContent = texts[position]; });
  });
  renderLeaders(results);
}

// Returns the text for each of a row's cells, in the order of `rescoring.cells`.
function formatResult({ rank, score, nodeValues }, panelResult, index) {
  const move = rescoring.publishedRanks[index] - rank;
  return [
    formatNumber(rank, 0),
    formatNumber(score),
    (move > 0 ? "+" : "") + formatNumber(move, 0),
    ...rescoring.columnNodes.map(node => formatNumber(nodeValues[node])),
    ...rescoring.panelNodes.map(node => formatPanelScore(panelResult.nodeValues[node])),
  ];
}

// Says what the reader's weights change, beside the sliders and on a printout.
function renderLeaders(results) {
  const moves = results.map(({ rank }, index) =>
    ({ name: rowKeys[index], before: rescoring.publishedRanks[index], after: rank }));
  rows.forEach((row, index) =>
    row.classList.toggle("unranked", isNaN(moves[index].after) && !isAbsent(index)));
  const shares = computeShares(computeWeights(state.weights));
  const sentences = describeChanges(moves, [...shares.values()].some(share => share > 0));
  if (periodChoice) sentences[0] = `In ${shownPeriod.name}: ${sentences[0]}`;
  const isCustom = Object.keys(state.weights).length > 0;
  const paragraphs = sentences.map(sentence => createElement("p", {}, sentence));
  byId("leaders").replaceChildren(...(isCustom ? paragraphs : []));
  byId("printed-leaders").textContent = sentences.join(" ");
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
