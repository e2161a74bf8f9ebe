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


def robust_scores(table):
    """For tables without exact copies, outside the fallbacks."""
    columns = list(np.asarray(table, float).T)
    agree = np.array([[agreement(u, v) for v in columns] for u in columns])
    shared = np.array([[len(shared_rows(u, v)[0]) for v in columns] for u in columns])
    likeness = np.clip((agree - 0.80) / 0.15, 0, 1)
    counts = (1 - likeness) / likeness.sum(axis=1)
    values, vectors = np.linalg.eig(counts * agree * np.sqrt(shared / len(table)))
    means = np.abs(vectors[:, np.argmax(values.real)].real) / counts.sum(axis=1)
    return means / means.max()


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
