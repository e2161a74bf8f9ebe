"""The options of a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, get_args

from rankmi.errors import InputError, require_choice, require_count
from rankmi.features.roles import Target
from rankmi.files import FilePath
from rankmi.names import Name, as_list, named_exactly
from rankmi.options import non_defaults
from rankmi.ranking.scoring.draws import Variation
from rankmi.ranking.scoring.options import FrameworkLike, ScoringKeywords, ScoringOptions
from rankmi.selection.options import Method, SelectionKeywords, SelectionOptions
from rankmi.spelling import option

_SETTLED_BY_FRAMEWORK = ["k", "method", "target", "group"]
_SETTLED_BY_BASIS = [
    "framework",
    "weight",
    "higher_is_better",
    "lower_is_better",
    "missing",
    "min_overlap",
]


@dataclass(frozen=True, kw_only=True)
class RankingOptions(SelectionOptions, ScoringOptions):
    basis: Annotated[
        FilePath | None, "Score the rows by this file, which `Ranking.save` wrote."
    ] = None
    intervals: Annotated[int | None, "Give each rank a 90% interval, from this many draws."] = 0
    vary: Annotated[
        Variation | Sequence[Variation],
        'What the intervals cover: "rows", "weights" and "gaps", or also "scale".',
    ] = ()
    compare: Annotated[Name | None, "A published rank or score, to compare the result with."] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_intervals()
        if self.basis is not None:
            self._refuse(_SETTLED_BY_FRAMEWORK + _SETTLED_BY_BASIS, "basis")
        elif self.framework is not None:
            self._refuse(_SETTLED_BY_FRAMEWORK, "framework")

    def _check_intervals(self) -> None:
        require_count("intervals", self.intervals or 0, 0)
        for kind in as_list(self.vary):
            require_choice("vary", kind, get_args(Variation))
        if as_list(self.vary) and self.intervals == 0:
            raise InputError(
                f"{option('vary')} needs intervals, as with {option('intervals', 200)}."
            )
        if "scale" not in self.variations:
            return
        vary_scale = option("vary", "scale")
        if self.aggregate == "geometric":
            raise InputError(
                f"{vary_scale} cannot go with {option('aggregate', 'geometric')}, which takes no "
                "negative z-score."
            )
        if self.basis is not None:
            raise InputError(f"{vary_scale} cannot go with a basis, which settles that.")

    def _refuse(self, keywords: list[str], owner: str) -> None:
        given = non_defaults(self, RankingOptions)
        if self.count is None:  # all that it names
            given.pop("k", None)
        for keyword in ("higher_is_better", "lower_is_better"):
            if all(map(self._is_compared, as_list(given.get(keyword)))):
                given.pop(keyword, None)
        for keyword in keywords:
            if keyword in given:
                raise InputError(f"{option(keyword)} cannot go with a {owner}, which settles that.")

    @property
    def variations(self) -> list[Variation]:
        wanted = as_list(self.vary) or get_args(Variation)[:3]
        return [kind for kind in get_args(Variation) if kind in wanted]

    @property
    def direction_of_compared(self) -> int:
        """0 unless it is named."""
        if any(map(self._is_compared, as_list(self.lower_is_better))):
            return -1
        return int(any(map(self._is_compared, as_list(self.higher_is_better))))

    def _is_compared(self, name: Name) -> bool:
        return bool(named_exactly(self.set_aside(), [name]))

    def set_aside(self) -> list[Name]:
        return as_list(self.compare)


class RankingKeywords(SelectionKeywords, ScoringKeywords, total=False):
    basis: FilePath | None
    intervals: int | None
    vary: Variation | Sequence[Variation]
    compare: Name | None
    method: Method
    target: Target
    framework: FrameworkLike | None
