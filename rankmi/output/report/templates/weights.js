// The reader's own weights. A slider gives a percentage of the published weight.
const [PUBLISHED, MOST] = [100, 400];
const sliders = new Map();
const weightsIn = percentages => model.weights.map((weight, node) => weight * ((percentages[node] ?? PUBLISHED) / PUBLISHED));
let scoring = null;  // made on first use
let shownWeights = "{}";

let settling = null;

// Laying out every row takes most of a redraw, so those far below wait until the slider rests.
function reweigh(node, weight) {
  table.classList.toggle("moving", !state.search);
  clearTimeout(settling);
  settling = setTimeout(() => table.classList.remove("moving"), 400);
  const weights = { ...state.weights, [node]: weight };
  if (weight === PUBLISHED) delete weights[node];
  update(`weight ${node}`, { weights });
}

function marks() {
  return Object.entries({ "½": 0.5, "1": 1, "2": 2 }).map(([text, times]) =>
    made("i", { ariaHidden: "true", style: `--at: ${times * PUBLISHED / MOST}` }, `×${text}`));
}

function slidersFor(parts) {
  return made("ul", {}, ...parts.map(part => {
    const item = made("li");
    const title = made("span", {}, part.title, " ", made("small", {}, part.goodEnd ?? ""));
    if (parts.length > 1) {
      const input = made("input", { type: "range", min: 0, max: MOST, step: 10 });
      input.dataset.node = part.node;
      input.oninput = () => reweigh(part.node, input.valueAsNumber);
      const share = made("b");
      sliders.set(part.node, { input, share, part, siblings: parts });
      item.append(made("label", {}, title, made("span", { className: "track" }, input, ...marks()), share));
    } else {
      item.append(title);
    }
    if (part.members.length) {
      const within = made("summary", {}, `Within ${part.title}`);
      item.append(made("details", { open: model.weights.length <= 12 }, within, slidersFor(part.members)));
    }
    return item;
  }));
}

function prepareScoring() {
  const bytes = Uint8Array.from(atob(model.standings), letter => letter.charCodeAt(0));
  const values = new Float64Array(bytes.buffer);
  const move = made("th", { className: "m" }, "Move");
  Object.assign(move.dataset, { key: "move", first: "descending" });
  heads()[2].after(move);
  makeSortable(move);
  rows.forEach(row => row.cells[2].after(made("td", { className: "m" })));
  const groups = heads().filter(head => head.matches(".g"));
  const cells = rows.map(row => [
    ...[0, 2, 3, ...groups.map(head => head.cellIndex)].map(at => row.cells[at]),
    ...row.querySelectorAll("h4 b"),
  ]);
  return {
    standings: rows.map((_, place) => [...values.subarray(place * model.width, (place + 1) * model.width)]),
    groups: [...groups, ...rows[0].querySelectorAll("h4 b")].map(one => Number(one.dataset.node)),
    cells,
    published: cells.map(line => line.map(cell => cell.textContent)),
    ranks: rows.map(row => numberIn(row.cells[0])),
  };
}

function figure(value, decimals = Math.abs(value) < 100 ? 3 : 1) {
  if (Number.isNaN(value)) return "–";
  const [whole, fraction] = value.toFixed(decimals).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

function showSliders(weights) {
  const said = [];
  for (const [node, { input, share, part, siblings }] of sliders) {
    const total = siblings.reduce((sum, sibling) => sum + weights[sibling.node], 0);
    input.value = state.weights[node] ?? PUBLISHED;
    share.textContent = input.ariaValueText = `${figure(100 * weights[node] / (total || 1), 1)}%`;
    if (node in state.weights) said.push(`${part.title} ${share.textContent}`);
  }
  byId("own-weights").textContent = `Changed, as shares of their group: ${said.join("; ")}.`;
}

function showWeights() {
  if (JSON.stringify(state.weights) === shownWeights) return;
  shownWeights = JSON.stringify(state.weights);
  const isOwn = Object.keys(state.weights).length > 0;
  const weights = weightsIn(state.weights);
  scoring ??= prepareScoring();
  document.body.classList.toggle("own", isOwn);
  showSliders(weights);

  const results = reranked(model, scoring.standings, weights);
  results.forEach(({ rank, score, nodes }, place) => {
    const move = scoring.ranks[place] - rank;
    const own = [figure(rank, 0), figure(score), (move > 0 ? "+" : "") + figure(move, 0)];
    const texts = isOwn ? [...own, ...scoring.groups.map(node => figure(nodes[node]))] : scoring.published[place];
    scoring.cells[place].forEach((cell, at) => { cell.textContent = texts[at]; });
  });
  showLeaders(results);
}

function showLeaders(results) {
  const leaders = names.filter((_, place) => results[place].rank === 1);
  const lost = names.filter((_, place) => isNaN(results[place].rank) && scoring.ranks[place]);
  rows.forEach((row, place) => row.classList.toggle("unranked", isNaN(results[place].rank)));
  byId("leaders").textContent = [
    leaders.length ? `First: ${listed(leaders, 3)}. Move is the places gained through your weights.` : "",
    lost.length ? `With these weights there are too few values to rank ${listed(lost, 5)}.` : "",
  ].join(" ");
}

if (model.standings) {
  byId("sliders").append(slidersFor(model.outline));
  byId("weights").hidden = sliders.size === 0;
  showSliders(model.weights);
}
byId("reset").onclick = () => {
  update("reset", { weights: {}, sort: "rank", order: "ascending" });
  byId("weights").querySelector("summary").focus();
};
