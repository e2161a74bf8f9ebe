"""Slow, literal implementations of rankmi's definitions, which the tests use as an oracle.

This module imports nothing from rankmi. The formulas are in the manual, under docs/.

A row's dominance class (tail G) holds the rows that are at least as high, and its inferiority class
(tail L) holds those that are at most as high. An orientation names one tail for u and one for v.
"""

import math

import numpy as np

ORIENTATIONS = ("GG", "LL", "GL", "LG")


# Rank mutual information


def classes(table, tail):
    """Return a boolean matrix of shape (n_rows, n_rows), whose row i marks row i's class."""
    table = np.asarray(table).reshape(len(table), -1)
    compare = np.greater_equal if tail == "G" else np.less_equal
    members = np.ones((len(table), len(table)), bool)
    for column in table.T:
        members &= compare(column[None], column[:, None])
    return members


def shared_rows(u, v):
    """Return u and v as 2-D arrays, without the rows in which either has a missing value."""
    u, v = (np.asarray(x, float).reshape(len(x), -1) for x in (u, v))
    is_shared = ~(np.isnan(u).any(axis=1) | np.isnan(v).any(axis=1))
    return u[is_shared], v[is_shared]


def entropy(u, tail):
    """Return the rank entropy of u in one tail."""
    return -np.log(classes(u, tail).mean(axis=1)).mean()


def orientations(u, v):
    """Return a dictionary of the RMI in each orientation."""
    u, v = shared_rows(u, v)
    classes_u = {tail: classes(u, tail) for tail in "GL"}
    classes_v = {tail: classes(v, tail) for tail in "GL"}
    result = {}
    for tail_u, tail_v in ORIENTATIONS:
        in_u, in_v = classes_u[tail_u], classes_v[tail_v]
        ratios = in_u.mean(axis=1) * in_v.mean(axis=1) / (in_u & in_v).mean(axis=1)
        result[tail_u + tail_v] = -np.log(ratios).mean()
    return result


def long_orientations(u, v):
    """Return the values of `orientations` as a list, for columns too long for an n x n matrix."""
    u, v = (x.ravel() for x in shared_rows(u, v))
    # Negating a column exchanges its two tails, so every orientation can be computed as LL.
    sign = {"G": -1, "L": 1}
    return [_long_inferiority_rmi(sign[s] * u, sign[t] * v) for s, t in ORIENTATIONS]


def _long_inferiority_rmi(u, v):
    """Return the RMI in orientation LL, by binary searches in sorted runs of rows.

    When the rows are sorted by u, a class of size a is the first a rows. Those split into one
    aligned run of 2**bit rows for each set bit of a, and each run is searched for the row's v.
    """
    n = len(u)
    sizes_u = np.searchsorted(np.sort(u), u, "right")
    sizes_v = np.searchsorted(np.sort(v), v, "right")
    v_in_order_of_u = sizes_v[np.argsort(sizes_u)]
    overlaps = np.zeros(n, int)
    for bit in range(n.bit_length()):
        keys = np.sort((np.arange(n) >> bit) * (n + 1) + v_in_order_of_u)  # By run, then by v.
        has_bit = (sizes_u >> bit) % 2 == 1
        run = (sizes_u >> bit) - 1
        n_in_run = np.searchsorted(keys, run * (n + 1) + sizes_v, "right") - (run << bit)
        overlaps[has_bit] += n_in_run[has_bit]
    return np.log(n * overlaps / (sizes_u * sizes_v)).mean()


def rmi(u, v, kind="unsupervised"):
    """Return the RMI of the given kind."""
    values = orientations(u, v)
    return {"dominance": values["GG"], "inferiority": values["LL"]}.get(kind, max(values.values()))


