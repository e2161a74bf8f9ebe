"""Skip the columns that leak the answer: row counters, and published ranks and totals."""

from rankmi.features.encode import Features
from rankmi.heuristics.leakage import find_published_totals, find_row_counters
from rankmi.names import Name


def skip_leakage_columns(attributes: Features, forced: set[Name]) -> Features:
    """All stay if fewer than two attributes would be left."""
    names = attributes.names
    ranks = [name for name in names if attributes.is_rank_column(name)]
    if 2 * len(ranks) > len(names):  # then ranks are what the table measures with
        ranks = []
    reasons = dict.fromkeys(find_row_counters(attributes), "identifier")
    reasons |= dict.fromkeys(ranks, "published")
    rest = attributes.skip_features(reasons)
    reasons |= dict.fromkeys(
        find_published_totals(rest, ranks + attributes.skipped_rank_columns), "published"
    )
    reasons = {name: why for name, why in reasons.items() if name not in forced}
    return attributes.skip_features(reasons) if len(names) - len(reasons) >= 2 else attributes
