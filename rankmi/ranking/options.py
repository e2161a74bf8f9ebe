"""The options of `rank`, `report` and `audit`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import pandas as pd

from rankmi.errors import InputError, build_option_error, require_choice, require_integer
from rankmi.features.roles import Target
from rankmi.files import FilePath
from rankmi.io.options import TableOptions
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_exact_matches
from rankmi.options import Arguments, find_changed_fields, take_fields
from rankmi.ranking.scoring.rules import Aggregate, Fill, ScaleKind, ScoringRules
from rankmi.ranking.scoring.simulations import Variation
from rankmi.ranking.scoring.user_weights import Weight, parse_weight
from rankmi.selection.options import (
    K,
    MethodName,
    check_selection_options,
    check_target_is_not_misplaced,
    list_target_column,
)

FrameworkLike = FilePath | pd.DataFrame
RankK = K | Literal["named"]

# Under `-k named`, this many columns with a named direction are ranked by without their groups.
MIN_NAMED_COLUMNS = 2

_DIRECTION_KEYWORDS = ["higher_is_better", "lower_is_better"]
_FIXED_BY_FRAMEWORK = ["k", "method", "target", "group"]
_FIXED_BY_BASIS = ["framework", "weight", *_DIRECTION_KEYWORDS, "missing", "min_overlap"]


@dataclass(frozen=True, kw_only=True)
class RankOptions:
    """The options of one ranking. `rankmi.rank` documents each field."""

    table: TableOptions
    k: RankK = "named"
    method: MethodName = "robust"
    target: Target = None
    group: Name | None = None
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
    random_state: int | None = 0

    @classmethod
    def from_arguments(cls, arguments: Arguments) -> "RankOptions":
        """Build and check the options of a call to `rank`, `report` or `audit`."""
        target = arguments.get("target")
        group = arguments.get("group")
        weights = _parse_weights(arguments["weight"])
        table = TableOptions.from_arguments(
            arguments,
            required=list_target_column(target),
            auxiliary=as_list(arguments.get("compare")),
            mentioned=[*weights, *([] if group is None else [group])],
            weighted=[name for name, weight in weights.items() if weight],
            skip_identifiers=True,
            leaves_out_aggregates=True,
        )
        return cls(table=table, **take_fields(cls, arguments))

    def __post_init__(self) -> None:
        check_target_is_not_misplaced("rank", "k", self.k)
        if isinstance(self.k, str) and self.k not in ("named", "auto", "all"):
            raise build_option_error("k", "a whole number, 'named', 'auto' or 'all'", self.k)
        check_selection_options(self.selection_k, self.method, self.seed)
        ScoringRules(**self.given_rules)  # building the rules checks them
        self._check_intervals()
        if self.basis is not None:
            self._refuse(_FIXED_BY_FRAMEWORK + _FIXED_BY_BASIS, "basis")
        elif self.framework is not None:
            self._refuse(_FIXED_BY_FRAMEWORK, "framework")

    @property
    def seed(self) -> int:
        """The seed of all random samples. None counts as 0, so that results are repeatable."""
        return self.random_state or 0

    @property
    def selection_k(self) -> K:
        """The k with which indicators are selected, unless they are exactly the named columns."""
        return "auto" if self.k == "named" else self.k

    @property
    def is_narrowed(self) -> bool:
        """Whether the user chose the columns with `columns` or `group`."""
        return bool(as_list(self.table.request.columns)) or self.group is not None

    @property
    def prefers_named_columns(self) -> bool:
        """Whether naming the directions of two or more columns ranks by exactly those."""
        return self.k == "named" and not self.is_narrowed

    @property
    def given_rules(self) -> dict[str, Any]:
        """The scoring rules that the user set, by keyword."""
        rules = take_fields(ScoringRules, vars(self))
        return {keyword: value for keyword, value in rules.items() if value is not None}

    @property
    def rules(self) -> ScoringRules:
        """The scoring rules, with the default for each that the user did not set."""
        return ScoringRules(**self.given_rules)

    @property
    def given_weights(self) -> dict[Name, Weight]:
        """The weights that the user set, by name or glob."""
        return _parse_weights(self.weight)

    @property
    def variations(self) -> list[Variation]:
        """The sources of uncertainty that the intervals cover, in a fixed order."""
        chosen = as_list(self.vary) or ["rows", "weights", "gaps"]
        return [variation for variation in get_args(Variation) if variation in chosen]

    @property
    def direction_of_compared(self) -> int:
        """The direction that the user named for the `compare` column: 1, -1, or 0 for none."""
        request = self.table.request
        if any(map(self._is_compared, as_list(request.lower_is_better))):
            return -1
        return int(any(map(self._is_compared, as_list(request.higher_is_better))))

    def _is_compared(self, name: Name) -> bool:
        return bool(find_exact_matches(as_list(self.compare), [name]))

    def _check_intervals(self) -> None:
        require_integer("intervals", self.intervals or 0, 0)
        for variation in as_list(self.vary):
            require_choice("vary", variation, get_args(Variation))
        if as_list(self.vary) and self.intervals == 0:
            raise InputError(
                f"{format_option('vary')} needs intervals. "
                f"Add, for example, {format_option('intervals', 200)}."
            )
        if "scale" not in self.variations:
            return
        vary_scale = format_option("vary", "scale")
        if self.aggregate == "geometric":
            raise InputError(
                f"{vary_scale} cannot go with {format_option('aggregate', 'geometric')}: it tries "
                "z-scores, and a geometric mean cannot take negative values."
            )
        if self.basis is not None:
            raise InputError(f"{vary_scale} cannot go with a basis, which fixes the scale.")

    def _refuse(self, keywords: list[str], source: str) -> None:
        """Raise if the user gave one of these options, which the basis or framework fixes."""
        given = {*find_changed_fields(self), *find_changed_fields(self.table)}
        if self.k in (None, "auto", "all"):  # these use all of its indicators, as happens anyway
            given.discard("k")
        for keyword in _DIRECTION_KEYWORDS:
            names = as_list(getattr(self.table.request, keyword))
            if not all(map(self._is_compared, names)):
                given.add(keyword)
        for keyword in keywords:
            if keyword in given:
                raise InputError(
                    f"{format_option(keyword)} cannot go with a {source}, which already decides "
                    "that. Remove one of the two."
                )


def _parse_weights(weights: Mapping[Name, float | str] | None) -> dict[Name, Weight]:
    items = [] if weights is None else weights.items()
    return {name: parse_weight(name, value) for name, value in items}
