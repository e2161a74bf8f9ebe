"""The `rankmi select` command, which scores the features and keeps the best k."""

from typing import Any

import click

from rankmi.cli import flags
from rankmi.cli.help import command


@command(
    "Score the features, and select the best k.",
    main_options="k method higher_is_better lower_is_better exclude",
)
@flags.selection(default_k="5")
@flags.selection_option(
    "--quick",
    is_flag=True,
    help="Save time on thousands of features by comparing only the pairs that the top k need. "
    "The scores of the other features may be estimates.",
)
@flags.selection_option(
    "--max-correlation",
    metavar="X",
    type=click.FloatRange(0, 1, min_open=True),
    help="Skip a feature if its absolute Spearman correlation with a feature that is already "
    "selected exceeds X.",
)
@flags.group_and_target
@flags.selection_option(
    "--target-type",
    type=flags.choice("ordered", "classes"),
    help="Whether the target's values have an order, or are unordered classes. Give classes if "
    "numbers are only the codes of classes.  [default: ordered for numbers and known scales, "
    "classes for other text]",
)
@flags.stability
@click.option(
    "--write",
    metavar="OUT.csv",
    type=flags.PATH,
    help="Save the row labels and the selected columns as CSV.",
)
@flags.directions
@flags.table
@flags.combine(flags.jobs, flags.scheduler, flags.seed, flags.quiet)
@flags.combine(flags.output("names"), flags.plot)
def select(write: str | None, **arguments: Any) -> None:
    """Select the best k features of FILE by rank mutual information.

    A feature scores highly if it rises or falls with the other features, or with --target if you
    give one. Use - as FILE to read standard input.

    \b
    Examples:
      rankmi select data.csv -k 5
      rankmi select data.csv -k auto --stability 100
      rankmi select data.csv -k all --max-correlation 0.9
      rankmi select data.csv --target grade --write fewer.csv
      rankmi select data.csv --target species --target-type classes --method mrmr
      rankmi select data.csv | jq .selected
    """
    import rankmi
    from rankmi.cli.run import CommandRun
    from rankmi.io.frames import as_table, get_row_labels, labels_to_ids
    from rankmi.options import fill_defaults
    from rankmi.output.terminal.selection import render_selection
    from rankmi.selection.options import SelectOptions
    from rankmi.selection.pipeline import select_features

    with CommandRun(arguments, text=None if write == "-" else write).guarded() as run:
        # The table is read here, since --write needs it too and a pipe can be read only once.
        options = SelectOptions.from_arguments(fill_defaults(rankmi.select, run.keywords))
        table = as_table(run.source, options.table)
        selection = select_features(table, options)
        if write is not None:
            subset = table.frame[selection.selected]
            for name, reason in selection.skipped.items():
                if reason == "label":
                    labels = labels_to_ids(get_row_labels(table, name), len(subset))
                    subset.insert(0, name, labels)
            run.write_table(write, subset)
        run.show(selection, render_selection, names=selection.selected)
