"""`rankmi rank`."""

from collections.abc import Iterator
from typing import Any

import click

from rankmi.cli import options


@click.command(short_help="Rank the rows.")
@options.selection("robust", "all")
@options.guide
@options.ranking
@options.save
@options.directions
@options.table
@options.together(options.jobs, options.scheduler, options.seed, options.quiet)
@options.together(options.output("names"), options.plot)
def rank(save: str | None, **given: Any) -> None:
    """Rank the rows of FILE by a weighted mean of their standings.

    \b
    Examples:
      rankmi rank data.csv --higher-is-better income
      rankmi rank data.csv --lower-is-better crime --intervals 200 -o ranking.csv
      rankmi rank 2025.csv --framework framework.csv --save basis.json
      rankmi rank 2026.csv --basis basis.json
    """
    import rankmi
    from rankmi.cli.run import Run
    from rankmi.views.terminal_rankings import ranking_view
    from rankmi.views.text import row_labels

    def best_first() -> Iterator[str]:
        yield from row_labels(ranking.to_frame().dropna(subset="rank"))

    with Run(given, save).guarded() as run:
        ranking = rankmi.rank(run.source, **run.keywords)
        if save is not None:
            ranking.save(save)
            run.wrote(save)
        run.draw(lambda figures: figures.ranking_figure(ranking))
        run.show(ranking, ranking_view, best_first())
