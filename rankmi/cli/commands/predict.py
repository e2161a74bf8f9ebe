"""The `rankmi predict` command, which applies a saved model to new rows."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Predict the grades of new rows with a saved model.", main_options="output")
@click.argument("model", metavar="MODEL.json", type=flags.PATH)
@flags.combine(flags.file, flags.quiet, flags.output())
def predict(model: str, **arguments: Any) -> None:
    """Predict the grade of each row of FILE with a model that `rankmi fit` saved.

    The columns of FILE are matched to the model's features by name.

    \b
    Examples:
      rankmi predict model.json new.csv
      rankmi predict model.json new.csv -o grades.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(arguments).guarded(model) as run:
        # The models need scikit-learn. Importing them here reports its absence as a message.
        from rankmi.ordinal.grader import predict_grades
        from rankmi.output.terminal.ordinal import render_predictions

        grader = rankmi.load_model(model)
        run.show(predict_grades(grader, run.source, run.keywords), render_predictions)
