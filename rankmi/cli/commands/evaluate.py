"""`rankmi evaluate`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Check a selection against known grades.", main_options="target k")
@click.option(
    "--model",
    type=flags.choice("link", "svor", "usvor"),
    multiple=True,
    help="[default: all three]",
)
@flags.models
@flags.selection("5")
@flags.model_option(
    "--noise",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="Also run with this share of the training rows displaced.",
)
@flags.model_option(
    "--folds",
    metavar="N",
    type=click.IntRange(min=2),
    help="Parts to split the rows into.  [default: 5]",
)
@flags.model_option(
    "--repeats", metavar="N", type=flags.COUNT, help="Times to split them.  [default: 3]"
)
@flags.table
@flags.combine(flags.jobs, flags.seed, flags.quiet)
@flags.combine(flags.output(), flags.plot)
def evaluate(**given: Any) -> None:
    """Cross-validate ordinal models on the selected attributes of FILE, on all, and on random ones.

    \b
    Examples:
      rankmi evaluate wines.csv --target quality -k 3
      rankmi evaluate wines.csv --target quality --noise 0.4 --noise 0.8 --plot noise.png
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(given).guarded() as run:
        evaluation = rankmi.evaluate(run.source, **run.keywords)
        from rankmi.output.terminal.ordinal import render_evaluation

        run.show(evaluation, render_evaluation)
