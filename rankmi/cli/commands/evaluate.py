"""The `rankmi evaluate` command, which cross-validates a selection against known grades."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Test how well the selected features predict known grades.", main_options="target k")
@click.option(
    "--model",
    type=flags.choice("link", "svor", "usvor"),
    multiple=True,
    help="A model to evaluate; repeat the flag for several. "
    "'link' is a cumulative link model, 'svor' is support vector ordinal regression, and "
    "'usvor' is svor for features with measurement error.  [default: all three]",
)
@flags.models
@flags.selection(default_k="5")
@flags.model_option(
    "--noise",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="Also evaluate with random noise added to this share of the training rows.",
)
@flags.model_option(
    "--folds",
    metavar="N",
    type=click.IntRange(min=2),
    help="The number of cross-validation folds.  [default: 5]",
)
@flags.model_option(
    "--repeats",
    metavar="N",
    type=flags.COUNT,
    help="The number of times to repeat the cross-validation.  [default: 3]",
)
@flags.table
@flags.combine(flags.jobs, flags.seed, flags.quiet)
@flags.combine(flags.output(), flags.plot)
def evaluate(**arguments: Any) -> None:
    """Test how well the selected features of FILE predict known grades.

    Each ordinal model is cross-validated on the selected features, on all features, and on
    features chosen at random.

    \b
    Examples:
      rankmi evaluate wines.csv --target quality -k 3
      rankmi evaluate wines.csv --target quality --noise 0.4 --noise 0.8 --plot noise.png
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(arguments).guarded() as run:
        # The models need scikit-learn. Importing them here reports its absence as a message.
        from rankmi.output.terminal.ordinal import render_evaluation

        evaluation = rankmi.evaluate(run.source, **run.keywords)
        run.show(evaluation, render_evaluation)
