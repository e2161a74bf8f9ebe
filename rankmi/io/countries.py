"""Find the countries and the aggregates among the row labels of a file."""

from typing import Any

from rankmi.heuristics import cells
from rankmi.heuristics.countries import (
    CountryLabels,
    identify_countries,
    is_code_column,
    may_list_countries,
)
from rankmi.heuristics.text_columns import CELL_SEPARATOR
from rankmi.io.parse import RawTable
from rankmi.names import Name


def find_countries(raw: RawTable, label: Name | None) -> CountryLabels | None:
    """Return what the labels stand for, or None if the table is not about countries.

    The table must be neither filtered nor pivoted, so that it still has all its rows and its codes.
    """
    if label not in raw.names:
        return None
    labels = _to_cells(raw.column(label))
    if not may_list_countries(len(set(labels))):
        return None
    others = (column for name, column in zip(raw.names, raw.columns, strict=True) if name != label)
    codes = next(filter(is_code_column, map(_to_cells, others)), None)
    return identify_countries(labels, codes)


def _to_cells(column: Any) -> list[str]:
    """Return the cells of a column of text, and none for a numeric column."""
    if isinstance(column, str):
        return [cell.strip() for cell in column.split(CELL_SEPARATOR)]
    return list(map(cells.to_text, column.tolist())) if column.dtype == object else []
