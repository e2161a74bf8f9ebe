"""Load the tables of published rankings, with or without their published scores."""

import warnings
from pathlib import Path

import pandas as pd

import rankmi

_PILLARS = ["teaching", "international", "research", "citations", "income"]
_HAPPINESS = [
    "Logged GDP*",
    "Social support",
    "Healthy life*",
    "Freedom*",
    "Generosity",
    "Perceptions*",
]
# Each entry gives the file, the published score, the indicators, and a filter for the rows.
TABLES = {
    "World Happiness 2021": ("world-happiness-report-2021.csv", "Ladder score", _HAPPINESS, {}),
    "Press freedom 2022": ("rsf-2022.csv", "Score", ["* Context", "Safety"], {}),
    "Fragile States 2019": ("fsi-2019.xlsx", "Total", ["??: *"], {}),
    "Times 2011": ("timesData.csv", "total_score", _PILLARS, {"year": 2011}),
    "Times 2016": ("timesData.csv", "total_score", _PILLARS, {"year": 2016}),
}


def whole(name: str, data: Path) -> pd.DataFrame:
    """Return every numeric column, including the published ranks and totals."""
    file, _, _, where = TABLES[name]
    with warnings.catch_warnings(action="ignore", category=rankmi.DataWarning):
        return rankmi.read_table(data / "ranking" / file, where=where).select_dtypes("number")


def published(name: str, data: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Return the indicators and the published score, for the rows that have a score."""
    file, score, indicators, where = TABLES[name]
    with warnings.catch_warnings(action="ignore", category=rankmi.DataWarning):
        table = rankmi.read_table(
            data / "ranking" / file, columns=[score, *indicators], where=where
        )
    table = table.dropna(subset=score)
    return table.drop(columns=score), table[score]
