"""Runners, which execute a stream of function calls on threads or on a Dask cluster.

Results always come back in the order of the calls. Floating-point sums of them are therefore the
same for any number of threads or workers.
"""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from rankmi.errors import InputError

Result = TypeVar("Result")
Calls = Iterable[tuple[Any, ...]]  # Each call is a tuple of positional arguments.

_MAX_PENDING_CALLS_PER_THREAD = 4  # This keeps the threads busy, with few results in memory.
_MAX_THREADS_PER_CORE = 4


class Client(Protocol):
    """The type of a `dask.distributed.Client`, declared here to avoid importing Dask."""

    def scheduler_info(self) -> object: ...


class Runner(Protocol):
    """The interface that `ThreadRunner` and `cluster.ClusterRunner` share."""

    def share(self, value: Any) -> Any:
        """Return a handle that many calls can take instead of `value`, which is sent only once."""

    def map(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        """Yield `function(*arguments)` for each call, in the order of the calls."""


@dataclass(frozen=True)
class ThreadRunner:
    """A `Runner` that uses `n_threads` threads of this process."""

    n_threads: int

    def share(self, value: Any) -> Any:
        """Return `value` itself, since threads share their memory."""
        return value

    def map(self, function: Callable[..., Result], calls: Calls) -> Iterator[Result]:
        """Yield `function(*arguments)` for each call, in the order of the calls."""
        # Look ahead by two calls, because a single call is not worth starting a thread for.
        remaining = iter(calls)
        first_calls = list(itertools.islice(remaining, 2))
        all_calls = itertools.chain(first_calls, remaining)
        if self.n_threads == 1 or len(first_calls) < 2:
            yield from itertools.starmap(function, all_calls)
            return

        # Each run has its own pool, so that no thread is left behind for a fork to inherit.
        pool = ThreadPoolExecutor(self.n_threads, thread_name_prefix="rankmi")
        pending: deque[Any] = deque()
        try:
            for arguments in all_calls:
                pending.append(pool.submit(function, *arguments))
                if len(pending) > _MAX_PENDING_CALLS_PER_THREAD * self.n_threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            # Calls are still pending only after an error or Ctrl-C, which should not have to wait.
            pool.shutdown(wait=not pending, cancel_futures=True)


SERIAL_RUNNER = ThreadRunner(1)


def make_thread_runner(n_jobs: int | None) -> ThreadRunner:
    """Return a runner with `n_jobs` threads.

    None and -1 mean every core that this process may use, -2 means all but one, and so on.
    """
    get_affinity = getattr(os, "sched_getaffinity", None)
    n_cores = len(get_affinity(0)) if get_affinity else os.cpu_count() or 1
    if n_jobs is None:
        return ThreadRunner(n_cores)
    if not hasattr(n_jobs, "__index__") or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}.")
    if n_jobs > 0:
        return ThreadRunner(min(n_jobs, _MAX_THREADS_PER_CORE * n_cores))
    return ThreadRunner(max(n_cores + 1 + n_jobs, 1))


def make_runner(n_jobs: int | None, client: Client | None) -> Runner:
    """Return a runner on the Dask client if there is one, and otherwise on `n_jobs` threads."""
    if client is None:
        return make_thread_runner(n_jobs)
    from rankmi.core.engine.cluster import ClusterRunner

    return ClusterRunner(client)
