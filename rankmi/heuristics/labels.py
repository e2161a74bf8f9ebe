"""Guess which column holds the labels of the rows, and which labels name the same row."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rankmi.names import Name

# Digits that are joined by punctuation stay one word, so that 1.1 differs from 11.
_WORD = re.compile(r"\d+(?:\W\d+)+|[^\W_]+")
_STEM_LENGTH = 5
_MIN_LETTERS = 4  # In a shorter word or label, one changed letter usually makes another name.
_MAX_MATCHES_PER_SIGNATURE = 3
_MIN_UNIQUE_SHARE_WITHIN_PERIODS = 0.9


def find_label_column(
    frame: pd.DataFrame, candidates: Sequence[Name], within: Sequence[Name] = ()
) -> Name | None:
    """Return the first candidate whose values mostly tell the rows apart, or None.

    It may do so in the whole frame, or within each period. `within` names the columns of periods.
    """
    # The R package COINr keeps its readable labels in uName, so that column is tried first.
    for name in sorted(candidates, key=lambda name: name != "uName"):
        labels = frame[name].dropna()
        if len(labels) == 0 or not _can_be_label(labels.iloc[0]):
            continue
        n_distinct = labels.astype(str).nunique()
        if n_distinct > len(frame) / 2:
            return name
        if within and n_distinct > 1:
            n_pairs = len(frame[[name, *within]].astype(str).drop_duplicates())
            if n_pairs > _MIN_UNIQUE_SHARE_WITHIN_PERIODS * len(frame):
                return name
    return None


def _can_be_label(cell: object) -> bool:
    """Rule out binary data, nested values and geometries."""
    is_nested = isinstance(cell, bytes | list | dict | np.ndarray)
    return not is_nested and not hasattr(cell, "__geo_interface__")


def split_label(label: str) -> list[str]:
    """Return the label's words in lower case, without accents and punctuation."""
    text = label.casefold()
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return _WORD.findall(text) or [label]


def to_label_key(label: str) -> str:
    """Return a key that ignores the label's letter case, accents, spaces and punctuation."""
    return "".join(split_label(label))


def find_similar_labels(
    left: list[str], right: list[str], all_labels: Sequence[str]
) -> list[tuple[str, str]]:
    """Return the pairs of a label from `left` and one from `right` that may name the same row.

    `all_labels` holds each label of all the files once, and shows which words are rare.
    """
    if not left or not right:
        return []
    stem_counts = Counter(stem for label in all_labels for stem in _find_stems(split_label(label)))
    left_by_signature = defaultdict(list)
    for label in left:
        for signature in _iter_signatures(label, stem_counts):
            left_by_signature[signature].append(label)
    pairs = (
        (left_label, right_label)
        for right_label in right
        for signature in _iter_signatures(right_label, stem_counts)
        for left_label in left_by_signature.get(signature, [])[:_MAX_MATCHES_PER_SIGNATURE]
    )
    return list(dict.fromkeys(pairs))


def _iter_signatures(label: str, stem_counts: Counter[str]) -> Iterator[str]:
    """Yield strings such that two labels are similar if they have one in common."""
    words = split_label(label)
    # The same words may come in another order, as in "Korea, South".
    yield " ".join(sorted(words))
    # Exactly two labels may share a stem, as "Russia" and "Russian Federation" do.
    for stem in _find_stems(words):
        if stem_counts[stem] == 2:
            yield f"{stem}…"
    # One letter may be added, dropped, changed or swapped. A different digit is never a typo.
    key = "".join(words)
    if len(key) >= _MIN_LETTERS:
        yield key
        for index, character in enumerate(key):
            if character.isalpha():
                yield key[:index] + key[index + 1 :]


def _find_stems(words: list[str]) -> list[str]:
    """Return the distinct beginnings of the words that are long enough to be distinctive."""
    stems = {word[:_STEM_LENGTH] for word in words if len(word) >= _MIN_LETTERS and word.isalpha()}
    return sorted(stems)
