"""`rankmi report`."""

import shlex
import sys
from typing import Any

import click

from rankmi.cli import options


@click.command(short_help="One selection and its ranking, as a page to hand over.")
@click.option(
    "-o",
    "--output",
    "path",
    metavar="REPORT.html",
    type=options.PATH,
    required=True,
    help="The page to write.",
)
@options.selection("robust", "auto")
@options.guide
@options.stability
@options.ranking
@options.directions
@options.table
@options.together(options.jobs, options.scheduler, options.seed, options.quiet)
def report(path: str, **given: Any) -> None:
    """Write one HTML file, which opens offline, on the selection and ranking of FILE.

    Stability and intervals come from 100 half-samples, or 20 on a large table.

    \b
    Examples:
      rankmi report data.csv -o report.html --higher-is-better income
    """
    import rankmi
    from rankmi.cli.run import Run

    with Run(given, path).guarded() as run:
        command = shlex.join(["rankmi", *sys.argv[1:]])
        ranking = rankmi.report(run.source, path, command=command, **run.keywords)
        run.note(*(f"Note: {warning}" for warning in ranking.warnings))
        run.wrote(path)
