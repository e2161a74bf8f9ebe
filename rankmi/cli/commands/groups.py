"""The `rankmi groups` command, which finds groups of related features."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Find groups of features that measure the same thing.", main_options="plot")
@click.option("--count", metavar="N", type=flags.COUNT, help="Look for this many groups.")
@click.option(
    "--write",
    metavar="FRAMEWORK.csv",
    type=flags.PATH,
    help="Save the groups as a framework, which you can edit and pass to --framework. "
    "An existing file is never changed.",
)
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def groups(write: str | None, **arguments: Any) -> None:
    """Divide the features of FILE into groups that each measure one thing.

    \b
    Examples:
      rankmi groups data.csv
      rankmi groups data.csv --write framework.csv --plot groups.png
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.groups import render_groups

    with CommandRun(arguments, text=None if write == "-" else write).guarded() as run:
        grouping = rankmi.groups(run.source, **run.keywords)
        if write is not None:
            # The user is meant to edit a framework, so an existing one may hold their work.
            run.write_table(write, grouping.to_framework(), may_change=False)
        run.show(grouping, render_groups, names=grouping.groups)
        if write is not None:
            run.print_notes(*grouping._framework_notes)
