"""Drop the rows that summarise other rows, and stop at those that may be ordinary data."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.errors import InputError
from rankmi.heuristics.total_rows import find_total_rows
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, quote_text

_MAX_LINES_IN_NOTE = 4
_MAX_LABELS_IN_HINT = 10


@dataclass(frozen=True)
class TotalRows:
    """The rows of a file that seem to summarise others, as dictionaries from line to label.

    Rows are identified by their line, because filters may remove other rows before `drop_from`.

    Attributes
    ----------
    label_column
        The column that the labels come from, or None if the table has none.
    confirmed
        The rows that are clearly summaries.
    suspected
        The rows that may be summaries or ordinary data.
    """

    label_column: Name | None
    confirmed: dict[int, str]
    suspected: dict[int, str]

    def drop_from(self, raw: RawTable) -> RawTable:
        """Return the table without the confirmed rows. Raise InputError if it has a suspected one.

        If only confirmed rows are left in the table, they are kept.
        """
        suspected_lines = raw.lines[np.isin(raw.lines, list(self.suspected))].tolist()
        if suspected_lines:
            raise self._make_error(suspected_lines)
        is_total = np.isin(raw.lines, list(self.confirmed))
        if not is_total.any() or is_total.all():
            return raw

        kept = raw.take(np.flatnonzero(~is_total))
        assert kept.positions is not None
        # Positions count rows of data only, so each moves up by the number of totals above it.
        positions = kept.positions - np.searchsorted(list(self.confirmed), kept.lines)
        note = self._describe_dropped(raw.lines[is_total].tolist())
        return replace(kept, positions=positions, notes=[*raw.notes, note])

    def _describe_dropped(self, lines: list[int]) -> str:
        shown = []
        for line in lines[:_MAX_LINES_IN_NOTE]:
            label = self.confirmed[line]
            shown.append(f"line {line} ({quote_text(label)})" if label else f"line {line}")
        n_more = len(lines) - len(shown)
        more = f" and {n_more:,} more" if n_more else ""
        return f"Dropped rows that summarise other rows: {', '.join(shown)}{more}."

    def _make_error(self, lines: list[int]) -> InputError:
        if self.label_column is None:
            return ambiguous_input_error(
                f"Line {lines[0]} seems to be a total or average of other rows. "
                "If it is, delete it. If it is not,"
            )
        labels = list(dict.fromkeys(self.suspected[line] for line in lines))
        where_not = format_option("where_not", {self.label_column: labels[:_MAX_LABELS_IN_HINT]})
        return ambiguous_input_error(
            f"Line {lines[0]} ({quote_text(labels[0])}) seems to be a total or average of other "
            f"rows. If it is, leave it out with {where_not}. If it is not,"
        )


def locate_total_rows(raw: RawTable) -> TotalRows:
    """Return the lines of the file whose rows seem to summarise others."""
    finding = find_total_rows(raw.names, raw.columns, len(raw.lines))
    return TotalRows(
        finding.label_column,
        confirmed={int(raw.lines[row]): label for row, label in finding.confirmed.items()},
        suspected={int(raw.lines[row]): label for row, label in finding.suspected.items()},
    )
