"""A runner that sends the engine's calls to a Dask cluster."""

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

_CONNECT_TIMEOUT_SECONDS = 5
# How long a cluster may have no workers, before rankmi stops waiting for one to start or return.
_WORKER_TIMEOUT_SECONDS = 15
_ADAPTIVE_WORKER_TIMEOUT_SECONDS = 600
_POLL_SECONDS = 0.02
_WORKER_CHECK_SECONDS = 1

# Sending calls in batches keeps the scheduler's messages few, and limiting the number of batches
# that are pending bounds the memory that their results take.
_BATCH_CALLS_PER_THREAD = 4
_MAX_PENDING_BATCHES = 2


@contextlib.contextmanager
def connect_to_scheduler(address: str) -> Iterator[Any]:
    """Yield a new Dask client for the scheduler at `address`, and close it afterwards."""
    require_extra("dask")
    import distributed

    connect: Callable[..., Any] = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
        if address.startswith("tls://") and not isinstance(error, OSError):
            raise InputError(
                f"The Dask scheduler at {address} needs TLS certificates. "
                "Set distributed.comm.tls in Dask's configuration."
            ) from None
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client


def _identity(value: Any) -> Any:
    return value


class ClusterRunner:
    """A `Runner` that uses the caller's Dask client, and never closes it."""

    def __init__(self, client: Any) -> None:
        if not hasattr(client, "submit") or not hasattr(client, "scheduler_info"):
            raise InputError(
                "client must be a Dask Client. If you have a cluster, pass Client(cluster)."
            )
        if client.status != "running":
            raise InputError("The Dask client is closed. Pass a client that is still running.")
        self._client = client
        # An adaptive cluster starts a worker only when it has a task, and keeps that worker for as
        # long as someone holds the task's result.
        self._keep_alive_task = client.submit(int, pure=False)
        self._wait_for(
            [self._keep_alive_task],
            "The Dask cluster has no workers. Start one with the command: dask worker",
        )
        self._check_worker_versions()
        self._n_threads = max(sum(client.nthreads().values()), 1)

    def _check_worker_versions(self) -> None:
        """Raise an error unless every worker has this version of rankmi."""
        # This must be a library function, because a worker without rankmi cannot load one of ours.
        get_version = importlib.metadata.version
        versions = self._client.run(get_version, "rankmi", on_error="return")
        for worker, version in versions.items():
            if version != __version__:
                found = f"has rankmi {version}" if isinstance(version, str) else "has no rankmi"
                raise InputError(
                    f"The Dask worker {worker} {found}. "
                    f"Install rankmi {__version__} on every worker."
                )

    def _wait_for(self, futures: list[Any], no_workers_message: str) -> None:
        """Wait until the futures are done, or raise an error if no worker is left to run them.

        This polls, because Ctrl-C inside `Client.gather` makes Dask log a traceback.
        """
        is_adaptive = getattr(self._client.cluster, "_adaptive", None) is not None
        timeout = _ADAPTIVE_WORKER_TIMEOUT_SECONDS if is_adaptive else _WORKER_TIMEOUT_SECONDS
        worker_last_seen = time.monotonic()
        while not all(future.done() for future in futures):
            time.sleep(_POLL_SECONDS)
            elapsed = time.monotonic() - worker_last_seen
            if elapsed > _WORKER_CHECK_SECONDS and self._client.nthreads():
                worker_last_seen = time.monotonic()
            elif elapsed > timeout:
                raise InputError(no_workers_message)

    def share(self, value: Any) -> Any:
        """Send `value` to the cluster once, and return a future that calls can take instead."""
        # Scattered data is lost when its worker dies, whereas the scheduler can run a task again.
        with warnings.catch_warnings():
            # A single long column is enough to pass the 10 MB at which Dask warns.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_identity, value, pure=False)

    def map(
        self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Yield `function(*arguments)` for each call, in the order of the calls."""
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        remaining = iter(calls)
        key_prefix = f"rankmi-{uuid.uuid4().hex}"
        batch_size = _BATCH_CALLS_PER_THREAD * self._n_threads
        pending: deque[list[Any]] = deque()
        try:
            for batch_index in itertools.count():
                batch = list(itertools.islice(remaining, batch_size))
                if batch:
                    keys = [(key_prefix, batch_index, index) for index in range(len(batch))]
                    arguments = zip(*batch, strict=True)
                    pending.append(
                        self._client.map(function, *arguments, key=keys, priority=-batch_index)
                    )
                if not pending:
                    return
                if not batch or len(pending) > _MAX_PENDING_BATCHES:
                    self._wait_for(pending[0], "The Dask cluster has lost all its workers.")
                    yield from self._client.gather(pending[0])
                    pending.popleft()
        except (KilledWorker, FutureCancelledError, OSError) as error:
            raise InputError(f"The Dask cluster could not finish the work: {error}") from None
        finally:
            if pending and self._client.status == "running":
                self._client.cancel([future for futures in pending for future in futures])
