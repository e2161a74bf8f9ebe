"""The `rankmi explain` command, which shows why one row has its rank."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Explain why a row has its rank.", main_options="")
@click.option(
    "--row",
    metavar="NAME",
    required=True,
    help="The label of the row to explain, in any letter case.",
)
@click.option(
    "--versus",
    metavar="NAME",
    help="Show how much each indicator adds to the difference in score from this other row.",
)
@click.option(
    "--since",
    metavar="PERIOD",
    help="Explain why the row's rank has changed since this period. This needs --time.",
)
@flags.selection(default_k="named")
@flags.group_and_target
@flags.ranking
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.output()
def explain(row: str, versus: str | None, since: str | None, **arguments: Any) -> None:
    """Explain why one row of FILE has its rank, and what it would need to move up.

    Give the same options that you gave to `rankmi rank`.

    \b
    Examples:
      rankmi explain data.csv --row Norway --higher-is-better income
      rankmi explain data.csv --row Norway --versus Sweden --basis basis.json
      rankmi explain data.csv --row Norway --time year --since 2020 --basis basis.json
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.explanations import render_explanation

    with CommandRun(arguments).guarded() as run:
        ranking = run.call_with_prompts(rankmi.rank)
        run.show(ranking.explain(row, versus, since=since), render_explanation)
