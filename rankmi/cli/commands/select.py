"""`rankmi select`."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Rank the attributes and keep the best k.",
    main_options="k method higher_is_better lower_is_better exclude",
)
@flags.selection("5")
@flags.selection_option(
    "--quick",
    is_flag=True,
    help="For thousands of columns: compare only the pairs that the best k need.",
)
@flags.selection_option(
    "--max-correlation",
    metavar="X",
    type=click.FloatRange(0, 1, min_open=True),
    help="Pass over an attribute whose Spearman correlation with an earlier pick is beyond this.",
)
@flags.group_and_target
@flags.stability
@click.option(
    "--write",
    metavar="OUT.csv",
    type=flags.PATH,
    help="Save the label and the selected columns as CSV.",
)
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def select(write: str | None, **given: Any) -> None:
    """Rank the attributes of FILE (or - for standard input) and keep the best k.

    \b
    Examples:
      rankmi select data.csv -k 5
      rankmi select data.csv -k auto --stability 100
      rankmi select data.csv -k all --max-correlation 0.9
      rankmi select data.csv --target grade --write fewer.csv
      rankmi select data.csv | jq .selected
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.io.frames import as_table, get_row_labels, labels_to_ids
    from rankmi.options import fill_defaults
    from rankmi.output.terminal.selection import render_selection
    from rankmi.selection.options import SelectOptions
    from rankmi.selection.pipeline import select_features

    with CommandRun(given, text=None if write == "-" else write).guarded() as run:
        # The table is read here, since --write needs it too and a pipe can be read only once.
        options = SelectOptions.from_arguments(fill_defaults(rankmi.select, run.keywords))
        table = as_table(run.source, options.table)
        selection = select_features(table, options)
        if write is not None:
            kept = table.frame[selection.selected]
            for name in (name for name, why in selection.skipped.items() if why == "label"):
                kept.insert(0, name, labels_to_ids(get_row_labels(table, name), len(kept)))
            run.write_table(write, kept)
        run.show(selection, render_selection, selection.selected)
