"""Which rows and columns take part."""

from dataclasses import dataclass
from typing import Literal, get_args

from rankmi.errors import require_choice, require_count
from rankmi.tables.read_options import ColumnOptions

MissingRule = Literal["pairwise", "drop", "error"]


@dataclass(frozen=True, kw_only=True)
class TableOptions(ColumnOptions):
    """With the rules for gaps."""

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
