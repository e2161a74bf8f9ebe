"""`rankmi audit`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Check a framework against the data.", main_options="framework scale")
@click.option(
    "--framework", metavar="FILE", type=flags.PATH, required=True, help="The framework to check."
)
@flags.scoring
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.quiet)
@flags.output()
def audit(**given: Any) -> None:
    """Check whether the data in FILE bear out a framework's groups and directions.

    \b
    Examples:
      rankmi audit data.csv --framework framework.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.audit import render_audit

    with CommandRun(given).guarded() as run:
        run.show(rankmi.audit(run.source, **run.keywords), render_audit)