def expected_rmi(u, v, orientation):
    """Return the expected RMI under independence, from the exact hypergeometric distribution."""
    n = len(u)
    log_factorial = np.array([math.lgamma(k + 1) for k in range(n + 1)])

    def log_choose(top, bottom):
        return log_factorial[top] - log_factorial[bottom] - log_factorial[top - bottom]

    def count_class_sizes(x, tail):
        """Return each distinct class size, with the number of rows that have it."""
        sizes, counts = np.unique(classes(x, tail).sum(axis=1), return_counts=True)
        return list(zip(sizes, counts, strict=True))

    # The classes have sizes a and b, and c runs over the possible sizes of their overlap.
    total = 0.0
    sizes_v = count_class_sizes(v, orientation[1])
    for a, count_a in count_class_sizes(u, orientation[0]):
        for b, count_b in sizes_v:
            c = np.arange(max(1, a + b - n), min(a, b) + 1)
            log_pmf = log_choose(a - 1, c - 1) + log_choose(n - a, b - c) - log_choose(n - 1, b - 1)
            total += count_a * count_b * (np.exp(log_pmf) @ np.log(n * c / (a * b)))
    return total / n**2


def agreement(u, v):
    """Return the RMI corrected for chance, scaled by its ceiling, and required in both tails."""
    u, v = shared_rows(u, v)

    def compute_ceiling(x, tail):
        return entropy(x, tail) - expected_rmi(x, x, tail * 2)

    scaled = {}
    for orientation, value in orientations(u, v).items():
        ceiling = math.sqrt(compute_ceiling(u, orientation[0]) * compute_ceiling(v, orientation[1]))
        scaled[orientation] = (value - expected_rmi(u, v, orientation)) / ceiling
    rising = min(scaled["GG"], scaled["LL"])
    falling = min(scaled["GL"], scaled["LG"])
    return np.clip(max(rising, falling), 0, 1)


# Feature selection


def mean_scores(table):
    """Return each feature's mean RMI with the other features."""
    columns = list(np.asarray(table, float).T)
    return np.array([np.mean([rmi(u, v) for v in columns if v is not u]) for u in columns])


def robust_scores(table, weights=1):
    """Return each feature's robust score, in which the other features count by their `weights`.

    The table must have no exact duplicates, and must need none of the method's fallbacks.
    """
    columns = list(np.asarray(table, float).T)
    agreements = np.array([[agreement(u, v) for v in columns] for u in columns])
    n_shared = np.array([[len(shared_rows(u, v)[0]) for v in columns] for u in columns])
    coverage = np.sqrt(n_shared / len(table))
    near_duplication = np.clip((agreements - 0.80) / 0.15, 0, 1)
    pair_weights = (1 - near_duplication) * weights
    np.fill_diagonal(pair_weights, 0)
    return (agreements * coverage * pair_weights).sum(axis=1) / pair_weights.sum(axis=1)


def class_relevance(table, classes, measure=agreement):
    """Return each class's share, and `measure` between its yes/no column and each feature.

    Agreement is multiplied by coverage. `classes` is a Series, and may have missing values.
    """
    shares = classes.value_counts(normalize=True)
    relevance = np.empty((len(shares), table.shape[1]))
    for i, label in enumerate(shares.index):
        is_member = np.where(classes.isna(), np.nan, classes == label)
        for j, feature in enumerate(np.asarray(table, float).T):
            coverage = math.sqrt(len(shared_rows(is_member, feature)[0]) / len(table))
            relevance[i, j] = measure(is_member, feature) * (
                coverage if measure is agreement else 1
            )
    return shares.to_numpy(), relevance


def class_scores(table, classes, measure=agreement):
    """Return each feature's score against a target of unordered classes."""
    shares, relevance = class_relevance(table, classes, measure)
    return shares @ relevance


def mrmr_by_class(table, classes, k):
    """Return the first k picks of mrmr for a target of unordered classes, barring ties."""
    shares, relevance = class_relevance(table, classes)
    columns = np.asarray(table, float).T
    needs = np.ones(len(shares))
    redundancy = np.zeros(len(columns))
    picks = []
    for _ in range(k):
        merits = (shares * needs) @ relevance * (1 - redundancy)
        merits[picks] = -1
        pick = int(merits.argmax())
        picks.append(pick)
        needs *= 1 - relevance[:, pick]
        redundancy = np.maximum(redundancy, [agreement(columns[pick], other) for other in columns])
    return list(table.columns[picks])


