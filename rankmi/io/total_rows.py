"""Drop the rows that summarise other rows, and stop at those that may be ordinary data."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.total_labels import classify_label
from rankmi.heuristics.total_rows import RowLabel, find_total_rows
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_exact_matches, normalise_name, quote_text

_MAX_LINES_IN_NOTE = 4
_MAX_LABELS_IN_HINT = 30


@dataclass(frozen=True)
class TotalRows:
    """The rows of a file that seem to summarise others, as dictionaries from line to label.

    Rows are identified by their line, because filters may remove other rows before `drop_from`.

    Attributes
    ----------
    confirmed
        The rows that are summaries by both their labels and their numbers.
    suspected
        The rows that may be summaries or ordinary data.
    is_transposed
        Whether these rows were the file's columns. The keys are then positions instead of lines.
    """

    confirmed: dict[int, RowLabel]
    suspected: dict[int, RowLabel]
    is_transposed: bool = False

    def drop_from(self, raw: RawTable) -> RawTable:
        """Return the table without the confirmed rows. Raise InputError if it has a suspected one.

        If only confirmed rows are left in the table, they are kept.
        """
        keys = _get_keys(raw, self.is_transposed)
        if np.isin(keys, list(self.suspected)).any():
            raise self._make_error(raw, keys)
        is_total = np.isin(keys, list(self.confirmed))
        if not is_total.any() or is_total.all():
            return raw

        kept = raw.take(np.flatnonzero(~is_total))
        assert kept.positions is not None
        # Positions count rows of data only, so each moves up by the number of totals above it.
        positions = kept.positions - np.searchsorted(list(self.confirmed), keys[~is_total])
        note = self._describe_dropped(keys[is_total].tolist())
        return replace(kept, positions=positions, notes=[*raw.notes, note])

    def _describe_row(self, key: int) -> str:
        text = (self.confirmed.get(key) or self.suspected[key]).text
        if self.is_transposed:
            return f"the file's column {quote_text(text)}"
        return f"line {key} ({quote_text(text)})" if text else f"line {key}"

    def _describe_dropped(self, keys: list[int]) -> str:
        shown = list(map(self._describe_row, keys[:_MAX_LINES_IN_NOTE]))
        n_more = len(keys) - len(shown)
        more = f" and {n_more:,} more" if n_more else ""
        keep = format_option("keep", self.confirmed[keys[0]].text)
        return (
            f"Dropped rows that summarise other rows: {', '.join(shown)}{more}. "
            f"To keep one, name it, as in {keep}."
        )

    def _make_error(self, raw: RawTable, keys: Array) -> InputError:
        suspected = keys[np.isin(keys, list(self.suspected))].tolist()
        labels = [self.suspected[key] for key in suspected]
        column = labels[0].column
        texts = list(dict.fromkeys(label.text for label in labels if label.column == column))
        texts = texts[:_MAX_LABELS_IN_HINT]
        row = self._describe_row(suspected[0])
        return InputError(
            f"{row[0].upper()}{row[1:]} seems to be a total or average of other rows. "
            f"If it is, {self._advise_leaving_out(raw, keys, column, texts)}. "
            f"If it is not, use {format_option('keep', texts if len(texts) > 1 else texts[0])}."
        )

    def _advise_leaving_out(
        self, raw: RawTable, keys: Array, column: Name, texts: list[str]
    ) -> str:
        """Return how to leave out the suspected rows, and no ordinary row with the same label."""
        is_suspected = np.isin(keys, list(self.suspected))
        is_total = is_suspected | np.isin(keys, list(self.confirmed))

        def spares_data(name: Name, values: list[str]) -> bool:
            codes, distinct = factorize_trimmed_cells(raw.column(name))
            value_keys = set(map(cells.to_key, values))
            is_match = np.array([cells.to_key(cell) in value_keys for cell in distinct])
            return not is_match[codes[~is_total]].any()

        if spares_data(column, texts):
            return f"leave it out with {format_option('where_not', {column: texts})}"
        row = int(is_suspected.argmax())
        for name in raw.names:
            codes, distinct = factorize_trimmed_cells(raw.column(name))
            values = [distinct[codes[row]]]
            if spares_data(name, values):
                return f"leave it out with {format_option('where_not', {name: values})}"
        return "delete it from the file"


def _get_keys(raw: RawTable, is_transposed: bool) -> Array:
    """Return a number for each row that no filter changes, with shape (n_rows,)."""
    if not is_transposed:
        return raw.lines
    return np.arange(len(raw.lines)) if raw.positions is None else raw.positions


def locate_total_rows(
    raw: RawTable, source: Source, label: Name | None, is_transposed: bool = False
) -> TotalRows:
    """Return the rows of the table that seem to summarise others.

    A row is exempt if `keep` names it, or if `where` asks for it, as in `sex=Total`.
    """
    asked_for = [value for values in (source.where or {}).values() for value in as_list(values)]
    kept_labels = set(map(normalise_name, as_list(source.keep)))
    kept_labels |= {normalise_name(value) for value in asked_for if classify_label(str(value))}

    def is_kept(text: str) -> bool:
        return normalise_name(text) in kept_labels

    pivot = None
    if source.pivot is not None:
        pivot = next(iter(find_exact_matches([source.pivot], raw.names)), source.pivot)
    finding = find_total_rows(raw.names, raw.columns, len(raw.lines), label, pivot, is_kept)
    keys = _get_keys(raw, is_transposed)
    return TotalRows(
        confirmed={int(keys[row]): label for row, label in finding.confirmed.items()},
        suspected={int(keys[row]): label for row, label in finding.suspected.items()},
        is_transposed=is_transposed,
    )
