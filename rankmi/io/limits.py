"""Limits on the size of the input, so that a huge or malformed file gets a clear error."""

from rankmi.errors import InputError

MAX_COLUMNS = 200_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 32 * 10**9  # after decompression
MAX_CELL_LENGTH = 1 << 20  # 1 MB
MAX_LINE_LENGTH = 1 << 26  # 64 MB


def check_size(n_columns: int = 0, n_cells: int = 0) -> None:
    """Raise `InputError` if a table has too many columns or too many cells."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table exceeds the limit of {MAX_COLUMNS:,} columns. "
            "Put the features in columns, and the samples or items to rank in rows."
        )
    if n_cells > MAX_CELLS:
        raise InputError(f"The table exceeds the limit of {MAX_CELLS:,} cells. Use fewer rows.")


def make_long_cell_error(location: str) -> InputError:
    """Return the error for an oversized cell. `location` starts the sentence, as "Line 7" does."""
    return InputError(
        f"{location} has a cell that exceeds the limit of 1 MB. "
        "Check for a quote that is never closed."
    )
