"""Find the labels in a column of classes that may not be classes of their own."""

import re
from collections.abc import Sequence

from rankmi.heuristics import cells

_SHORT_CODE = re.compile(r"[A-Z]{2,5}")
_SIGNS = re.compile(r"[-+/]+")
_WHOLE_NUMBER_WITH_POINT = re.compile(r"(-?\d+)\.0")


def find_missing_markers(labels: Sequence[str]) -> list[str]:
    """Return the labels that are standard marks of a missing value, such as "n/a" or "?".

    "None" is a usual name for a class, and so is a minus sign if another class is a plus sign.
    """
    has_plus_sign = any("+" in label and _SIGNS.fullmatch(label) for label in labels)
    return [
        label
        for label in labels
        if label.casefold() in cells.MISSING_MARKERS - {"none"}
        and not (has_plus_sign and _SIGNS.fullmatch(label))
    ]


def may_be_code(marker: str, classes: Sequence[str]) -> bool:
    """Return whether a mark of a missing value looks like the classes, as NA does beside EU."""
    are_all_codes = all(_SHORT_CODE.fullmatch(label) for label in [marker, *classes])
    return are_all_codes and len(marker) in map(len, classes)


def find_case_variants(labels: Sequence[str]) -> list[str]:
    """Return the first two of the distinct labels that differ only in letter case, if any do."""
    first_spellings: dict[str, str] = {}
    for label in labels:
        first = first_spellings.setdefault(label.casefold(), label)
        if first != label:
            return [first, label]
    return []


def normalise_whole_number(label: str) -> str:
    """Return "3" for "3.0", which is how programs write it in a column that has missing values."""
    match = _WHOLE_NUMBER_WITH_POINT.fullmatch(label)
    return match[1] if match else label