def robust_picks(scores, agreements, coverage, k):
    """Return the robust method's k picks without a target, from the matrices of all pairs."""

    def halve_near_duplicate(feature, earlier):
        return 0.5 if any(agreements[feature, other] > 0.85 for other in earlier) else 1

    def compute_merit(feature, picks):
        rewards = [min(agreements[feature, pick] * coverage[feature, pick], 0.8) for pick in picks]
        coherence = math.sqrt(0.1 + np.mean(rewards or [0]))
        return scores[feature] * coherence * halve_near_duplicate(feature, picks)

    shortlist = []
    for _ in range(min(max(3 * k, 30), len(scores))):
        left = [feature for feature in range(len(scores)) if feature not in shortlist]
        shortlist.append(max(left, key=lambda j: scores[j] * halve_near_duplicate(j, shortlist)))
    picks = []
    for _ in range(k):
        left = [feature for feature in shortlist if feature not in picks]
        picks.append(max(left, key=lambda j: compute_merit(j, picks)))
    return picks


def weak_picks(picked, n_features):
    """Return the names of the weak picks, from a DataFrame of picks that all point the same way."""
    percentiles = (picked.rank() - 0.5) / picked.count()
    weak = []
    for name in picked:
        rest = percentiles.drop(columns=name).mean(axis=1).round(10)
        correlation = abs(picked[name].corr(rest, "spearman"))
        n_shared = len(shared_rows(picked[name], rest)[0])
        p_value = math.erfc(correlation * math.sqrt((n_shared - 1) / 2))
        if correlation < 0.3 or p_value * n_features >= 0.01:
            weak.append(name)
    return weak


def cover(table, k):
    """Return the k picks, the share covered after each, and the share each feature covers alone.

    The table must have no near-duplicates.
    """
    ranks = np.nan_to_num((table.rank() - table.rank().mean()).to_numpy())
    ranks /= np.linalg.norm(ranks, axis=0)
    covered_alone = ((ranks.T @ ranks) ** 2).mean(axis=0)
    picks, covered = [], []
    for _ in range(k):
        squared_norms = (ranks**2).sum(axis=0)
        gains = (((ranks.T @ ranks) ** 2).sum(axis=0) - squared_norms**2) / (squared_norms + 0.1)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        unit_vector = ranks[:, picks[-1]] / np.linalg.norm(ranks[:, picks[-1]])
        ranks = ranks - np.outer(unit_vector, unit_vector @ ranks)
        covered.append(1 - (ranks**2).sum() / table.shape[1])
    return list(table.columns[picks]), covered, covered_alone


def supervised_cover(table, target, k, is_classes=False):
    """Return the k picks, the share of the target covered after each, and each feature's own share.

    The table must have no exact duplicates.
    """
    table, target = table[target.notna()], target.dropna()
    ranks = np.nan_to_num((table.rank() - table.rank().mean()).to_numpy())
    ranks /= np.linalg.norm(ranks, axis=0)
    if is_classes:
        members = np.array([target == label for label in target.unique()], float).T
        outputs = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
    else:
        outputs = (target.rank() - target.rank().mean()).to_numpy()[:, None]

    def share_explained(features):
        coefficients = np.linalg.lstsq(ranks[:, features], outputs, rcond=1e-10)[0]
        return ((ranks[:, features] @ coefficients) ** 2).sum() / (outputs**2).sum()

    picks = []
    left_of_ranks, left_of_outputs = ranks, outputs
    for _ in range(k):
        gains = [((left_of_outputs.T @ r) ** 2).sum() / (r @ r + 0.5) for r in left_of_ranks.T]
        picks.append(max((j for j in range(len(gains)) if j not in picks), key=gains.__getitem__))
        r = left_of_ranks[:, picks[-1]]
        explainer = np.outer(r, r) / (r @ r + 0.5)
        left_of_ranks = left_of_ranks - explainer @ left_of_ranks
        left_of_outputs = left_of_outputs - explainer @ left_of_outputs
    covered = [share_explained(picks[: count + 1]) for count in range(k)]
    covered_alone = [share_explained([j]) for j in range(table.shape[1])]
    return list(table.columns[picks]), covered, covered_alone


# Composite indices. A framework is a list of dictionaries, one for each indicator or group.


