"""The `rankmi rank` command, which ranks the rows of a table."""

from collections.abc import Iterator
from typing import Any

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Rank the rows by a weighted mean of their indicators.",
    main_options="higher_is_better lower_is_better group framework intervals output",
)
@flags.selection(default_k="named")
@flags.group_and_target
@flags.ranking
@flags.save
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def rank(save: str | None, **arguments: Any) -> None:
    """Rank the rows of FILE by a weighted mean of their normalised indicators.

    Name two or more columns with --higher-is-better or --lower-is-better to rank by exactly those.
    Name one to rank by its group of related columns. Or list the indicators in a --framework.

    \b
    Examples:
      rankmi rank data.csv --higher-is-better income
      rankmi rank data.csv --lower-is-better crime --intervals 200 -o ranking.csv
      rankmi rank income.csv health.xlsx --framework framework.csv -o ranking.xlsx
      rankmi rank 2025.csv --framework framework.csv --save basis.json
      rankmi rank 2026.csv --basis basis.json
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.output.terminal.rankings import render_ranking
    from rankmi.text import format_row_labels

    def labels_in_rank_order() -> Iterator[str]:
        # As a generator, this does no work unless --format names asks for the labels.
        yield from format_row_labels(ranking.to_frame().dropna(subset="rank"))

    with CommandRun(arguments, basis=save).guarded() as run:
        ranking = run.call_with_prompts(rankmi.rank)
        run.save(save, ranking.save)
        run.show(ranking, render_ranking, names=labels_in_rank_order())
