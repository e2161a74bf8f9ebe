"""`rankmi explain`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Say why a row stands where it does.", main_options="")
@click.option("--row", metavar="NAME", required=True, help="Its label, in any letter case.")
@click.option("--versus", metavar="NAME", help="Split the distance from this other row.")
@click.option(
    "--since", metavar="PERIOD", help="With --time: why the row has moved since this period."
)
@flags.selection("auto")
@flags.group_and_target
@flags.ranking
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.output()
def explain(row: str, versus: str | None, since: str | None, **given: Any) -> None:
    """Say why one row of FILE has its rank, and what would gain it a place.

    Give the options that you gave to rank.

    \b
    Examples:
      rankmi explain data.csv --row Norway --higher-is-better income
      rankmi explain data.csv --row Norway --versus Sweden --basis basis.json
      rankmi explain data.csv --row Norway --time year --since 2020
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.explanations import render_explanation

    with CommandRun(given).guarded() as run:
        ranking = run.call_with_prompts(rankmi.rank)
        run.show(ranking.explain(row, versus, since=since), render_explanation)
