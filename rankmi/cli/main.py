"""The `rankmi` command, its exit statuses, and Ctrl-C."""

import gc
import os
import signal
import sys
import threading
from typing import Any

import click

from rankmi import __version__
from rankmi.cli.commands.audit import audit
from rankmi.cli.commands.evaluate import evaluate
from rankmi.cli.commands.explain import explain
from rankmi.cli.commands.fit import fit
from rankmi.cli.commands.groups import groups
from rankmi.cli.commands.matrix import matrix
from rankmi.cli.commands.predict import predict
from rankmi.cli.commands.rank import rank
from rankmi.cli.commands.report import report
from rankmi.cli.commands.select import select
from rankmi.cli.help import TaskGroup
from rankmi.files import remove_temporaries


@click.group(
    cls=TaskGroup,
    tasks={
        "Find which indicators belong": [select, groups, matrix],
        "Rank the rows, and publish": [rank, audit, explain, report],
        "Where grades are known": [evaluate, fit, predict],
    },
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
    statuses: list[int] = []

    def stop(number: int, _: Any) -> None:
        # Compiled code, or a library that swallows the exception, must not hold up the exit.
        statuses.append(128 + number)
        remove_temporaries()
        threading.Timer(0.3, os._exit, statuses[:1]).start()
        raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name == "SIGINT" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
            signal.signal(number, stop)
    _replace_closed_streams()
    os.environ.pop("NUMBA_DISABLE_JIT", None)  # meant for debugging some other program
    os.environ.pop("MPLBACKEND", None)  # a notebook's, which a child process cannot load
    gc.set_threshold(200_000)  # collecting during imports and at exit is a fifth of a small run
    try:
        cli(prog_name="rankmi", windows_expand_args=False)  # globs here stand for columns
    finally:
        gc.freeze()
        if statuses:
            os._exit(statuses[0])


def _replace_closed_streams() -> None:
    """Input is then empty and notes go nowhere, while writing a result fails with a message."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
