"""The `rankmi fit` command, which fits an ordinal model and saves it."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Fit an ordinal model to known grades, and save it.", main_options="target k")
@click.option(
    "-o",
    "--output",
    "path",
    metavar="MODEL.json",
    type=flags.PATH,
    required=True,
    help="The model file to write.",
)
@click.option(
    "--model",
    type=flags.choice("link", "svor", "usvor"),
    help="The model to fit. "
    "'link' is a cumulative link model, 'svor' is support vector ordinal regression, and "
    "'usvor' is svor for features with measurement error.  [default: link]",
)
@flags.models
@flags.selection(default_k="all")
@flags.table
@flags.combine(flags.jobs, flags.seed, flags.quiet, flags.formats("names"))
def fit(path: str, **arguments: Any) -> None:
    """Fit an ordinal model to the rows of FILE that have a grade, and save it as JSON.

    \b
    Examples:
      rankmi fit wines.csv --target quality -o model.json
      rankmi fit loans.csv --target risk --order risk=low,mid,high --model svor -o model.json
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(arguments, model=path).guarded() as run:
        # The models need scikit-learn. Importing them here reports its absence as a message.
        from rankmi.output.terminal.ordinal import render_model_summary

        grader = rankmi.fit(run.source, **run.keywords)
        run.save(path, grader.save)
        run.show(grader.summary(), render_model_summary, names=grader.selected)
