"""The same calls on a Dask cluster."""

import contextlib
import importlib.metadata
import itertools
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from rankmi import __version__
from rankmi.errors import InputError, require_extra

Result = TypeVar("Result")
_PATIENCE_SECONDS = 5
# for one to start, or to come back
_WORKER_SECONDS = 15
_WORKER_SECONDS_IF_ADAPTIVE = 600


@contextlib.contextmanager
def connect_to_scheduler(address: str) -> Iterator[Any]:
    """A client of our own, closed at the end."""
    require_extra("dask")
    import distributed

    connect: Callable[..., Any] = distributed.Client
    try:
        client = connect(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        if address.startswith("tls://") and not isinstance(error, OSError):
            raise InputError(
                f"{address} needs certificates: set distributed.comm.tls in Dask's configuration."
            ) from None
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client


def _identity(value: Any) -> Any:
    return value


class ClusterRunner:
    """Runs on the caller's client, and never closes it."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "submit") or not hasattr(client, "scheduler_info"):
            raise InputError("client must be a Dask Client. For a cluster, pass Client(cluster).")
        if client.status != "running":
            raise InputError("The Dask client is closed.")
        self._client = client
        # An adaptive cluster starts a worker only for a task, and keeps it while a result is held.
        self._first_task = client.submit(int, pure=False)
        self._wait_for([self._first_task], "has no workers. Start one: dask worker")
        # A library function, since a worker without rankmi could not load one of ours.
        version = importlib.metadata.version
        for worker, theirs in client.run(version, "rankmi", on_error="return").items():
            if theirs != __version__:
                found = f"rankmi {theirs}" if isinstance(theirs, str) else "no rankmi"
                raise InputError(
                    f"The Dask worker {worker} has {found}. "
                    f"Install rankmi {__version__} on every worker."
                )
        self._slots = max(sum(client.nthreads().values()), 1)

    def _wait_for(self, futures: list[Any], complaint: str) -> None:
        """Polled, as Ctrl-C within `gather` makes Dask log a traceback."""
        is_adaptive = getattr(self._client.cluster, "_adaptive", None) is not None
        patience = _WORKER_SECONDS_IF_ADAPTIVE if is_adaptive else _WORKER_SECONDS
        last_seen = time.monotonic()
        while not all(future.done() for future in futures):
            time.sleep(0.02)
            waited = time.monotonic() - last_seen
            if waited > 1 and self._client.nthreads():
                last_seen = time.monotonic()
            elif waited > patience:
                raise InputError(f"The Dask cluster {complaint}")

    def share(self, value: Any) -> Any:
        # Sent as a task, not scattered: the scheduler can then remake it when a worker dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # one long column passes 10 MB
            return self._client.submit(_identity, value, pure=False)

    def map(
        self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        remaining = iter(calls)
        name = f"rankmi-{uuid.uuid4().hex}"
        pending: deque[list[Any]] = deque()
        try:
            # Batches keep the scheduler's messages few; a window of them bounds memory.
            for turn in itertools.count():
                if batch := list(itertools.islice(remaining, 4 * self._slots)):
                    keys = [(name, turn, place) for place in range(len(batch))]
                    arguments = zip(*batch, strict=True)
                    pending.append(self._client.map(function, *arguments, key=keys, priority=-turn))
                if not pending:
                    return
                if not batch or len(pending) > 2:
                    self._wait_for(pending[0], "has lost all its workers.")
                    yield from self._client.gather(pending[0])
                    pending.popleft()
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise InputError(f"The Dask cluster dropped the work: {error}") from None
        finally:
            if pending and self._client.status == "running":
                self._client.cancel([future for futures in pending for future in futures])
