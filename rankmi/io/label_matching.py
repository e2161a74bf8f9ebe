"""Decide which labels of several files name the same row, and what each row is called.

`match_labels` matches equal labels, then two names for one country, and then two spellings of one
label. It never puts two labels of one file in the same row. `check_matches` then looks at the
labels that are left.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rankmi.caching import cached_property
from rankmi.errors import InputError
from rankmi.heuristics.countries import CountryLabels, find_country_code, is_aggregate
from rankmi.heuristics.labels import drop_zero_decimals, find_similar_labels, to_label_key
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.options import Source
from rankmi.messages import format_option
from rankmi.names import as_list, format_count, normalise_name, quote_list, quote_text

_MAX_LABELS_LISTED = 30
_MAX_EXAMPLES = 3

_Pair = tuple[str, str]


@dataclass(frozen=True)
class FileLabels:
    """The row labels of one file."""

    title: str  # the file's name in messages
    labels: list[str]  # each label once
    countries: CountryLabels | None = None  # None unless the file is about countries


@dataclass(frozen=True)
class LabelMatches:
    """The row of the combined table that each label belongs to."""

    renames: list[dict[str, str]]  # for each file, from each of its labels to the one shown
    notes: list[str]


class _Rows:
    """The rows of the combined table. Each is known by its label in the first file that has it."""

    def __init__(self, files: list[FileLabels]) -> None:
        # For each row, the indices of the files that have it. The rows are in order of appearance.
        self.files: dict[str, set[int]] = {}
        for index, file in enumerate(files):
            for label in file.labels:
                self.files.setdefault(label, set()).add(index)
        self.labels = list(self.files)
        self._n_files = len(files)
        self._merged_into: dict[str, str] = {}

    def find(self, label: str) -> str:
        """Return the row that the label belongs to."""
        while label in self._merged_into:
            label = self._merged_into[label]
        return label

    def list_incomplete_labels(self) -> list[str]:
        """Return the labels of the rows that some file lacks."""
        return [label for label in self.labels if len(self.files[self.find(label)]) < self._n_files]

    def merge_one_to_one(self, labels: list[str]) -> None:
        """Make one row of the labels' rows, unless there is more than one way to match them."""
        rows = list(dict.fromkeys(map(self.find, labels)))
        # A row that shares a file with each of the others can match none, so it is no rival.
        file_sets = {frozenset(self.files[row]) for row in rows}
        rows = [row for row in rows if any(map(self.files[row].isdisjoint, file_sets))]
        files = [index for row in rows for index in self.files[row]]
        if not rows or len(set(files)) < len(files):
            return
        first, *others = sorted(rows, key=lambda row: min(self.files[row]))
        for row in others:
            self.files[first] |= self.files.pop(row)
            self._merged_into[row] = first


def match_labels(files: list[FileLabels]) -> LabelMatches:
    """Return the label to show for each label of each file, and a note on the inexact matches."""
    rows = _Rows(files)
    codes = _find_countries(files).codes
    for labels in _group_by_key((label, codes[label]) for label in rows.labels if label in codes):
        rows.merge_one_to_one(labels)
    # The stricter key goes first, so that "1.0" finds "1" even if that file also has "(1)".
    for to_key in (drop_zero_decimals, to_label_key):
        keys = ((label, to_key(label)) for label in rows.list_incomplete_labels())
        for labels in _group_by_key(keys):
            if len({codes[label] for label in labels if label in codes}) <= 1:
                rows.merge_one_to_one(labels)

    renames = [{label: rows.find(label) for label in file.labels} for file in files]
    return LabelMatches(renames, _describe_inexact_matches(files, renames))


def _group_by_key(labels_and_keys: Iterable[_Pair]) -> list[list[str]]:
    """Return the groups of two or more labels that have the same key."""
    groups = defaultdict(list)
    for label, key in labels_and_keys:
        groups[key].append(label)
    return [labels for labels in groups.values() if len(labels) > 1]


def _find_countries(files: list[FileLabels]) -> CountryLabels:
    """Return the countries and aggregates of all the files, if any file is about countries.

    A file may be too short to count as being about countries, so its labels are looked up here.
    """
    codes: dict[str, str] = {}
    aggregates: set[str] = set()
    if any(file.countries for file in files):
        for file in reversed(files):  # The first file's code for a label wins.
            if file.countries:
                codes |= file.countries.codes
                aggregates |= file.countries.aggregates
        for label in {label for file in files if not file.countries for label in file.labels}:
            if is_aggregate(label):
                aggregates.add(label)
            elif code := find_country_code(label):
                codes.setdefault(label, code)
    return CountryLabels(codes=codes, aggregates=frozenset(aggregates))


def _describe_inexact_matches(files: list[FileLabels], renames: list[dict[str, str]]) -> list[str]:
    notes = []
    for file, file_renames in zip(files, renames, strict=True):
        pairs = [(label, shown) for label, shown in file_renames.items() if label != shown]
        if pairs:
            notes.append(
                f"Matched {format_count(len(pairs), 'label')} of {file.title} to another "
                f"spelling: {_list_pairs(pairs, 'to')}."
            )
    return notes


def _list_pairs(pairs: list[_Pair], conjunction: str) -> str:
    listing = "; ".join(
        f"{quote_text(first)} {conjunction} {quote_text(second)}"
        for first, second in pairs[:_MAX_LABELS_LISTED]
    )
    n_hidden = len(pairs) - _MAX_LABELS_LISTED
    return f"{listing}; and {n_hidden:,} more" if n_hidden > 0 else listing


