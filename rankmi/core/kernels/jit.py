"""How every kernel is compiled."""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

from rankmi.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

# numba misses a change to a callee in another file, so cache entries are named after all of them.
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))

# nogil under a thread pool is as fast as parallel=True, and survives other threads and forks.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# Signed indices cost a wrap-around test on every access, so hot loops index with this type.
unsigned: Callable[[Any], Any] = numba.uint64
signed: Callable[[Any], int] = numba.int64  # numba makes a float of unsigned plus signed


class _ForgivingCache(caching.FunctionCache):
    """A cache that is damaged, or on a full disk, only costs the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)


def _refuse(*_: Any) -> None:
    raise InputError("rankmi's kernels only run compiled. Unset NUMBA_DISABLE_JIT.")


def kernel(function: Function) -> Function:
    """Compile on the first call from Python, and keep the machine code on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse)
    function.__qualname__ += f"_{_DIGEST:08x}"
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no writable cache folder: compile in each process
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, which is slow."""
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True, _nrt=False)(function))


def inlined(function: Function) -> Function:
    """As `helper`, for one line, which would be compiled anew for each constant argument."""
    return cast(Function, numba.njit(inline="always")(function))


def allocator(function: Function) -> Function:
    """As `helper`, for a function that makes or returns an array."""
    return cast(Function, numba.njit(**_OPTIONS, no_cpython_wrapper=True)(function))


@contextlib.contextmanager
def notify_when_compiling(callback: Callable[[], None]) -> Iterator[None]:
    """Call back whenever a kernel is not in the cache."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            callback()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
