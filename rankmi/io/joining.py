"""Join the tables of several files on their row labels, and on their periods if they have any.

It is an outer join. Labels that may be mismatched raise an error, and unmatched rows get a note.
"""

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

_MAX_LABELS_LISTED = 30


@dataclass(frozen=True)
class JoinInput:
    """One file's table, and the columns to join it on."""

    title: str  # the file's name in messages
    frame: pd.DataFrame
    label: Name  # the column of row labels
    time: Name | None  # the column of periods, if this file has one

    @cached_property
    def keys(self) -> pd.DataFrame:
        """Each row's join key: its normalised "label", and its "time" if the file has periods."""
        labels = self.frame[self.label]
        if labels.isna().any():
            raise InputError(
                f"In {self.title}, a row has no label in column {quote_text(self.label)}, so it "
                "cannot be joined. Give the row a label, or remove it."
            )
        keys = pd.DataFrame({"label": [to_label_key(str(label)) for label in labels]})
        if self.time is not None:
            periods = self.frame[self.time]
            keys["time"] = [str(cells.to_key(cells.to_text(period))) for period in periods]
        return keys

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The file's own spelling of each normalised label."""
        return dict(zip(self.keys["label"], map(str, self.frame[self.label]), strict=True))


def join_on_labels(
    inputs: list[JoinInput], reject_ambiguous: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Return the joined frame, and notes about the rows that some file lacks.

    The label and period columns come first. Their names, and the spelling of each label, are those
    of the first file that has them. With `reject_ambiguous`, it is an error if unmatched labels
    look alike, or if most of a file's labels are in no other file.
    """
    for file in inputs:
        _check_no_duplicate_keys(file)
    if reject_ambiguous:
        _check_no_similar_labels(inputs)
        _check_most_labels_match(inputs)

    matches = _match_rows(inputs)
    period_columns = []
    other_columns = []
    for index, file in enumerate(inputs):
        rows = matches[f"row {index}"]
        aligned = file.frame.reset_index(drop=True).reindex(rows).reset_index(drop=True)
        if file.time is not None:
            period_columns.append(aligned[file.time])
        other_columns.append(aligned.drop(columns=[file.label, file.time], errors="ignore"))

    spellings = {key: text for file in reversed(inputs) for key, text in file.spellings.items()}
    joined = pd.DataFrame({inputs[0].label: matches["label"].map(spellings).to_numpy(object)})
    if period_columns:
        joined[period_columns[0].name] = functools.reduce(pd.Series.combine_first, period_columns)
    joined = pd.concat([joined, *other_columns], axis=1)

    notes = _describe_unmatched_rows(inputs, matches, spellings)
    if period_columns and (has_no_period := matches["time"].isna().to_numpy()).any():
        labels = quote_list(joined.iloc[has_no_period, 0], _MAX_LABELS_LISTED)
        notes.append(f"Dropped {labels}, for which no file gives a period.")
        joined = joined[~has_no_period].reset_index(drop=True)
    return joined, notes


def _match_rows(inputs: list[JoinInput]) -> pd.DataFrame:
    """Return the keys of each row of the joined table, and where each file holds that row.

    The column "row i" holds the row's index in file i, or NaN if that file lacks the row.
    """
    key_frames = [
        file.keys.assign(**{f"row {index}": np.arange(len(file.keys))})
        for index, file in enumerate(inputs)
    ]
    # Files with periods are merged first, so that a file without them is repeated in each period.
    matches, *others = sorted(key_frames, key=lambda keys: "time" not in keys)
    for keys in others:
        key_columns = ["label", "time"] if "time" in keys else ["label"]
        matches = matches.merge(keys, how="outer", on=key_columns)
    row_columns = [f"row {index}" for index in range(len(inputs))]
    return matches.sort_values(row_columns, ignore_index=True)


def _check_no_duplicate_keys(file: JoinInput) -> None:
    is_duplicate = file.keys.duplicated().to_numpy()
    if is_duplicate.any():
        label = file.frame[file.label].iloc[int(is_duplicate.argmax())]
        raise InputError(
            f"In {file.title}, {quote_text(label)} appears more than once in column "
            f"{quote_text(file.label)}, so the file cannot be joined. Name the column of periods "
            f"with {format_option('time')}, keep only some rows with {format_option('where')}, or "
            f"name another column of labels with {format_option('id')}."
        )


def _check_no_similar_labels(inputs: list[JoinInput]) -> None:
    """Raise `InputError` if two files have unmatched labels that may mean the same row."""
    spellings = {key: text for file in inputs for key, text in file.spellings.items()}
    all_labels = list(spellings.values())
    for left, right in itertools.combinations(inputs, 2):
        only_left = _list_unmatched_labels(left, right)
        only_right = _list_unmatched_labels(right, left)
        pairs = find_similar_labels(only_left, only_right, all_labels)
        if not pairs:
            continue
        listing = "; ".join(
            f"{quote_text(left_label)} and {quote_text(right_label)}"
            for left_label, right_label in pairs[:_MAX_LABELS_LISTED]
        )
        if len(pairs) > _MAX_LABELS_LISTED:
            listing += f"; and {len(pairs) - _MAX_LABELS_LISTED:,} more"
        raise ambiguous_input_error(
            f"{left.title} and {right.title} have labels that are similar but do not match: "
            f"{listing}. Where two labels mean the same row, give them the same spelling. "
            "If all the remaining labels mean different rows,"
        )


def _list_unmatched_labels(file: JoinInput, other: JoinInput) -> list[str]:
    """Return the labels that `file` has and `other` lacks."""
    return [text for key, text in file.spellings.items() if key not in other.spellings]


def _check_most_labels_match(inputs: list[JoinInput]) -> None:
    """Raise `InputError` if fewer than half of a file's labels are in any other file."""
    for file in inputs:
        other_keys = {key for other in inputs if other is not file for key in other.spellings}
        n_matched = len(other_keys.intersection(file.spellings))
        n_labels = len(file.spellings)
        if 2 * n_matched < n_labels:
            raise ambiguous_input_error(
                f"Only {n_matched:,} of the {n_labels:,} labels in column {quote_text(file.label)} "
                f"of {file.title} are in another file. Name each file's column of labels with "
                f"{format_option('id')}. If the right columns were used,"
            )


def _describe_unmatched_rows(
    inputs: list[JoinInput], matches: pd.DataFrame, spellings: dict[str, str]
) -> list[str]:
    """Return a note that lists the rows that each file lacks, or no note if all rows matched."""
    sentences = []
    for index, file in enumerate(inputs):
        absent_keys = matches["label"][matches[f"row {index}"].isna()]
        if len(absent_keys):
            rows = format_count(len(absent_keys), "row")
            labels = quote_list(absent_keys.drop_duplicates().map(spellings), _MAX_LABELS_LISTED)
            sentences.append(f"{file.title} lacks {rows}: {labels}.")
    if not sentences:
        return []
    return [" ".join(["Joining the files left missing values.", *sentences])]
