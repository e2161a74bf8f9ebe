"""`rankmi predict`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command("Grade new rows with a saved model.", main_options="output")
@click.argument("model", metavar="MODEL.json", type=flags.PATH)
@flags.together(flags.file, flags.quiet, flags.output())
def predict(model: str, **given: Any) -> None:
    """Grade the rows of FILE with a model that `rankmi fit` saved. Columns are matched by name.

    \b
    Examples:
      rankmi predict model.json new.csv
      rankmi predict model.json new.csv -o grades.csv
    """
    import rankmi
    from rankmi.cli.run import Run

    with Run(given).guarded(model) as run:
        grader = rankmi.load_model(model)
        from rankmi.ordinal.grader import predictions
        from rankmi.output.terminal.ordinal import predictions_view

        run.show(predictions(grader, run.source, run.keywords), predictions_view)
