"""The options of a selection."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, cast, get_args

import numpy as np

from rankmi.attributes.roles import Target
from rankmi.attributes.table_options import TableOptions
from rankmi.engine.runners import Client
from rankmi.errors import InputError, must_be, require_choice, require_count
from rankmi.names import ColumnNames, Name, as_list
from rankmi.selection.choice import K
from rankmi.spelling import option

Seed = int | np.random.RandomState | None
Method = Literal["mean", "robust", "mrmr", "cover"]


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
    max_correlation: float | None = None
    random_state: Seed = 0
    client: Client | None = None
    keeps_identifiers: bool = False  # in a pipeline, the user has chosen the columns

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.k, str) and self.k not in ("auto", "all"):
            raise must_be("k", "a whole number, 'auto' or 'all'", self.k)
        if self.k not in (None, "auto", "all"):
            require_count("k", self.k, 1)
        limit = self.max_correlation
        if limit is not None and not (isinstance(limit, Real) and 0 < limit <= 1):
            raise must_be("max_correlation", "above 0 and at most 1", limit)
        require_choice("method", self.method, get_args(Method))
        if isinstance(self.random_state, np.random.RandomState):
            object.__setattr__(self, "random_state", int(self.random_state.randint(2**31)))
        require_count("random_state", self.seed, 0)
        require_count("stability", self.stability or 0, 0)
        if self.quick:
            self._check_can_be_quick()

    def _check_can_be_quick(self) -> None:
        needing_all = {
            option("method", "mrmr"): self.method == "mrmr",
            option("k", "auto"): self.k == "auto",
            option("max_correlation"): self.max_correlation is not None,
        }
        for other, is_given in needing_all.items():
            if is_given:
                raise InputError(
                    f"{option('quick', True)} scores only the best few exactly, and {other} needs "
                    "more. Leave out one of the two."
                )

    @property
    def count(self) -> int | None:
        """k, if it is a number."""
        return None if self.k is None or isinstance(self.k, str) else int(self.k)

    def insisted(self) -> list[Name]:
        """Names that keep a column that would give the answer away."""
        return as_list(self.columns)

    @property
    def seed(self) -> int:
        return cast(int, self.random_state or 0)

    @property
    def skips_identifiers(self) -> bool:
        return self.target is None and not self.keeps_identifiers

    def needed(self) -> list[Name]:
        return [self.target] if self.target is not None and isinstance(self.target, Name) else []

    def named(self) -> list[Name]:
        group = [] if self.group is None else [self.group]
        return super().named() + self._directed + group

    @property
    def _directed(self) -> list[Name]:
        return as_list(self.higher_is_better) + as_list(self.lower_is_better)
