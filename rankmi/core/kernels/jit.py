"""The decorators that compile every kernel with numba, and the cache of its machine code."""

import contextlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

from rankmi.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's cache does not notice a change to a function that a kernel calls from another file.
# Each cache entry is therefore named after a checksum of all the files in this package.
_SOURCE_FILES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCE_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCE_FILES))

# Releasing the GIL under a thread pool is as fast as parallel=True. Unlike parallel=True, it is
# safe when several threads call a kernel, and after a fork.
_NUMBA_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba tests every signed index for a negative value, so hot loops cast their indices to unsigned.
unsigned: Callable[[Any], Any] = numba.uint64
# Mixing unsigned and signed integers gives a float in numba, so arithmetic casts them back first.
signed: Callable[[Any], int] = numba.int64


class _ForgivingCache(caching.FunctionCache):
    """A cache whose failures, such as a damaged file or a full disk, only cost a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise any exception.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)


def _raise_jit_disabled(*_: Any) -> None:
    raise InputError(
        "The environment variable NUMBA_DISABLE_JIT is set, but rankmi's kernels run only when "
        "they are compiled. Unset NUMBA_DISABLE_JIT."
    )


def kernel(function: Function) -> Function:
    """Return a function for Python to call, which is compiled on first use and cached on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _raise_jit_disabled)
    function.__qualname__ += f"_{_SOURCE_CHECKSUM:08x}"
    compiled = numba.njit(**_NUMBA_OPTIONS)(function)
    # RuntimeError means that no cache folder is writable. Each process then compiles for itself.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Return a compiled function that only other compiled code can call.

    Reference counting is switched off because it is slow, so the function can neither allocate
    nor return an array.
    """
    decorate = numba.njit(**_NUMBA_OPTIONS, no_cpython_wrapper=True, _nrt=False)
    return cast(Function, decorate(function))


def inlined(function: Function) -> Function:
    """Return a one-line function that numba inlines into its callers.

    As a `helper`, it would be compiled again for each constant argument.
    """
    return cast(Function, numba.njit(inline="always")(function))


def allocator(function: Function) -> Function:
    """Return a `helper` that keeps reference counting, so that it can allocate or return arrays."""
    return cast(Function, numba.njit(**_NUMBA_OPTIONS, no_cpython_wrapper=True)(function))


@contextlib.contextmanager
def notify_when_compiling(callback: Callable[[], None]) -> Iterator[None]:
    """Within this context, call `callback` whenever a kernel is not cached and must be compiled."""

    class CompilationListener(event.Listener):
        def on_start(self, _: Any) -> None:
            callback()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", CompilationListener()):
        yield
