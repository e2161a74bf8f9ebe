"""Guess the separator of a delimited file from its first lines."""

import re
from collections.abc import Iterator

SEPARATORS = [",", ";", "\t", "|"]
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_LONG_QUOTE = re.compile(r'"(?:[^"]|""){200,}+"(?=[,;\t|\n]|$)(?<![,;\t|]")')
_BLOCK = 1 << 18
_SNIFFED_CHARACTERS = 8_000  # the detector's time grows with its sample


def detect_separator(lines: Iterator[str]) -> tuple[str, int]:
    sample = ""
    for line in lines:
        if not sample and (declared := _SEPARATOR_LINE.fullmatch(line)):
            return declared[1], 1
        if line.startswith("# "):
            continue
        line = _LONG_QUOTE.sub('"text"', line[:_BLOCK])  # or the cut below would fall within it
        # A part of each line, so that a long title or a wide header is not the whole sample.
        sample += line[: _SNIFFED_CHARACTERS // 4].rstrip("\r\n") + "\n" if line.strip() else ""
        if len(sample) > _SNIFFED_CHARACTERS:
            break
    import clevercsv  # takes a third of a second, which a DataFrame need not pay

    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS) if sample else None
    return (dialect.delimiter if dialect else None) or ",", 0
