"""The largest tables that are read."""

from rankmi.errors import InputError

MAX_COLUMNS = 200_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 32 * 10**9
MAX_CELL_LENGTH = 1 << 20
MAX_LINE_LENGTH = 1 << 26


def check_size(columns: int, cells: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table is past the limit of {MAX_COLUMNS:,} columns. "
            "Attributes belong in columns and the things to rank in rows."
        )
    if cells > MAX_CELLS:
        raise InputError(f"The table is past the limit of {MAX_CELLS:,} cells. Use fewer rows.")


def make_long_cell_error(place: str) -> InputError:
    return InputError(
        f"{place} has a cell past the limit of 1 MB. A quote that is never closed can cause this."
    )
