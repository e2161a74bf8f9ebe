"""`rankmi rank`."""

from collections.abc import Iterator
from typing import Any

import click

from rankmi.cli import options


@click.command(short_help="Rank the rows.")
@options.selection("robust", "all")
@options.guide
@options.ranking
@options.directions
@options.table
@options.together(options.jobs, options.scheduler, options.seed, options.quiet)
@options.together(options.output("names"), options.plot)
def rank(**given: Any) -> None:
    """Rank the rows of FILE by the weighted mean of their percentile ranks.

    \b
    Examples:
      rankmi rank data.csv --higher-is-better income
      rankmi rank data.csv --lower-is-better crime --intervals 200 -o ranking.csv
    """
    import rankmi
    from rankmi.cli.run import Run
    from rankmi.views.terminal import ranking_view
    from rankmi.views.text import row_labels

    def best_first() -> Iterator[str]:
        yield from row_labels(ranking.to_frame().dropna(subset="rank"))

    with Run(given).guarded() as run:
        ranking = rankmi.rank(run.source, **run.keywords)
        run.draw(lambda figures: figures.ranking_figure(ranking))
        run.show(ranking, ranking_view, best_first())
