"""The largest tables that are read."""

from rankmi.errors import InputError

MOST_COLUMNS = 200_000
MOST_CELLS = 1_000_000_000
MOST_BYTES = 32 * 10**9
LONGEST_CELL = 1 << 20
LONGEST_LINE = 1 << 26


def check_size(columns: int, cells: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The table is past the limit of {MOST_COLUMNS:,} columns. "
            "Attributes belong in columns and the things to rank in rows."
        )
    if cells > MOST_CELLS:
        raise InputError(f"The table is past the limit of {MOST_CELLS:,} cells. Use fewer rows.")


def cell_too_long(place: str) -> InputError:
    return InputError(
        f"{place} has a cell past the limit of 1 MB. A quote that is never closed can cause this."
    )
