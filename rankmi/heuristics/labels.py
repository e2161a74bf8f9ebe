"""Guess which column holds the labels of the rows, and which labels name the same row."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.names import Name

_MIN_UNIQUE_SHARE_WITHIN_PERIODS = 0.9

# Three zeros may be a group of thousands, as in 1.000.
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,](?!000$)0+")
# A hyphen is inner if it joins two words or has a space on each side. Any other may be a sign.
_INNER_HYPHEN = r"(?<=[^\s(\[{+-])-(?=\w)|(?<=\s)-(?=\s)"
_SEPARATORS = re.compile(rf"(?:[\s.,'()\[\]{{}}]|{_INNER_HYPHEN})+")
_LATIN_LETTER_NAME = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH .+)?")
_ACCENTS_ON_LATIN_LETTER = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_PLAIN_PUNCTUATION = {
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("‘’ʼʻ`´", "'"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff", ""),  # These are invisible.
}

# Digits that are joined by punctuation stay one word, so that 1.1 differs from 11.
_WORD = re.compile(r"\d+(?:\W\d+)+|[^\s!-/:-@\[-`{-~]+")
_NUMBER = re.compile(r"0*(\d+)(?:([.,]\d*[1-9])0*|[.,]0+)?")
_STEM_LENGTH = 5
_MIN_LETTERS = 4  # In a shorter word or label, one changed letter usually makes another name.
_MAX_PAIRS_PER_LABEL = 3
_HASH_BASE = 0x9E3779B97F4A7C15  # any large odd number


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


def to_label_key(label: str) -> str:
    """Return a key that is equal for two spellings of one label.

    It ignores letter case, accents on Latin letters, spaces, full stops, commas, apostrophes,
    brackets and inner hyphens. Punctuation within a number counts, so 1.1 differs from 11.
    """
    text = fold_letters(drop_zero_decimals(label.strip()))
    return _SEPARATORS.sub(_keep_within_number, text) or label


def drop_zero_decimals(label: str) -> str:
    """Return "1" for "1.0", which is how a column of floats is saved. Leave other labels alone."""
    match = _WHOLE_NUMBER.fullmatch(label)
    return match[1] if match else label


def fold_letters(label: str) -> str:
    """Return the label in lower case, with plain punctuation and no accents on Latin letters."""
    if label.isascii():
        return label.lower()
    text = "".join(map(_fold_character, label))
    return unicodedata.normalize("NFC", _ACCENTS_ON_LATIN_LETTER.sub("", text))


@functools.lru_cache(maxsize=1 << 14)
def _fold_character(character: str) -> str:
    """Return the character in lower case, followed by its accents as characters of their own."""
    if character in _PLAIN_PUNCTUATION:
        return _PLAIN_PUNCTUATION[character]
    if unicodedata.category(character) == "No":  # Decomposing would turn 10² into 102.
        return character
    text = unicodedata.normalize("NFKD", character).casefold()
    # Unicode does not decompose letters such as ø and ł, but their names give the plain letter.
    name = _LATIN_LETTER_NAME.fullmatch(unicodedata.name(text[0], ""))
    return name[1].lower() + text[1:] if name else text


def _keep_within_number(match: re.Match[str]) -> str:
    """Return what the key keeps of a run of spaces and punctuation."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    if not after.isdecimal():
        return ""
    punctuation = "".join(match[0].split())
    if before.isdecimal():
        return punctuation or " "
    # In ".5" and "Dose .5" the full stop is a decimal point, but in "No.5" it is not.
    is_abbreviation = before.isalpha() and match[0] == "."
    return "." if match[0].endswith(".") and not is_abbreviation else ""


