"""Options that commands share. Their names are the library's keywords."""

import csv
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from rankmi.cli.help import SectionedOption
from rankmi.files import get_file_name
from rankmi.messages import format_command
from rankmi.names import as_list

Decorator = Callable[[Any], Any]
_COMPARISON = re.compile(r"([^=]+)([<>]=)(.+)|([^=]+)([<>])([^=]+)")
COUNT = click.IntRange(min=1)
PATH = click.Path(readable=False, allow_dash=True)  # checks nothing, but completes file names
# A flag is made under its heading in the help.
selection_option = partial(click.option, cls=SectionedOption, section="Selection")
direction_option = partial(click.option, cls=SectionedOption, section="Directions")
scoring_option = partial(click.option, cls=SectionedOption, section="Scoring")
model_option = partial(click.option, cls=SectionedOption, section="Models")
subset_option = partial(click.option, cls=SectionedOption, section="Rows and columns")
reading_option = partial(click.option, cls=SectionedOption, section="Reading the file")
output_option = partial(click.option, cls=SectionedOption, section="Output")
runtime_option = partial(click.option, cls=SectionedOption, section="Running")


def combine(*decorators: Decorator) -> Decorator:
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
    return combine(
        selection_option(
            "-k",
            metavar="N|auto|all",
            callback=_k,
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
        callback=_weights,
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
        callback=_number_or_word,
        help="RBF sharpness.  [default: scale]",
    ),
    model_option(
        "--delta",
        metavar="NUMBER|COL",
        callback=_number_or_word,
        help="usvor's bound on a row's error, in standard deviations.  [default: 0.1]",
    ),
)
file = combine(
    click.argument("file", type=PATH, nargs=-1, required=True),
    reading_option(
        "--sep", metavar="CHAR", help="The separator, tab or space.  [default: detected]"
    ),
    reading_option(
        "--decimal", type=choice(".", ","), help="The decimal mark.  [default: detected]"
    ),
    reading_option(
        "--encoding", metavar="NAME", help="Such as cp1252, gbk or utf-16.  [default: utf-8]"
    ),
    reading_option(
        "--sheet", metavar="NAME|N", help="A workbook's sheet.  [default: the first with a table]"
    ),
    reading_option(
        "--header-row", metavar="N", type=COUNT, help="The line with the names, counted from 1."
    ),
    reading_option(
        "--cells", metavar="A3:F40", help="Only this range; an end may be open, as in A3:F."
    ),
    reading_option("--no-header", is_flag=True, help="The file has no names."),
    reading_option(
        "--no-tidy", is_flag=True, help="Take rows and values as they stand, whatever the doubt."
    ),
    reading_option(
        "--na-values", metavar="TEXT", multiple=True, help="Also count this as missing."
    ),
    subset_option(
        "--where",
        metavar="COL=VALUE",
        multiple=True,
        callback=_where,
        help="Keep only these rows. Numbers also take <, <=, > and >=.",
    ),
    subset_option(
        "--where-not",
        metavar="COL=VALUE",
        multiple=True,
        callback=_where,
        help="Leave out these rows.",
    ),
    subset_option(
        "--drop-rows", metavar="FILE", type=PATH, help="Leave out the rows whose labels it lists."
    ),
    reading_option(
        "--pivot", metavar="COL", help="For a long table: its cells become the attributes."
    ),
    reading_option(
        "--values",
        metavar="COL",
        multiple=True,
        help="For --pivot; of several, the last filled counts.",
    ),
    reading_option("--transpose", is_flag=True, help="The attributes are the file's rows."),
    reading_option(
        "--order",
        metavar="COL=low,mid,high",
        multiple=True,
        callback=_order,
        help="Give text an order; a name or a glob.",
    ),
    subset_option(
        "--id",
        metavar="COL",
        multiple=True,
        help="The column that names the rows; one for each spelling, in several files.",
    ),
)
table = combine(
    file,
    subset_option("--time", metavar="COL", help="The column of periods; rank ranks within each."),
    subset_option(
        "--columns", metavar="COL", multiple=True, help="Use only these; a name or a glob."
    ),
    subset_option(
        "--exclude", metavar="COL", multiple=True, help="Leave these out; a name or a glob."
    ),
    subset_option(
        "--missing",
        type=choice("pairwise", "drop", "error"),
        help="Use each pair's shared rows, drop rows with gaps, or stop.  [default: pairwise]",
    ),
    subset_option(
        "--min-overlap",
        metavar="N",
        type=click.IntRange(min=2),
        help="Shared rows that a pair needs.  [default: 10]",
    ),
)
quiet = runtime_option("--quiet", is_flag=True, help="No progress and no notes.")
jobs = runtime_option(
    "--jobs", "n_jobs", metavar="N", type=COUNT, help="Threads.  [default: all cores]"
)
scheduler = runtime_option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
seed = runtime_option(
    "--seed",
    "random_state",
    metavar="N",
    type=click.IntRange(min=0),
    help="For samples.  [default: 0]",
)
plot = output_option(
    "--plot", metavar="FILE", type=PATH, help="Also draw the result, as .png or .svg."
)


def formats(*more: str) -> Decorator:
    return combine(
        output_option(
            "--format",
            type=choice("table", "json", "csv", *more),
            help="[default: by the suffix of -o; else table on a terminal, json in a pipe]",
        ),
        output_option("--json", is_flag=True, help="The same as --format json."),
    )


def output(*more_formats: str) -> Decorator:
    to_file = output_option(
        "-o",
        "--output",
        metavar="PATH",
        type=PATH,
        help="Write the result here: .csv, .json, .txt or .xlsx.",
    )
    return combine(formats(*more_formats), to_file)


def describe_current_command(keywords: dict[str, Any]) -> str:
    """The running command, with any answers among the `keywords`, and with no folders."""
    context = click.get_current_context()
    files = []
    given = {}
    for parameter in context.command.params:
        name = parameter.name or ""
        value = keywords.get(name, context.params[name])
        if parameter.type is PATH:
            value = [get_file_name(path) for path in as_list(value)]
        if isinstance(parameter, click.Argument):
            files += value
        elif value is not None and value is not False and value != parameter.default:
            given[name] = value
    return format_command(context.command.name or "", files, given)
