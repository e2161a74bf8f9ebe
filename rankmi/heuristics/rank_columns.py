"""Columns of published ranks, which are printed as `=39`, `201-250` or `1001+`."""

import re

import numpy as np

from rankmi.heuristics import cells
from rankmi.names import Name, separate_words

_RANK = re.compile(r"\b(rank|ranking|position|place|rang|platz)\b|名次|排名")
_NOT_A_PLACE = re.compile(r"\b(points?|score|percentile|pct|change|diff\w*|gain|minus)\b|星级")
_PLACE = r"(\d+(?:,\d{3})*)"
_BAND = re.compile(rf"=?{_PLACE} ?(?:-|—|to) ?{_PLACE}")
_MARKED = re.compile(rf"(?:t-?|> ?)?{_PLACE} ?(?:\+|\(tie\)|t)?")


def has_rank_name(name: Name) -> bool:
    words = separate_words(name)
    return bool(_RANK.search(words)) and not _NOT_A_PLACE.search(words)


def normalise_printed_rank(cell: str) -> str:
    """A band counts as its middle, and an open one as its start. Any other cell stays."""
    text = cells.normalise_characters(cell).strip().casefold()
    match = _BAND.fullmatch(text) or _MARKED.fullmatch(text)
    if match is None:
        return cell
    return cells.to_text(float(np.mean([int(end.replace(",", "")) for end in match.groups()])))
