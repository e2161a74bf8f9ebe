"""Which rows and columns take part."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from rankmi.errors import require_choice, require_count
from rankmi.io.options import ReadKeywords, ReadOptions

MissingRule = Literal["pairwise", "drop", "error"]


@dataclass(frozen=True, kw_only=True)
class TableOptions(ReadOptions):
    """With the rules for gaps."""

    missing: Annotated[
        MissingRule,
        'Use the rows that each pair shares, "drop" rows with a gap, or give an "error".',
    ] = "pairwise"
    min_overlap: Annotated[int | None, "The shared rows that a pair needs; usually 10."] = None
    n_jobs: Annotated[
        int | None, "Threads; by default every core. Results do not depend on it."
    ] = None

    @property
    def skips_identifiers(self) -> bool:
        """Whether codes and years are left out, as they are where they would sway a selection."""
        return False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("missing", self.missing, get_args(MissingRule))
        if self.min_overlap is not None:
            require_count("min_overlap", self.min_overlap, 2)


class GapKeywords(ReadKeywords, total=False):
    missing: MissingRule
    min_overlap: int | None


class TableKeywords(GapKeywords, total=False):
    n_jobs: int | None
