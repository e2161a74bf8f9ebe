"""The definitions, slowly. Imports nothing from rankmi."""

import math

import numpy as np

SIDES = ("GG", "LL", "GL", "LG")


def classes(table, tail):
    """Row i marks the members of object i's dominance (G) or inferiority (L) class."""
    table = np.asarray(table).reshape(len(table), -1)
    members = np.ones((len(table), len(table)), bool)
    for column in table.T:
        members &= (
            column[None] >= column[:, None] if tail == "G" else column[None] <= column[:, None]
        )
    return members


def shared_rows(u, v):
    u, v = (np.asarray(x, float).reshape(len(x), -1) for x in (u, v))
    kept = ~(np.isnan(u).any(axis=1) | np.isnan(v).any(axis=1))
    return u[kept], v[kept]


def entropy(u, tail):
    return -np.log(classes(u, tail).mean(axis=1)).mean()


def orientations(u, v):
    u, v = shared_rows(u, v)
    of_u, of_v = ({tail: classes(x, tail) for tail in "GL"} for x in (u, v))
    return {
        s + t: -np.log(of_u[s].mean(1) * of_v[t].mean(1) / (of_u[s] & of_v[t]).mean(1)).mean()
        for s, t in SIDES
    }


def rmi(u, v, kind="unsupervised"):
    found = orientations(u, v)
    return {"dominance": found["GG"], "inferiority": found["LL"]}.get(kind, max(found.values()))


def mean_scores(table):
    columns = list(np.asarray(table, float).T)
    return np.array([np.mean([rmi(u, v) for v in columns if v is not u]) for u in columns])


def expected(u, v, side):
    """RMI under independence, from the exact hypergeometric law."""
    n = len(u)
    log_factorial = np.array([math.lgamma(k + 1) for k in range(n + 1)])

    def log_choose(top, bottom):
        return log_factorial[top] - log_factorial[bottom] - log_factorial[top - bottom]

    def sizes(x, tail):
        return list(zip(*np.unique(classes(x, tail).sum(1), return_counts=True), strict=True))

    total, of_v = 0.0, sizes(v, side[1])
    for a, times_a in sizes(u, side[0]):
        for b, times_b in of_v:
            c = np.arange(max(1, a + b - n), min(a, b) + 1)
            law = log_choose(a - 1, c - 1) + log_choose(n - a, b - c) - log_choose(n - 1, b - 1)
            total += times_a * times_b * (np.exp(law) @ np.log(n * c / (a * b)))
    return total / n**2


def agreement(u, v):
    u, v = shared_rows(u, v)

    def ceiling(x, tail):
        return entropy(x, tail) - expected(x, x, tail * 2)

    scaled = {
        side: (value - expected(u, v, side)) / math.sqrt(ceiling(u, side[0]) * ceiling(v, side[1]))
        for side, value in orientations(u, v).items()
    }
    return np.clip(max(min(scaled["GG"], scaled["LL"]), min(scaled["GL"], scaled["LG"])), 0, 1)


def robust_scores(table, weights=1):
    """For tables without exact copies, outside the fallbacks. `weights` are the others'."""
    columns = list(np.asarray(table, float).T)
    agree = np.array([[agreement(u, v) for v in columns] for u in columns])
    shared = np.array([[len(shared_rows(u, v)[0]) for v in columns] for u in columns])
    counts = (1 - np.clip((agree - 0.80) / 0.15, 0, 1)) * weights
    np.fill_diagonal(counts, 0)
    return (agree * np.sqrt(shared / len(table)) * counts).sum(axis=1) / counts.sum(axis=1)


def cover(table, k):
    """The picks, the share covered after each, and each column's share alone. No copies."""
    ranks = np.nan_to_num((table.rank() - table.rank().mean()).to_numpy())
    ranks /= np.linalg.norm(ranks, axis=0)
    alone = ((ranks.T @ ranks) ** 2).mean(axis=0)
    picks, covered = [], []
    for _ in range(k):
        lengths = (ranks**2).sum(axis=0)
        gains = (((ranks.T @ ranks) ** 2).sum(axis=0) - lengths**2) / (lengths + 0.1)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        direction = ranks[:, picks[-1]] / np.linalg.norm(ranks[:, picks[-1]])
        ranks = ranks - np.outer(direction, direction @ ranks)
        covered.append(1 - (ranks**2).sum() / table.shape[1])
    return list(table.columns[picks]), covered, alone


