"""Guess what the unrecognised columns of a framework mean, and which of its names are typos."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.text_columns import join_cells, parse_numbers_leniently
from rankmi.names import find_common_prefix, normalise_name, separate_words

# Words which suggest that an unrecognised header is meant as a field that affects the ranking.
_FIELD_HINTS = {
    "weight": "weight w wt wgt weighting importance share gewicht poids peso",
    "direction": "direction dir polarity sign sense orientation better",
    "group": "group pillar dimension domain parent",
    "per": "per denom denominator divisor",
    "transform": "transform transformation log",
    "aggregate": "aggregate aggregation agg",
}
# These count only for a column of numbers. Whether a minimum is the worst depends on the direction.
_GOALPOST_HINTS = {
    "worst": "worst goalpost min minimum floor lower",
    "best": "best max maximum ceiling cap upper",
}
_MIN_HEADER_SIMILARITY = 0.75  # the difflib ratio from which a word counts as a misspelt field
_MIN_YEAR = 1900

_REVERSING_WORD = re.compile(r"inv|inver[st]\w*|rev|revers\w*|flip\w*|neg|negat\w*|umkehr\w*")
_INCLUDING_WORD = re.compile(r"includ\w*|use|used|active|enabled?|keep|selected")
_EXCLUDING_WORD = re.compile(r"exclud\w*|skip\w*|omit\w*|drop\w*|ignored?|disabled?")
_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔", "ja", "oui", "si", "sí"}
_NO = {"no", "n", "false", "f", "0", "0.0", "nein", "non"}
_HIGHER_CELL = re.compile(r"\+1?|↑|pos(itive)?|benefit|max(imi[sz]e)?|higher( is better)?")
_LOWER_CELL = re.compile(r"[-−]1(\.0)?|↓|neg(ative)?|cost|min(imi[sz]e)?|lower( is better)?")

_NUMBERING = re.compile(r"\d+|\b([a-z]|[ivx]+)\b")  # as in Pillar 2, Part B and Goal IV
_NUMBERING_MASK = "0"


def guess_intended_fields(header: str, cells: Sequence[str]) -> list[str]:
    """Return the fields that an unrecognised column may be meant as, the likeliest first."""
    values = parse_numbers_leniently(join_cells([cell for cell in cells if cell]))
    if _is_switch(header, cells):  # Its cells parse as 0 and 1, but are not weights or goalposts.
        values = None
    hints = _FIELD_HINTS if values is None else _FIELD_HINTS | _GOALPOST_HINTS
    words = {word.removesuffix("s") for word in separate_words(header).split()}
    fields = [field for field, hint_words in hints.items() if words & set(hint_words.split())]
    for field in hints:
        if difflib.get_close_matches(field, words, n=1, cutoff=_MIN_HEADER_SIMILARITY):
            fields.append(field)
    if values is not None and _looks_like_weights(values):
        fields.append("weight")
    return fields


def _is_switch(header: str, cells: Sequence[str]) -> bool:
    """Return whether a column says yes or no, under a header such as "reversed" or "include"."""
    words = separate_words(header).split()
    patterns = (_REVERSING_WORD, _INCLUDING_WORD, _EXCLUDING_WORD)
    has_switch_word = any(pattern.fullmatch(word) for pattern in patterns for word in words)
    return (has_switch_word or "better" in words) and _holds_yes_or_no(cells)


def _holds_yes_or_no(cells: Sequence[str]) -> bool:
    return set(map(normalise_name, cells)) <= _YES | _NO | {""}


def _looks_like_weights(values: Array) -> bool:
    """Return whether the numbers vary, are not negative, and are not years or line numbers."""
    if not (values >= 0).all() or (values >= _MIN_YEAR).all() or np.ptp(values) == 0:
        return False
    is_consecutive = np.array_equal(values - values[0], np.arange(len(values)))
    is_line_numbers = is_consecutive and values[0] <= 1
    return not is_line_numbers


def find_other_direction(
    header: str, cells: Sequence[str], directions: Sequence[int]
) -> int | None:
    """Return the first line to which an unrecognised column may give another direction, or None.

    `cells` and `directions` have an entry for each line. A direction is 0 if the line gives none.
    """
    texts = [normalise_name(cell) for cell in cells]
    words = separate_words(header).split()
    is_flag_column = _holds_yes_or_no(cells)
    has_direction_header = "direction" in guess_intended_fields(header, cells)

    if any(map(_REVERSING_WORD.fullmatch, words)):
        # Beside "lower", such a mark may repeat the direction or may reverse it again.
        is_suspect = [text not in _NO | {"", "-"} for text in texts]
    elif implied := _read_as_directions(texts, words, has_direction_header):
        is_suspect = [
            sign not in (0, given) for sign, given in zip(implied, directions, strict=True)
        ]
    elif has_direction_header:
        is_suspect = [
            bool(text) and not given for text, given in zip(texts, directions, strict=True)
        ]
    else:
        # Under any other header, a mark is suspect if it stands only where a direction is lacking.
        is_suspect = [is_flag_column and text in _YES for text in texts]
        if any(given for given, is_marked in zip(directions, is_suspect, strict=True) if is_marked):
            return None
    return is_suspect.index(True) if any(is_suspect) else None


def _read_as_directions(
    texts: list[str], words: list[str], has_direction_header: bool
) -> list[int]:
    """Return the direction in each cell, or 0 for a blank. The list is empty if any is unclear."""
    signs = {"": 0}
    if "better" in words and (side := {"lower", "higher"} & set(words)):
        sign = -1 if side == {"lower"} else 1
        signs |= dict.fromkeys(_YES, sign) | dict.fromkeys(_NO, -sign)
    elif has_direction_header or any(map(_LOWER_CELL.fullmatch, texts)):
        signs |= {"1": 1, "1.0": 1}
    if has_direction_header or "+" in texts:  # Elsewhere a dash stands for a blank.
        signs |= {"-": -1, "−": -1}
    signs |= {text: 1 for text in texts if _HIGHER_CELL.fullmatch(text)}
    signs |= {text: -1 for text in texts if _LOWER_CELL.fullmatch(text)}
    return [signs[text] for text in texts] if set(texts) <= set(signs) else []


def find_switched_off_line(header: str, cells: Sequence[str]) -> int | None:
    """Return the first line that a column such as "include" marks as left out, or None."""
    texts = [normalise_name(cell) for cell in cells]
    words = separate_words(header).split()
    if not _holds_yes_or_no(cells):
        return None
    if any(map(_EXCLUDING_WORD.fullmatch, words)):
        is_off = [text in _YES for text in texts]
    elif any(map(_INCLUDING_WORD.fullmatch, words)):
        is_off = [text not in _YES for text in texts]
    else:
        return None
    return is_off.index(True) if any(is_off) else None


def find_misspelt_name(
    names: Collection[str], confirmed: Collection[str]
) -> tuple[str, str] | None:
    """Return a name that is not `confirmed` and another that is one typo from it, or None."""
    # Comparing every pair would be slow. Two names that are one typo apart become equal when each
    # may lose a letter, so only the names that share such a shortened form are compared.
    by_shortened_form = defaultdict(list)
    for name in names:
        masked = _NUMBERING.sub(_NUMBERING_MASK, normalise_name(name))
        # The last index lies past the end, and so deletes nothing.
        for shortened in {masked[:i] + masked[i + 1 :] for i in range(len(masked) + 1)}:
            by_shortened_form[shortened].append((name, masked))

    for candidates in by_shortened_form.values():
        names_by_masked = {masked: name for name, masked in candidates}
        for name, masked in candidates:
            if name in confirmed:
                continue
            for other_masked, other_name in names_by_masked.items():
                if _differ_by_one_typo(masked, other_masked):
                    return name, other_name
    return None


def _differ_by_one_typo(first: str, second: str) -> bool:
    """Return whether one letter is inserted, deleted or replaced, or two neighbours are swapped.

    The numbering in both names is already masked. A difference in numbering alone is not a typo.
    """
    if first.replace(_NUMBERING_MASK, "").strip() == second.replace(_NUMBERING_MASK, "").strip():
        return False
    n_common = len(find_common_prefix([first, second]))
    first_tail = first[n_common:]
    second_tail = second[n_common:]
    is_replacement = first_tail[1:] == second_tail[1:]
    is_deletion = first_tail[1:] == second_tail
    is_insertion = first_tail == second_tail[1:]
    is_swap = first_tail[:2] == second_tail[:2][::-1] and first_tail[2:] == second_tail[2:]
    return is_replacement or is_deletion or is_insertion or is_swap
