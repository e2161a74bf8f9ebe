"""`groups`: the several things that a table measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rankmi.core.agreement import Agreements
from rankmi.core.correlation import compute_cronbach_alpha, compute_item_rest_correlations
from rankmi.core.engine.runners import Client, make_runner
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.ranked_data import RankedData
from rankmi.directions.anchors import Directions, Kin, directions_of, outsiders_of
from rankmi.directions.named import NamedDirections, resolve_named_directions
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.errors import emit_warnings, require_integer
from rankmi.features.encode import Features
from rankmi.features.provenance import build_provenance
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, make_name_index
from rankmi.io.options import Cell, Cells, Conditions, MissingRule, TableOptions
from rankmi.names import ColumnNames, Name, format_count, quote_list
from rankmi.options import collect_arguments
from rankmi.results import PlottableResult, to_json_records, to_json_values
from rankmi.selection.grouping.partition import partition
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import GROUP_SUFFIX, attributes_of, by_centrality

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Grouping(PlottableResult):
    """What `groups` returns.

    Attributes
    ----------
    groups : dict
        Each group's members, most central first. A group is named after that member.
    reliability : Series
        Each group's standardised Cronbach's alpha.
    attributes : DataFrame
        By attribute: its `group`, its `direction` within it, and its `fit`, which is its Spearman
        correlation with the rest of the group. One that belongs nowhere has None, 0 and NaN.
    agreement : DataFrame
        Of every pair, from 0 to 1, in the order of `attributes`.
    rows, skipped, warnings
        The rows that took part, the reason for each other column, and the notes.

    Examples
    --------
    >>> groups("sample_data/countries.csv").attributes.loc["area", "group"]
    'population group'
    """

    groups: dict[str, list[Name]]
    reliability: pd.Series
    attributes: pd.DataFrame
    agreement: pd.DataFrame
    _has_known_direction: pd.Series  # whether the direction is named or follows a guide
    _directions_to_fill: list[Name]  # the fewest whose direction would settle all

    def to_frame(self) -> pd.DataFrame:
        frame = self.attributes.reset_index(drop=True)
        frame.insert(0, "name", [str(name) for name in self.attributes.index])
        return frame

    def to_framework(self) -> pd.DataFrame:
        """The groups as a framework, to edit and then to give to `rank`.

        A direction is blank where nothing says which end comes first.
        """
        members = self.to_frame().drop(columns="fit")
        members["direction"] = (
            members["direction"].map(DIRECTION_WORDS).where(self._has_known_direction.to_numpy())
        )
        members = members.dropna(subset="group")
        whole = pd.concat([members, pd.DataFrame({"name": list(self.groups)})], ignore_index=True)
        return whole.assign(weight=1)

    @property
    def _framework_notes(self) -> list[str]:
        if not self._directions_to_fill:
            return []
        return [
            f"In the framework, fill in the direction of {quote_list(self._directions_to_fill, 20)}: higher or "
            "lower. The other blanks then follow."
        ]

    def _draw(self, sheet: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_groups(self.agreement, self.groups, sheet)

    def _fields(self) -> dict[str, Any]:
        alphas = to_json_values(self.reliability.tolist())
        return {
            "groups": [
                {"name": name, "members": list(map(str, members)), "reliability": alpha}
                for (name, members), alpha in zip(self.groups.items(), alphas, strict=True)
            ],
            "attributes": to_json_records(self.to_frame()),
        }


def groups(
    data: TableLike,
    count: int | None = None,
    *,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> Grouping:
    """Find the groups of attributes that each measure one thing.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    count : int, optional
        The number of groups to look for. By default, every group that stands out from noise is
        found.
    higher_is_better : str or list of str, optional
        The columns in which a higher value is better, by name or glob.
    lower_is_better : str or list of str, optional
        The columns in which a lower value is better, by name or glob.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    client : distributed.Client, optional
        A Dask client on which to compare the features. It is left open.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

    Returns
    -------
    Grouping

    Raises
    ------
    InputError
        If the table or an option cannot be used.

    Examples
    --------
    >>> sorted(groups("sample_data/countries.csv").groups["population group"])
    ['area', 'internet_users', 'population']
    """
    wanted = TableOptions.from_arguments(collect_arguments(locals()), skip_identifiers=True)
    if count is not None:
        require_integer("count", count, 1)
    runner = make_runner(wanted.n_jobs, wanted.client)
    attributes = attributes_of(data, wanted)
    agreements = Agreements(attributes.to_ranked_data(runner))
    grouping = grouping_of(
        attributes, agreements, resolve_named_directions(attributes, wanted.request), count, wanted
    )
    emit_warnings(grouping.warnings)
    return grouping


@dataclass(frozen=True)
class _Group:
    name: str
    members: list[int]  # most central first
    directions: list[int]
    fits: list[float]
    reliability: float
    is_settled: list[bool]
    to_fill: list[Name]


def grouping_of(
    attributes: Features,
    agreements: Agreements,
    named: NamedDirections,
    count: int | None,
    options: TableOptions,
) -> Grouping:
    parts = partition(agreements, count)
    outsiders = outsiders_of(attributes, named)
    described = []
    for members in parts:
        kin = Kin(attributes, members, Picker(agreements.take_features(members)))
        described.append(_describe(directions_of(kin, named, outsiders, lambda: len(parts) == 1)))
    described.sort(key=lambda group: (-len(group.members), group.name))
    grouped = [column for group in described for column in group.members]
    outside = sorted(set(range(len(attributes.names))) - set(grouped))
    order = grouped + outside
    index = make_name_index([attributes.names[column] for column in order])
    lines: list[tuple[str | None, int, float]] = [
        (group.name, direction, fit)
        for group in described
        for direction, fit in zip(group.directions, group.fits, strict=True)
    ]
    lines += [(None, 0, np.nan)] * len(outside)
    is_settled = [one for group in described for one in group.is_settled] + [False] * len(outside)
    table = pd.DataFrame(lines, index, ["group", "direction", "fit"], dtype=object)
    return Grouping(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=attributes.notes + _on_groups(described, agreements.data, count),
        provenance=build_provenance(attributes.table, options),
        groups={g.name: [attributes.names[column] for column in g.members] for g in described},
        reliability=pd.Series({g.name: g.reliability for g in described}, dtype=float),
        attributes=table.astype({"direction": int, "fit": float}),
        agreement=pd.DataFrame(
            np.abs(agreements.compute_matrix()[0][order][:, order]), index, index, copy=False
        ),
        _has_known_direction=pd.Series(is_settled, index),
        _directions_to_fill=[name for group in described for name in group.to_fill],
    )


def _describe(found: Directions) -> _Group:
    kin = found.kin
    columns = kin.picker.problem.columns
    order = by_centrality(kin.picker, kin.names)
    signs = kin.picker.signs.signs
    if found.guide:
        signs = signs * np.sign(found.guide.says @ signs)
    else:  # the fewer members count as reversed, as in a questionnaire
        signs = signs * (np.sign(signs.sum()) or signs[order[0]])
    is_settled = found.directions != 0
    signs = np.where(is_settled, found.directions, signs)
    fits = signs * compute_item_rest_correlations(columns, signs)
    can_follow = kin.is_sure & ~kin.never_follows
    blanks = [place for place in order if not is_settled[place]]
    followers = [] if found.has_guides else [place for place in blanks if can_follow[place]][1:]
    return _Group(
        name=f"{kin.names[order[0]]}{GROUP_SUFFIX}",
        members=[kin.members[place] for place in order],
        directions=signs[order].tolist(),
        fits=fits[order].tolist(),
        reliability=compute_cronbach_alpha(
            np.array([signs[p] * compute_column_percentiles(columns, p) for p in order])
        ),
        is_settled=is_settled[order].tolist(),
        to_fill=[kin.names[place] for place in blanks if place not in followers],
    )


def _on_groups(described: list[_Group], problem: RankedData, count: int | None) -> list[str]:
    notes = []
    if not described:
        notes.append("No attributes agree beyond chance, so there is no group.")
    elif count and len(described) < count:
        notes.append(
            f"The table holds only {format_count(len(described), 'group')} beyond chance, not {count}."
        )
    if problem.is_distinct.sum() == 1:
        notes.append("All the attributes are copies of one another.")
    return notes
