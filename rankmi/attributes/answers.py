"""Text columns that hold the answers of a questionnaire, and the option that would order them."""

import glob
import os

import pandas as pd

from rankmi.names import Name, folded, listed
from rankmi.spelling import file_option

_MOST_ANSWERS = 11
_USUAL_SCALES = (
    "strongly disagree|disagree|somewhat disagree|slightly disagree|neither agree nor disagree"
    "|very dissatisfied|dissatisfied|never|rarely|very poor|poor|very low|low|neutral|sometimes"
    "|fair|medium|slightly agree|somewhat agree|agree|strongly agree|often|always|satisfied"
    "|very satisfied|good|very good|excellent|high|very high"
)
_USUAL_ORDER = _USUAL_SCALES.split("|")


def on_answers_in_text(frame: pd.DataFrame, texts: list[Name]) -> list[str]:
    """If three or more columns share their few answers, or all two that there are."""
    answers: dict[Name, dict[str, str]] = {}
    for name in texts:
        entries = frame[name].dropna()
        if len(entries) and isinstance(entries.iloc[0], str):
            distinct = entries.astype(str).unique()
            if len(distinct) <= min(_MOST_ANSWERS, len(entries) / 2):
                answers[name] = {folded(entry): entry for entry in distinct}
    widest = max(answers.values(), key=len, default={})
    alike = [name for name, held in answers.items() if len(held.keys() & widest.keys()) >= 2]
    if len(alike) < max(min(3, frame.shape[1] - 1), 2):
        return []
    every = {key: entry for name in alike for key, entry in answers[name].items()}
    pattern = glob.escape(os.path.commonprefix([str(name) for name in alike])) + "*"
    if every.keys() <= set(_USUAL_ORDER):
        found = levels = [every[key] for key in sorted(every, key=_USUAL_ORDER.index)]
        step = "Check their order, low to high, and use"
    else:  # any order that was shown would be pasted, and accepted
        found = list(every.values())
        levels = ["LOWEST", "...", "HIGHEST"]
        step = "Only you know their order. Type them, low to high, into"
    return [
        f"{listed(alike, 3)} hold the answers {listed(found, _MOST_ANSWERS)}. {step} "
        f"{file_option('order', {pattern: levels})}"
    ]
