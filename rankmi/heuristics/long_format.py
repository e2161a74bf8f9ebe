"""Recognising a long table that was given without `pivot`, so as to show the options for it."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rankmi.messages import format_option, is_command_line
from rankmi.names import Name, separate_words

_YEAR_COLUMN = re.compile(r"(19|20)\d\d\b.*")
_YEAR_GLOB = "[12][09][0-9][0-9]*"
_VALUE_NAME = re.compile(r"(obs |data |numeric )?value|wert|valeur|valor")
_INDICATOR_NAME = re.compile(r".*\b(indicator|series|variable|measure|metric)\b.*")
_TIME_NAME = re.compile(r"year|time|time period|period|date")
_SAMPLE = 20_000


@dataclass(frozen=True)
class LongFormat:
    options: dict[str, Name]  # that would read it
    is_confirmed_by_names: bool  # else it may merely be a table with one measure

    @property
    def has_years_as_columns(self) -> bool:
        return self.options["values"] == _YEAR_GLOB

    @property
    def hint(self) -> str:
        spelt = [format_option(keyword, value) for keyword, value in self.options.items()]
        options = (" " if is_command_line() else ", ").join(spelt)
        return f"This is a long table, with a line for each indicator. {options} reads it as one."


def detect_long_format(frame: pd.DataFrame, time: list[Name]) -> LongFormat | None:
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes, strict=True))
    times = time + [
        name for name in frame.columns[:40] if _TIME_NAME.fullmatch(separate_words(name))
    ]
    texts = [n for n, d in dtypes.items() if d.kind == "O" and not getattr(d, "ordered", False)]
    sample = frame.iloc[:: len(frame) // _SAMPLE + 1]
    counts = {n: sample[n].dropna().map(str).nunique() for n in texts[:30] if n not in times}
    repeating = [name for name, count in counts.items() if 2 <= count <= len(sample) / 2]
    if len(repeating) < 2:
        return None
    named = [name for name in repeating if _INDICATOR_NAME.fullmatch(separate_words(name))]
    pivot = max(named, key=counts.__getitem__) if named else min(repeating, key=counts.__getitem__)
    labels = [name for name in repeating if name != pivot and name not in named]
    if not labels:
        return None
    label = max(labels, key=counts.__getitem__)
    numbers = [name for name in dtypes if name not in texts and name not in times]
    values = _values(sample, numbers, [label, pivot], bool(named))
    if values is None:
        return None
    options = {"pivot": pivot, "values": values, "id": label}
    if times and frame[times[0]].nunique() > 1:
        options["time"] = times[0]
    return LongFormat(options, bool(named or _VALUE_NAME.fullmatch(separate_words(values))))


def _values(
    sample: pd.DataFrame, numbers: list[Any], keys: list[Name], is_named: bool
) -> Name | None:
    """The one column of values, or a glob for columns that are years."""
    if is_named and len(numbers) > 1 and all(_YEAR_COLUMN.fullmatch(str(n)) for n in numbers):
        return _YEAR_GLOB
    if len(numbers) > 10:
        return None
    by_key = [sample.groupby(sample[key].map(str)) for key in keys]
    # A code is the same in all the lines of its label, or of its indicator.
    measures = [n for n in numbers if all(one[n].nunique().max() > 1 for one in by_key)]
    if len(measures) == 1:
        return measures[0]
    return next(
        (n for n in measures if is_named and _VALUE_NAME.fullmatch(separate_words(n))), None
    )
