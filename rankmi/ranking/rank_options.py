"""The options of a ranking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from rankmi.errors import InputError, require_choice, require_count
from rankmi.files import FilePath
from rankmi.names import Name, as_list, named_exactly
from rankmi.options import non_defaults, values_of
from rankmi.scoring.rules import Aggregate, Fill, Rules, ScaleKind
from rankmi.scoring.shares import Weight, weight_of
from rankmi.selection.choice import K
from rankmi.selection.choice_options import SelectionOptions
from rankmi.spelling import option

Variation = Literal["rows", "weights", "gaps", "scale"]
FrameworkLike = FilePath | pd.DataFrame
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
class RankingOptions(SelectionOptions):
    k: K = "auto"
    framework: FrameworkLike | None = None
    basis: FilePath | None = None
    weight: Mapping[Name, float | str] | None = None
    scale: ScaleKind | None = None
    aggregate: Aggregate | None = None
    fill: Fill | None = None
    min_coverage: float | None = None
    intervals: int | None = 0
    vary: Variation | Sequence[Variation] = ()
    compare: Name | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        Rules(**self.given_rules)
        for name, value in self._weight_items:
            weight_of(name, value)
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
    def given_rules(self) -> dict[str, Any]:
        return {key: value for key, value in values_of(self, Rules).items() if value is not None}

    @property
    def rules(self) -> Rules:
        return Rules(**self.given_rules)

    @property
    def given_weights(self) -> dict[Name, Weight]:
        return {name: weight_of(name, value) for name, value in self._weight_items}

    @property
    def _weight_items(self) -> list[tuple[Name, object]]:
        return [] if self.weight is None else list(self.weight.items())

    def insisted(self) -> list[Name]:
        return super().insisted() + [name for name, weight in self.given_weights.items() if weight]

    def named(self) -> list[Name]:
        return super().named() + list(self.given_weights.keys())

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
