"""Where calls run. Results always come back in the order of the calls, so sums never vary."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from rankmi.errors import InputError

Result = TypeVar("Result")
Calls = Iterable[tuple[Any, ...]]


class Client(Protocol):
    """A `dask.distributed.Client`, named without importing Dask."""

    def scheduler_info(self) -> object: ...


class Runner(Protocol):
    def share(self, value: Any) -> Any:
        """A stand-in for `value`, to pass to many calls while it travels once."""

    def map(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        """`function(*arguments)` for each call, in order."""


@dataclass(frozen=True)
class ThreadRunner:
    n_threads: int

    def share(self, value: Any) -> Any:
        return value

    def map(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        remaining = iter(calls)
        first = list(itertools.islice(remaining, 2))
        every = itertools.chain(first, remaining)
        if self.n_threads == 1 or len(first) < 2:
            yield from itertools.starmap(function, every)
            return
        # A pool per run leaves no thread behind for a fork to inherit.
        pool = ThreadPoolExecutor(self.n_threads, "rankmi")
        pending: deque[Any] = deque()
        try:
            for arguments in every:
                pending.append(pool.submit(function, *arguments))
                if len(pending) > 4 * self.n_threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=not pending, cancel_futures=True)


SERIAL_RUNNER = ThreadRunner(1)


def make_thread_runner(n_jobs: int | None) -> ThreadRunner:
    """`None` and -1 are every core that this process may use, -2 all but one, and so on."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    if n_jobs is None:
        return ThreadRunner(cores)
    if not hasattr(n_jobs, "__index__") or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}.")
    return ThreadRunner(min(n_jobs, 4 * cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1))


def make_runner(n_jobs: int | None, client: Client | None) -> Runner:
    if client is None:
        return make_thread_runner(n_jobs)
    from rankmi.core.engine.cluster import ClusterRunner

    return ClusterRunner(client)