def normalised_values(framework, table, scale="percentile", fill="none", learnt_from=None):
    """Return a dictionary that holds, for each indicator, a list of the rows' normalised values.

    The scales are fitted to the table `learnt_from`, which by default is `table` itself.
    """
    entries = {entry["name"]: entry for entry in framework}
    learnt_from = table if learnt_from is None else learnt_from
    result = {}
    for entry in framework:
        if entry["name"] not in table:
            continue
        group_sign = 1
        group = entry.get("group")
        while group:
            group_sign *= entries[group].get("direction") or 1
            group = entries[group].get("group")

        reference = [value for value in _read_values(entry, learnt_from) if not math.isnan(value)]
        normalise = _make_normaliser(entry, reference, scale, group_sign)
        normalised = [normalise(value) for value in reference]
        fills = {"none": math.nan, "median": np.median(normalised), "worst": min(normalised)}
        result[entry["name"]] = [
            fills[fill] if math.isnan(value) else normalise(value)
            for value in _read_values(entry, table)
        ]
    return result


def _read_values(entry, table):
    """Return an indicator's values, divided by its `per` column if it has one."""
    values = np.asarray(table[entry["name"]], float)
    return values / np.asarray(table[entry["per"]], float) if entry.get("per") else values


def _make_normaliser(entry, reference, scale, group_sign):
    """Return a function that normalises one value of an indicator, so that higher is better.

    `group_sign` is the product of the directions of the groups that contain the indicator.
    """
    transform = {None: float, "log": math.log, "log1p": math.log1p}[entry.get("transform")]
    direction = entry.get("direction")

    def resolve_goalpost(goalpost, sign):
        """Return a goalpost as a number. It may be a number, a percentile such as p95, or None."""
        if goalpost is None:
            return max(reference) if sign > 0 else min(reference)
        if isinstance(goalpost, str):
            return np.percentile(reference, float(goalpost[1:]))
        return goalpost

    if entry.get("worst") is not None or entry.get("best") is not None:
        worst = resolve_goalpost(entry.get("worst"), -(direction or 0))
        best = resolve_goalpost(entry.get("best"), direction or 0)

        def scale_between_goalposts(value):
            clipped = min(max(value, min(worst, best)), max(worst, best))
            share = (transform(clipped) - transform(worst)) / (transform(best) - transform(worst))
            return share if group_sign > 0 else 1 - share

        return scale_between_goalposts

    transformed = np.array([transform(value) for value in reference])
    distinct = np.unique(transformed)
    percentiles = [
        ((transformed < x).sum() + (transformed == x).sum() / 2) / len(transformed)
        for x in distinct
    ]
    apply_scale = {
        "percentile": lambda x: np.interp(x, distinct, percentiles),
        "minmax": lambda x: (x - transformed.min()) / (transformed.max() - transformed.min()),
        "zscore": lambda x: (x - transformed.mean()) / transformed.std(ddof=1),
        "none": lambda x: x,
    }[scale]
    if direction * group_sign > 0:
        return lambda value: apply_scale(transform(value))
    # A scale from 0 to 1 is reversed as 1 - x, and an unbounded one as -x.
    offset = 1 if scale in ("percentile", "minmax") else 0
    return lambda value: offset - apply_scale(transform(value))


def _score_row(framework, row, aggregate, name):
    """Return one row's score for an indicator, for a group, or overall if `name` is None.

    `row` maps each indicator to its normalised value. The score is NaN if all of them are missing.
    """
    if name in row:
        return row[name]
    members = [entry for entry in framework if entry.get("group") == name and entry["weight"]]
    terms = [
        (entry["weight"], _score_row(framework, row, aggregate, entry["name"])) for entry in members
    ]
    terms = [(weight, value) for weight, value in terms if not math.isnan(value)]
    if not terms:
        return math.nan
    total_weight = sum(weight for weight, _ in terms)
    group = next((entry for entry in framework if entry["name"] == name), {})
    if (group.get("aggregate") or aggregate) == "geometric":
        return math.prod(value ** (weight / total_weight) for weight, value in terms)
    return sum(weight * value for weight, value in terms) / total_weight


def scores(framework, table, aggregate="mean", group=None, **options):
    """Return every row's score, overall or for one group, however many values the row lacks."""
    normalised = normalised_values(framework, table, **options)
    row_values = zip(*normalised.values(), strict=True)
    rows = (dict(zip(normalised, values, strict=True)) for values in row_values)
    return np.array([_score_row(framework, row, aggregate, group) for row in rows])
