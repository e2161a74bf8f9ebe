"""`-k auto`: test each attribute against the consensus of the others, by seeded shuffles."""

import zlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rankmi.attributes.encoding import rank_columns, with_gaps
from rankmi.attributes.percentiles import consensus, percentiles
from rankmi.engine.pairs import both_tails
from rankmi.engine.progress import tracked
from rankmi.engine.routes import rmi_by_tails
from rankmi.engine.tiles import MOST_WORK, pairs_of, work_of
from rankmi.kernels.columns import Array, Columns, empty_columns
from rankmi.measures.agreement import Agreements
from rankmi.measures.fit import spearman
from rankmi.measures.problem import Problem
from rankmi.measures.robust import CHANCE_LEVEL, Robust

FALSE_DISCOVERY_RATE = 0.05
_PARTNER_LEVEL = 0.002  # so strict that it adds next to nothing to that rate
_HOPELESS = 20  # shuffles that beat an attribute before more would add nothing
_MARGIN = 4  # a pass is settled once it would survive this many more shuffles that beat it
_FIRST_SHUFFLES = 50
_SHUFFLES_IF_PLAIN = 8  # these only show that both tails agree, which a correlation does not
# past this width, attributes are left out a group at a time
_MOST_ALONE = 500
_GROUPS = 20
_Pattern = tuple[bytes, bytes]  # the sizes of both columns' tie groups, as runs


def p_values(problem: Problem, robust: Robust | None, seed: int) -> Array:
    """`robust` gives the others' consensus, and is not needed with a target."""
    width = problem.columns.width
    enough = 1_000 if problem.columns.rows <= 10_000 else 200
    most = max(enough, int(2 * _MARGIN * width / FALSE_DISCOVERY_RATE))
    plain = min(1 / (enough + 1), FALSE_DISCOVERY_RATE / width)  # passes whatever the others do
    observed, bounds, sharing = _observe(problem, robust, plain)

    beaten = np.zeros(width)
    shuffles = np.zeros(width)
    undecided = np.ones(width, bool)
    done = 0
    goal = _SHUFFLES_IF_PLAIN if (bounds <= plain).any() else _FIRST_SHUFFLES
    while done < most:
        patterns = [pattern for pattern, members in sharing.items() if undecided[members].any()]
        for pattern, null in _nulls(problem, patterns, seed, done, goal):
            members = sharing[pattern]
            beaten[members] += len(null) - np.searchsorted(null, observed[members] - 1e-12)
            shuffles[members] += len(null)
        done = goal
        goal = min(max(4 * done, _FIRST_SHUFFLES), enough if done < enough else most)
        is_plain = (bounds <= plain) & (beaten == 0)
        undecided = (beaten < _HOPELESS) & ~is_plain
        if done >= enough:
            at_worst = np.where(is_plain, bounds, (beaten + _MARGIN) / (shuffles + 1))
            undecided &= ~passing(at_worst)
    return np.where(is_plain, bounds, (beaten + 1) / (shuffles + 1))


def _observe(
    problem: Problem, robust: Robust | None, plain: float
) -> tuple[Array, Array, dict[_Pattern, list[int]]]:
    """Each attribute's statistic, a bound on its p-value, and those that can share shuffles."""
    observed = np.zeros(problem.columns.width)
    bounds = np.ones(problem.columns.width)
    sharing: dict[_Pattern, list[int]] = defaultdict(list)
    for members, reference in _references(problem, robust):
        for column in members:
            one = problem.columns.take([column])
            is_shared = one.present(0) & reference.present(0)
            rows = int(is_shared.sum())
            pattern = _tie_runs(one.codes[0, is_shared]), _tie_runs(reference.codes[0, is_shared])
            if rows < problem.min_overlap or not all(pattern):
                continue
            observed[column] = _statistic(reference, one)[0]
            sharing[pattern].append(column)
            if rows * plain > 1:
                bounds[column] = _chebyshev_bound(one, reference, rows)
    return observed, bounds, sharing


def _chebyshev_bound(one: Columns, other: Columns, rows: int) -> float:
    """A p-value that needs no shuffle: under them a correlation has variance 1 / (rows - 1)."""
    correlation = spearman(percentiles(one, 0), percentiles(other, 0))
    return 1 / max((rows - 1) * correlation**2, 1)


