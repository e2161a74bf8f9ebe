"""Find the labels of a table's rows, and those among them that have a word for a total."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics.aggregates import is_known_aggregate
from rankmi.heuristics.text_columns import CELL_SEPARATOR
from rankmi.names import Name

_SUM_WORD = (
    r"(grand[ -]?|sub[ -]?|sous-)?total(s|e|es|t)?|totaux|(sub)?totaal|sum"
    r"|(zwischen|gesamt)?summe|(ins)?gesamt|zusammen|razem|ogółem|celkem|összesen"
    r"|yhteensä|i alt|toplam|итого|всего"
)
_MEAN_WORD = (
    r"averages?|avg|mean|median|overall|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde"
    r"|среднее"
)
# These words are also names, so they need the numbers to agree even where they stand alone.
_WEAK_WORD = r"summa|suma|soma|somme|ensemble|^all"
# These scripts put no spaces between words.
_UNSPACED_WORD = r"合计|总计|小计|合計|總計|総計|小計|합계|총계|소계|평균|平均值?"
_WORD = rf"({_SUM_WORD}|{_MEAN_WORD}|{_UNSPACED_WORD})"
_ONLY_WORDS = re.compile(rf"\W*{_WORD}(\W+({_WORD}|general|général|geral))*\W*")
_HAS_WORD = re.compile(
    rf"(?<![^\W_])({_SUM_WORD}|{_MEAN_WORD}|{_WEAK_WORD})(?![^\W_])|{_UNSPACED_WORD}"
)
_ONLY_MEAN_WORD = re.compile(_MEAN_WORD)
# Every label that the patterns accept holds one of these, and a search for them is far quicker.
_STEMS = re.findall(
    r"\w+",
    "tota sum som gesamt zusammen ensemble razem ogółem celkem összesen yhteensä alt toplam итого "
    "всего average avg mean median overall mittelwert durchschnitt moyenne promedio média "
    "gemiddelde среднее 计 計 계 평균 平均",
)
_STATISTICS = {
    "min": re.compile(r"min(imum)?[:.]?"),
    "max": re.compile(r"max(imum)?[:.]?"),
    "mean": re.compile(r"(mean|average|avg)[:.]?"),
    "median": re.compile(r"median[:.]?"),
    "std": re.compile(r"(sd|std|st(d|andard)?\.? ?dev(iation)?)[:.]?"),
    "count": re.compile(r"(count|n)[:.]?"),
}
_LETTER = re.compile(r"[^\W\d_]")
_CELL_WITHOUT_DIGITS_FIRST = re.compile(r"(?:^|\0)[^\d\0]*[^\W\d_]{2}")

_MAX_LABEL_COLUMNS = 3
_MAX_COLUMNS_SEARCHED = 200
_EDGE_LENGTH = 20_000  # the characters at each end of a column that stand in for all of it
_SAMPLED_LABELS = 2_000
_MAX_STATISTIC_ROWS = 12


class Wording(IntEnum):
    """How strongly a label suggests a total."""

    NONE = 0
    AMONG_OTHERS = 1  # as in "Total North" and "Bran Flakes Total"
    ALONE = 2  # as in "Total" and "Grand total:"


class LabelColumn(NamedTuple):
    """A column of text that may name the rows. `cells` are trimmed, with shape (n_rows,)."""

    name: Name
    cells: Array
    n_distinct: int  # among its first cells
    stems: list[str]  # A cell without one of these has no word for a total.


class RowWords(NamedTuple):
    """What the labels say about each row. Every array has shape (n_rows,).

    Attributes
    ----------
    wording
        The strongest `Wording` among the row's labels.
    column
        The index of the label column that has this wording, or else 0.
    is_category
        Whether the word is one level of a variable, as "average" is between "poor" and "good".
    """

    wording: Array
    column: Array
    is_category: Array


def find_label_indices(names: Sequence[Name], columns: Sequence[Any], label: Name) -> list[int]:
    """Return the indices of the first few columns of text, starting with the column `label`."""
    indices = [names.index(label)] if label in names else []
    indices = [index for index in indices if isinstance(columns[index], str)]
    for index, column in enumerate(columns[:_MAX_COLUMNS_SEARCHED]):
        if len(indices) == _MAX_LABEL_COLUMNS:
            break
        if isinstance(column, str) and index not in indices and _has_words(column):
            indices.append(index)
    return indices


def _has_words(column: str) -> bool:
    edges = _get_edges(column)
    return bool(_LETTER.match(edges) or _CELL_WITHOUT_DIGITS_FIRST.search(edges))


def _get_edges(column: str) -> str:
    if len(column) <= 2 * _EDGE_LENGTH:
        return column
    return column[:_EDGE_LENGTH] + CELL_SEPARATOR + column[-_EDGE_LENGTH:]


def has_total_word_near_edges(column: str) -> bool:
    """Return whether one of the first or last cells of a long column has a word for a total."""
    edges = _get_edges(column).casefold()
    return bool(_find_stems(edges)) and any(map(_HAS_WORD.search, set(edges.split(CELL_SEPARATOR))))


def _find_stems(lower_case_text: str) -> list[str]:
    stems = [stem for stem in _STEMS if stem in lower_case_text]
    # "all" is common inside words, and it counts only at the start of a label.
    has_all = lower_case_text.startswith("all") or f"{CELL_SEPARATOR}all" in lower_case_text
    return [*stems, "all"] if has_all else stems


def split_label_column(name: Name, column: str) -> LabelColumn:
    """Return a column of text, held as one string, as a `LabelColumn`."""
    cells = list(map(str.strip, column.split(CELL_SEPARATOR)))
    n_distinct = len(set(cells[:_SAMPLED_LABELS]))
    return LabelColumn(name, np.array(cells, object), n_distinct, _find_stems(column.casefold()))


def classify_label(label: str) -> Wording:
    """Return how strongly the label suggests a total. "OECD - Total" does not suggest one."""
    lower_case = label.casefold()
    if not _HAS_WORD.search(lower_case) or is_known_aggregate(label):
        return Wording.NONE
    return Wording.ALONE if _ONLY_WORDS.fullmatch(lower_case) else Wording.AMONG_OTHERS


def _classify_labels(labels: Array, stems: list[str]) -> Array:
    """Return the `Wording` of each label. Only those that hold one of the stems are examined."""
    lower_case = list(map(str.casefold, labels))
    wording = np.zeros(len(labels), int)
    for index in {index for stem in stems for index, text in enumerate(lower_case) if stem in text}:
        wording[index] = classify_label(labels[index])
    return wording


def find_row_words(label_columns: list[LabelColumn], n_rows: int) -> RowWords:
    """Return what the labels say about each row. The first column holds the main labels."""
    words = RowWords(np.zeros(n_rows, int), np.zeros(n_rows, int), np.zeros(n_rows, bool))
    for index, column in enumerate(label_columns):
        if not column.stems:
            continue
        codes, labels = pd.factorize(column.cells)
        by_label = _classify_labels(labels, column.stems)
        wording = by_label[codes]
        is_stronger = wording > words.wording
        words.wording[is_stronger] = wording[is_stronger]
        words.column[is_stronger] = index

        is_level = (np.bincount(codes) > 1) & (len(labels) <= n_rows / 2)
        is_mean = np.zeros(len(labels), bool)
        for code in np.flatnonzero(by_label == Wording.ALONE):
            is_mean[code] = bool(_ONLY_MEAN_WORD.fullmatch(labels[code].casefold()))
        if index == 0:  # A panel repeats its labels, so there "Total" is still a label.
            is_category = (is_level & (is_mean | (by_label == Wording.AMONG_OTHERS)))[codes]
        else:  # A row may simply be rated "average", unless that word stands in for its label.
            is_blank = label_columns[0].cells == ""
            stands_in = is_blank & wording[is_blank].all()
            is_category = (is_level | is_mean)[codes] & ~stands_in
        words.is_category[is_stronger] = is_category[is_stronger]
    return words


def continues_series(labels: Array, row: int) -> bool:
    """Return whether a label differs only in its numbers from that of the row above or below."""
    neighbours = [labels[other] for other in (row - 1, row + 1) if 0 <= other < len(labels)]
    pattern, *others = (re.sub(r"\d+", "0", text.casefold()) for text in (labels[row], *neighbours))
    return "0" in pattern and pattern in others


def find_statistic_rows(labels: Array, wording: Array) -> dict[int, str]:
    """Return the rows at the foot of the table that are named after a statistic, such as "Max".

    The values of the dictionary are "min", "max", "mean", "median", "std" and "count".
    """
    statistics = {}
    for row in range(len(labels) - 1, 2, -1)[:_MAX_STATISTIC_ROWS]:
        label = labels[row].casefold()
        name = next((name for name, word in _STATISTICS.items() if word.fullmatch(label)), None)
        if name:
            statistics[row] = name
        elif wording[row] == Wording.NONE:
            break
    return statistics
