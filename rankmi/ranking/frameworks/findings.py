"""Convert the statistics of an audit into flags and cases, and into sentences for the author."""

from dataclasses import dataclass
from typing import Any

from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.io.frames import describe_row
from rankmi.names import quote_text
from rankmi.ranking.scoring.indicator import Indicator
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


@dataclass(frozen=True)
class AuditCase:
    """One problem with one indicator or group.

    Attributes
    ----------
    kind : str
        One of an indicator's flags, or "opposed" or "loose" for a group.
    node : int
        The position of the indicator or group in `Formula.nodes`.
    diagnostics : IndicatorDiagnostics or None
        The statistics of an indicator.
    reliability : float or None
        The lower of a group's two reliabilities.
    """

    kind: str
    node: int
    diagnostics: IndicatorDiagnostics | None = None
    reliability: float | None = None


def find_cases(
    indicators: list[IndicatorDiagnostics], groups: list[dict[str, Any]]
) -> list[AuditCase]:
    """Return every problem, in the order of the framework.

    `groups` holds the rows of `Audit.groups`, with None for NaN.
    """
    cases = []
    reported_pairs = set()
    for node, diagnostics in enumerate(indicators):
        flags = diagnostics.flags
        if "misplaced" in flags and "weak" in flags:
            flags.remove("weak")  # The "misplaced" case already gives the weak correlation.
        if diagnostics.near_duplicate:
            name = diagnostics.indicator.name
            other_name = diagnostics.near_duplicate.name
            if (other_name, name) in reported_pairs:
                flags.remove("redundant")
            reported_pairs.add((name, other_name))
        cases += [AuditCase(flag, node, diagnostics) for flag in flags]

    for node, group in enumerate(groups, start=len(indicators)):
        alphas = [group["reliability"], group["reliability_of_members"]]
        lowest_alpha = min((alpha for alpha in alphas if alpha is not None), default=1)
        cases += find_group_cases(node, lowest_alpha)
    return cases


def find_group_cases(node: int, reliability: float) -> list[AuditCase]:
    """Return a case if a group's reliability is low, and none if it is high enough or is NaN."""
    if reliability < _MIN_RELIABILITY:
        return [AuditCase("opposed" if reliability < 0 else "loose", node, reliability=reliability)]
    return []


def write_findings(index: ScoredIndex, cases: list[AuditCase]) -> list[AuditFinding]:
    """Return a finding for each kind of problem that occurs, the most serious first."""
    findings = []
    for kind, heading in _HEADINGS.items():
        phrases = [_describe_case(index, case) for case in cases if case.kind == kind]
        if phrases:
            findings.append(AuditFinding(heading, _truncate(phrases)))
    return findings


def _describe_case(index: ScoredIndex, case: AuditCase) -> str:
    name = quote_text(index.data.formula.nodes[case.node].name)
    diagnostics = case.diagnostics
    if diagnostics is None:
        return f"{name} (reliability {case.reliability:.2f})"
    own_group = _quote_group(diagnostics.indicator.group)
    if case.kind == "outliers":
        return f"{name}, {_describe_outliers(index, diagnostics.outlier_rows)}"
    if case.kind == "misplaced":
        best_group = _quote_group(diagnostics.best_group)
        return (
            f"{name} fits {best_group} ({diagnostics.best_fit:.2f}) "
            f"better than {own_group} ({diagnostics.fit:.2f})"
        )
    if case.kind == "redundant" and diagnostics.near_duplicate:
        return f"{name} and {quote_text(diagnostics.near_duplicate.name)}"
    if case.kind == "sparse":
        return f"{name} ({diagnostics.missing_share:.0%})"
    return f"{name} in {own_group} (fit {diagnostics.fit:.2f})"


def _describe_outliers(index: ScoredIndex, rows: list[int]) -> str:
    labels = [describe_row(index.table, index.label, row) for row in rows[:_MAX_OUTLIERS_LISTED]]
    text = f"in {', '.join(labels)}"
    if len(rows) > len(labels):
        text += f" and {len(rows) - len(labels):,} more"
    return f"{text} (give it goalposts, such as p5 and p95)"


def _quote_group(name: str | None) -> str:
    return "the top level" if name is None else quote_text(name)


def _truncate(cases: list[str]) -> list[str]:
    """Replace the end of a long list by a count."""
    if len(cases) <= _MAX_CASES_LISTED:
        return cases
    return [*cases[:_MAX_CASES_LISTED], f"and {len(cases) - _MAX_CASES_LISTED:,} more"]
