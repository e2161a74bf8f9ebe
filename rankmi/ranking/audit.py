"""`audit`: does the data bear a framework out?"""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike
from rankmi.attributes.provenance import provenance_of
from rankmi.errors import warn
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import COPY_SPEARMAN
from rankmi.measures.fit import Blend, as_percentiles, correlations, reliability, spearmans
from rankmi.names import quoted
from rankmi.ranking.formula import Formula
from rankmi.ranking.frameworks.index import composite_by_framework
from rankmi.ranking.index import Index, index_from
from rankmi.ranking.options import FrameworkLike, IndexOptions
from rankmi.ranking.scorer import Scorer
from rankmi.results import Result, records
from rankmi.selection.directions import SURE
from rankmi.signatures import takes

_CLEARLY_BETTER, _GOOD_FIT = 0.25, 0.4
_MOST_RIVALS = 10
_MOST_MISSING = 1 / 3
_RELIABLE = 0.6
_FLAGS = ("conflicts", "misplaced", "redundant", "weak", "sparse")  # gravest first


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result):
    """What `audit` returns.

    Attributes
    ----------
    findings : list of str
        What to look at, gravest first, in plain sentences.
    groups : DataFrame
        `name`, `reliability`, and `weight` as a share of the whole.
    attributes : DataFrame
        `name`, `group`, `fit`, `best_group`, `best_fit`, `weight`, `influence` (the mean places
        that rows move without it) and `flags`.
    rows, skipped, warnings, provenance
        The rows that took part, the reason for each other column, the notes, and how it was made.

    Examples
    --------
    >>> framework = pd.DataFrame({"name": ["on_time", "audit", "age"], "direction": 1})
    >>> audit("sample_data/graded.csv", framework).attributes["flags"].tolist()
    [[], [], ['weak']]
    """

    findings: list[str]
    groups: pd.DataFrame
    attributes: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.attributes

    def footnotes(self) -> list[str]:
        return self.findings

    def _fields(self) -> dict[str, Any]:
        tables = {"groups": records(self.groups), "attributes": records(self.attributes)}
        return {"findings": self.findings, **tables}


@dataclass(frozen=True, kw_only=True)
class AuditOptions(IndexOptions):
    """
    framework : path or DataFrame
        The groups, directions, weights and denominators to check.
    """

    framework: FrameworkLike = field(kw_only=False)


@takes(AuditOptions)
def audit(data: TableLike, options: AuditOptions) -> Audit:
    """Check a framework against the data.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        If the table, the framework or an option cannot be used.

    Examples
    --------
    >>> framework = pd.DataFrame({"name": ["on_time", "audit", "defects"], "direction": 1})
    >>> audit("sample_data/graded.csv", framework).attributes["flags"][1]
    ['conflicts']
    """
    result = audit_of(index_from(*composite_by_framework(data, options), options.time), options)
    warn(result.warnings)
    return result


def audit_of(index: Index, options: IndexOptions) -> Audit:
    composite, formula = index.composite, index.composite.formula
    scorer, width = formula.scorer, len(formula.names)
    turned = as_percentiles(composite.standings)
    shares = scorer.shares

    attributes = _fits(formula, turned)
    attributes["weight"] = shares[:width]
    attributes["influence"] = index.moves_without(list(range(width)))["mean"]
    missing = 1 - (~np.isnan(turned)).sum(axis=1) / index.origin.rows
    remarks = [
        _remarks(row, twin, missing[column])
        for column, (row, twin) in enumerate(
            zip(records(attributes), _twins(formula, turned), strict=True)
        )
    ]
    attributes["flags"] = [list(own) for own in remarks]
    names = [group.name for group in formula.groups]
    within = _within(scorer)
    alphas = [reliability(turned[within[node]]) for node in range(width, scorer.whole)]
    groups = pd.DataFrame({"name": names, "reliability": alphas, "weight": shares[width:]})

    findings = [
        own[flag]
        for flag in _FLAGS
        for own in remarks
        # The sentence on a misplaced attribute already gives its weak fit.
        if flag in own and not (flag == "weak" and "misplaced" in own)
    ]
    findings += [
        f"{quoted(name)} has a reliability of only {alpha:.2f}: its attributes agree little."
        for name, alpha in zip(names, alphas, strict=True)
        if alpha < _RELIABLE
    ]
    return Audit(
        rows=index.origin.rows,
        skipped=index.origin.skipped,
        warnings=index.warnings,
        provenance=provenance_of(index.origin.table, options, **asdict(formula.rules)),
        findings=findings,
        groups=groups,
        attributes=attributes,
    )


