"""Options that commands share. Their names are the library's keywords."""

import csv
import re
from collections.abc import Callable
from typing import Any

import click
from click import option

Decorator = Callable[[Any], Any]
_COMPARISON = re.compile(r"([^=]+)([<>]=)(.+)|([^=]+)([<>])([^=]+)")
COUNT = click.IntRange(min=1)
PATH = click.Path(readable=False, allow_dash=True)  # checks nothing, but completes file names


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _k(_: Any, __: Any, text: str | None) -> int | str | None:
    if text is None or text.lower() in ("auto", "all"):
        return text and text.lower()
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(
            f"k must be a whole number of at least 1, auto or all, not {text!r}."
        )
    return int(text)


def _assignments(texts: tuple[str, ...]) -> list[tuple[str, str]]:
    """Split at the first `=` that is not the first character."""
    for text in texts:
        if "=" not in text[1:]:
            raise click.BadParameter(f"{text!r} needs a column, then =, then a value.")
    return [(text[: (at := text.index("=", 1))].strip(), text[at + 1 :].strip()) for text in texts]


def _where(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for text in texts:
        if comparison := _COMPARISON.fullmatch(text):
            name, sign, value = filter(None, comparison.groups())
            key = f"{name.strip()} {sign}"
        else:
            ((key, value),) = _assignments((text,))
        conditions.setdefault(key, []).append(value.strip())
    return conditions


def _order(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, list[str]]:
    """A level that holds a comma stands in quotes, as in a CSV file."""
    return {
        name: [level.strip() for level in next(csv.reader([text], skipinitialspace=True))]
        for name, text in _assignments(texts)
    }


def _weights(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, float | str]:
    weights: dict[str, float | str] = {}
    for text in texts:
        name, _, value = map(str.strip, text.rpartition("="))
        weight = _number_or_word(None, None, value)
        if not name or weight is None or (isinstance(weight, str) and "%" not in weight):
            raise click.BadParameter(
                "write a column, then =, then a weight: income=2 or price=40%."
            )
        weights[name] = weight
    return weights


def _number_or_word(_: Any, __: Any, text: str | None) -> float | str | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return text


def choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def selection(k: str) -> Decorator:
    return together(
        option(
            "-k",
            metavar="N|auto|all",
            callback=_k,
            help=f"How many attributes to keep; auto keeps a group.  [default: {k}]",
        ),
        option(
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


guide = together(
    option("--group", metavar="COL", help="Use only the group that holds this attribute."),
    option("--target", metavar="COL", help="Score each attribute against this column."),
)
stability = option(
    "--stability", metavar="N", type=COUNT, help="Repeat the selection on N half-samples."
)
scoring = together(
    option(
        "--weight",
        metavar="COL=W",
        multiple=True,
        callback=_weights,
        help="A weight, where the top attribute's is 1; or a share, as in price=40%.",
    ),
    option(
        "--scale",
        type=choice("percentile", "minmax", "zscore", "none"),
        help="What makes attributes comparable.  [default: percentile]",
    ),
    option(
        "--aggregate", type=choice("mean", "geometric"), help="The mean to take.  [default: mean]"
    ),
    option(
        "--fill",
        type=choice("none", "median", "worst"),
        help="What a gap counts as.  [default: none]",
    ),
    option(
        "--min-coverage",
        metavar="X",
        type=click.FloatRange(0, 1),
        help="The share of the weight that a row needs values for.  [default: 0.5]",
    ),
)
ranking = together(
    option(
        "--framework", metavar="FILE", type=PATH, help="Your own groups, directions and weights."
    ),
    option("--basis", metavar="BASIS.json", type=PATH, help="Score by what --save froze."),
    scoring,
    option("--intervals", metavar="N", type=COUNT, help="90% rank intervals from N draws."),
    option(
        "--vary",
        type=choice("rows", "weights", "gaps", "scale"),
        multiple=True,
        help="What the intervals cover.  [default: the first three]",
    ),
    option("--compare", metavar="COL", help="A published rank or score to compare with."),
)
save = option("--save", metavar="BASIS.json", type=PATH, help="Freeze all that scoring needs.")
directions = together(
    option(
        "--higher-is-better",
        metavar="COL",
        multiple=True,
        help="More of this comes first. The rest of its group follows.",
    ),
    option("--lower-is-better", metavar="COL", multiple=True, help="Less of this comes first."),
)
models = together(
    option("--target", metavar="COL", required=True, help="The column of known grades."),
    option("--supervised", is_flag=True, help="Let the selection see the target."),
    option("--link", type=choice("logit", "probit"), help="For the link model.  [default: logit]"),
    option("--kernel", type=choice("linear", "rbf"), help="For svor and usvor.  [default: linear]"),
    option(
        "-C",
        "C",
        type=float,
        help="Cost of errors; lower is smoother.  [default: 1; link: no penalty]",
    ),
    option(
        "--gamma",
        metavar="NUMBER",
        callback=_number_or_word,
        help="RBF sharpness.  [default: scale]",
    ),
    option(
        "--delta",
        metavar="NUMBER|COL",
        callback=_number_or_word,
        help="usvor's bound on a row's error, in standard deviations.  [default: 0.1]",
    ),
)
file = together(
    click.argument("file", type=PATH),
    option("--sep", metavar="CHAR", help="The separator, tab or space.  [default: detected]"),
    option("--decimal", type=choice(".", ","), help="The decimal mark.  [default: detected]"),
    option("--encoding", metavar="NAME", help="Such as cp1252, gbk or utf-16.  [default: utf-8]"),
    option(
        "--sheet", metavar="NAME|N", help="A workbook's sheet.  [default: the first with a table]"
    ),
    option(
        "--header-row", metavar="N", type=COUNT, help="The line with the names, counted from 1."
    ),
    option("--cells", metavar="A3:F40", help="Only this range; an end may be open, as in A3:F."),
    option("--no-header", is_flag=True, help="The file has no names."),
    option(
        "--no-tidy", is_flag=True, help="Take rows and values as they stand, whatever the doubt."
    ),
    option("--na-values", metavar="TEXT", multiple=True, help="Also count this as missing."),
    option(
        "--where",
        metavar="COL=VALUE",
        multiple=True,
        callback=_where,
        help="Keep only these rows. Numbers also take <, <=, > and >=.",
    ),
    option(
        "--where-not",
        metavar="COL=VALUE",
        multiple=True,
        callback=_where,
        help="Leave out these rows.",
    ),
    option(
        "--drop-rows", metavar="FILE", type=PATH, help="Leave out the rows whose labels it lists."
    ),
    option("--pivot", metavar="COL", help="For a long table: its cells become the attributes."),
    option(
        "--values",
        metavar="COL",
        multiple=True,
        help="For --pivot; of several, the last filled counts.",
    ),
    option("--transpose", is_flag=True, help="The attributes are the file's rows."),
    option(
        "--order",
        metavar="COL=low,mid,high",
        multiple=True,
        callback=_order,
        help="Give text an order; a name or a glob.",
    ),
    option("--id", metavar="COL", help="The column that names the rows."),
)
table = together(
    file,
    option("--time", metavar="COL", help="The column of periods; rank ranks within each."),
    option("--columns", metavar="COL", multiple=True, help="Use only these; a name or a glob."),
    option("--exclude", metavar="COL", multiple=True, help="Leave these out; a name or a glob."),
    option(
        "--missing",
        type=choice("pairwise", "drop", "error"),
        help="Use each pair's shared rows, drop rows with gaps, or stop.  [default: pairwise]",
    ),
    option(
        "--min-overlap",
        metavar="N",
        type=click.IntRange(min=2),
        help="Shared rows that a pair needs.  [default: 10]",
    ),
)
quiet = option("--quiet", is_flag=True, help="No progress and no notes.")
jobs = option("--jobs", "n_jobs", metavar="N", type=COUNT, help="Threads.  [default: all cores]")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
seed = option(
    "--seed",
    "random_state",
    metavar="N",
    type=click.IntRange(min=0),
    help="For samples.  [default: 0]",
)
plot = option("--plot", metavar="FILE", type=PATH, help="Also draw the result, as .png or .svg.")


def formats(*more: str) -> Decorator:
    return together(
        option(
            "--format",
            type=choice("table", "json", "csv", *more),
            help="[default: by the suffix of -o; else table on a terminal, json in a pipe]",
        ),
        option("--json", is_flag=True, help="The same as --format json."),
    )


def output(*more_formats: str) -> Decorator:
    to_file = option("-o", "--output", metavar="PATH", type=PATH, help="Write the result here.")
    return together(formats(*more_formats), to_file)
