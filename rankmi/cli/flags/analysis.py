"""Flags for selection, scoring, directions and models."""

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


def selection(k: str) -> Decorator:
    return combine(
        selection_option(
            "-k",
            metavar="N|auto|all",
            callback=parse_k,
            help=f"How many attributes to keep; auto keeps a group.  [default: {k}]",
        ),
        selection_option(
            "--method",
            type=choice("robust", "mean", "mrmr", "cover"),
            default="robust",
            show_default=True,
            help="mean is the paper's mRMR-style ranking; robust corrects it for chance, "
            "few levels and copies; mrmr adds a penalty for redundancy; cover picks a few "
            "that stand in for all. If the rows fall into classes, as with genes or faces, use "
            "cover.",
        ),
    )


group_and_target = combine(
    selection_option(
        "--group", metavar="COL", help="Use only the group that holds this attribute."
    ),
    selection_option("--target", metavar="COL", help="Score each attribute against this column."),
)
stability = selection_option(
    "--stability", metavar="N", type=COUNT, help="Repeat the selection on N half-samples."
)
scoring = combine(
    scoring_option(
        "--weight",
        metavar="COL=W",
        multiple=True,
        callback=parse_weights,
        help="A weight, where the top attribute's is 1; or a share, as in price=40%.",
    ),
    scoring_option(
        "--scale",
        type=choice("percentile", "minmax", "zscore", "none"),
        help="What makes attributes comparable.  [default: percentile]",
    ),
    scoring_option(
        "--aggregate", type=choice("mean", "geometric"), help="The mean to take.  [default: mean]"
    ),
    scoring_option(
        "--fill",
        type=choice("none", "median", "worst"),
        help="What a gap counts as.  [default: none]",
    ),
    scoring_option(
        "--min-coverage",
        metavar="X",
        type=click.FloatRange(0, 1),
        help="The share of the weight that a row needs values for.  [default: 0.5]",
    ),
)
ranking = combine(
    scoring_option(
        "--framework", metavar="FILE", type=PATH, help="Your own groups, directions and weights."
    ),
    scoring_option("--basis", metavar="BASIS.json", type=PATH, help="Score by what --save froze."),
    scoring,
    scoring_option("--intervals", metavar="N", type=COUNT, help="90% rank intervals from N draws."),
    scoring_option(
        "--vary",
        type=choice("rows", "weights", "gaps", "scale"),
        multiple=True,
        help="What the intervals cover.  [default: the first three]",
    ),
    scoring_option("--compare", metavar="COL", help="A published rank or score to compare with."),
)
save = scoring_option(
    "--save", metavar="BASIS.json", type=PATH, help="Freeze all that scoring needs."
)
directions = combine(
    direction_option(
        "--higher-is-better",
        metavar="COL",
        multiple=True,
        help="More of this comes first. The rest of its group follows.",
    ),
    direction_option(
        "--lower-is-better", metavar="COL", multiple=True, help="Less of this comes first."
    ),
)
models = combine(
    selection_option("--target", metavar="COL", required=True, help="The column of known grades."),
    selection_option("--supervised", is_flag=True, help="Let the selection see the target."),
    model_option(
        "--link", type=choice("logit", "probit"), help="For the link model.  [default: logit]"
    ),
    model_option(
        "--kernel", type=choice("linear", "rbf"), help="For svor and usvor.  [default: linear]"
    ),
    model_option(
        "-C",
        "C",
        type=float,
        help="Cost of errors; lower is smoother.  [default: 1; link: no penalty]",
    ),
    model_option(
        "--gamma",
        metavar="NUMBER",
        callback=parse_number_or_text,
        help="RBF sharpness.  [default: scale]",
    ),
    model_option(
        "--delta",
        metavar="NUMBER|COL",
        callback=parse_number_or_text,
        help="usvor's bound on a row's error, in standard deviations.  [default: 0.1]",
    ),
)
