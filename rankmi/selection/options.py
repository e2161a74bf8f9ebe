"""The options of a selection."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from rankmi.attributes.options import TableOptions
from rankmi.attributes.roles import Target
from rankmi.engine.runners import Client
from rankmi.errors import InputError, must_be, require_choice, require_count
from rankmi.names import ColumnNames, Name, as_list, matching
from rankmi.selection.methods import METHODS
from rankmi.spelling import option

K = int | Literal["auto"] | None
Method = Literal["mean", "robust", "mrmr", "cover"]


class _Five(int):
    """The default k: unlike a 5 that was asked for, it draws no warning on a narrower table."""


DEFAULT_K = _Five(5)


@dataclass(frozen=True, kw_only=True)
class SelectionOptions(TableOptions):
    k: K = None
    method: Method = "robust"
    target: Target = None
    group: Name | None = None
    quick: bool = False
    stability: int | None = 0
    higher_is_better: ColumnNames = ()
    lower_is_better: ColumnNames = ()
    anchor: Name | None = None
    random_state: int = 0
    client: Client | None = None
    keeps_identifiers: bool = False  # in a pipeline, the user has chosen the columns

    # Whether exact copies count as one towards k, so that adding one cannot move a ranking.
    twins_count_once: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.k, str) and self.k != "auto":
            raise must_be("k", "a whole number or 'auto'", self.k)
        if self.k not in (None, "auto"):
            require_count("k", self.k, 1)
        require_choice("method", self.method, get_args(Method))
        require_count("random_state", self.seed, 0)
        require_count("stability", self.stability or 0, 0)
        if self.quick:
            self._check_can_be_quick()

    def _check_can_be_quick(self) -> None:
        quick = option("quick", True)
        if METHODS[self.method].quick_from is None:
            able = [option("method", name) for name, one in METHODS.items() if one.quick_from]
            raise InputError(
                f"{quick} goes with {' or '.join(able)}. For {self.method}, narrow the table by "
                f"one of those first, or leave out {quick}."
            )
        if self.k == "auto":
            raise InputError(
                f"{quick} seeks the best few, and {option('k', 'auto')} tests every attribute. "
                f"Give a number, as in {option('k', 5)}, or leave out {quick}."
            )

    @property
    def seed(self) -> int:
        return self.random_state or 0

    @property
    def skips_identifiers(self) -> bool:
        return self.target is None and not self.keeps_identifiers

    def needed(self) -> list[Name]:
        return [self.target] if self.target is not None and isinstance(self.target, Name) else []

    def named(self) -> list[Name]:
        group = [] if self.group is None else [self.group]
        return super().named() + self._directed + group

    def directed_among(self, names: list[Name]) -> set[Name]:
        return {name for pattern in self._directed for name in matching(pattern, names)}

    @property
    def _directed(self) -> list[Name]:
        return as_list(self.higher_is_better) + as_list(self.lower_is_better)
