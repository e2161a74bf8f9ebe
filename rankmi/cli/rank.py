"""`rankmi rank`."""

from collections.abc import Iterator
from typing import Any

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Rank the rows.",
    main_options="higher_is_better lower_is_better group framework intervals output",
)
@flags.selection("auto")
@flags.guide
@flags.ranking
@flags.save
@flags.directions
@flags.table
@flags.together(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.together(flags.output("names"), flags.plot)
def rank(save: str | None, **given: Any) -> None:
    """Rank the rows of FILE by a weighted mean of their standings.

    \b
    Examples:
      rankmi rank data.csv --higher-is-better income
      rankmi rank data.csv --lower-is-better crime --intervals 200 -o ranking.csv
      rankmi rank income.csv health.xlsx --framework framework.csv -o ranking.xlsx
      rankmi rank 2025.csv --framework framework.csv --save basis.json
      rankmi rank 2026.csv --basis basis.json
    """
    import rankmi
    from rankmi.cli.run import Run
    from rankmi.output.terminal.rankings import ranking_view
    from rankmi.text import shown_labels

    def best_first() -> Iterator[str]:
        yield from shown_labels(ranking.to_frame().dropna(subset="rank"))

    with Run(given, basis=save).guarded() as run:
        ranking = run.asking(rankmi.rank)
        run.save(save, ranking.save)
        run.show(ranking, ranking_view, best_first())