def check_matches(
    files: list[FileLabels], matches: LabelMatches, source: Source, is_join: bool
) -> list[str]:
    """Return notes on the labels that did not match.

    In a join, raise `InputError` if under half of a file's labels match, or if unmatched labels
    are nearly alike. Stacked files need not have the same rows, so nothing stops them.
    """
    matched = _MatchedFiles(files, matches.renames, source)
    if not is_join:
        return [] if source.no_tidy else matched.describe_similar_stacked_labels()
    if not source.no_tidy:
        # This check is the cheaper one, and a wrong column of labels would explain the other too.
        matched.check_most_labels_match()
        matched.check_no_similar_labels()
    return matched.describe_unmatched_rows()


@dataclass(frozen=True)
class _MatchedFiles:
    """The files after matching, with the checks on the labels that are left."""

    files: list[FileLabels]
    renames: list[dict[str, str]]
    source: Source

    @cached_property
    def row_files(self) -> dict[str, set[int]]:
        """For each row's label, the indices of the files that have the row."""
        row_files: dict[str, set[int]] = {}
        for index, renames in enumerate(self.renames):
            for row in renames.values():
                row_files.setdefault(row, set()).add(index)
        return row_files

    @cached_property
    def countries(self) -> CountryLabels:
        return _find_countries(self.files)

    def check_most_labels_match(self) -> None:
        """Raise `InputError` if under half of a file's labels are in any other file."""
        for file, renames in zip(self.files, self.renames, strict=True):
            unmatched = [row for row in renames.values() if len(self.row_files[row]) == 1]
            n_matched = len(renames) - len(unmatched)
            # Each publisher has its own aggregates, so those are not expected to match.
            unmatched = [row for row in unmatched if row not in self.countries.aggregates]
            if n_matched < len(unmatched):
                raise ambiguous_input_error(
                    f"Only {n_matched:,} of the {len(renames):,} labels in {file.title} are in "
                    f"another file. No other file has {quote_list(unmatched, _MAX_EXAMPLES)}. "
                    f"Name each file's column of labels with {format_option('id')}. If the right "
                    "columns were used,"
                )

    def check_no_similar_labels(self) -> None:
        """Raise `InputError` if two files have unmatched labels that may mean the same row."""
        for first, second in itertools.combinations(range(len(self.files)), 2):
            if pairs := self._find_similar_pairs(first, second):
                _, label = pairs[0]
                raise InputError(
                    f"{self._describe_similar_pairs(first, second, pairs)} If they are different "
                    f"rows, use {format_option('keep', label)}. Do so for each pair."
                )

    def describe_similar_stacked_labels(self) -> list[str]:
        """Return a note for each file that seems to spell a row otherwise than the one before."""
        notes = []
        for first, second in itertools.pairwise(range(len(self.files))):
            rows = self.renames[second].values()
            n_shared = sum(first in self.row_files[row] for row in rows)
            # Files that share few labels hold different rows, and not periods of the same rows.
            if 2 * n_shared >= len(rows) and (pairs := self._find_similar_pairs(first, second)):
                notes.append(self._describe_similar_pairs(first, second, pairs))
        return notes

    def describe_unmatched_rows(self) -> list[str]:
        """Return a note that lists the rows that each file lacks, or none if all rows matched."""
        sentences = []
        for index, file in enumerate(self.files):
            absent = [row for row, files in self.row_files.items() if index not in files]
            if absent:
                # Aggregates matter least, so they are counted, but named only if nothing else is.
                named = [row for row in absent if row not in self.countries.aggregates] or absent
                rows = format_count(len(absent), "row")
                labels = quote_list(named, _MAX_LABELS_LISTED)
                if n_aggregates := len(absent) - len(named):
                    labels += f", and {format_count(n_aggregates, 'aggregate')}"
                sentences.append(f"{file.title} lacks {rows}: {labels}.")
        if not sentences:
            return []
        return [" ".join(["Joining the files left missing values.", *sentences])]

    def _find_similar_pairs(self, first: int, second: int) -> list[_Pair]:
        """Return the similar labels of two files that may be one row, as each file spells them."""
        left = self._list_unmatched_labels(first, second)
        right = self._list_unmatched_labels(second, first)
        all_rows = {*self.renames[first].values(), *self.renames[second].values()}
        pairs = []
        for left_label, right_label in find_similar_labels(left, right, all_rows):
            rows = self.renames[first][left_label], self.renames[second][right_label]
            are_countries = all(row in self.countries.codes for row in rows)
            # A third file that has both rows shows that they differ.
            if not are_countries and self.row_files[rows[0]].isdisjoint(self.row_files[rows[1]]):
                pairs.append((left_label, right_label))
        return pairs

    def _list_unmatched_labels(self, index: int, other: int) -> list[str]:
        """Return the labels of one file that another lacks, apart from kept ones and aggregates."""
        kept = set(map(normalise_name, as_list(self.source.keep)))
        return [
            label
            for label, row in self.renames[index].items()
            if other not in self.row_files[row]
            and label not in self.countries.aggregates
            and kept.isdisjoint(map(normalise_name, (label, row)))
        ]

    def _describe_similar_pairs(self, first: int, second: int, pairs: list[_Pair]) -> str:
        left_label, right_label = pairs[0]
        return (
            f"{self.files[first].title} and {self.files[second].title} have labels that are "
            f"similar but do not match: {_list_pairs(pairs, 'and')}. If two of them are the same "
            f"row, say so as in {format_option('alias', {right_label: left_label})}."
        )
