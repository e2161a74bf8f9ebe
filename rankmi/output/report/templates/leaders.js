// Says, beside the sliders, what the reader's weights change at the top of the list.
const MAX_LEADERS = 10;
const MAX_NAMES_LISTED = 3;

// Joins items as "a, b and c". Those past the limit are only counted.
function joinWithAnd(items, limit = MAX_NAMES_LISTED) {
  if (items.length < 2 || items.length > limit) return formatList(items, limit);
  return `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

// Each of the functions below takes `moves`, which holds { name, before, after } for every row: its
// rank under the author's weights and under the reader's, or NaN where it has none.
function describeMove({ name, before, after }) {
  if (isNaN(before)) return `${name} (not ranked before, now rank ${formatNumber(after, 0)})`;
  const newRank = isNaN(after) ? "no rank" : formatNumber(after, 0);
  return `${name} (rank ${formatNumber(before, 0)} to ${newRank})`;
}

function describeFirstPlace(moves) {
  const listNames = list => joinWithAnd(list.map(move => move.name));
  const first = moves.filter(move => move.after === 1);
  const replaced = moves.filter(move => move.before === 1 && move.after !== 1);
  const verb = first.length === 1 ? "is" : "are";
  const place = first.length === 1 ? "first" : "joint first";
  if (replaced.length === 0) {
    const adverb = first.every(move => move.before === 1) ? "still" : "now";
    return `${listNames(first)} ${verb} ${adverb} ${place}.`;
  }
  if (first.some(move => move.before === 1)) {
    return `${listNames(first)} ${verb} ${place}, and no longer tied with ${listNames(replaced)}.`;
  }
  return `${listNames(first)} ${verb} now ${place}, in place of ${listNames(replaced)}.`;
}

// Returns sentences on who enters and leaves the leaders or, if nobody does, on their order.
function describeLeaders(moves) {
  // In a short list the leaders are its top half, since a top 10 would hold almost all of it.
  const nRanked = moves.filter(move => !isNaN(move.before)).length;
  const nLeaders = Math.min(MAX_LEADERS, Math.floor(nRanked / 2));
  if (nLeaders < 2) return [];

  const top = `top ${nLeaders}`;
  const wasLeader = move => move.before <= nLeaders;
  const isLeader = move => move.after <= nLeaders;
  const leaders = moves.filter(isLeader).sort((a, b) => a.after - b.after);
  const entered = leaders.filter(move => !wasLeader(move));
  const left = moves.filter(move => wasLeader(move) && !isLeader(move));
  left.sort((a, b) => a.before - b.before);
  const listMoves = list => joinWithAnd(list.map(describeMove));

  const sentences = [];
  if (entered.length) sentences.push(`Into the ${top}: ${listMoves(entered)}.`);
  if (left.length) sentences.push(`Out of the ${top}: ${listMoves(left)}.`);
  if (sentences.length) return sentences;
  const reordered = leaders.filter(move => move.before !== move.after);
  if (reordered.length === 0) return [`The ${top} are the same, and in the same order.`];
  return [`The ${top} are the same, but in a new order: ${listMoves(reordered)}.`];
}

function describeLostRanks(moves) {
  const lost = moves.filter(move => !isNaN(move.before) && isNaN(move.after));
  if (lost.length === 0) return [];
  const list = joinWithAnd(lost.map(move => move.name), 5);
  return [`With these weights there are too many missing values to rank ${list}.`];
}

// Returns the sentences that compare the reader's ranking with the author's.
function describeChanges(moves, hasWeight) {
  if (!hasWeight) return ["Nothing can be ranked, because no indicator has any weight left."];
  if (moves.every(move => isNaN(move.after))) return describeLostRanks(moves);
  if (moves.every(move => Object.is(move.before, move.after))) {
    return ["Your weights change no rank."];
  }
  return [describeFirstPlace(moves), ...describeLeaders(moves), ...describeLostRanks(moves)];
}
