"""Recognising a long table that was given without `pivot`, so as to show the options for it."""

import re

import pandas as pd

from rankmi.names import Name, words_of
from rankmi.spelling import in_shell, option

_YEAR_COLUMN = re.compile(r"(19|20)\d\d\b.*")
_YEAR_GLOB = "[12][09][0-9][0-9]*"
_VALUE_NAME = re.compile(r"(obs |data |numeric )?value|wert|valeur|valor")
_INDICATOR_NAME = re.compile(r".*\b(indicator|series|variable|measure|metric|subject|item)\b.*")
_TIME_NAME = re.compile(r"year|time|time period|period|date")
_SAMPLE = 20_000


def on_long_form(frame: pd.DataFrame) -> list[str]:
    kinds = {
        name: dtype.kind for name, dtype in zip(frame.columns.tolist(), frame.dtypes, strict=True)
    }
    numbers = [name for name, kind in kinds.items() if kind in "fiu"]
    times = [name for name in frame.columns[:40] if _TIME_NAME.fullmatch(words_of(name))]
    values = _values([name for name in numbers if name not in times])
    if values is None:
        return []
    sample = frame.iloc[:: len(frame) // _SAMPLE + 1]
    texts = [name for name, kind in kinds.items() if kind == "O" and name not in times]
    counts = {name: sample[name].dropna().astype(str).nunique() for name in texts[:30]}
    repeating = [name for name, count in counts.items() if 2 <= count <= len(sample) / 2]
    named = [name for name in repeating if _INDICATOR_NAME.fullmatch(words_of(name))]
    if not named and (len(repeating) < 2 or values == _YEAR_GLOB):
        return []
    pivot = max(named, key=counts.__getitem__) if named else min(repeating, key=counts.__getitem__)
    labels = [name for name in repeating if name != pivot and name not in named]
    if not labels:
        return []
    wanted = {"pivot": pivot, "values": values, "id": max(labels, key=counts.__getitem__)}
    if times and frame[times[0]].nunique() > 1:
        wanted["time"] = times[0]
    spelt = [option(keyword, value) for keyword, value in wanted.items()]
    options = " ".join(spelt) if in_shell() else f"read_table({', '.join(spelt)})"
    return [f"This looks like a long table, with a line for each indicator. If so, use: {options}"]


def _values(numbers: list[Name]) -> Name | None:
    """The one column of values, or a glob for columns that are years."""
    if len(numbers) == 1:
        return numbers[0]
    if numbers and all(_YEAR_COLUMN.fullmatch(str(name)) for name in numbers):
        return _YEAR_GLOB
    return next((name for name in numbers[:40] if _VALUE_NAME.fullmatch(words_of(name))), None)
