"""Flags that several commands share, as decorators.

Each flag is named after the keyword of the library that receives its value. Most have no default
here, so that the library's own default applies; their help states that default.
"""

from rankmi.cli.flags.analysis import (
    directions,
    group_and_target,
    models,
    ranking,
    save,
    scoring,
    selection,
    stability,
)
from rankmi.cli.flags.base import COUNT, PATH, choice, combine, model_option, selection_option
from rankmi.cli.flags.data import file, table
from rankmi.cli.flags.running import formats, jobs, output, plot, quiet, scheduler, seed

__all__ = [
    "COUNT",
    "PATH",
    "choice",
    "combine",
    "directions",
    "file",
    "formats",
    "group_and_target",
    "jobs",
    "model_option",
    "models",
    "output",
    "plot",
    "quiet",
    "ranking",
    "save",
    "scheduler",
    "scoring",
    "seed",
    "selection",
    "selection_option",
    "stability",
    "table",
]
