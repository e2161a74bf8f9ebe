"""The `rankmi` command, its exit statuses, and Ctrl-C."""

import gc
import os
import signal
import sys
import threading
from typing import Any

import click

from rankmi import __version__
from rankmi.cli.evaluate import evaluate
from rankmi.cli.fit import fit
from rankmi.cli.matrix import matrix
from rankmi.cli.predict import predict
from rankmi.cli.rank import rank
from rankmi.cli.report import report
from rankmi.cli.select import select

_INTERRUPTED = 130


@click.group(
    commands=[select, matrix, rank, report, evaluate, fit, predict],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="rankmi")
def cli() -> None:
    """Find which indicators belong in a ranking and which way they point, then rank the rows.

    \b
    Examples:
      rankmi select data.csv -k 5
      rankmi rank data.csv --higher-is-better income
      rankmi report data.csv -o report.html
    """


def main() -> None:
    interrupted = threading.Event()

    def interrupt(*_: Any) -> None:
        # Compiled code, or a library that swallows the exception, must not hold up the exit.
        interrupted.set()
        threading.Timer(0.3, os._exit, [_INTERRUPTED]).start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    gc.set_threshold(200_000)  # collecting during imports and at exit is a fifth of a small run
    try:
        cli(prog_name="rankmi")
    finally:
        gc.freeze()
        if interrupted.is_set():
            sys.stderr.flush()
            os._exit(_INTERRUPTED)
