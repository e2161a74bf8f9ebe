"""Guess whether several files hold more rows of one table, and whether their numbers compare."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics.answer_scales import find_standard_scale
from rankmi.heuristics.column_kinds import has_code_name, may_be_year_name
from rankmi.heuristics.numeric_columns import parse_if_numeric
from rankmi.heuristics.text_columns import get_first_cells, join_cells, to_numeric_array
from rankmi.names import Name, separate_words

_SAMPLE_CELLS = 400


class ColumnSet(NamedTuple):
    """The normalised names of a file's columns."""

    names: frozenset[str]
    value_names: frozenset[str]  # those for which `is_value_column` holds


def is_value_column(name: Name, column: Any, na_values: list[str]) -> bool:
    """Return whether a raw column holds measurements, and not labels, codes or periods."""
    is_year = may_be_year_name(name) and separate_words(name) != "time"
    if is_year or has_code_name(name):
        return False
    if isinstance(column, str):
        sample = join_cells(get_first_cells(column, _SAMPLE_CELLS))
        is_numeric = parse_if_numeric(name, sample, na_values) is not None
        return is_numeric or find_standard_scale(sample, na_values) is not None
    is_ordered = isinstance(column, pd.Categorical) or column.dtype.kind in "bm"
    return is_ordered or to_numeric_array(column) is not None


def group_by_shared_columns(files: Sequence[ColumnSet]) -> list[list[int]]:
    """Return the indices of the files in groups, each of which seems to be parts of one table.

    Two files are in one group if they share over half of each one's value columns. A third file
    need only match one of them, because the columns of a yearly release drift over time.
    """
    distinct = list(dict.fromkeys(files))
    group_numbers = {columns: number for number, columns in enumerate(distinct)}
    for first, second in itertools.combinations(distinct, 2):
        kept, merged = group_numbers[first], group_numbers[second]
        if kept != merged and _share_most_columns(first, second):
            for columns, number in group_numbers.items():
                group_numbers[columns] = kept if number == merged else number
    groups: dict[int, list[int]] = {}
    for index, columns in enumerate(files):
        groups.setdefault(group_numbers[columns], []).append(index)
    return list(groups.values())


def _share_most_columns(first: ColumnSet, second: ColumnSet) -> bool:
    n_shared = len(first.value_names & second.value_names)
    n_values = max(len(first.value_names), len(second.value_names))
    return first.names == second.names or 2 * n_shared > n_values


def seem_to_be_percent_points(plain: Array, fractions: Array) -> bool:
    """Return whether plain numbers, such as 25, seem to be 100 times the fractions beside them.

    `fractions` holds the values of cells that a workbook shows as percentages, such as 0.25.
    """
    plain = plain[~np.isnan(plain)]
    if len(plain) == 0:
        return False
    return bool(np.median(np.abs(plain)) > 1 >= np.nanmedian(np.abs(fractions)))
