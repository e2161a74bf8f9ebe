"""The `rankmi report` command, which writes a ranking as an HTML page."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Write the ranking and its evidence as an HTML page to share.",
    main_options="higher_is_better lower_is_better framework",
)
@click.option(
    "-o",
    "--output",
    "path",
    metavar="REPORT.html",
    type=flags.PATH,
    required=True,
    help="The HTML file to write.",
)
@click.option(
    "--title",
    metavar="TEXT",
    help="The report's title.  [default: the title of the framework's top group]",
)
@click.option(
    "--first-means",
    metavar="TEXT",
    help='What rank 1 stands for, such as "most fragile".  '
    "[default: what the first rows have more or less of]",
)
@flags.selection(default_k="named")
@flags.group_and_target
@flags.stability
@flags.ranking
@flags.save
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
def report(path: str, save: str | None, **arguments: Any) -> None:
    """Write the ranking of FILE, and the evidence for it, as one HTML file that opens offline.

    By default, the stability of the selection and the rank intervals are each estimated from 100
    simulations, or from 20 on a large table.

    \b
    Examples:
      rankmi report data.csv -o report.html --higher-is-better income
      rankmi report data.csv -o report.html --framework framework.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(arguments, html=path, basis=save).guarded() as run:
        ranking = run.call_with_prompts(rankmi.report, path)
        run.print_warnings(ranking.warnings)
        run.announce_file(path)
        run.save(save, ranking.save)
