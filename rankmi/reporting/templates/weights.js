// The reader's own weights. On a slider's scale, the heaviest of a group stands at 50.
const sliders = new Map();
const publishedWeights = (model.weights ?? []).map((weight, node) => {
  const siblings = model.weights.filter((_, other) => model.parents[other] === model.parents[node]);
  return 50 * (weight / Math.max(...siblings) || 0);
});
let scoring = null;  // made on first use
let shownWeights = "{}";

let settling = null;

// Laying out every row takes most of a redraw, so those far below wait until the slider rests.
function reweigh(node, weight) {
  table.classList.toggle("moving", !state.search);
  clearTimeout(settling);
  settling = setTimeout(() => table.classList.remove("moving"), 400);
  update(`weight ${node}`, { weights: { ...state.weights, [node]: weight } });
}

function slidersFor(parts) {
  return made("ul", {}, ...parts.map(part => {
    const item = made("li");
    const title = made("span", {}, part.title, " ", made("small", {}, part.goodEnd ?? ""));
    if (parts.length > 1) {
      const input = made("input", { type: "range", min: 0, max: 100 });
      input.dataset.node = part.node;
      input.oninput = () => reweigh(part.node, input.valueAsNumber);
      const share = made("b");
      sliders.set(part.node, { input, share, part, siblings: parts });
      item.append(made("label", {}, title, input, share));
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
  const cells = rows.map(row => [0, 2, 3, ...groups.map(head => head.cellIndex)].map(at => row.cells[at]));
  return {
    standings: rows.map((_, place) => [...values.subarray(place * model.width, (place + 1) * model.width)]),
    groups: groups.map(head => Number(head.dataset.key)),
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
    input.value = weights[node];
    share.textContent = input.ariaValueText = `${figure(100 * weights[node] / (total || 1), 1)}%`;
    if (node in state.weights) said.push(`${part.title} ${share.textContent}`);
  }
  byId("own-weights").textContent = `Changed, as shares of their group: ${said.join("; ")}.`;
}

function showWeights() {
  if (JSON.stringify(state.weights) === shownWeights) return;
  shownWeights = JSON.stringify(state.weights);
  const isOwn = Object.keys(state.weights).length > 0;
  const weights = publishedWeights.map((weight, node) => state.weights[node] ?? weight);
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
  const leaders = names.filter((_, place) => results[place].rank === 1);
  const more = leaders.length > 3 ? ` and ${leaders.length - 3} more` : "";
  byId("leaders").textContent = leaders.length
    ? `First: ${leaders.slice(0, 3).join(", ")}${more}. Move is the places gained through your weights.`
    : "With these, no row has enough values for a rank.";
}

if (model.standings) {
  byId("sliders").append(slidersFor(model.outline));
  byId("weights").hidden = sliders.size === 0;
  showSliders(publishedWeights);
}
byId("reset").onclick = () => {
  update("reset", { weights: {}, sort: "rank", order: "ascending" });
  byId("weights").querySelector("summary").focus();
};
