"""The `rankmi audit` command, which checks a framework against the data."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Check a framework against the data.", main_options="framework scale")
@click.option(
    "--framework",
    metavar="FILE",
    type=flags.PATH,
    required=True,
    help="The file of groups, directions and weights to check.",
)
@flags.scoring
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.quiet)
@flags.output()
def audit(**arguments: Any) -> None:
    """Check whether the data in FILE support a framework's groups and directions.

    \b
    Examples:
      rankmi audit data.csv --framework framework.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.audit import render_audit

    with CommandRun(arguments).guarded() as run:
        run.show(rankmi.audit(run.source, **run.keywords), render_audit)
