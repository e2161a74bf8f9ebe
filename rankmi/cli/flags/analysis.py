"""Flags that control feature selection, directions, the scoring of rows, and ordinal models."""

from functools import partial

import click

from rankmi.cli.flags.base import (
    COUNT,
    PATH,
    Decorator,
    choice,
    combine,
    direction_option,
    model_option,
    scoring_option,
    selection_option,
)
from rankmi.cli.flags.parsing import parse_k, parse_number_or_text, parse_weights


def selection(default_k: str) -> Decorator:
    """Return the flags `-k` and `--method`. Only a command whose default is "named" accepts it."""
    is_ranking = default_k == "named"
    named_help = (
        "With named, use exactly the columns that you give a direction or a weight; if fewer than "
        "two have a direction, it acts as auto. "
    )
    return combine(
        selection_option(
            "-k",
            metavar="N|named|auto|all" if is_ranking else "N|auto|all",
            callback=partial(parse_k, words=("named", "auto", "all")) if is_ranking else parse_k,
            help=f"The number of features to select. {named_help if is_ranking else ''}"
            "With auto, select the strongest group of related features or, given a target, those "
            f"that are significantly related to it.  [default: {default_k}]",
        ),
        selection_option(
            "--method",
            type=choice("robust", "mean", "mrmr", "cover"),
            default="robust",
            show_default=True,
            help="The selection method. 'mean' scores a feature by its mean rank mutual "
            "information with the others, as in the original paper. 'robust' corrects that score "
            "for chance, for features with few distinct values, and for near-duplicates. 'mrmr' "
            "adds a penalty for redundancy. 'cover' picks features that together explain the "
            "target. Without a target it picks a few that represent all the others, which suits "
            "gene or image data.",
        ),
    )


group_and_target = combine(
    selection_option(
        "--group", metavar="COL", help="Use only the feature group that contains this column."
    ),
    selection_option(
        "--target",
        metavar="COL",
        help="Score each feature against this column, instead of against the other features.",
    ),
)

stability = selection_option(
    "--stability",
    metavar="N",
    type=COUNT,
    help="Repeat the selection on N random halves of the rows, and show how often each feature "
    "is selected.",
)

scoring = combine(
    scoring_option(
        "--weight",
        metavar="COL=W",
        multiple=True,
        callback=parse_weights,
        help="Set an indicator's weight. Give a number, where the top indicator's weight is 1, or "
        "a share, as in price=40%.",
    ),
    scoring_option(
        "--scale",
        type=choice("percentile", "minmax", "zscore", "none"),
        help="How to normalise the indicators, so that they are comparable.  [default: percentile]",
    ),
    scoring_option(
        "--aggregate",
        type=choice("mean", "geometric"),
        help="Combine the indicators by their arithmetic or geometric mean.  [default: mean]",
    ),
    scoring_option(
        "--fill",
        type=choice("none", "median", "worst"),
        help="What to put in place of a missing value. With none, the row is scored on the "
        "values that it has.  [default: none]",
    ),
    scoring_option(
        "--min-coverage",
        metavar="X",
        type=click.FloatRange(0, 1),
        help="Rank a row only if the indicators that it has values for carry at least this share "
        "of the total weight.  [default: 0.5]",
    ),
)

ranking = combine(
    scoring_option(
        "--framework",
        metavar="FILE",
        type=PATH,
        help="Take your own groups, directions and weights from this file.",
    ),
    scoring_option(
        "--basis",
        metavar="BASIS.json",
        type=PATH,
        help="Score the rows exactly as in the earlier run that wrote this file with --save.",
    ),
    scoring,
    scoring_option(
        "--intervals",
        metavar="N",
        type=COUNT,
        help="Estimate a 90% interval for each rank from N simulations.",
    ),
    scoring_option(
        "--vary",
        type=choice("rows", "weights", "gaps", "scale"),
        multiple=True,
        help="What the simulations vary: the rows from which the indicators and their weights are "
        "learnt, the weights themselves, the missing values (gaps), or the normalisation (scale). "
        "Repeat the flag for several.  [default: rows, weights, gaps]",
    ),
    scoring_option(
        "--compare",
        metavar="COL",
        help="Compare the ranking with the published ranks or scores in this column.",
    ),
)

save = scoring_option(
    "--save",
    metavar="BASIS.json",
    type=PATH,
    help="Save the weights, directions and scales, so that --basis can score new rows in the "
    "same way.",
)

directions = combine(
    direction_option(
        "--higher-is-better",
        metavar="COL",
        multiple=True,
        help="State that higher is better in this column. If you name one column, the rest of its "
        "group follows it. If you name two or more, a ranking uses exactly those.",
    ),
    direction_option(
        "--lower-is-better",
        metavar="COL",
        multiple=True,
        help="State that lower is better in this column.",
    ),
)

models = combine(
    selection_option(
        "--target", metavar="COL", required=True, help="The column that holds the known grades."
    ),
    selection_option("--supervised", is_flag=True, help="Use the target to select the features."),
    model_option(
        "--link",
        type=choice("logit", "probit"),
        help="The link function of the cumulative link model.  [default: logit]",
    ),
    model_option(
        "--kernel",
        type=choice("linear", "rbf"),
        help="The kernel of the svor and usvor models.  [default: linear]",
    ),
    model_option(
        "-C",
        "C",  # Without this, click would name the keyword in lower case.
        type=float,
        help="The cost of training errors. A lower value gives a smoother model.  "
        "[default: 1, or no penalty for the link model]",
    ),
    model_option(
        "--gamma",
        metavar="NUMBER",
        callback=parse_number_or_text,
        help="The coefficient of the RBF kernel. A higher value makes the kernel narrower.  "
        "[default: scale]",
    ),
    model_option(
        "--delta",
        metavar="NUMBER|COL",
        callback=parse_number_or_text,
        help="The largest measurement error in a row that usvor allows for, in standard "
        "deviations. A column gives each row its own bound.  [default: 0.1]",
    ),
)
