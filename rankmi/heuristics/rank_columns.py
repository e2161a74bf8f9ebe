"""Recognise columns of published ranks, and read ranks such as `=39`, `201-250` and `1001+`."""

import re

import numpy as np

from rankmi.heuristics import cells
from rankmi.names import Name, separate_words

_RANK_WORD = re.compile(r"\b(rank|ranking|position|place|rang|platz)\b|名次|排名")
# These words name something other than a rank, as in "ranking points" and "rank change".
_NOT_A_RANK_WORD = re.compile(r"\b(points?|score|percentile|pct|change|diff\w*|gain|minus)\b|星级")
_INTEGER = r"(\d+(?:,\d{3})*)"
_BAND = re.compile(rf"=?{_INTEGER} ?(?:-|—|to) ?{_INTEGER}")
_TIED_OR_OPEN_ENDED = re.compile(rf"(?:t-?|> ?)?{_INTEGER} ?(?:\+|\(tie\)|t)?")


def has_rank_name(name: Name) -> bool:
    """Return whether the name suggests a column of ranks."""
    words = separate_words(name)
    return bool(_RANK_WORD.search(words)) and not _NOT_A_RANK_WORD.search(words)


def normalise_printed_rank(cell: str) -> str:
    """Return a printed rank as the text of one number. Any other cell is returned unchanged.

    A band counts as its midpoint, and an open-ended band as its start.

    >>> [normalise_printed_rank(cell) for cell in ["201-250", "1001+", "T-3", "unranked"]]
    ['225.5', '1001', '3', 'unranked']
    """
    text = cells.normalise_characters(cell).strip().casefold()
    match = _BAND.fullmatch(text) or _TIED_OR_OPEN_ENDED.fullmatch(text)
    if match is None:
        return cell
    bounds = [int(bound.replace(",", "")) for bound in match.groups()]
    return cells.to_text(float(np.mean(bounds)))
