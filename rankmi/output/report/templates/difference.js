// Names the indicators that make the difference between two rows that are side by side.
const MAX_REASONS = 3;
const MIN_SHARE_OF_LARGEST_EFFECT = 0.1;  // A smaller effect is not worth naming.

const flattenOutline = items => items.flatMap(item => [item, ...flattenOutline(item.members)]);
const listIndicators = items => flattenOutline(items).filter(item => item.members.length === 0);

// Returns how much these indicators add to the lead of `ahead` over `behind`. That is the mean of
// what one loses and the other gains when the two swap their values on them. In a weighted average
// it equals weight times difference, and it also holds for geometric means and missing values.
function computeSwapEffect(nodes, ahead, behind) {
  const swap = (own, other) => own.map((value, node) => nodes.includes(node) ? other[node] : value);
  const variants = [ahead, swap(ahead, behind), swap(behind, ahead), behind];
  const results = scoreAndRank(model, variants, computeWeights(state.weights));
  const scores = results.map(result => result.nodeValues.at(-1));
  // A swap that leaves a row with no value at all gives no score, so only the other one counts.
  const changes = [scores[0] - scores[1], scores[2] - scores[3]].filter(Number.isFinite);
  return changes.reduce((sum, change) => sum + change, 0) / (changes.length || 1);
}

// Returns { title, effect } for each of these items of the outline. The title is in quotation
// marks, because it may hold commas of its own.
function computeEffects(items, pair) {
  const shownValues = getShownValues();
  const values = pair.map(index => shownValues[index]);
  return items.map(item => {
    const nodes = listIndicators([item]).map(indicator => indicator.node);
    const lacking = pair.find((_, side) => nodes.every(node => isNaN(values[side][node])));
    const note = lacking === undefined ? "" : ` (missing for ${names[lacking]})`;
    return { title: `“${item.title}”${note}`, effect: computeSwapEffect(nodes, ...values) };
  });
}

// A page without sliders holds only the rounded values that its panels show, so there an effect is
// estimated as weight times difference, on the indicators for which both rows have a value.
function estimateEffects(pair) {
  const [ahead, behind] = pair.map(index => [...getPanel(index).querySelectorAll(".indicators li")]
    .map(entry => parseNumber(entry.querySelector("b"))));
  return model.panelIndicators.map(({ title, share }, position) =>
    ({ title: `“${title}”`, effect: share * (ahead[position] - behind[position]) || 0 }));
}

// Returns the effect of each indicator, or none if the page has no values for the shown period.
function findEffects(pair) {
  if (shownPeriod.normalised) return computeEffects(listIndicators(model.outline), pair);
  const showsPanels = pair.every(index => getPanelPeriod(index) === shownPeriod.name);
  return showsPanels && model.panelIndicators ? estimateEffects(pair) : [];
}

// Returns the titles of the largest effects with this sign.
function findMainEffects(effects, sign) {
  const largest = Math.max(...effects.map(({ effect }) => Math.abs(effect)));
  return effects
    .filter(({ effect }) => sign * effect > MIN_SHARE_OF_LARGEST_EFFECT * largest)
    .sort((a, b) => sign * (b.effect - a.effect))
    .slice(0, MAX_REASONS)
    .map(({ title }) => title);
}

// Returns a paragraph on two ranked rows, of which the first is at least as near the top.
function describeDifference(pair) {
  const [ahead, behind] = pair.map(index => rowKeys[index]);
  const effects = findEffects(pair);
  const leads = joinWithAnd(findMainEffects(effects, 1));
  const lags = joinWithAnd(findMainEffects(effects, -1));

  const when = describeShownPeriod();
  const places = getRank(pair[1]) - getRank(pair[0]);
  if (places === 0) {
    const tie = `${ahead} and ${behind} have the same rank${when}.`;
    if (!leads || !lags) return tie;
    return `${tie} Their differences cancel out: ${ahead} gains from ${leads}, `
      + `and ${behind} from ${lags}.`;
  }

  const distance = places === 1 ? "1 place" : `${formatNumber(places, 0)} places`;
  const sentences = [`${ahead} is ${distance} nearer the top than ${behind}${when}.`];
  if (effects.length === 0) sentences.push(`The page has no room for that ${periodWord}'s values.`);
  if (leads) sentences.push(`What adds most to the difference: ${leads}.`);
  if (lags) sentences.push(`What narrows it most: ${lags}.`);
  const hasGroups = model.outline?.length > 1 && model.outline.some(item => item.members.length);
  if (hasGroups && shownPeriod.normalised) {
    const [part] = findMainEffects(computeEffects(model.outline, pair), 1);
    // A part that is a single indicator may have been named already.
    if (part && !leads.includes(part)) sentences.push(`Of the main parts of the score, ${part} adds the most.`);
  }
  return sentences.join(" ");
}

// Returns paragraphs that compare the row nearest the top with each of the others.
function describeDifferences(indices) {
  if (indices.length < 2) return [];
  const isRanked = index => !isNaN(getRank(index));
  const [first, ...others] = indices.filter(isRanked).sort((a, b) => getRank(a) - getRank(b));
  return [
    ...others.map(other => describeDifference([first, other])),
    ...indices.filter(index => !isRanked(index)).map(index =>
      `${rowKeys[index]} is not ranked${describeShownPeriod()}, so there is no difference in rank to explain.`),
  ];
}
