// The twin of scoring/scorer.py and of the ranks in attributes/ties.py. Tests hold them together.
// `rows` holds each row's standings, with NaN for a gap. A row without a rank gets NaN.
function reranked(model, rows, weights) {
  const whole = weights.length;

  // Every node's value. Each node comes after its members, so one pass will do.
  function climb(leaves, isGeometric) {
    const values = [...leaves];
    const sums = new Float64Array(whole + 1);
    const present = new Float64Array(whole + 1);
    for (let node = 0; node <= whole; node++) {
      if (node >= model.width) {
        const mean = sums[node] / present[node];
        values[node] = isGeometric[node] ? Math.exp(mean) : mean;
      }
      const parent = model.parents[node];
      if (weights[node] > 0 && !Number.isNaN(values[node])) {
        sums[parent] += weights[node] * (isGeometric[parent] ? Math.log(values[node]) : values[node]);
        present[parent] += weights[node];
      }
    }
    return values;
  }

  const results = rows.map(standings => {
    const filled = standings.map((value, node) => Number.isNaN(value) ? model.fills?.[node] ?? NaN : value);
    const nodes = climb(filled, model.isGeometric);
    const share = climb(standings.map(value => Number(!Number.isNaN(value))), [])[whole];
    const coverage = Math.round(share * 1e12) / 1e12;
    const score = coverage > 0 && coverage >= model.minCoverage ? nodes[whole] : NaN;
    return { nodes, score, rank: NaN };
  });

  const falling = results.filter(result => !Number.isNaN(result.score)).sort((a, b) => b.score - a.score);
  const largest = falling.reduce((most, result) => Math.max(most, Math.abs(result.score)), 0);
  const tie = model.tie * (model.isUnscaled ? largest : 1);
  falling.forEach((result, place) => {
    const above = falling[place - 1];
    result.rank = above && above.score - result.score <= tie ? above.rank : place + 1;
  });
  return results;
}
