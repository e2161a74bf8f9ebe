"""The progress bar for long computations, and the notice that kernels are being compiled."""

import contextlib
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import Progress

from rankmi.core.engine.progress import report_progress_to
from rankmi.core.kernels.jit import notify_when_compiling

_BAR_DELAY_SECONDS = 0.5  # Work that ends sooner than this shows no bar.
_COMPILING_NOTICE = "Compiling kernels for this machine. This takes a few seconds on first use."


@contextlib.contextmanager
def show_progress(console: Console) -> Iterator[None]:
    """Show the progress of the work inside the `with` block, and erase the bar afterwards."""
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("")
    start_time = time.monotonic()
    has_announced_compiling = False

    def update_bar(title: str, n_done: int, n_total: int) -> None:
        if n_done == 0:
            bar.reset(task, total=n_total, description=title)
        bar.update(task, completed=n_done)
        if n_done < n_total and time.monotonic() - start_time > _BAR_DELAY_SECONDS:
            bar.start()

    def announce_compiling() -> None:
        nonlocal has_announced_compiling
        if not has_announced_compiling:
            has_announced_compiling = True
            console.print(_COMPILING_NOTICE, style="dim")

    try:
        with report_progress_to(update_bar), notify_when_compiling(announce_compiling):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
