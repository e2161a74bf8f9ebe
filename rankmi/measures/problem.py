"""What a method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from rankmi.attributes.encoding import take_rows
from rankmi.attributes.options import TableOptions
from rankmi.attributes.prepare import Attributes
from rankmi.engine.runners import Runner
from rankmi.engine.tiles import against
from rankmi.kernels.columns import Array, Columns

Value = TypeVar("Value")


class Client(Protocol):
    """A `dask.distributed.Client`, named without importing Dask."""

    def scheduler_info(self) -> object: ...


@dataclass(frozen=True, kw_only=True)
class PairOptions(TableOptions):
    """
    client : dask.distributed.Client, optional
        Compare the attributes on this cluster. It is left open.
    """

    client: Client | None = None


class once(Generic[Value]):
    """`cached_property` without Python 3.11's class-wide lock, which makes threads take turns."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, _: type) -> Value:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


@dataclass(frozen=True)
class Problem:
    columns: Columns
    target: Columns | None
    min_overlap: int
    runner: Runner

    @classmethod
    def of(cls, attributes: Attributes, runner: Runner) -> "Problem":
        return cls(attributes.columns, attributes.target, attributes.min_overlap, runner)

    def against(self, column: int | None, tile: Callable[..., Array]) -> Array:
        """Every attribute against one of them, or against the target for None."""
        one = self.columns.take([column]) if column is not None else self.target
        assert one is not None
        return against(one, self.columns, tile, self.runner, self.min_overlap)

    def half(self, seed: int, draw: int) -> "Problem":
        """Half of the rows, without replacement: a bootstrap's repeats are ties, which move RMI."""
        rows = np.random.default_rng([seed, draw]).permutation(self.columns.rows)
        rows = rows[: max((len(rows) + 1) // 2, 2)]
        return replace(
            self,
            columns=take_rows(self.columns, rows),
            target=self.target and take_rows(self.target, rows),
            min_overlap=max(self.min_overlap // 2, 2),
        )

    @once
    def twins(self) -> Array:
        """For each attribute, the first one whose ranks are identical to its own or reversed."""
        first: dict[int, list[int]] = {}
        result = np.arange(self.columns.width)
        for column in range(self.columns.width):
            codes = self._upright(column)
            alike = first.setdefault(hash(codes.tobytes()), [])
            twin = next((c for c in alike if np.array_equal(self._upright(c), codes)), column)
            result[column] = twin
            if twin == column:
                alike.append(column)
        return result

    @property
    def is_original(self) -> Array:
        """Marks the attributes that are no earlier one's twin."""
        return self.twins == np.arange(self.columns.width)

    def _upright(self, column: int) -> Array:
        """The codes or their reverse, whichever is lower where they first differ."""
        codes, levels = self.columns.codes[column], np.uint32(self.columns.levels[column])
        turned = np.where(codes == levels, levels, levels - np.uint32(levels > 0) - codes)
        place = np.argmax(codes != turned)
        return codes if codes[place] <= turned[place] else turned


@dataclass(frozen=True)
class Scoring:
    scores: Array  # NaN for an attribute with no defined pair
    signs: Array  # against each other, or against the target; 0 where no pair tells
