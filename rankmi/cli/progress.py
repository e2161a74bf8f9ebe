"""A progress bar for long work, and a word about compiling."""

import contextlib
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import Progress

from rankmi.core.engine.progress import report_progress_to
from rankmi.core.kernels.jit import notify_when_compiling

_PATIENCE_SECONDS = 0.5  # quicker work shows no bar


@contextlib.contextmanager
def show_progress(console: Console) -> Iterator[None]:
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("")
    started = time.monotonic()
    told = False

    def advance(title: str, done: int, total: int) -> None:
        if done == 0:
            bar.reset(task, total=total, description=title)
        bar.update(task, completed=done)
        if done < total and time.monotonic() - started > _PATIENCE_SECONDS:
            bar.start()

    def compiling() -> None:
        nonlocal told
        if not told:
            told = True
            console.print(
                "Compiling kernels for this machine: a few seconds, on first use.", style="dim"
            )

    try:
        with report_progress_to(advance), notify_when_compiling(compiling):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
