"""The base classes of all results, which provide their JSON, their display and their plots."""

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

# The version of the JSON layout that docs/json.md describes.
SCHEMA_VERSION = 1
_MAX_NOTEBOOK_ROWS = 60


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """The fields and methods that every result has.

    Attributes
    ----------
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason why each unused column was left out, by column name.
    warnings : list of str
        Notes on what was dropped or assumed, and on what may mislead.
    provenance : dict
        A record of the input and the options from which the result was computed.
    """

    rows: int
    skipped: dict[Name, str]
    warnings: list[str]
    provenance: dict[str, Any]

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """Return the JSON fields that are particular to this kind of result."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return the main table of the result.

        Returns
        -------
        DataFrame
            The table that the command writes with ``--format csv``.
        """

    def to_dict(self) -> dict[str, Any]:
        """Return the result as a dictionary that can be written as JSON.

        Returns
        -------
        dict
            The document that the command writes with ``--json``. It holds `schema`, `rows`,
            `skipped`, `warnings` and `provenance`, and the fields of this kind of result.
        """
        skipped = [{"name": str(name), "reason": reason} for name, reason in self.skipped.items()]
        return {
            "schema": SCHEMA_VERSION,
            "rows": self.rows,
            **self._fields(),
            "skipped": skipped,
            "warnings": list(self.warnings),
            "provenance": self.provenance,
        }

    def _used_columns_frame(self) -> pd.DataFrame:
        """Return a table with a row for each column that was used. It has at least `name`."""
        frame = self.to_frame()
        # A matrix has the heading "name" twice if a feature is called that too.
        return frame.loc[:, ~frame.columns.duplicated()].reindex(columns=["name"]).dropna()

    def _all_columns_frame(self) -> pd.DataFrame:
        """Return the used columns, followed by the others with their reason under `skipped`."""
        used = self._used_columns_frame().astype(object)
        skipped = pd.DataFrame(
            {"name": list(map(str, self.skipped)), "skipped": list(self.skipped.values())},
            dtype=object,
        )
        return pd.concat([used, skipped], ignore_index=True)

    def _footnotes(self) -> list[str]:
        """Return the sentences that go beneath the table, wherever it is shown."""
        return []

    def __repr__(self) -> str:
        title = type(self).__name__
        if self.rows:
            title += f" from {self.rows:,} rows"
        return "\n".join([title, repr(self.to_frame()), *self._footnotes()])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, max_rows=_MAX_NOTEBOOK_ROWS, na_rep="")
        return table + "".join(f"<p>{html.escape(note)}</p>" for note in self._footnotes())


class PlottableResult(Result):
    """A result that also has a plot."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Plot the result, as the command does with ``--plot``.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the plot.

        Raises
        ------
        ImportError
            If the `plot` extra is not installed.
        """
        require_extra("plot")
        from rankmi.output.plots import canvas

        return canvas.plot_with_pyplot(self._draw, ax)

    @abstractmethod
    def _draw(self, canvas: "Canvas", /) -> "Axes":
        """Draw the result on the canvas with `rankmi.output.plots`, and return the axes."""


def to_json_values(values: Sequence[Any]) -> list[Any]:
    """Return the values with None for NA, NaN and infinity, which strict JSON cannot hold."""
    return [
        None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value
        for value in values
    ]


def to_json_records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Return one dictionary for each row, from column name to a value that JSON can hold."""
    keys = [str(key) for key in frame.columns]
    columns = [to_json_values(series.tolist()) for _, series in frame.items()]
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
