"""`rankmi evaluate`."""

from typing import Any

import click

from rankmi.cli import options
from rankmi.cli.help import command


@command("Check a selection against known grades.", main_options="target k")
@click.option(
    "--model",
    type=options.choice("link", "svor", "usvor"),
    multiple=True,
    help="[default: all three]",
)
@options.models
@options.selection("5")
@click.option(
    "--noise",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="Also run with this share of the training rows displaced.",
)
@click.option(
    "--folds",
    metavar="N",
    type=click.IntRange(min=2),
    help="Parts to split the rows into.  [default: 5]",
)
@click.option(
    "--repeats", metavar="N", type=options.COUNT, help="Times to split them.  [default: 3]"
)
@options.table
@options.together(options.jobs, options.seed, options.quiet)
@options.together(options.output(), options.plot)
def evaluate(**given: Any) -> None:
    """Cross-validate ordinal models on the selected attributes of FILE, on all, and on random ones.

    \b
    Examples:
      rankmi evaluate wines.csv --target quality -k 3
      rankmi evaluate wines.csv --target quality --noise 0.4 --noise 0.8 --plot noise.png
    """
    import rankmi
    from rankmi.cli.run import Run

    with Run(given).guarded() as run:
        evaluation = rankmi.evaluate(run.source, **run.keywords)
        from rankmi.views.terminal_models import evaluation_view

        run.draw(lambda figures: figures.evaluation_figure(evaluation))
        run.show(evaluation, evaluation_view)
