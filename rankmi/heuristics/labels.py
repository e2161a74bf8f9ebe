"""What names the rows, and when two spellings name the same one."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rankmi.names import Name

_STEM = 5  # letters
_LEAST_LETTERS = 4  # in a shorter label, one letter makes another name


def find_label_column(
    frame: pd.DataFrame, candidates: Sequence[Name], within: Sequence[Name] = ()
) -> Name | None:
    """The first column that mostly tells rows apart: in the whole, or else `within` each period."""
    for name in sorted(candidates, key=lambda name: name != "uName"):  # COINr's label for people
        cells = frame[name].dropna()
        if len(cells) == 0 or not _can_name_a_row(cells.iloc[0]):
            continue
        names = cells.astype(str).nunique()
        if 2 * names > len(frame):
            return name
        periods = frame[[name, *within]].astype(str)
        if within and names > 1 and len(periods.drop_duplicates()) > 0.9 * len(frame):
            return name
    return None


def _can_name_a_row(cell: object) -> bool:
    is_nested = isinstance(cell, bytes | list | dict | np.ndarray)
    return not is_nested and not hasattr(cell, "__geo_interface__")


def split_label(label: str) -> list[str]:
    """Without case, accents and punctuation."""
    plain = label.casefold()
    if not plain.isascii():
        letters = unicodedata.normalize("NFKD", plain)
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"\d+(?:\W\d+)+|[^\W_]+", plain) or [label]  # 1.1 is not 11


def to_label_key(label: str) -> str:
    return "".join(split_label(label))


def find_similar_labels(
    left: list[str], right: list[str], every: Sequence[str]
) -> list[tuple[str, str]]:
    """Pairs of labels that may mean one row. `every` holds each label of all the files once."""
    if not left or not right:
        return []
    stems = Counter(stem for label in every for stem in _stems(split_label(label)))
    by_trait = defaultdict(list)
    for label in left:
        for trait in _traits(label, stems):
            by_trait[trait].append(label)
    pairs = (
        (one, label)
        for label in right
        for t in _traits(label, stems)
        for one in by_trait.get(t, [])[:3]
    )
    return list(dict.fromkeys(pairs))


def _traits(label: str, stems: Counter[str]) -> Iterator[str]:
    """Two labels that share one are nearly alike. Other digits always make another label."""
    words = split_label(label)
    key = "".join(words)
    yield " ".join(sorted(words))  # Korea, South
    yield from (f"{stem}…" for stem in _stems(words) if stems[stem] == 2)  # Russian Federation
    if len(key) >= _LEAST_LETTERS:  # a letter more, less, wrong or swapped
        yield key
        yield from (key[:n] + key[n + 1 :] for n, letter in enumerate(key) if letter.isalpha())


def _stems(words: list[str]) -> list[str]:
    starts = {word[:_STEM] for word in words if len(word) >= _LEAST_LETTERS and word.isalpha()}
    return sorted(starts)
