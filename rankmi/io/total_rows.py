"""Rows that sum up others are never ranked: dropped where the label agrees, and else a doubt."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics.total_rows import (
    _LIKE_TOTAL,
    _MAY_BE_TOTAL,
    _MOST_SEARCHED,
    _labels,
    _may_have_total,
    _named_at_the_ends,
    _numbers,
    _summing,
)
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, quote_text


@dataclass(frozen=True)
class TotalRows:
    """By line in the file, so that filters may come between finding them and acting."""

    label: Name | None
    dropped: dict[int, str]  # with each one's label
    doubtful: dict[int, str]

    def drop_from(self, raw: RawTable) -> RawTable:
        if doubtful := raw.lines[np.isin(raw.lines, list(self.doubtful))].tolist():
            raise self._doubt(doubtful)
        is_dropped = np.isin(raw.lines, list(self.dropped))
        if not is_dropped.any() or is_dropped.all():
            return raw
        lines = raw.lines[is_dropped].tolist()
        each = [
            f"line {line} ({quote_text(self.dropped[line])})".removesuffix(" ('')")
            for line in lines
        ]
        more = f" and {len(each) - 4:,} more" if len(each) > 4 else ""
        note = f"Dropped what sums up other rows: {', '.join(each[:4])}{more}."
        kept = raw.take(np.flatnonzero(~is_dropped))
        assert kept.positions is not None
        positions = kept.positions - np.searchsorted(list(self.dropped), kept.lines)  # among data
        return replace(kept, positions=positions, notes=[*raw.notes, note])

    def _doubt(self, lines: list[int]) -> InputError:
        if self.label is None:
            return ambiguous_input_error(
                f"Line {lines[0]} seems to sum up other rows. If so, delete it. If not,"
            )
        labels = list(dict.fromkeys(self.doubtful[line] for line in lines))
        return ambiguous_input_error(
            f"Line {lines[0]} ({quote_text(labels[0])}) seems to sum up other rows. If so, use "
            f"{format_option('where_not', {self.label: labels[:10]})}. If not,"
        )


def locate_total_rows(raw: RawTable) -> TotalRows:
    if len(raw.lines) > _MOST_SEARCHED and not _may_have_total(raw):
        return TotalRows(None, {}, {})
    label, cells = _labels(raw)
    distinct = {cell: cell.casefold() for cell in set(cells)}
    labels = [distinct[cell] for cell in cells]
    values = _numbers(raw)
    by_name = _named_at_the_ends(labels, values)
    by_numbers = _summing(values, by_name) - by_name
    agreeing = {row for row in by_numbers if _MAY_BE_TOTAL.fullmatch(labels[row])}
    doubtful = by_numbers - agreeing
    if label is None:  # then a blank says nothing
        agreeing, doubtful = set(), by_numbers
    if 2 * len(distinct) > len(labels):  # in a column of categories, Total is one of them
        totals = {text for text in distinct.values() if _LIKE_TOTAL.fullmatch(text)}
        doubtful |= {row for row, text in enumerate(labels) if text in totals} if totals else set()
    dropped = by_name | agreeing

    def by_line(rows: set[int]) -> dict[int, str]:
        return {int(raw.lines[row]): cells[row] for row in sorted(rows)}

    return TotalRows(label, by_line(dropped), by_line(doubtful - dropped))
