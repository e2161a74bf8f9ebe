"""Flags that say how to run, and where the result goes."""

import click

from rankmi.cli.flags.base import (
    COUNT,
    PATH,
    Decorator,
    choice,
    combine,
    output_option,
    runtime_option,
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