def _nulls(
    problem: Problem, patterns: list[_Pattern], seed: int, done: int, goal: int
) -> Iterator[tuple[_Pattern, Array]]:
    batch = max(MOST_WORK // 8 // work_of(problem.columns.rows, 1), 1)
    calls = [
        (pattern, seed, start, min(batch, goal - start))
        for pattern in patterns
        for start in range(done, goal, batch)
    ]
    nulls = tracked(problem.runner.map(_null, calls), "Shuffling", len(calls))
    for null, (pattern, *_) in zip(nulls, calls, strict=True):
        yield pattern, null


def passing(p: Array, rate: float = FALSE_DISCOVERY_RATE) -> Array:
    """Benjamini and Hochberg's rule."""
    rising = np.sort(p)
    below = rising[rising <= rate * np.arange(1, len(p) + 1) / len(p)]
    return p <= below.max(initial=-1)


def _references(problem: Problem, robust: Robust | None) -> Iterator[tuple[list[int], Columns]]:
    """Groups of attributes, each with what they are tested against."""
    width = problem.columns.width
    if problem.target:
        return iter([(list(range(width)), problem.target)])
    assert robust is not None
    if width > _MOST_ALONE:
        group_of = problem.twins % _GROUPS
    elif robust.copies_vote:
        group_of = np.arange(width)
    else:
        group_of = problem.twins
    groups = [np.flatnonzero(group_of == group).tolist() for group in np.unique(group_of)]
    references = ((members, _reference_for(robust, members)) for members in groups)
    return tracked(references, "Leaving each attribute out", len(groups))


def _reference_for(robust: Robust, members: list[int]) -> Columns:
    """The others' consensus, found afresh: the full table's weights would let pure noise pass."""
    assert robust.votes is not None
    columns = robust.problem.columns
    left_out = np.isin(np.arange(columns.width), members)
    if not robust.copies_vote:
        for column in members:
            left_out |= robust.copies_of(column)
        if (partner := _sole_partner(robust.votes.agreements, left_out, members)) is not None:
            return columns.take([partner])
    scoring = robust.votes.scoring(left_out)
    weights = robust.shared_weights(scoring.scores, ~left_out) * scoring.signs
    return rank_columns([with_gaps(consensus(columns, weights))], columns.rows)


def _sole_partner(agreements: Agreements, left_out: Array, members: list[int]) -> int | None:
    """If the others agree on nothing, they have no consensus: then the one that clearly agrees."""
    if any(
        not (left_out[a] or left_out[b]) for a, b in agreements.pairs_beyond_chance(CHANCE_LEVEL)
    ):
        return None
    for a, b in agreements.pairs_beyond_chance(_PARTNER_LEVEL):
        for member, other in ((a, b), (b, a)):
            if member in members and not left_out[other]:
                return other
    return None


def _statistic(one: Columns, others: Columns) -> Array:
    return np.maximum(*both_tails(rmi_by_tails(one, others, pairs_of(one, others))))


def _tie_runs(codes: Array) -> bytes:
    """Run lengths of the tie groups' sizes, the same when reversed; empty for a constant."""
    sizes = np.bincount(codes)
    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return b""
    starts = np.flatnonzero(np.diff(sizes, prepend=0))
    runs = np.array([sizes[starts], np.diff(starts, append=len(sizes))], np.int64)
    return min(runs.tobytes(), runs[:, ::-1].tobytes())


def _null(pattern: _Pattern, seed: int, start: int, count: int) -> Array:
    """The statistic, sorted, for `count` shuffles of two columns with these ties."""
    random = np.random.default_rng([seed, zlib.crc32(b"".join(pattern)), start])
    sides = []
    for runs, width in zip(pattern, (1, count), strict=True):
        sizes = np.repeat(*np.frombuffer(runs, np.int64).reshape(2, -1))
        rising = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        side = empty_columns(width, len(rising))
        order = random.permuted(np.tile(np.arange(len(rising)), (width, 1)), axis=1)
        np.put_along_axis(side.codes, order, rising[None], axis=1)
        side.order[:] = order
        side.levels[:] = len(sizes)
        side.filled[:] = len(rising)
        sides.append(side)
    return np.sort(_statistic(*sides))
