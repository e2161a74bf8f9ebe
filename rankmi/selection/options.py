"""The options that say which attributes are chosen, and which way they count."""

from dataclasses import dataclass
from typing import Annotated, Literal, cast, get_args

import numpy as np

from rankmi.core.engine.runners import Client
from rankmi.errors import must_be, require_choice, require_count
from rankmi.features.options import TableKeywords, TableOptions
from rankmi.features.roles import Target
from rankmi.names import ColumnNames, Name, as_list
from rankmi.selection.choice import K

Seed = int | np.random.RandomState | None
Method = Literal["robust", "mean", "mrmr", "cover"]


@dataclass(frozen=True, kw_only=True)
class ChoiceOptions(TableOptions):
    k: Annotated[
        K, 'How many attributes to keep: a number, "auto" for a group, or None for all.'
    ] = "auto"
    method: Annotated[
        Method,
        '"mean" is the published method, and "robust" corrects it for chance, few levels and '
        'copies. "mrmr" adds a penalty for redundancy. "cover" picks a few that stand in for '
        "all.",
    ] = "robust"
    target: Annotated[Target, "Score each attribute against this column, or these values."] = None
    random_state: Annotated[Seed, "The seed of samples."] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.k, str) and self.k not in ("auto", "all"):
            raise must_be("k", "a whole number, 'auto' or 'all'", self.k)
        if self.k not in (None, "auto", "all"):
            require_count("k", self.k, 1)
        require_choice("method", self.method, get_args(Method))
        if isinstance(self.random_state, np.random.RandomState):
            object.__setattr__(self, "random_state", int(self.random_state.randint(2**31)))
        require_count("random_state", self.seed, 0)

    @property
    def count(self) -> int | None:
        """k, if it is a number."""
        return None if self.k is None or isinstance(self.k, str) else int(self.k)

    @property
    def seed(self) -> int:
        return cast(int, self.random_state or 0)

    @property
    def skips_identifiers(self) -> bool:
        return self.target is None

    def needed(self) -> list[Name]:
        return [self.target] if self.target is not None and isinstance(self.target, Name) else []


class ChoiceKeywords(TableKeywords, total=False):
    random_state: Seed


@dataclass(frozen=True, kw_only=True)
class DirectedOptions(TableOptions):
    higher_is_better: Annotated[
        ColumnNames, "Attributes of which more comes first, by name or glob."
    ] = ()
    lower_is_better: Annotated[ColumnNames, "Attributes of which less comes first."] = ()
    client: Annotated[
        Client | None, "A Dask client to compare the attributes on. It is left open."
    ] = None

    @property
    def skips_identifiers(self) -> bool:
        return True

    def named(self) -> list[Name]:
        return super().named() + as_list(self.higher_is_better) + as_list(self.lower_is_better)

    def insisted(self) -> list[Name]:
        """Names that keep a column that would give the answer away."""
        return as_list(self.columns)


class ClusterKeywords(TableKeywords, total=False):
    client: Client | None


class DirectedKeywords(ClusterKeywords, total=False):
    higher_is_better: ColumnNames
    lower_is_better: ColumnNames


@dataclass(frozen=True, kw_only=True)
class SelectionOptions(ChoiceOptions, DirectedOptions):
    group: Annotated[Name | None, "Use only the group that holds this attribute."] = None

    def named(self) -> list[Name]:
        return super().named() + ([] if self.group is None else [self.group])


class SelectionKeywords(ChoiceKeywords, ClusterKeywords, total=False):
    group: Name | None
