"""What every section of the page is made from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.encoding import to_sortable
from rankmi.core.ties import rank_scores
from rankmi.files import get_file_name
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.columns import to_cell_texts
from rankmi.io.frames import labels_to_ids
from rankmi.names import Name, find_exact_matches
from rankmi.output.report.outline import OutlineItem, build_outline, flatten_outline
from rankmi.ranking.options import RankOptions
from rankmi.ranking.plan import RankingPlan
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.periods import match_ranked_rows
from rankmi.ranking.scoring.scored_index import ScoredIndex
from rankmi.text import format_row_labels, format_value


@dataclass(frozen=True)
class ReportContext:
    index: ScoredIndex
    plan: RankingPlan | None  # unless a framework or a basis made the index
    ranking: Ranking
    stability: dict[Name, float]  # the share of half-samples that choose each attribute
    options: RankOptions
    given_title: str | None
    page_name: str  # without its suffix

    @property
    def formula(self) -> Formula:
        return self.index.data.formula

    @property
    def file_name(self) -> str:
        sources = [source for source, _ in self.index.table.files]
        return ", ".join(
            get_file_name(one) for one in sources if one.path != "-" and not one.is_open
        )

    @cached_property
    def weights(self) -> dict[Name, float]:
        """Of the attributes that count, heaviest first."""
        return {name: weight for name, weight in self.ranking.weights.items() if weight > 0}

    @cached_property
    def indicator_indices(self) -> list[int]:
        """The places of those in the formula."""
        place = {name: column for column, name in enumerate(self.formula.names)}
        return [place[name] for name in self.weights]

    @cached_property
    def latest_rows(self) -> Array:
        """Those of the latest period, best first; the unranked come last."""
        latest = self.index.periods.members[-1]
        return latest[np.argsort(self.index.ranks[latest], kind="stable")]

    @cached_property
    def like_for_like(self) -> pd.DataFrame:
        """By latest row: its `first` rank, and the places `gained` among those ranked in both."""
        index = self.index
        members = index.periods.members
        if len(members) < 2 or index.labels is None:
            return pd.DataFrame({"first": [], "gained": []})
        before, after = match_ranked_rows(
            members[0], members[-1], pd.factorize(index.labels)[0], index.ranks
        )
        gained = rank_scores(-index.ranks[before]) - rank_scores(-index.ranks[after])
        return pd.DataFrame({"first": index.ranks[before], "gained": gained}, after).astype(int)

    @cached_property
    def outline(self) -> list[OutlineItem]:
        """The top level of the index. One group that holds everything is the index itself."""
        parts = build_outline(self.formula)
        while len(parts) == 1 and parts[0].members:
            parts = parts[0].members
        return parts

    @cached_property
    def groups(self) -> list[OutlineItem]:
        """Those of the outline, the highest first."""
        every = [part for part in flatten_outline(self.outline) if part.members]
        return sorted(every, key=lambda part: part.depth)

    @cached_property
    def indicators(self) -> dict[int, OutlineItem]:
        """By node, heaviest first."""
        by_node = {part.node: part for part in flatten_outline(self.outline)}
        return {column: by_node[column] for column in self.indicator_indices}

    @property
    def title(self) -> str | None:
        top = build_outline(self.formula)
        has_one_top = len(top) == 1 and top[0].members
        return self.given_title or (self.formula.nodes[top[0].node].title if has_one_top else None)

    @cached_property
    def withheld_columns(self) -> set[Name]:
        """The columns that the author left out, whose very names may be private."""
        table = self.index.table
        left_out = self.options.table.request.find_excluded(list(table.frame.columns)) - set(
            self.formula.names
        )
        shown = [*self.options.table.request.auxiliary, self.index.label]
        return left_out - set(find_exact_matches(shown, list(left_out)))

    def is_withheld(self, name: Name) -> bool:
        return bool(find_exact_matches([name], list(self.withheld_columns)))

    def format_published_ranks(self, rows: Array) -> list[str]:
        """The ranks that are compared with, as they were printed."""
        comparison = self.ranking.comparison
        assert comparison is not None
        column = self.index.table.frame[comparison.name].iloc[rows]
        ranks = comparison._published_ranks[rows]
        is_printed = to_sortable(column) is None and has_rank_name(comparison.name)
        texts = to_cell_texts(column) if is_printed else list(map(format_value, ranks.tolist()))
        texts = [text.strip().removeprefix("=") for text in texts]  # a spreadsheet's formula
        return ["" if np.isnan(rank) else text for text, rank in zip(texts, ranks, strict=True)]

    def format_labels(self, rows: Array) -> list[str]:
        every = self.index.labels
        ids = labels_to_ids(None if every is None else every.iloc[rows], len(rows))
        return format_row_labels(pd.DataFrame({"row": self.index.table.positions[rows], "id": ids}))
