"""Progress reports from long computations.

The library never prints. A caller that wants to show progress installs a listener here.
"""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# A listener receives a task's title, the number of steps done, and the total number of steps.
ProgressListener = Callable[[str, int, int], None]

_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)


@contextlib.contextmanager
def report_progress_to(listener: ProgressListener | None) -> Iterator[None]:
    """Within this context, send progress to `listener`, or to nobody if it is None."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track_progress(items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    """Yield the `total` items, and report each one as a step.

    Any tracked work that is done to produce an item is silenced, so reports are never nested.
    """
    report = _listener.get() or (lambda *_: None)
    report(title, 0, total)
    remaining = iter(items)
    try:
        for n_done in range(1, total + 1):
            with report_progress_to(None):
                item = next(remaining)
            yield item
            report(title, n_done, total)
    finally:
        # Closing a runner's generator cancels its pending work. Garbage collection would not do
        # that while a traceback still refers to the generator.
        if isinstance(remaining, Generator):
            remaining.close()
