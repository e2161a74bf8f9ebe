"""`audit`: does the data bear a framework out?"""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike
from rankmi.attributes.provenance import provenance_of
from rankmi.errors import warn
from rankmi.kernels.columns import Array
from rankmi.measures.fit import Blend, as_percentiles, reliability, spearmans
from rankmi.names import quoted
from rankmi.ranking.formula import Formula
from rankmi.ranking.framed import composite_by_framework
from rankmi.ranking.index import Index, index_from
from rankmi.ranking.options import FrameworkLike, IndexOptions
from rankmi.results import Result, records
from rankmi.selection.directions import SURE
from rankmi.signatures import takes

_CLEARLY_BETTER, _GOOD_FIT = 0.25, 0.4
_SAME = 0.96  # the correlation of copies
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
    alphas = [
        reliability(turned[_within(formula, width + place)]) for place in range(len(formula.groups))
    ]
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


def _fits(formula: Formula, percentiles: Array) -> pd.DataFrame:
    """Each attribute against the rest of its own group, and against the other groups."""
    directions = np.ones(len(percentiles))
    homes = [indicator.group for indicator in formula.indicators]
    members = {home: [c for c, own in enumerate(homes) if own == home] for home in homes}
    centred = percentiles - 0.5
    fits_with_group = {}
    for home, own in members.items():
        blend = Blend.of(centred[own], directions[own])
        others = blend.means_without(
            centred, np.where(np.isin(range(len(homes)), own), directions, 0)
        )
        fits_with_group[home] = directions * spearmans(percentiles, others)
    rows = []
    for column, (name, home) in enumerate(zip(formula.names, homes, strict=True)):
        fits = {
            group: float(own[column])
            for group, own in fits_with_group.items()
            if members[group] != [column]
        }
        best = max(fits, key=fits.__getitem__, default=None)
        rows.append([str(name), home, fits.get(home, np.nan), best, fits.get(best, np.nan)])
    table = pd.DataFrame(
        rows, columns=["name", "group", "fit", "best_group", "best_fit"], dtype=object
    )
    return table.astype({"fit": float, "best_fit": float})


def _twins(formula: Formula, turned: Array) -> list[str | None]:
    """For each attribute, another that says nearly the same, if there is one."""
    closeness = np.nan_to_num(
        pd.DataFrame(turned.T).corr(min_periods=min(10, turned.shape[1])).abs().to_numpy()
    )
    np.fill_diagonal(closeness, 0)
    return [str(formula.names[own.argmax()]) if own.max() > _SAME else None for own in closeness]


def _within(formula: Formula, group: int) -> Array:
    """The attributes of a group, at any depth."""
    parents = formula.scorer.parents
    inside = np.arange(len(parents) + 1) == group
    for node in reversed(range(len(parents))):
        inside[node] |= inside[parents[node]]
    return np.flatnonzero(inside[: len(formula.names)])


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
