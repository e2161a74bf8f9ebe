"""The ranking and the derived data that every section of the report is built from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.encoding import to_sortable
from rankmi.core.ties import rank_scores
from rankmi.files import get_file_name
from rankmi.heuristics.countries import identify_countries
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.heuristics.years import are_years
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
    """A ranking, how it was made, and the views of it that several sections need.

    Attributes
    ----------
    index : ScoredIndex
        The scores and ranks of all the rows.
    plan : RankingPlan or None
        How the indicators were selected and weighted, or None under a framework or a basis.
    ranking : Ranking
        The public result.
    stability : dict
        The share of the subsamples in which each indicator was selected, by name.
    options : RankOptions
        The options of the call.
    given_title : str or None
        The heading that the author asked for.
    page_name : str
        The name of the HTML file, without its suffix.
    first_means : str or None
        What rank 1 stands for, in the author's words.
    """

    index: ScoredIndex
    plan: RankingPlan | None
    ranking: Ranking
    stability: dict[Name, float]
    options: RankOptions
    given_title: str | None
    page_name: str
    first_means: str | None

    @property
    def formula(self) -> Formula:
        """The indicators, groups and rules of the index."""
        return self.index.data.formula

    @property
    def file_name(self) -> str:
        """The names of the data files, or "" if the data came from a frame or a stream."""
        sources = [source for source, _ in self.index.table.files]
        named_sources = [source for source in sources if source.path != "-" and not source.is_open]
        return ", ".join(map(get_file_name, named_sources))

    @property
    def title(self) -> str | None:
        """The author's heading, or else the title of a group that holds the whole index."""
        if self.given_title:
            return self.given_title
        top_level = build_outline(self.formula)
        if _is_single_group(top_level):
            return self.formula.nodes[top_level[0].node].title
        return None

    @cached_property
    def period_word(self) -> str:
        """What the page calls one period: "year" if every period is one, and else "period"."""
        return "year" if are_years(self.ranking.periods) else "period"

    @cached_property
    def row_words(self) -> tuple[str, str]:
        """What the page calls one row, and several: countries if they are, and else entries."""
        labels = self.index.labels
        if labels is not None and identify_countries(to_cell_texts(labels.drop_duplicates())):
            return "country", "countries"
        return "entry", "entries"

    @cached_property
    def weights(self) -> dict[Name, float]:
        """The weight of each indicator that has any, the largest first."""
        return {name: weight for name, weight in self.ranking.weights.items() if weight > 0}

    @cached_property
    def indicator_indices(self) -> list[int]:
        """The position in the formula of each indicator in `weights`."""
        positions = {name: position for position, name in enumerate(self.formula.names)}
        return [positions[name] for name in self.weights]

    @cached_property
    def label_codes(self) -> Array:
        """A number for each row's label, or -1 if it has none, with shape (n_rows,)."""
        if self.index.labels is None:
            return np.full(len(self.index.ranks), -1)
        return pd.factorize(self.index.labels)[0]

    @cached_property
    def latest_rows(self) -> Array:
        """The indices of the latest period's rows in order of rank, with the unranked last."""
        rows = self.index.periods.members[-1]
        return rows[np.argsort(self.index.ranks[rows], kind="stable")]

    @cached_property
    def like_for_like(self) -> pd.DataFrame:
        """The changes in rank of the rows that are ranked in both the first and the last period.

        The index holds the rows of the last period. `first` is the rank in the first period.
        `gained` is the improvement in rank among these rows alone, so that rows which join or leave
        the table do not affect it.
        """
        ranks = self.index.ranks
        period_rows = self.index.periods.members
        if len(period_rows) < 2 or self.index.labels is None:
            return pd.DataFrame({"first": [], "gained": []})
        label_codes = pd.factorize(self.index.labels)[0]
        first_rows, last_rows = match_ranked_rows(
            period_rows[0], period_rows[-1], label_codes, ranks
        )
        gained = rank_scores(-ranks[first_rows]) - rank_scores(-ranks[last_rows])
        return pd.DataFrame({"first": ranks[first_rows], "gained": gained}, last_rows).astype(int)

    @cached_property
    def outline(self) -> list[OutlineItem]:
        """The top level of the index. A group that holds everything is replaced by its members."""
        items = build_outline(self.formula)
        while _is_single_group(items):
            items = items[0].members
        return items

    @cached_property
    def groups(self) -> list[OutlineItem]:
        """The groups of the outline, from the top level down."""
        groups = [item for item in flatten_outline(self.outline) if item.members]
        return sorted(groups, key=lambda group: group.depth)

    @cached_property
    def indicators(self) -> dict[int, OutlineItem]:
        """The indicators of the outline by position in the formula, the largest weight first."""
        items = {item.node: item for item in flatten_outline(self.outline)}
        return {position: items[position] for position in self.indicator_indices}

    @cached_property
    def withheld_columns(self) -> set[Name]:
        """The columns that the author excluded. Their names may be private, so none is shown."""
        request = self.options.table.request
        excluded = request.find_excluded(list(self.index.table.frame.columns))
        unused = excluded - set(self.formula.names)
        shown_elsewhere = find_exact_matches([*request.auxiliary, self.index.label], list(unused))
        return unused - set(shown_elsewhere)

    def is_withheld(self, name: Name) -> bool:
        """Return whether a name, as it was typed in an option, is that of a withheld column."""
        return bool(find_exact_matches([name], list(self.withheld_columns)))

    def format_published_ranks(self, rows: Array) -> list[str]:
        """Return the published rank of each row as text, or "" where it has none.

        A column of ranks that is text keeps its own spelling, such as the band "201-250".
        """
        comparison = self.ranking.comparison
        assert comparison is not None
        column = self.index.table.frame[comparison.name].iloc[rows]
        ranks = comparison._published_ranks[rows]
        if to_sortable(column) is None and has_rank_name(comparison.name):
            texts = to_cell_texts(column)
        else:
            texts = [format_value(rank) for rank in ranks.tolist()]
        # A tie is often written as "=3", which a spreadsheet would run as a formula.
        texts = [text.strip().removeprefix("=") for text in texts]
        return ["" if np.isnan(rank) else text for text, rank in zip(texts, ranks, strict=True)]

    def format_labels(self, rows: Array) -> list[str]:
        """Return the name under which each of these rows is shown."""
        labels = None if self.index.labels is None else self.index.labels.iloc[rows]
        ids = labels_to_ids(labels, len(rows))
        return format_row_labels(pd.DataFrame({"row": self.index.table.positions[rows], "id": ids}))


def _is_single_group(items: list[OutlineItem]) -> bool:
    return len(items) == 1 and bool(items[0].members)
