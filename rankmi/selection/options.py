"""The options of a selection. Each public function adds its own, and its defaults."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from rankmi.attributes.options import TableOptions
from rankmi.attributes.roles import Target
from rankmi.errors import must_be, require_choice, require_count
from rankmi.measures.problem import PairOptions
from rankmi.names import ColumnNames, Name, as_list, matching

K = int | Literal["auto"] | None
Method = Literal["mean", "robust", "mrmr", "cover"]


class _Five(int):
    """The default k: unlike a 5 that was asked for, it draws no warning on a narrower table."""


DEFAULT_K = _Five(5)


@dataclass(frozen=True, kw_only=True)
class MethodOptions(TableOptions):
    """
    k : int, "auto" or None
        How many attributes to keep. "auto" tests each; None keeps all.
    method : "mean", "robust", "mrmr" or "cover"
        "mean" is the published method. "robust" corrects it for chance, few levels and copies.
        "mrmr" adds a penalty for redundancy. "cover" picks a few that stand in for all.
    target : column name or a value for each row, optional
        Score each attribute against this, instead of against the others.
    random_state : int
        The seed of shuffles and samples.
    """

    k: K = None
    method: Method = "robust"
    target: Target = None
    random_state: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.k, str) and self.k != "auto":
            raise must_be("k", "a whole number or 'auto'", self.k)
        if self.k not in (None, "auto"):
            require_count("k", self.k, 1)
        require_choice("method", self.method, get_args(Method))
        require_count("random_state", self.seed, 0)

    @property
    def seed(self) -> int:
        return self.random_state or 0

    def needed(self) -> list[Name]:
        return [self.target] if self.target is not None and isinstance(self.target, Name) else []


@dataclass(frozen=True, kw_only=True)
class DirectionOptions(PairOptions):
    """
    higher_is_better : names or globs
        Attributes of which more is better.
    lower_is_better : names or globs
        Attributes of which less is better.
    anchor : column name, optional
        One of those named directions, which then turns the whole however weak its attribute is.
    """

    higher_is_better: ColumnNames = ()
    lower_is_better: ColumnNames = ()
    anchor: Name | None = None

    @property
    def skips_identifiers(self) -> bool:
        return True

    def directed_among(self, names: list[Name]) -> set[Name]:
        patterns = as_list(self.higher_is_better) + as_list(self.lower_is_better)
        return {name for pattern in patterns for name in matching(pattern, names)}

    def named(self) -> list[Name]:
        return super().named() + as_list(self.higher_is_better) + as_list(self.lower_is_better)


@dataclass(frozen=True, kw_only=True)
class Options(DirectionOptions, MethodOptions):
    """What the pipeline takes.

    group : column name, optional
        Use only the group that holds this attribute; see `groups`.
    """

    group: Name | None = None

    # Whether exact copies count as one towards k, so that adding one cannot move a ranking.
    twins_count_once: ClassVar[bool] = False

    @property
    def skips_identifiers(self) -> bool:
        return self.target is None

    def named(self) -> list[Name]:
        return super().named() + ([] if self.group is None else [self.group])
