"""Recognise footnotes and section headings among the rows of a table."""

import re

_NOTE_WORD = r"(sources?|notes?|footnotes?|quelle|fuente|fonte)"
# "Source" or "note" in several languages, where it can hardly begin a name.
_CAPTION = re.compile(
    rf"{_NOTE_WORD} ?\d* ?(:|$)|注[:：]|资料来源|数据来源|(data from|last updated)\b|©",
    re.IGNORECASE,
)
# A comment sign, a footnote symbol, a trailing colon, or one of those words before any text.
_NOTE = re.compile(rf"#(?!\d)|[*†]|.*:$|{_NOTE_WORD}\b|{_CAPTION.pattern}", re.IGNORECASE)
# A name with a footnote symbol, or one that merely starts like a note, such as "Source Energy".
_MARKED_NAME = re.compile(rf"[*†#]+\w\S*( \S+){{0,2}}|{_NOTE_WORD}( [^\s:]+){{1,2}}", re.IGNORECASE)
# A list item such as "(1) " or "a. ", a caption such as "Unit: ", or 80 characters of anything.
_PROSE = re.compile(r"\(?\d\) |[a-z]\. |[^:]{1,30}: |.{80}")
_MIN_HEADING_LENGTH = 6  # shorter upper-case text is more likely a code


def starts_like_note(text: str) -> bool:
    """Return whether the text is marked as a note, as "Source: the census" and "* estimate" are."""
    return bool(_NOTE.match(text))


def starts_with_caption(text: str) -> bool:
    """Return whether the text declares itself a note, as "Source: the census" does."""
    return bool(_CAPTION.match(text))


def is_marked_name(text: str) -> bool:
    """Return whether text that starts like a note reads as a row's label, as "*Kosovo" does."""
    return bool(_MARKED_NAME.fullmatch(text)) and not starts_with_caption(text)


def looks_like_prose(text: str) -> bool:
    """Return whether the text reads as a list item, a caption or a sentence, and not as a label."""
    return bool(_PROSE.match(text))


def is_upper_case_heading(text: str) -> bool:
    """Return whether the text is several upper-case words, such as "NORTH AMERICA"."""
    return text.isupper() and len(text) >= _MIN_HEADING_LENGTH and " " in text
