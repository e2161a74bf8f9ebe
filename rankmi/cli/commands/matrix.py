"""`rankmi matrix`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Rank mutual information of every pair of attributes.", main_options="output plot")
@click.option(
    "--kind",
    type=flags.choice("unsupervised", "dominance", "inferiority"),
    default="unsupervised",
    show_default=True,
    help="unsupervised needs no known direction; the others are negative for a falling relation.",
)
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def matrix(**given: Any) -> None:
    """Rank mutual information of every pair of attributes in FILE.

    \b
    Examples:
      rankmi matrix data.csv
      rankmi matrix data.csv --kind dominance -o matrix.csv --plot matrix.png
    """
    from rankmi.cli.run import CommandRun
    from rankmi.measures.matrix import build_rmi_matrix, rmi_matrix
    from rankmi.options import fill_defaults
    from rankmi.output.terminal.matrix import render_matrix

    with CommandRun(given).guarded() as run:
        result = build_rmi_matrix(run.source, fill_defaults(rmi_matrix, run.keywords))
        run.show(result, render_matrix, result.values.columns)
