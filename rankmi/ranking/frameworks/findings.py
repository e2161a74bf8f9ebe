"""An audit's figures as flags, and as a few sentences: the gravest kind first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.io.frames import describe_row
from rankmi.names import quote_text
from rankmi.ranking.scoring.indicator import Group, Indicator
from rankmi.ranking.scoring.scored_index import ScoredIndex

_CLEARLY_BETTER = 0.25
_GOOD_FIT = 0.4
_MOST_MISSING = 1 / 3
_RELIABLE = 0.6
_MOST_CASES = 15
_MOST_ROWS = 3
_LEADS = {
    "conflicts": "Running against the rest of their group, so that they partly cancel out",
    "opposed": "Groups whose parts pull against each other",
    "outliers": "Outliers that squeeze the other rows together",
    "misplaced": "Fitting another group better than their own",
    "redundant": "Saying nearly the same, which then counts twice",
    "weak": "Having little to do with the rest of their group",
    "loose": "Groups whose parts agree little",
    "sparse": "Missing in over a third of the rows",
}


@dataclass(frozen=True)
class AuditFinding:
    lead: str
    cases: list[str]

    @property
    def sentence(self) -> str:
        return f"{self.lead}: {'; '.join(self.cases)}."


@dataclass(frozen=True)
class IndicatorDiagnostics:
    """An attribute's. A fit is NaN where there is nothing to fit."""

    indicator: Indicator
    fit: float
    best_group: str | None
    best_fit: float
    near_duplicate: Indicator | None
    missing_share: float
    outlier_rows: list[int]  # their rows

    @property
    def flags(self) -> list[str]:
        holds = {
            "conflicts": self.fit <= -MIN_SURE_CORRELATION,
            "outliers": bool(self.outlier_rows),
            "misplaced": self.best_fit >= _GOOD_FIT and self.best_fit >= self.fit + _CLEARLY_BETTER,
            "weak": abs(self.fit) < MIN_SURE_CORRELATION,
            "redundant": self.near_duplicate is not None,
            "sparse": self.missing_share > _MOST_MISSING,
        }
        return [flag for flag in holds if holds[flag]]


class FindingWriter:
    """`called` gives a name, or a title. Advice on editing the framework is for its author."""

    def __init__(
        self, index: ScoredIndex, called: Callable[[Indicator | Group], object], advises: bool
    ) -> None:
        self._index = index
        self._called = called
        self._advises = advises
        self._groups = {group.name: group for group in index.data.formula.groups}

    def write_findings(
        self, attributes: list[IndicatorDiagnostics], groups: list[dict[str, Any]]
    ) -> list[AuditFinding]:
        cases: dict[str, list[str]] = {kind: [] for kind in _LEADS}
        pairs_named = set()
        for figures in attributes:
            flags = figures.flags
            if "misplaced" in flags and "weak" in flags:  # that case gives its weak fit too
                flags.remove("weak")
            if (
                figures.near_duplicate
                and (figures.near_duplicate.name, figures.indicator.name) in pairs_named
            ):
                flags.remove("redundant")
            if figures.near_duplicate:
                pairs_named.add((figures.indicator.name, figures.near_duplicate.name))
            for flag in flags:
                cases[flag].append(self._case(figures, flag))
        for group in groups:
            alphas = [group["reliability"], group["reliability_of_members"]]
            alpha = min((alpha for alpha in alphas if alpha is not None), default=1)
            if alpha < _RELIABLE:
                case = f"{self._group(group['name'])} (reliability {alpha:.2f})"
                cases["opposed" if alpha < 0 else "loose"].append(case)
        return [AuditFinding(_LEADS[kind], _few(found)) for kind, found in cases.items() if found]

    def _case(self, figures: IndicatorDiagnostics, flag: str) -> str:
        name = quote_text(self._called(figures.indicator))
        home = self._group(figures.indicator.group)
        if flag == "outliers":
            return f"{name}, {self._on_outliers(figures.outlier_rows)}"
        if flag == "misplaced":
            better = f"{self._group(figures.best_group)} ({figures.best_fit:.2f})"
            return f"{name} fits {better} better than {home} ({figures.fit:.2f})"
        if flag == "redundant" and figures.near_duplicate:
            return f"{name} and {quote_text(self._called(figures.near_duplicate))}"
        if flag == "sparse":
            return f"{name} ({figures.missing_share:.0%})"
        return f"{name} in {home} (fit {figures.fit:.2f})"

    def _group(self, name: str | None) -> str:
        return "the top level" if name is None else quote_text(self._called(self._groups[name]))

    def _on_outliers(self, rows: list[int]) -> str:
        index = self._index
        named = ", ".join(describe_row(index.table, index.label, row) for row in rows[:_MOST_ROWS])
        more = f" and {len(rows) - _MOST_ROWS:,} more" if len(rows) > _MOST_ROWS else ""
        advice = " (give it goalposts, such as p5 and p95)" if self._advises else ""
        return f"in {named}{more}{advice}"


def _few(cases: list[str]) -> list[str]:
    if len(cases) <= _MOST_CASES:
        return cases
    return [*cases[:_MOST_CASES], f"and {len(cases) - _MOST_CASES:,} more"]
