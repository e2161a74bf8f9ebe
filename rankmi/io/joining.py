"""Frames side by side, matched on their labels. No row is lost or mismatched in silence."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.caching import cached_property
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.labels import find_similar_labels, to_label_key
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.messages import format_option
from rankmi.names import Name, format_count, quote_list, quote_text

_MOST_LISTED = 30


@dataclass(frozen=True)
class JoinInput:
    """What one file holds."""

    title: str
    frame: pd.DataFrame
    label: Name
    time: Name | None

    @cached_property
    def keys(self) -> pd.DataFrame:
        """What each row is matched on."""
        labels = self.frame[self.label]
        if labels.isna().any():
            raise InputError(
                f"In {self.title}, a row has no {quote_text(self.label)} to be joined by."
            )
        keys = pd.DataFrame({"label": [to_label_key(str(label)) for label in labels]})
        if self.time is not None:
            keys["time"] = [
                str(cells.to_key(cells.to_text(period))) for period in self.frame[self.time]
            ]
        return keys

    @cached_property
    def spellings(self) -> dict[str, str]:
        return dict(zip(self.keys["label"], map(str, self.frame[self.label]), strict=True))


def join_on_labels(parts: list[JoinInput], stops_at_doubts: bool) -> tuple[pd.DataFrame, list[str]]:
    """The label and the period come under their first names, and in their first spellings."""
    for part in parts:
        _check_no_repeats(part)
    if stops_at_doubts:
        _check_no_near_misses(parts)
        _check_most_match(parts)
    rows = _matched_rows(parts)
    frames = [
        part.frame.reset_index(drop=True).reindex(rows[f"row {place}"]).reset_index(drop=True)
        for place, part in enumerate(parts)
    ]
    spellings = {key: text for part in reversed(parts) for key, text in part.spellings.items()}
    whole = pd.DataFrame({parts[0].label: rows["label"].map(spellings).to_numpy(object)})
    if timed := [f[p.time] for f, p in zip(frames, parts, strict=True) if p.time is not None]:
        whole[timed[0].name] = functools.reduce(pd.Series.combine_first, timed)
    own = [
        f.drop(columns=[p.label, p.time], errors="ignore")
        for f, p in zip(frames, parts, strict=True)
    ]
    whole = pd.concat([whole, *own], axis=1)
    notes = _on_lacking(parts, rows, spellings)
    if timed and (has_none := rows["time"].isna().to_numpy()).any():
        notes.append(
            f"Dropped {quote_list(whole.iloc[has_none, 0], _MOST_LISTED)}, with no period."
        )
        whole = whole[~has_none].reset_index(drop=True)
    return whole, notes


def _matched_rows(parts: list[JoinInput]) -> pd.DataFrame:
    """For each row of the whole, its keys, and its row in each part."""
    sides = [part.keys.assign(row=np.arange(len(part.keys))) for part in parts]
    sides = [side.rename(columns={"row": f"row {place}"}) for place, side in enumerate(sides)]
    rows, *others = sorted(sides, key=lambda side: "time" not in side)
    for side in others:
        rows = rows.merge(side, "outer", [key for key in ("label", "time") if key in side])
    return rows.sort_values([f"row {place}" for place in range(len(parts))], ignore_index=True)


def _check_no_repeats(part: JoinInput) -> None:
    is_repeat = part.keys.duplicated().to_numpy()
    if is_repeat.any():
        label = part.frame[part.label].iloc[int(is_repeat.argmax())]
        raise InputError(
            f"In {part.title}, {quote_text(label)} comes twice in {quote_text(part.label)}, so it cannot "
            f"be joined. Name the periods with {format_option('time')}, keep some rows with "
            f"{format_option('where')}, or name another label with {format_option('id')}."
        )


def _check_no_near_misses(parts: list[JoinInput]) -> None:
    every = list({key: text for part in parts for key, text in part.spellings.items()}.values())
    for one, other in itertools.combinations(parts, 2):
        if pairs := find_similar_labels(_lacked(one, other), _lacked(other, one), every):
            shown = "; ".join(
                f"{quote_text(a)} and {quote_text(b)}" for a, b in pairs[:_MOST_LISTED]
            )
            more = f"; and {len(pairs) - _MOST_LISTED:,} more" if pairs[_MOST_LISTED:] else ""
            raise ambiguous_input_error(
                f"{one.title} and {other.title} have labels that are nearly alike: {shown}{more}. "
                "Where two mean one row, spell them alike. If all that are left differ,"
            )


def _lacked(part: JoinInput, other: JoinInput) -> list[str]:
    return [text for key, text in part.spellings.items() if key not in other.spellings]


def _check_most_match(parts: list[JoinInput]) -> None:
    for part in parts:
        others = {key for other in parts if other is not part for key in other.spellings}
        matched = len(others.intersection(part.spellings))
        if 2 * matched < len(part.spellings):
            raise ambiguous_input_error(
                f"Only {matched:,} of the {len(part.spellings):,} labels in {quote_text(part.label)} "
                f"of {part.title} are in another file. Name each file's label with {format_option('id')}. "
                "If they are right,"
            )


def _on_lacking(parts: list[JoinInput], rows: pd.DataFrame, spellings: dict[str, str]) -> list[str]:
    lacks = []
    for place, part in enumerate(parts):
        keys = rows["label"][rows[f"row {place}"].isna()]
        if len(keys):
            labels = quote_list(keys.drop_duplicates().map(spellings), _MOST_LISTED)
            lacks.append(f"{part.title} lacks {format_count(len(keys), 'row')}: {labels}")
    return [f"Joined with gaps. {'. '.join(lacks)}."] if lacks else []
