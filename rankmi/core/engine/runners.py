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
class Threads:
    count: int

    def share(self, value: Any) -> Any:
        return value

    def map(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        remaining = iter(calls)
        first = list(itertools.islice(remaining, 2))
        every = itertools.chain(first, remaining)
        if self.count == 1 or len(first) < 2:
            yield from itertools.starmap(function, every)
            return
        # A pool per run leaves no thread behind for a fork to inherit.
        pool = ThreadPoolExecutor(self.count, "rankmi")
        pending: deque[Any] = deque()
        try:
            for arguments in every:
                pending.append(pool.submit(function, *arguments))
                if len(pending) > 4 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=not pending, cancel_futures=True)


INLINE = Threads(1)


def threads(n_jobs: int | None) -> Threads:
    """`None` and -1 are every core that this process may use, -2 all but one, and so on."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    if n_jobs is None:
        return Threads(cores)
    if not hasattr(n_jobs, "__index__") or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}.")
    return Threads(min(n_jobs, 4 * cores) if n_jobs > 0 else max(cores + 1 + n_jobs, 1))


def runner_for(n_jobs: int | None, client: Client | None) -> Runner:
    if client is None:
        return threads(n_jobs)
    from rankmi.core.engine.cluster import Cluster

    return Cluster(client)
