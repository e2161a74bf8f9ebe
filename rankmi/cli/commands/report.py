"""`rankmi report`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "The ranking and why to believe it, as a page to hand over.",
    main_options="higher_is_better lower_is_better group framework",
)
@click.option(
    "-o",
    "--output",
    "path",
    metavar="REPORT.html",
    type=flags.PATH,
    required=True,
    help="The page to write.",
)
@click.option(
    "--title", metavar="TEXT", help="The heading.  [default: that of the framework's top group]"
)
@flags.selection("auto")
@flags.group_and_target
@flags.stability
@flags.ranking
@flags.save
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
def report(path: str, save: str | None, **given: Any) -> None:
    """Write the ranking of FILE, and why to believe it, as one HTML file that opens offline.

    Stability and intervals come from 100 draws, or 20 on a large table.

    \b
    Examples:
      rankmi report data.csv -o report.html --higher-is-better income
      rankmi report data.csv -o report.html --framework framework.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(given, html=path, basis=save).guarded() as run:
        ranking = run.call_with_prompts(rankmi.report, path)
        run.print_notes(*(f"Note: {warning}" for warning in ranking.warnings))
        run.announce_file(path)
        run.save(save, ranking.save)
