"""Convert the statistics of an audit into flags, and into sentences for people to read."""

from dataclasses import dataclass
from typing import Any

from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.io.frames import describe_row
from rankmi.names import quote_text
from rankmi.ranking.scoring.indicator import Group, Indicator, get_title
from rankmi.ranking.scoring.scored_index import ScoredIndex

# An indicator is misplaced if it correlates this well with another group, and by this much more
# than with its own.
_MIN_MISPLACED_CORRELATION = 0.4
_MIN_MISPLACED_MARGIN = 0.25
_MAX_MISSING_SHARE = 1 / 3
_MIN_RELIABILITY = 0.6
_MAX_CASES_LISTED = 15
_MAX_OUTLIERS_LISTED = 3
# The heading of each kind of finding, the most serious first. "opposed" and "loose" are about
# groups. The other kinds are the flags of indicators.
_HEADINGS = {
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
    """One kind of problem: its heading, `lead`, and a phrase for each of its `cases`."""

    lead: str
    cases: list[str]

    @property
    def sentence(self) -> str:
        """The heading and the cases on one line."""
        return f"{self.lead}: {'; '.join(self.cases)}."


@dataclass(frozen=True)
class IndicatorDiagnostics:
    """The statistics from which one indicator's flags are decided.

    Attributes
    ----------
    indicator : Indicator
        The indicator that is described.
    fit : float
        Its item-rest correlation, or NaN if it is alone in its group.
    best_group : str or None
        The group with which it correlates most, which may be its own.
    best_fit : float
        Its correlation with that group, or NaN if there is no group to compare it with.
    near_duplicate : Indicator or None
        Its closest near-duplicate.
    missing_share : float
        The share of the rows in which its value is missing.
    outlier_rows : list of int
        The indices of the rows that are outliers, the most extreme first.
    """

    indicator: Indicator
    fit: float
    best_group: str | None
    best_fit: float
    near_duplicate: Indicator | None
    missing_share: float
    outlier_rows: list[int]

    @property
    def flags(self) -> list[str]:
        """A new list of the flags that apply to the indicator."""
        is_misplaced = (
            self.best_fit >= _MIN_MISPLACED_CORRELATION
            and self.best_fit >= self.fit + _MIN_MISPLACED_MARGIN
        )
        conditions = {
            "conflicts": self.fit <= -MIN_SURE_CORRELATION,
            "outliers": bool(self.outlier_rows),
            "misplaced": is_misplaced,
            "weak": abs(self.fit) < MIN_SURE_CORRELATION,
            "redundant": self.near_duplicate is not None,
            "sparse": self.missing_share > _MAX_MISSING_SHARE,
        }
        return [flag for flag, applies in conditions.items() if applies]


class FindingWriter:
    """Writes the findings about an index, for its author or for the readers of its report.

    The author sees names, and advice on editing the framework. Readers see titles, and no advice.
    """

    def __init__(self, index: ScoredIndex, for_readers: bool) -> None:
        self._index = index
        self._for_readers = for_readers
        self._groups = {group.name: group for group in index.data.formula.groups}

    def write_findings(
        self, indicators: list[IndicatorDiagnostics], groups: list[dict[str, Any]]
    ) -> list[AuditFinding]:
        """Return a finding for each kind of problem that occurs, the most serious first.

        `groups` holds the rows of `Audit.groups`, with None for NaN.
        """
        cases: dict[str, list[str]] = {kind: [] for kind in _HEADINGS}
        reported_pairs = set()
        for diagnostics in indicators:
            flags = diagnostics.flags
            if "misplaced" in flags and "weak" in flags:
                flags.remove("weak")  # The "misplaced" case already gives the weak correlation.
            if diagnostics.near_duplicate:
                name = diagnostics.indicator.name
                other_name = diagnostics.near_duplicate.name
                if (other_name, name) in reported_pairs:
                    flags.remove("redundant")
                reported_pairs.add((name, other_name))
            for flag in flags:
                cases[flag].append(self._describe_case(diagnostics, flag))

        for group in groups:
            alphas = [group["reliability"], group["reliability_of_members"]]
            lowest_alpha = min((alpha for alpha in alphas if alpha is not None), default=1)
            if lowest_alpha < _MIN_RELIABILITY:
                kind = "opposed" if lowest_alpha < 0 else "loose"
                group_name = self._quote_group(group["name"])
                cases[kind].append(f"{group_name} (reliability {lowest_alpha:.2f})")

        return [
            AuditFinding(heading, _truncate(cases[kind]))
            for kind, heading in _HEADINGS.items()
            if cases[kind]
        ]

    def _describe_case(self, diagnostics: IndicatorDiagnostics, flag: str) -> str:
        name = self._quote(diagnostics.indicator)
        own_group = self._quote_group(diagnostics.indicator.group)
        if flag == "outliers":
            return f"{name}, {self._describe_outliers(diagnostics.outlier_rows)}"
        if flag == "misplaced":
            best_group = self._quote_group(diagnostics.best_group)
            return (
                f"{name} fits {best_group} ({diagnostics.best_fit:.2f}) "
                f"better than {own_group} ({diagnostics.fit:.2f})"
            )
        if flag == "redundant" and diagnostics.near_duplicate:
            return f"{name} and {self._quote(diagnostics.near_duplicate)}"
        if flag == "sparse":
            return f"{name} ({diagnostics.missing_share:.0%})"
        return f"{name} in {own_group} (fit {diagnostics.fit:.2f})"

    def _describe_outliers(self, rows: list[int]) -> str:
        table = self._index.table
        labels = [
            describe_row(table, self._index.label, row) for row in rows[:_MAX_OUTLIERS_LISTED]
        ]
        text = f"in {', '.join(labels)}"
        if len(rows) > len(labels):
            text += f" and {len(rows) - len(labels):,} more"
        if not self._for_readers:
            text += " (give it goalposts, such as p5 and p95)"
        return text

    def _quote(self, node: Indicator | Group) -> str:
        return quote_text(get_title(node) if self._for_readers else node.name)

    def _quote_group(self, name: str | None) -> str:
        return "the top level" if name is None else self._quote(self._groups[name])


def _truncate(cases: list[str]) -> list[str]:
    """Replace the end of a long list by a count."""
    if len(cases) <= _MAX_CASES_LISTED:
        return cases
    return [*cases[:_MAX_CASES_LISTED], f"and {len(cases) - _MAX_CASES_LISTED:,} more"]
