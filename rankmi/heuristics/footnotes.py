"""Recognise footnotes and section headings among the rows of a table."""

import re

# A comment sign, a footnote symbol, a trailing colon, or "source" or "note" in several languages.
_NOTE = re.compile(
    r"#(?!\d)|[*†©]|.*:$|注[:：]|资料来源|数据来源"
    r"|(sources?|notes?|footnotes?|quelle|fuente|fonte|data from|last updated)\b",
    re.IGNORECASE,
)
# A list item such as "(1) " or "a. ", a caption such as "Unit: ", or 80 characters of anything.
_PROSE = re.compile(r"\(?\d\) |[a-z]\. |[^:]{1,30}: |.{80}")
_MIN_HEADING_LENGTH = 6  # shorter upper-case text is more likely a code


def starts_like_note(text: str) -> bool:
    """Return whether the text is marked as a note, as "Source: the census" and "* estimate" are."""
    return bool(_NOTE.match(text))


def looks_like_prose(text: str) -> bool:
    """Return whether the text reads as a list item, a caption or a sentence, and not as a label."""
    return bool(_PROSE.match(text))


def is_upper_case_heading(text: str) -> bool:
    """Return whether the text is several upper-case words, such as "NORTH AMERICA"."""
    return text.isupper() and len(text) >= _MIN_HEADING_LENGTH and " " in text
