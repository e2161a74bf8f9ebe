// Scores and ranks rows under any weights. This mirrors ranking/scoring/scorer.py and the handling
// of ties in core/ties.py, and the browser tests check that both give the same ranks.

// `model` comes from sliders.py. `normalisedRows` holds each row's normalised values, with NaN for
// a missing value, or null for a row that is absent from the period. Returns { nodeValues, score,
// rank } for each row, with NaN if it is not ranked.
function scoreAndRank(model, normalisedRows, weights) {
  // The nodes are numbered with the indicators first, then the groups, and then the root.
  const root = weights.length;

  // Returns the value of every node. A group comes after its members, so one pass is enough.
  function aggregate(indicatorValues, isGeometric) {
    const values = [...indicatorValues];
    const weightedSums = new Float64Array(root + 1);
    const totalWeights = new Float64Array(root + 1);
    for (let node = 0; node <= root; node++) {
      if (node >= model.nIndicators) {
        const mean = weightedSums[node] / totalWeights[node];
        values[node] = isGeometric[node] ? Math.exp(mean) : mean;
      }
      const parent = model.parents[node];
      if (weights[node] > 0 && !Number.isNaN(values[node])) {
        const term = isGeometric[parent] ? Math.log(values[node]) : values[node];
        weightedSums[parent] += weights[node] * term;
        totalWeights[parent] += weights[node];
      }
    }
    return values;
  }

  const fillIfMissing = (value, node) => Number.isNaN(value) ? model.fills?.[node] ?? NaN : value;
  const results = normalisedRows.map(normalised => {
    if (!normalised) return { nodeValues: Array(root + 1).fill(NaN), score: NaN, rank: NaN };
    const nodeValues = aggregate(normalised.map(fillIfMissing), model.isGeometric);
    // Coverage is the arithmetic mean of 1 for a value and 0 for a missing one, to 12 decimals.
    const isPresent = normalised.map(value => Number(!Number.isNaN(value)));
    const coverage = Math.round(aggregate(isPresent, [])[root] * 1e12) / 1e12;
    const score = coverage > 0 && coverage >= model.minCoverage ? nodeValues[root] : NaN;
    return { nodeValues, score, rank: NaN };
  });

  const bestFirst = results.filter(result => !Number.isNaN(result.score));
  bestFirst.sort((a, b) => b.score - a.score);
  const magnitude = bestFirst.reduce((max, result) => Math.max(max, Math.abs(result.score)), 0);
  const tolerance = model.tieTolerance * (model.isUnscaled ? magnitude : 1);
  bestFirst.forEach((result, position) => {
    const previous = bestFirst[position - 1];
    const isTied = previous && previous.score - result.score <= tolerance;
    result.rank = isTied ? previous.rank : position + 1;
  });
  return results;
}