def long_orientations(u, v):
    """`orientations` for columns too long for an n x n table, by merging sorted runs."""
    u, v = (x.ravel() for x in shared_rows(u, v))

    def at_most(x):
        return np.searchsorted(np.sort(x), x, "right")

    def one_side(u, v):
        a, b, n = at_most(u), at_most(v), len(u)
        by_u, c = b[np.argsort(a)], np.zeros(n, int)
        for bit in range(n.bit_length()):  # the first a rows are one run for each set bit of a
            keys = np.sort((np.arange(n) >> bit) * (n + 1) + by_u)
            has, run = (a >> bit) % 2 == 1, (a >> bit) - 1
            c[has] += (np.searchsorted(keys, run * (n + 1) + b, "right") - (run << bit))[has]
        return np.log(n * c / (a * b)).mean()

    return [one_side(s * u, t * v) for s, t in ((-1, -1), (1, 1), (-1, 1), (1, -1))]


def standings(lines, table, scale="percentile", fill="none", learnt_from=None):
    """By attribute, a list of the rows' standings. `lines` are a framework's, as dictionaries."""
    by_name = {line["name"]: line for line in lines}
    learnt_from = table if learnt_from is None else learnt_from
    found = {}
    for line in lines:
        if line["name"] not in table:
            continue
        turn, group = 1, line.get("group")
        while group:
            turn *= by_name[group].get("direction") or 1
            group = by_name[group].get("group")
        known = [ratio for ratio in _ratios(line, learnt_from) if not math.isnan(ratio)]
        standing = _standing_function(line, known, scale, turn)
        usual = [standing(ratio) for ratio in known]
        gap = {"none": math.nan, "median": np.median(usual), "worst": min(usual)}[fill]
        found[line["name"]] = [gap if math.isnan(r) else standing(r) for r in _ratios(line, table)]
    return found


def _ratios(line, table):
    values = np.asarray(table[line["name"]], float)
    return values / np.asarray(table[line["per"]], float) if line.get("per") else values


def _standing_function(line, known, scale, turn):
    transform = {None: float, "log": math.log, "log1p": math.log1p}[line.get("transform")]
    direction = line.get("direction")

    def goalpost(cell, side):
        if cell is None:
            return max(known) if side > 0 else min(known)
        return np.percentile(known, float(cell[1:])) if isinstance(cell, str) else cell

    if line.get("worst") is not None or line.get("best") is not None:
        worst = goalpost(line.get("worst"), -(direction or 0))
        best = goalpost(line.get("best"), direction or 0)

        def between_goalposts(ratio):
            clipped = min(max(ratio, min(worst, best)), max(worst, best))
            share = (transform(clipped) - transform(worst)) / (transform(best) - transform(worst))
            return share if turn > 0 else 1 - share

        return between_goalposts

    known = np.array([transform(ratio) for ratio in known])
    distinct = np.unique(known)
    percentiles = [((known < x).sum() + (known == x).sum() / 2) / len(known) for x in distinct]
    scaled = {
        "percentile": lambda x: np.interp(x, distinct, percentiles),
        "minmax": lambda x: (x - known.min()) / (known.max() - known.min()),
        "zscore": lambda x: (x - known.mean()) / known.std(ddof=1),
        "none": lambda x: x,
    }[scale]
    top = 1 if scale in ("percentile", "minmax") else 0
    if direction * turn > 0:
        return lambda ratio: scaled(transform(ratio))
    return lambda ratio: top - scaled(transform(ratio))


def score(lines, row, aggregate="mean", group=None):
    """Of one row, whose standings are given by attribute; NaN where it has none."""
    if group in row:
        return row[group]
    members = [line for line in lines if line.get("group") == group and line["weight"]]
    parts = [(line["weight"], score(lines, row, aggregate, line["name"])) for line in members]
    parts = [(weight, value) for weight, value in parts if not math.isnan(value)]
    total = sum(weight for weight, _ in parts)
    if not parts:
        return math.nan
    own = next((line.get("aggregate") for line in lines if line["name"] == group), None)
    if (own or aggregate) == "geometric":
        return math.prod(value ** (weight / total) for weight, value in parts)
    return sum(weight * value for weight, value in parts) / total


def scores(lines, table, aggregate="mean", group=None, **options):
    """Of every row, whatever its coverage."""
    found = standings(lines, table, **options)
    rows = (dict(zip(found, values, strict=True)) for values in zip(*found.values(), strict=True))
    return np.array([score(lines, row, aggregate, group) for row in rows])
