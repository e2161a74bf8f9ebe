"""What every section of the page is made from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import sortable
from rankmi.core.ties import places
from rankmi.files import file_name
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.columns import as_cells
from rankmi.io.frames import as_ids
from rankmi.names import Name, named_exactly
from rankmi.once import once
from rankmi.output.report.outline import Part, flattened, parts_of
from rankmi.ranking.options import RankOptions
from rankmi.ranking.plan import Plan
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.index import Index
from rankmi.ranking.scoring.periods import in_both
from rankmi.text import as_written, shown_labels


@dataclass(frozen=True)
class Subject:
    index: Index
    plan: Plan | None  # unless a framework or a basis made the index
    ranking: Ranking
    stability: dict[Name, float]  # the share of half-samples that choose each attribute
    options: RankOptions
    given_title: str | None
    page_name: str  # without its suffix

    @property
    def formula(self) -> Formula:
        return self.index.composite.formula

    @property
    def file_name(self) -> str:
        sources = [source for source, _ in self.index.table.files]
        return ", ".join(file_name(one) for one in sources if one.path != "-" and not one.is_open)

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

    @once
    def like_for_like(self) -> pd.DataFrame:
        """By latest row: its `first` rank, and the places `gained` among those ranked in both."""
        index = self.index
        members = index.periods.members
        if len(members) < 2 or index.labels is None:
            return pd.DataFrame({"first": [], "gained": []})
        before, after = in_both(members[0], members[-1], pd.factorize(index.labels)[0], index.ranks)
        gained = places(-index.ranks[before]) - places(-index.ranks[after])
        return pd.DataFrame({"first": index.ranks[before], "gained": gained}, after).astype(int)

    @once
    def outline(self) -> list[Part]:
        """The top level of the index. One group that holds everything is the index itself."""
        parts = parts_of(self.formula)
        while len(parts) == 1 and parts[0].members:
            parts = parts[0].members
        return parts

    @once
    def groups(self) -> list[Part]:
        """Those of the outline, the highest first."""
        every = [part for part in flattened(self.outline) if part.members]
        return sorted(every, key=lambda part: part.depth)

    @once
    def attributes(self) -> dict[int, Part]:
        """By node, heaviest first."""
        by_node = {part.node: part for part in flattened(self.outline)}
        return {column: by_node[column] for column in self.columns}

    @property
    def title(self) -> str | None:
        top = parts_of(self.formula)
        has_one_top = len(top) == 1 and top[0].members
        return self.given_title or (self.formula.nodes[top[0].node].title if has_one_top else None)

    @once
    def withheld(self) -> set[Name]:
        """The columns that the author left out, whose very names may be private."""
        table = self.index.table
        left_out = self.options.table.request.find_excluded(list(table.frame.columns)) - set(
            self.formula.names
        )
        shown = [*self.options.table.request.auxiliary, self.index.label]
        return left_out - set(named_exactly(shown, list(left_out)))

    def is_withheld(self, name: Name) -> bool:
        return bool(named_exactly([name], list(self.withheld)))

    def published(self, rows: Array) -> list[str]:
        """The ranks that are compared with, as they were printed."""
        comparison = self.ranking.comparison
        assert comparison is not None
        column = self.index.table.frame[comparison.name].iloc[rows]
        ranks = comparison.published_ranks[rows]
        is_printed = sortable(column) is None and has_rank_name(comparison.name)
        texts = as_cells(column) if is_printed else list(map(as_written, ranks.tolist()))
        texts = [text.strip().removeprefix("=") for text in texts]  # a spreadsheet's formula
        return ["" if np.isnan(rank) else text for text, rank in zip(texts, ranks, strict=True)]

    def labels(self, rows: Array) -> list[str]:
        every = self.index.labels
        ids = as_ids(None if every is None else every.iloc[rows], len(rows))
        return shown_labels(pd.DataFrame({"row": self.index.table.positions[rows], "id": ids}))
