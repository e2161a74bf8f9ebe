"""The entry point of the `rankmi` command, which also handles Ctrl-C and other signals."""

import gc
import os
import signal
import sys
import threading
from types import FrameType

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

_SIGNAL_STATUS_BASE = 128  # By convention, a process stopped by signal N exits with 128 + N.
_EXIT_GRACE_SECONDS = 0.3  # The time that the process gets to unwind after a signal.


@click.group(
    cls=TaskGroup,
    tasks={
        "Select features": [select, groups, matrix],
        "Rank the rows, and publish the ranking": [rank, audit, explain, report],
        "Model known grades": [evaluate, fit, predict],
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="rankmi")
def cli() -> None:
    """rankmi does feature selection by rank mutual information (RMI).

    It finds the columns of a table that rise and fall together, with or without a target. It can
    also rank the rows by those columns, explain the ranking, and fit ordinal models.

    \b
    Examples:
      rankmi select data.csv -k 5
      rankmi rank data.csv --higher-is-better income
      rankmi report data.csv --higher-is-better income -o report.html
    """


def main() -> None:
    """Run the command line as a process of its own, and exit with the command's status."""
    signal_statuses = _install_signal_handlers()
    _replace_closed_streams()
    # The user sets this to debug some other program. It would make our kernels far too slow.
    os.environ.pop("NUMBA_DISABLE_JIT", None)
    # A notebook passes its matplotlib backend on to child processes, which cannot load it.
    os.environ.pop("MPLBACKEND", None)
    # Garbage collection during imports and at exit takes a fifth of a small run. A high threshold
    # avoids the former, and `gc.freeze` the latter.
    gc.set_threshold(200_000)
    try:
        # Our globs match column names, so click must not expand them to file names on Windows.
        cli(prog_name="rankmi", windows_expand_args=False)
    finally:
        gc.freeze()
        if signal_statuses:
            os._exit(signal_statuses[0])


def _install_signal_handlers() -> list[int]:
    """Make stop signals end the process promptly, and leave no temporary files behind.

    Return a list to which the exit status of each signal is appended when the signal arrives.
    """
    statuses: list[int] = []

    def stop(number: int, _frame: FrameType | None) -> None:
        statuses.append(_SIGNAL_STATUS_BASE + number)
        remove_temporaries()
        # Compiled code, or a library that swallows the exception, must not hold up the exit.
        threading.Timer(_EXIT_GRACE_SECONDS, os._exit, [statuses[0]]).start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP.
        # A signal that the parent told us to ignore, as nohup does, stays ignored.
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    return statuses


def _replace_closed_streams() -> None:
    """Replace each standard stream that the shell has closed with the null device.

    Input is then empty, and notes are discarded. The replacement for standard output is opened
    read-only on purpose, so that writing a result fails with a message.
    """
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
