"""`rankmi predict`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Grade new rows with a saved model.", main_options="output")
@click.argument("model", metavar="MODEL.json", type=flags.PATH)
@flags.combine(flags.file, flags.quiet, flags.output())
def predict(model: str, **given: Any) -> None:
    """Grade the rows of FILE with a model that `rankmi fit` saved. Columns are matched by name.

    \b
    Examples:
      rankmi predict model.json new.csv
      rankmi predict model.json new.csv -o grades.csv
    """
    import rankmi
    from rankmi.cli.run import CommandRun

    with CommandRun(given).guarded(model) as run:
        grader = rankmi.load_model(model)
        from rankmi.ordinal.grader import predict_grades
        from rankmi.output.terminal.ordinal import render_predictions

        run.show(predict_grades(grader, run.source, run.keywords), render_predictions)
