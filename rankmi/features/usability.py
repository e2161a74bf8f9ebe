"""Decide which rows and columns hold enough values to be used."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import InputError
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, format_count, quote_list


def format_order_example(name: Name) -> str:
    return format_option("order", {name: ["low", "mid", "high"]})


def find_rows_to_use(ranked: RankedColumns, names: list[Name], rule: str) -> Array:
    gappy = np.flatnonzero((ranked.n_valid < ranked.n_rows) & (ranked.n_levels > 1))
    if rule == "pairwise" or len(gappy) == 0:
        return np.arange(ranked.n_rows)
    where = quote_list(names[column] for column in gappy)
    pairwise = format_option("missing", "pairwise")
    drop = format_option("missing", "drop")
    if rule == "error":
        raise InputError(f"Cells are missing in {where}. Use {pairwise} or {drop}.")
    rows = np.flatnonzero(np.logical_and.reduce([ranked.is_valid(column) for column in gappy]))
    if len(rows) < 2:
        raise InputError(
            f"{drop} leaves {format_count(len(rows), 'row')}, as cells are missing in {where}. "
            f"Use {pairwise}, or leave out the emptiest columns with {format_option('exclude')}."
        )
    return rows


def find_unusable_columns(
    ranked: RankedColumns, target: RankedColumns | None, overlap: int
) -> Array:
    """For each column: `empty`, `constant`, `sparse`, or nothing."""
    reasons = np.array(["empty", "constant", ""], object)[ranked.n_levels.clip(max=2)]
    varying = np.flatnonzero(reasons == "")
    if target is None and len(varying) < 2:
        return reasons
    fullest_first = varying[np.argsort(-ranked.n_valid[varying])].tolist()
    partner_filled = ranked.n_valid[fullest_first[1]] if target is None else target.n_valid[0]
    may_lack_partner = ranked.n_valid[varying] + partner_filled - ranked.n_rows < overlap
    for column in varying[may_lack_partner].tolist():
        if ranked.n_valid[column] < overlap:
            has_partner = False
        elif target is None:
            others = (other for other in fullest_first if other != column)
            has_partner = any(_share(ranked, column, ranked, other, overlap) for other in others)
        else:
            has_partner = _share(ranked, column, target, 0, overlap)
        if not has_partner:
            reasons[column] = "sparse"
    return reasons


def _share(left: RankedColumns, a: int, right: RankedColumns, b: int, rows: int) -> bool:
    """Whether two columns have so many rows in common. Their counts alone mostly tell."""
    if left.n_valid[a] + right.n_valid[b] - left.n_rows >= rows:
        return True
    return bool(np.count_nonzero(left.is_valid(a) & right.is_valid(b)) >= rows)


def build_too_few_columns_error(
    table: Table, names: list[Name], skipped: dict[Name, str], notes: list[str], overlap: int
) -> InputError:
    parts = [f"Too few usable columns: found {quote_list(names) or 'none'}, and two are needed."]
    for reason in dict.fromkeys(skipped.values()):
        parts.append(
            f"Skipped as {reason}: {quote_list(n for n in skipped if skipped[n] == reason)}."
        )
    if table.long_format:
        return InputError(f"{parts[0]} {table.long_format.hint}")
    if len(names) + len(skipped) == 1:
        sep = "space" if " " in str(table.frame.columns[0]) else None
        parts.append(
            f"If the columns were not told apart, name the separator: {format_option('sep', sep)}"
        )
    if "sparse" in skipped.values():
        parts.append(
            f"A pair needs {overlap} shared rows; {format_option('min_overlap')} changes that."
        )
    if "text" in skipped.values() and not notes:
        parts.append(f"Text with an order becomes usable with {format_order_example('COL')}.")
    return InputError(" ".join(parts + notes[-3:]))
