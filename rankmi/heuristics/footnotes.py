"""Recognise footnotes and section headings among the rows of a table."""

import re

_NOTE = re.compile(
    r"#(?!\d)|[*†©]|.*:$|注[:：]|资料来源|数据来源"
    r"|(sources?|notes?|footnotes?|quelle|fuente|fonte|data from|last updated)\b",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\(?\d\) |[a-z]\. |[^:]{1,30}: |.{80}")


def starts_like_note(text: str) -> bool:
    return bool(_NOTE.match(text))


def looks_like_prose(text: str) -> bool:
    return bool(_PROSE.match(text))


def is_upper_case_heading(text: str) -> bool:
    return text.isupper() and len(text) > 5 and " " in text
