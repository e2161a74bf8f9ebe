"""Recognise durations that are written as h:mm:ss or m:ss, and convert them to seconds."""

import re

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells

# The converted cells get a unit, so that a bare number among them is not taken for seconds.
SECONDS = "sec"

_DURATION = re.compile(
    r"(?P<sign>[+-]?)(?:(?P<hours>\d{1,9}):(?=[0-5]?\d:))?(?P<minutes>\d{1,9})"
    r":(?P<seconds>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?"
)
_SECONDS_WITH_FRACTION = re.compile(r"(?P<seconds>[0-5]?\d)[.,](?P<fraction>\d{1,9})")
_RATIO = re.compile(r"(\d{1,9}):(\d{1,9})")
_HINT_OF_DURATION = re.compile(r"(?:^|\0) *[+-]?\d+:\d\d")
_TWO_PART_TIME = re.compile(r"(?:^|\0) *\d\d?:\d\d *(?:$|\0)")
_SAMPLE_LENGTH = 20_000  # characters
_TIMETABLE_STEP = 5  # minutes


def parse_duration(text: str) -> float | None:
    """Return one duration in seconds, or None if the text is not a duration."""
    match = _DURATION.fullmatch(text.strip())
    return float(_format_seconds(match.groupdict()).removesuffix(SECONDS)) if match else None


def convert_durations_to_seconds(column: str) -> str:
    """Return the column with its durations in seconds, or the very same string if it has none."""
    if not _HINT_OF_DURATION.search(column[:_SAMPLE_LENGTH]):
        return column
    texts = [text.strip() for text in cells.normalise_characters(column).split(CELL_SEPARATOR)]
    # The dictionary keeps the distinct cells in their order of appearance.
    durations = {
        text: match for text in dict.fromkeys(texts) if (match := _DURATION.fullmatch(text))
    }
    if not durations or _is_timetable(list(durations.values())) or _are_ratios(set(texts)):
        return column

    # Beside 0:45:10, the cell 1:30 may be h:mm or m:ss, so it stays as it is.
    if any(match["hours"] and int(match["hours"]) == 0 for match in durations.values()):
        durations = {text: match for text, match in durations.items() if match["hours"]}
    # Race times drop the minutes when there are none, as in 59.87 beside 1:02.33.
    if any(match["fraction"] for match in durations.values()):
        short_times = filter(None, map(_SECONDS_WITH_FRACTION.fullmatch, set(texts)))
        durations |= {match[0]: match for match in short_times}
    converted = {text: _format_seconds(match.groupdict()) for text, match in durations.items()}
    return join_cells(converted.get(text, text) for text in texts)


def holds_two_part_times(column: object) -> bool:
    """Return whether a raw column has cells such as 9:15, which may be times of day."""
    return isinstance(column, str) and bool(_TWO_PART_TIME.search(column[:_SAMPLE_LENGTH]))


def _is_timetable(matches: list[re.Match[str]]) -> bool:
    """Return whether the cells are round times of day in ascending order, such as 9:00, 9:30."""
    if any(match["sign"] or match["hours"] or match["fraction"] for match in matches):
        return False
    times = [(int(match["minutes"]), int(match["seconds"])) for match in matches]
    are_round = all(hour <= 24 and minute % _TIMETABLE_STEP == 0 for hour, minute in times)
    return are_round and len(times) > 3 and times == sorted(times)


def _are_ratios(texts: set[str]) -> bool:
    """Return whether the cells are shares such as 45:55, or match results such as 21:9."""
    pairs = [match for text in texts if (match := _RATIO.fullmatch(text))]
    if len(pairs) < 2:
        return False
    # One pair that is no duration may be a typing error, which the user should hear about.
    n_impossible = sum(not _DURATION.fullmatch(pair[0]) for pair in pairs)
    return n_impossible > 1 or all(int(pair[1]) + int(pair[2]) == 100 for pair in pairs)


def _format_seconds(parts: dict[str, str]) -> str:
    """Return a duration as a cell. A fraction takes an exponent, to suit either decimal mark."""
    minutes = 60 * int(parts.get("hours") or 0) + int(parts.get("minutes") or 0)
    seconds = 60 * minutes + int(parts["seconds"])
    fraction = f"{parts['fraction']}e-{len(parts['fraction'])}" if parts["fraction"] else ""
    return f"{parts.get('sign', '')}{seconds}{fraction} {SECONDS}"
