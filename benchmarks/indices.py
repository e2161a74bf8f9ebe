"""Measure the audit of frameworks, for `quality.py`."""

from pathlib import Path

import numpy as np
from planted import with_misplaced
from timing import print_table

import rankmi


def audit(_: Path) -> None:
    """Measure how many misplaced indicators are flagged, and how many others."""
    flags, moved = [], []
    for table, framework, is_moved in map(with_misplaced, range(100)):
        flags += rankmi.audit(table, framework).attributes["flags"].tolist()
        moved += is_moved.tolist()
    caught = np.array(["misplaced" in indicator_flags for indicator_flags in flags])[moved].mean()
    wrongly = np.array([bool(indicator_flags) for indicator_flags in flags])[
        ~np.array(moved)
    ].mean()
    header = ["Moved, and flagged as misplaced (target 95%)", "Others with any flag (target 5%)"]
    print_table("The audit of planted frameworks", header, [[f"{caught:.1%}", f"{wrongly:.1%}"]])
