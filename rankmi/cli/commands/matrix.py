"""The `rankmi matrix` command, which computes the RMI of every pair of features."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Compute the rank mutual information of every pair of features.", main_options="output plot"
)
@click.option(
    "--kind",
    type=flags.choice("unsupervised", "dominance", "inferiority"),
    default="unsupervised",
    show_default=True,
    help="The form of rank mutual information. 'unsupervised' needs no known directions. The other "
    "two are negative if one feature falls as the other rises.",
)
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def matrix(**arguments: Any) -> None:
    """Compute the rank mutual information of every pair of features in FILE.

    \b
    Examples:
      rankmi matrix data.csv
      rankmi matrix data.csv --kind dominance -o matrix.csv --plot matrix.png
    """
    from rankmi.cli.run import CommandRun
    from rankmi.measures.matrix import build_rmi_matrix, rmi_matrix
    from rankmi.options import fill_defaults
    from rankmi.output.terminal.matrix import render_matrix

    with CommandRun(arguments).guarded() as run:
        result = build_rmi_matrix(run.source, fill_defaults(rmi_matrix, run.keywords))
        run.show(result, render_matrix, names=result.values.columns)
