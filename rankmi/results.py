"""What all results share: the JSON envelope, and a table in a notebook."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rankmi.errors import require_extra
from rankmi.names import Name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rankmi.output.plots.canvas import Canvas

SCHEMA_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    rows: int
    skipped: dict[Name, str]
    warnings: list[str]
    provenance: dict[str, Any]

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """The JSON fields particular to this result."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The table that `--format csv` writes."""

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` writes."""
        return {
            "schema": SCHEMA_VERSION,
            "rows": self.rows,
            **self._fields(),
            "skipped": [{"name": str(name), "reason": why} for name, why in self.skipped.items()],
            "warnings": list(self.warnings),
            "provenance": self.provenance,
        }

    def _used_columns_frame(self) -> pd.DataFrame:
        """A line for each attribute in use, with its `name`."""
        return self.to_frame().reindex(columns=["name"]).dropna()

    def _all_columns_frame(self) -> pd.DataFrame:
        """With a line for each other column too, and the reason that it is `skipped`."""
        skipped = {"name": list(map(str, self.skipped)), "skipped": list(self.skipped.values())}
        both = [self._used_columns_frame().astype(object), pd.DataFrame(skipped, dtype=object)]
        return pd.concat(both, ignore_index=True)

    def _footnotes(self) -> list[str]:
        """What is said beneath the table, wherever it is shown."""
        return []

    def __repr__(self) -> str:
        title = (
            f"{type(self).__name__} from {self.rows:,} rows" if self.rows else type(self).__name__
        )
        return "\n".join([title, repr(self.to_frame()), *self._footnotes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{html.escape(line)}</p>" for line in self._footnotes())
        return self.to_frame().to_html(index=False, max_rows=60, na_rep="") + notes


class PlottableResult(Result):
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw what `--plot` draws, on `ax` or on a new figure, and return the axes.

        Raises `ImportError` without the `plot` extra.
        """
        require_extra("plot")
        from rankmi.output.plots import canvas

        return canvas.plot_with_pyplot(self._draw, ax)

    @abstractmethod
    def _draw(self, sheet: "Canvas") -> "Axes":
        """Hand the plain figures to `drawing`."""


def to_json_values(values: Sequence[Any]) -> list[Any]:
    """With None for what strict JSON cannot hold."""
    return [
        None if v is pd.NA or (isinstance(v, float) and not math.isfinite(v)) else v for v in values
    ]


def to_json_records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    keys = [str(key) for key in frame.columns]
    columns = [to_json_values(series.tolist()) for _, series in frame.items()]
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