def find_similar_labels(
    left: Sequence[str], right: Sequence[str], all_labels: Iterable[str]
) -> list[tuple[str, str]]:
    """Return the pairs of a label from `left` and one from `right` that may name the same row.

    `all_labels` holds one label for each row of the two files, and shows which words are rare.

    No two labels are compared directly. Each gets about one hash for each of its letters, and
    labels that share a hash are similar, so time and memory grow in line with the input.
    """
    if not left or not right:
        return []
    stems = _find_telling_stems(all_labels)
    hashes, owners = _index_signatures(left, stems)
    pairs = []
    for label in right:
        signatures = _hash_signatures(label, stems)
        positions = np.searchsorted(hashes, signatures).clip(max=len(hashes) - 1)
        similar = dict.fromkeys(owners[positions[hashes[positions] == signatures]].tolist())
        pairs += [(left[index], label) for index in list(similar)[:_MAX_PAIRS_PER_LABEL]]
    return pairs


def _index_signatures(
    labels: Sequence[str], stems: set[str]
) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """Return the sorted hashes of all the labels, and the index of the label that each is from."""
    signatures = [_hash_signatures(label, stems) for label in labels]
    owners = np.repeat(np.arange(len(labels), dtype=np.int32), list(map(len, signatures)))
    hashes = np.concatenate(signatures)
    order = np.argsort(hashes, kind="stable")
    return hashes[order], owners[order]


def _hash_signatures(label: str, stems: set[str]) -> NDArray[np.uint64]:
    """Return hashes such that two labels are similar if they have one in common."""
    # Labels with one key are left unmatched if a file has two of them, as with "Oak" and "OAK".
    signatures = [("key", to_label_key(label))]
    # Numbers may differ only in their zeros, as 007 and 7 or 1.50 and 1.5 do.
    if number := _NUMBER.fullmatch(label):
        signatures.append(("number", number[1] + (number[2] or "")))
    words = _split_words(label)
    # The same words may come in another order, as in "Korea, South". A single short word is no
    # evidence, since its symbols may be all that tells it apart, as with C++ and C#.
    if len(words) > 1:
        signatures.append(("words", " ".join(sorted(words))))
    # A rare word is evidence only if the numbers agree, which they do not in Town 11 and Town 12.
    numbers = " ".join(word for word in words if word[0].isdecimal())
    signatures += [(f"stem {stem}", numbers) for stem in _index_by_stem(words) if stem in stems]
    hashes = np.array(list(map(hash, signatures)), np.int64).view(np.uint64)

    text = "".join(words)
    if len(text) < _MIN_LETTERS or not any(map(str.isalpha, text)):
        return hashes
    return np.concatenate([hashes, _hash_deletions(text)])


def _hash_deletions(text: str) -> NDArray[np.uint64]:
    """Return polynomial hashes of the text, and of the text without each of its letters in turn.

    Two texts share one if a letter was added, dropped, changed or moved. Digits are never left
    out, since a different digit is no typing error.
    """
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    powers = np.cumprod(np.full(len(text), _HASH_BASE, np.uint64))
    # These are the sums of the first i terms: in place, and with the text moved left by one.
    zero = np.zeros(1, np.uint64)
    in_place = np.concatenate([zero, np.cumsum(characters * powers)])
    moved = np.concatenate([zero, np.cumsum(characters[1:] * powers[:-1])])
    deletions = in_place[:-1] + (moved[-1] - moved)
    is_letter = np.char.isalpha(characters.view("U1"))
    return np.concatenate([in_place[-1:], deletions[is_letter]])


def _split_words(label: str) -> list[str]:
    """Return the label's words in lower case, without Latin accents and ASCII punctuation."""
    return _WORD.findall(fold_letters(label))


def _find_telling_stems(labels: Iterable[str]) -> set[str]:
    """Return the stems that only two labels have, where one's word begins with the other's.

    "Russia" and "Russian Federation" have such a stem, but "Somalia" and "Somaliland" do not.
    """
    words_by_stem = defaultdict(list)
    for label in labels:
        for stem, word in _index_by_stem(_split_words(label)).items():
            words_by_stem[stem].append(word)
    return {
        stem
        for stem, words in words_by_stem.items()
        if len(words) == 2 and max(words).startswith(min(words))
    }


def _index_by_stem(words: list[str]) -> dict[str, str]:
    """Return the words that are long enough to be distinctive, by their first letters."""
    long_words = (word for word in words if len(word) >= _MIN_LETTERS and word.isalpha())
    return {word[:_STEM_LENGTH]: word for word in long_words}
