"""Decide which cells of a class target name a class, and which are missing.

The reader leaves a column of text as it is written, so a file's "NA" would otherwise be a class.
"""

import numpy as np
import pandas as pd

from rankmi.heuristics import cells
from rankmi.heuristics.class_labels import (
    find_case_variants,
    find_missing_markers,
    may_be_code,
    normalise_whole_number,
)
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.frames import get_column_names
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import Source
from rankmi.io.unreadable_cells import format_na_values
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text


def read_class_labels(
    frame: pd.DataFrame, name: Name, source: Source
) -> tuple[pd.Series, list[str]]:
    """Return the classes in a column of a file, with None for a missing one, and notes."""
    codes, distinct = pd.factorize(frame[name])
    labels = [cells.to_text(label).strip() for label in distinct.tolist()]
    declared = {"", *map(cells.to_key, source.missing_markers)}
    missing = {label for label in labels if cells.to_key(label) in declared}

    notes = []
    is_kept = name in find_kept_columns(source.keep, get_column_names(frame))
    if not (is_kept or source.no_tidy):
        labels = [label if label in missing else normalise_whole_number(label) for label in labels]
        present = [label for label in labels if label not in missing]
        markers = find_missing_markers(present)
        _check_labels(name, [label for label in present if label not in markers], markers)
        missing.update(markers)
        if markers:
            notes.append(
                f"Read {quote_list(markers)} as a missing value in {quote_text(name)}. If it is a "
                f"class, use {format_option('keep', name)}."
            )

    # A cell that was already missing has the code -1, which selects the appended None.
    classes = np.array([*(None if label in missing else label for label in labels), None], object)
    return pd.Series(classes[codes], dtype=object), notes


def _check_labels(name: Name, classes: list[str], markers: list[str]) -> None:
    """Raise `InputError` if only the user can say what the classes are."""
    if codes := [marker for marker in markers if may_be_code(marker, classes)]:
        raise ambiguous_input_error(
            f"In the target {quote_text(name)}, {quote_text(codes[0])} may be a class or a missing "
            f"value. If it is missing, use {format_na_values({name: codes})}. If it is a class,",
            keep=name,
        )
    if variants := find_case_variants(classes):
        raise ambiguous_input_error(
            f"The target {quote_text(name)} holds both {quote_text(variants[0])} and "
            f"{quote_text(variants[1])}. If they are one class, spell them alike in the file. If "
            "they are two,",
            keep=name,
        )
