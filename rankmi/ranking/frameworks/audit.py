"""`audit`: does the data bear a framework out?"""

import operator
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import as_percentiles
from rankmi.errors import warn
from rankmi.features.provenance import provenance_of
from rankmi.io.frames import TableLike
from rankmi.options import describe
from rankmi.ranking.frameworks.building import index_by_framework
from rankmi.ranking.frameworks.findings import Figures, Finding, Wording
from rankmi.ranking.frameworks.fits import attribute_fits, copies_among, group_fits
from rankmi.ranking.frameworks.outliers import outliers_of
from rankmi.ranking.scoring.index import Index
from rankmi.ranking.scoring.indicator import title_of
from rankmi.ranking.scoring.options import FrameworkLike, ScoringKeywords, ScoringOptions
from rankmi.results import Result, records
from rankmi.selection.options import DirectedKeywords


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result):
    """What `audit` returns.

    Attributes
    ----------
    findings : list of str
        What to look at, in a sentence for each kind, the gravest first.
    groups : DataFrame
        `name`, `reliability` over all its attributes, `weight` as a share of the whole, `fit` with
        its siblings, `influence`, and `reliability_of_members`.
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
    kinds: list[Finding]  # the findings, as lists to show

    def to_frame(self) -> pd.DataFrame:
        return self.attributes

    def footnotes(self) -> list[str]:
        return self.findings

    def _fields(self) -> dict[str, Any]:
        tables = {"groups": records(self.groups), "attributes": records(self.attributes)}
        return {"findings": self.findings, **tables}


class AuditKeywords(ScoringKeywords, DirectedKeywords):
    pass


def audit(data: TableLike, framework: FrameworkLike, **options: Unpack[AuditKeywords]) -> Audit:
    """Check a framework against the data.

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
    wanted = ScoringOptions(framework=framework, **options)
    result = audit_of(index_by_framework(data, wanted), wanted)
    warn(result.warnings)
    return result


describe(audit, ScoringOptions)


def audit_of(index: Index, options: ScoringOptions, for_readers: bool = False) -> Audit:
    """Findings `for_readers` use titles, and give no advice."""
    composite = index.composite
    formula = composite.formula
    scorer = formula.scorer
    width = scorer.width
    percentiles = as_percentiles(np.vstack([composite.standings, index.scores.groups]))
    influences = index.moves_without(list(range(scorer.whole)))["mean"].to_numpy()

    attributes = attribute_fits(formula, percentiles[:width])
    figures = _figures(index, attributes, percentiles[:width])
    attributes["weight"] = scorer.shares[:width]
    attributes["influence"] = influences[:width]
    attributes["flags"] = [one.flags for one in figures]

    groups = group_fits(scorer, percentiles)
    groups.insert(0, "name", [group.name for group in formula.groups])
    groups.insert(2, "weight", scorer.shares[width:])
    groups.insert(4, "influence", influences[width:])

    called = title_of if for_readers else operator.attrgetter("name")
    kinds = Wording(index, called, advises=not for_readers).findings(figures, records(groups))
    return Audit(
        rows=index.rows,
        skipped=index.skipped,
        warnings=index.notes,
        provenance=provenance_of(index.table, options, **asdict(formula.rules)),
        findings=[kind.sentence for kind in kinds],
        groups=groups,
        attributes=attributes,
        kinds=kinds,
    )


def _figures(index: Index, fits: pd.DataFrame, percentiles: Array) -> list[Figures]:
    indicators = index.composite.formula.indicators
    copies = copies_among(percentiles)
    missing = 1 - (~np.isnan(percentiles)).sum(axis=1) / index.rows
    return [
        Figures(
            indicator=indicators[place],
            fit=line["fit"],
            best_group=line["best_group"],
            best_fit=line["best_fit"],
            copy=None if copy is None else indicators[copy],
            missing=missing[place],
            outliers=outliers_of(indicators[place], index.composite.ratios(place)),
        )
        for place, (line, copy) in enumerate(zip(fits.to_dict("records"), copies, strict=True))
    ]
