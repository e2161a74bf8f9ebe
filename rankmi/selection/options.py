"""The options of `select`, and the checks that it shares with `rank`, `fit` and `evaluate`."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np
from pandas.api.types import is_list_like

from rankmi.errors import InputError, build_option_error, require_choice, require_integer
from rankmi.features.roles import Target
from rankmi.features.target import TargetType
from rankmi.io.options import TableOptions
from rankmi.messages import format_option, has_option, is_command_line
from rankmi.names import Name
from rankmi.options import Arguments, take_fields

K = int | Literal["auto", "all"] | None
MethodName = Literal["robust", "mean", "mrmr", "cover"]
Seed = int | np.random.RandomState | None


@dataclass(frozen=True, kw_only=True)
class SelectOptions:
    """The options of one selection. `rankmi.select` documents each field."""

    table: TableOptions
    k: K
    method: MethodName
    target: Target
    target_type: TargetType | None
    group: Name | None
    quick: bool
    stability: int | None
    max_correlation: float | None
    random_state: int | None
    needs_p_values: bool = False  # The selector reports them whatever k is.

    @classmethod
    def from_arguments(cls, arguments: Arguments, skip_identifiers: bool = True) -> "SelectOptions":
        """Build and check the options of a call to `select`."""
        target = arguments["target"]
        group = arguments["group"]
        target_type = arguments["target_type"]
        has_classes = isinstance(target_type, str) and target_type == "classes"
        table = TableOptions.from_arguments(
            arguments,
            required=list_target_column(target),
            categorical=list_target_column(target) if has_classes else [],
            mentioned=[] if group is None else [group],
            skip_identifiers=skip_identifiers,
        )
        return cls(table=table, **take_fields(cls, arguments))

    def __post_init__(self) -> None:
        if self.target is None and has_option("target") and not is_command_line():
            _check_positional_arguments(self.k, self.method)
        check_selection_options(self.k, self.method, self.seed)
        if self.target_type is not None:
            require_choice("target_type", self.target_type, get_args(TargetType))
            if self.target is None:
                raise InputError(
                    f"{format_option('target_type', self.target_type)} describes the target, but "
                    f"there is none. Name it with {format_option('target')}."
                )
        require_integer("stability", self.stability or 0, 0)
        limit = self.max_correlation
        if limit is not None and not (isinstance(limit, Real) and 0 < limit <= 1):
            raise build_option_error("max_correlation", "above 0 and at most 1", limit)
        if self.quick and (conflict := self._find_conflict_with_quick()):
            raise InputError(
                f"{format_option('quick', True)} computes exact scores only for the top k "
                f"features, but {conflict} needs all of them. Remove one of the two options."
            )

    def _find_conflict_with_quick(self) -> str | None:
        if self.method == "mrmr":
            return format_option("method", "mrmr")
        if self.k == "auto":
            return format_option("k", "auto")
        return None if self.max_correlation is None else format_option("max_correlation")

    @property
    def seed(self) -> int:
        """The seed of all random samples. None counts as 0, so that results are repeatable."""
        return self.random_state or 0


def check_target_is_not_misplaced(function: str, keyword: str, value: object) -> None:
    """Raise `InputError` for a call such as `select(X, y)`, as in scikit-learn."""
    if is_list_like(value):
        raise InputError(
            f"The argument {keyword} was given a value of type {type(value).__name__}. If that is "
            f"the target, pass it by its keyword, as in {function}(X, target=y)."
        )


def _check_positional_arguments(k: object, method: object) -> None:
    check_target_is_not_misplaced("select", "k", k)
    check_target_is_not_misplaced("select", "method", method)
    if isinstance(k, str) and k not in ("auto", "all") and not k.isdigit():
        raise InputError(
            f"k must be a whole number, 'auto' or 'all', not {k!r}. If that is the target's "
            f"column, pass it as {format_option('target', k)}."
        )


def check_selection_options(k: K, method: MethodName, seed: int) -> None:
    """Raise `InputError` unless k, the method and the seed are valid."""
    if isinstance(k, str) and k not in ("auto", "all"):
        raise build_option_error("k", "a whole number, 'auto' or 'all'", k)
    if k is not None and not isinstance(k, str):
        require_integer("k", k, 1)
    require_choice("method", method, get_args(MethodName))
    require_integer("random_state", seed, 0)


def list_target_column(target: Target) -> list[Name]:
    """Return the target's name in a list, which is empty if the target is not a column."""
    return [target] if target is not None and isinstance(target, Name) else []
