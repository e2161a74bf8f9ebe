"""Flags that say how a command runs, and where and in what format it writes its result."""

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

quiet = runtime_option("--quiet", is_flag=True, help="Print no progress bar and no notes.")
jobs = runtime_option(
    "--jobs",
    "n_jobs",
    metavar="N",
    type=COUNT,
    help="The number of threads.  [default: all cores]",
)
scheduler = runtime_option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)
seed = runtime_option(
    "--seed",
    "random_state",
    metavar="N",
    type=click.IntRange(min=0),
    help="The seed for random sampling.  [default: 0]",
)
plot = output_option(
    "--plot", metavar="FILE", type=PATH, help="Also plot the result, in a .png or .svg file."
)


def formats(*extra_formats: str) -> Decorator:
    """Return the flags `--format` and `--json`. Every command offers table, json and csv."""
    return combine(
        output_option(
            "--format",
            type=choice("table", "json", "csv", *extra_formats),
            help="The format of the result. By default it follows the suffix of the result's "
            "file; without a file, it is table on a terminal and json in a pipe.",
        ),
        output_option("--json", is_flag=True, help="The same as --format json."),
    )


def output(*extra_formats: str) -> Decorator:
    """Return the flags of `formats`, together with `-o` for the file that receives the result."""
    return combine(
        formats(*extra_formats),
        output_option(
            "-o",
            "--output",
            metavar="PATH",
            type=PATH,
            help="Write the result to this .csv, .json, .txt or .xlsx file.",
        ),
    )
