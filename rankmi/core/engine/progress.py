"""The library never prints: whoever wants progress listens here."""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
ProgressListener = Callable[[str, int, int], None]  # title, steps done, steps in all

_listener: ContextVar[ProgressListener | None] = ContextVar("listener", default=None)


@contextlib.contextmanager
def report_progress_to(listener: ProgressListener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track_progress(items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    """Yield `items`, reporting each as a step. Work done to make an item reports nothing itself."""
    report = _listener.get() or (lambda *_: None)
    report(title, 0, total)
    remaining = iter(items)
    try:
        for done in range(1, total + 1):
            with report_progress_to(None):
                item = next(remaining)
            yield item
            report(title, done, total)
    finally:
        if isinstance(remaining, Generator):  # cancels pending work, though a traceback holds it
            remaining.close()
