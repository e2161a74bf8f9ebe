"""The raw layer: delimited text as records of cells, with nothing tidied."""

import contextlib
import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

from rankmi.errors import InputError
from rankmi.heuristics.separators import SEPARATORS, detect_separator
from rankmi.io import limits
from rankmi.io.options import Source
from rankmi.messages import format_option

_QUOTED = re.compile(r'"[^"]*"')
_WORD = re.compile(r'(?:"[^"]*")+|[^ \t\n]+')
_BLOCK = 1 << 18  # small enough for the cache, and for the allocator to reuse


def _encoding_hint() -> str:
    return (
        f"Name its encoding with {format_option('encoding')}, by its language: cp1252 (Western "
        "European), cp1250 (Central European), cp1251 (Cyrillic), cp932 (Japanese), gbk (Chinese) "
        "or cp949 (Korean). Excel's Unicode Text is utf-16."
    )


class NotTextError(InputError):
    """The bytes are not text in the encoding that was named."""


class Record(NamedTuple):
    line: int  # where it starts, from 1
    text: str
    cells: list[str]


@contextlib.contextmanager
def open_text_blocks(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    """The file as blocks of whole lines, decoded strictly, with \\n for every line end."""
    try:
        file = path.open(encoding=encoding, newline="")
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. {_encoding_hint()}") from None
    with file:
        try:
            yield _blocks(file)
        except UnicodeError as error:
            if "BOM" in str(error):
                raise InputError(
                    f"The file has no byte-order mark, so {encoding} cannot tell its byte order. "
                    f"Use {format_option('encoding', f'{encoding}-le')}."
                ) from None
            raise NotTextError(
                f"The file is not {encoding} text; it may be binary. {_encoding_hint()}"
            ) from None


def _blocks(file: TextIO) -> Iterator[str]:
    block = file.read(_BLOCK // 4).lstrip("\ufeff")  # the first is small: it may be all we need
    while block:
        if len(rest := file.readline(limits.MAX_LINE_LENGTH)) == limits.MAX_LINE_LENGTH:
            raise InputError("A line is past the limit of 64 MB for a line, or 1 MB for a cell.")
        _check_line(rest)
        block += rest
        if "\0" in block:
            raise NotTextError(
                f"The file is binary, or text in another encoding. {_encoding_hint()}"
            )
        if "\r" in block:  # CR CR LF comes of converting line ends twice
            block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        yield block
        block = file.read(_BLOCK)


def _check_line(line: str) -> None:
    """Splitting a line of millions of cells takes gigabytes, so its start is judged first."""
    if len(line) <= limits.MAX_COLUMNS:
        return
    start = line[: 8 * limits.MAX_CELL_LENGTH]
    unquoted = _QUOTED.sub("", start)
    cells = max(map(unquoted.count, SEPARATORS))
    limits.check_size(cells, 0)
    if len(start) < len(line) and max(cells, unquoted.count(" ")) < 4:
        raise limits.make_long_cell_error("The file")


def iter_lines(blocks: Iterator[str]) -> Iterator[str]:
    for block in blocks:
        start = 0
        while start < len(block):
            end = block.find("\n", start) + 1 or len(block)
            yield block[start:end]
            start = end


def find_separator(path: Path, source: Source) -> tuple[str, int]:
    """The separator, and how many lines at the top only declare it."""
    with open_text_blocks(path, source.encoding) as blocks:
        sep, declaring = detect_separator(iter_lines(blocks))
    return source.separator or sep, declaring


class RecordSplitter:
    """Splits the record that starts with a given line, taking further lines as quotes demand."""

    def __init__(self, lines: Iterator[str], sep: str) -> None:
        self.line = 0  # the last line taken; the caller counts those that it takes itself
        self._lines = lines
        self._sep = sep
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH))

    def split(self, first: str) -> Record:
        start = self.line
        taken = [first]

        def lines() -> Iterator[str]:
            yield first
            taken.append("")
            for line in self._lines:
                self.line += 1
                taken.append(line)
                yield line

        try:
            cells = self._cells(lines(), strict=False)
            if len(taken) > 1:  # only a well-formed quote may swallow lines
                self._cells(filter(None, taken), strict=True)
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.make_long_cell_error(f"Line {start}") from None
            raise InputError(
                f"Line {start} opens a quote that is not closed. The file may be cut off."
            ) from None
        return Record(start, "".join(taken), cells or [""])

    def _cells(self, lines: Iterator[str], strict: bool) -> list[str]:
        reader = csv.reader(lines, delimiter=self._sep, skipinitialspace=True, strict=strict)
        return next(reader, [])


def convert_spaces_to_tabs(path: Path, source: Source, out: Path) -> Source:
    """Write columns that runs of blanks part to `out`, and say how to read that."""
    with open_text_blocks(path, source.encoding) as blocks, out.open("w", encoding="utf-8") as text:
        for line in iter_lines(blocks):
            is_comment = line.startswith("# ")
            text.write(line if is_comment else "\t".join(_WORD.findall(line)) + "\n")
    return replace(source, sep="\t", encoding="utf-8")


def iter_records(lines: Iterator[str], sep: str) -> Iterator[Record]:
    splitter = RecordSplitter(lines, sep)
    for line in lines:
        splitter.line += 1
        yield splitter.split(line)
