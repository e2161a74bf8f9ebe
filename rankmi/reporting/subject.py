"""What every section of the page is made from."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.attributes.frames import as_ids
from rankmi.kernels.columns import Array
from rankmi.measures.problem import once
from rankmi.names import Name
from rankmi.ranking.formula import Formula
from rankmi.ranking.index import Index
from rankmi.ranking.options import RankingOptions
from rankmi.ranking.result import Ranking
from rankmi.selection.select import Selection
from rankmi.views.text import shown_labels


@dataclass(frozen=True)
class Subject:
    index: Index
    ranking: Ranking
    selection: Selection | None  # None with a framework or a basis
    options: RankingOptions

    @property
    def formula(self) -> Formula:
        return self.index.composite.formula

    @property
    def file_name(self) -> str:
        source = self.index.origin.table.source
        return (
            os.path.basename(source) if source and source.path != "-" and not source.is_open else ""
        )

    @once
    def weights(self) -> dict[Name, float]:
        """Of the attributes that count, heaviest first."""
        return {name: weight for name, weight in self.ranking.weights.items() if weight > 0}

    @once
    def columns(self) -> list[int]:
        """The places of those in the formula."""
        place = {name: column for column, name in enumerate(self.formula.names)}
        return [place[name] for name in self.weights]

    @once
    def rows(self) -> Array:
        """Those of the latest period, best first; the unranked come last."""
        latest = self.index.periods.members[-1]
        return latest[np.argsort(self.index.ranks[latest], kind="stable")]

    def labels(self, rows: Array) -> list[str]:
        every = self.index.labels
        ids = as_ids(None if every is None else every.iloc[rows], len(rows))
        return shown_labels(
            pd.DataFrame({"row": self.index.origin.table.positions[rows], "id": ids})
        )
