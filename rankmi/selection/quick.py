"""Telling those whom `--quick` would spare a wait."""

from rankmi.engine.runners import Threads
from rankmi.engine.tiles import check_matrix_fits, seconds_for
from rankmi.selection.options import K
from rankmi.selection.picker import Picker
from rankmi.spelling import option

_PATIENCE_SECONDS = 10
_ROBUST_COST = 2  # of a pair, beside the mean method's


def offer_of_quick(picker: Picker, k: K) -> list[str]:
    """Before an exact job. One that is too large for its method is refused here, with the offer."""
    problem = picker.problem
    width = problem.columns.width
    if picker.quick or picker.quick_from is None or problem.target or not isinstance(k, int):
        return []
    if picker.is_robust:
        check_matrix_fits(width, f"Add {option('quick', True)}, which has no such limit")
    if width < max(picker.quick_from, 10 * k) or not isinstance(problem.runner, Threads):
        return []
    seconds = seconds_for(problem.columns, width * (width - 1) // 2) / problem.runner.count
    seconds *= _ROBUST_COST if picker.is_robust else 1
    if seconds <= _PATIENCE_SECONDS:
        return []
    wait = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
    return [
        f"Comparing all pairs of {width:,} attributes may take some {wait}; "
        f"{option('quick', True)} selects from a small share of them."
    ]
