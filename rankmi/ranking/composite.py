"""An index and the numbers that go into it, whether a selection, a framework or a basis made it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.prepare import Attributes
from rankmi.kernels.columns import Array
from rankmi.names import Name
from rankmi.ranking.options import ScaleKind
from rankmi.ranking.scales import Scale, learn_scale
from rankmi.ranking.scorer import Scorer
from rankmi.selection.orientation import Orientation
from rankmi.tables.read import Table


@dataclass(frozen=True)
class Formula:
    """All that scoring needs, but for the scales."""

    names: list[Name]
    groups: list[str]  # the scorer's nodes after the attributes
    scorer: Scorer
    is_sure: Array
    orientation: Orientation
    method: str
    label: Name | None
    levels: dict[str, list[Any]]  # of the attributes that are ordered text
    per: dict[Name, Name] = field(default_factory=dict)  # denominators

    def group_of(self, node: int) -> str | None:
        place = int(self.scorer.parents[node]) - len(self.names)
        return self.groups[place] if place < len(self.groups) else None


@dataclass(frozen=True)
class Composite:
    """Arrays are (attributes, rows), over every row of the table."""

    formula: Formula
    values: Array  # as in the table
    scaled: Array
    denominators: dict[Name, Array] = field(default_factory=dict)  # by attribute
    saved_scales: list[Scale] | None = None  # those of a basis

    def divided(self, column: int) -> Array:
        return self.values[column] / self.denominators.get(self.formula.names[column], 1.0)

    def scale(self, column: int) -> Scale:
        """Learnt only when asked for, since on a long table that takes a sort."""
        if self.saved_scales:
            return self.saved_scales[column]
        return learn_scale(self.formula.scorer.rules.scale, self.divided(column))


@dataclass(frozen=True)
class Origin:
    """The table behind a composite. Results keep none of it."""

    table: Table
    rows: int  # that take part
    label: Name | None
    skipped: dict[Name, str]
    warnings: list[str]

    @classmethod
    def of(cls, attributes: Attributes, warnings: list[str]) -> "Origin":
        return cls(
            attributes.table, len(attributes.rows), attributes.label, attributes.skipped, warnings
        )


def values_and_scaled(
    attributes: Attributes, columns: list[int], kind: ScaleKind
) -> tuple[Array, Array]:
    """Rows that take no part are gaps throughout."""
    values, scaled = (
        np.full((len(columns), len(attributes.table.frame)), np.nan) for _ in range(2)
    )
    rows = attributes.rows if len(attributes.rows) < values.shape[1] else slice(None)
    for place, column in enumerate(columns):
        values[place, rows] = own = attributes.values(attributes.names[column])
        if kind == "percentile":  # from the ranks, which are exact where floats are not
            scaled[place, rows] = percentiles(attributes.columns, column)
        else:
            scaled[place, rows] = learn_scale(kind, own).apply(own)
    return values, scaled