def _fits(formula: Formula, turned: Array) -> pd.DataFrame:
    """Each attribute against the rest of its own group, and against the other groups."""
    homes = [indicator.group for indicator in formula.indicators]
    groups = list(dict.fromkeys(homes))
    home_of = np.array([groups.index(home) for home in homes])
    centred = turned - 0.5
    means = np.empty((len(groups), turned.shape[1]))
    rests = np.empty_like(turned)
    for group in range(len(groups)):
        members = np.flatnonzero(home_of == group)
        blend = Blend.of(centred[members], np.ones(len(members)))
        means[group] = blend.mean()
        rests[members] = blend.means_without(centred[members], np.ones(len(members)))

    fits = np.full((len(homes), len(groups)), -np.inf)
    every = np.arange(len(homes))
    for rivals in _likeliest_groups(centred, means).T:
        fits[every, rivals] = spearmans(turned, means[rivals])
    is_alone = np.bincount(home_of)[home_of] == 1
    fits[every, home_of] = np.where(is_alone, -np.inf, spearmans(turned, rests))
    best = fits.argmax(axis=1)
    fits[np.isinf(fits)] = np.nan
    best_groups = [None if np.isnan(fits[c, g]) else groups[g] for c, g in enumerate(best)]
    columns = {
        "name": pd.Series(map(str, formula.names), dtype=object),
        "group": pd.Series(homes, dtype=object),
        "fit": fits[every, home_of],
        "best_group": pd.Series(best_groups, dtype=object),
        "best_fit": fits[every, best],
    }
    return pd.DataFrame(columns)


def _likeliest_groups(centred: Array, means: Array) -> Array:
    """For each attribute, by a rough correlation, the groups that are worth an exact one."""
    ranks = np.nan_to_num(as_percentiles(means) - 0.5)
    values = np.nan_to_num(centred)
    spread = np.sqrt(~np.isnan(centred) @ (ranks**2).T * (values**2 @ ~np.isnan(means).T))
    rough = values @ ranks.T / np.where(spread > 0, spread, np.inf)
    return np.argsort(-rough, axis=1)[:, :_MOST_RIVALS]


def _twins(formula: Formula, turned: Array) -> list[str | None]:
    """For each attribute, another that says nearly the same, if there is one."""
    closeness = np.nan_to_num(np.abs(correlations(turned, min(10, turned.shape[1]))))
    np.fill_diagonal(closeness, 0)
    return [
        str(formula.names[own.argmax()]) if own.max() > COPY_SPEARMAN else None for own in closeness
    ]


def _within(scorer: Scorer) -> dict[int, list[int]]:
    """The attributes of each group, at any depth."""
    within: dict[int, list[int]] = {node: [] for node in scorer.members}
    for node, parent in enumerate(scorer.parents.tolist()):
        within[parent] += within.get(node, [node])
    return within


def _remarks(row: dict[str, Any], twin: str | None, missing: float) -> dict[str, str]:
    """The attribute's flags, each with its sentence."""
    name, fit, best_fit, remarks = quoted(row["name"]), row["fit"], row["best_fit"], {}
    home, best = (quoted(g) if g else "the top level" for g in (row["group"], row["best_group"]))
    if fit is not None:
        if fit <= -SURE:
            remarks["conflicts"] = (
                f"{name} runs against the rest of {home} (fit {fit:.2f}), so they partly "
                "cancel out."
            )
        if best_fit >= max(_GOOD_FIT, fit + _CLEARLY_BETTER):
            remarks["misplaced"] = (
                f"{name} fits {best} ({best_fit:.2f}) better than {home} ({fit:.2f})."
            )
        if abs(fit) < SURE:
            remarks["weak"] = f"{name} has little to do with the rest of {home} (fit {fit:.2f})."
    if twin is not None:
        remarks["redundant"] = (
            f"{name} says nearly the same as {quoted(twin)}, so that counts twice."
        )
    if missing > _MOST_MISSING:
        remarks["sparse"] = f"{name} is missing in {missing:.0%} of the rows."
    return remarks
