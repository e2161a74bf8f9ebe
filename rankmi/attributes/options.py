"""Which rows and columns take part."""

from dataclasses import dataclass
from typing import Literal, get_args

from rankmi.errors import require_choice, require_count
from rankmi.tables.options import ColumnOptions

MissingRule = Literal["pairwise", "drop", "error"]


@dataclass(frozen=True, kw_only=True)
class TableOptions(ColumnOptions):
    """
    missing : "pairwise", "drop" or "error"
        Use the rows that each pair shares, drop the rows with a gap, or stop at one.
    min_overlap : int, optional
        The shared rows that a pair needs. By default 10, or all rows of a smaller table.
    n_jobs : int, optional
        Threads; by default every core. Results do not depend on it.
    """

    missing: MissingRule = "pairwise"
    min_overlap: int | None = None
    n_jobs: int | None = None

    @property
    def skips_identifiers(self) -> bool:
        """Whether codes and years are left out, as they are where they would sway a selection."""
        return False

    def __post_init__(self) -> None:
        require_choice("missing", self.missing, get_args(MissingRule))
        if self.min_overlap is not None:
            require_count("min_overlap", self.min_overlap, 2)
