"""Let a pipe or an open file, which gives its bytes only once, be loaded a second time."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from rankmi.files import temporary_folder


class _Copies(NamedTuple):
    folder: Path
    paths: dict[int, Path]  # by the identity of the input, since an open file may not be hashable


_copies: ContextVar[_Copies | None] = ContextVar("copies", default=None)


@contextlib.contextmanager
def keep_piped_inputs() -> Iterator[None]:
    """Keep the copy of each pipe and open file on disk until the block ends."""
    with temporary_folder() as folder:
        token = _copies.set(_Copies(folder, {}))
        try:
            yield
        finally:
            _copies.reset(token)


def copy_piped_input(piped: object, save: Callable[[Path], Path], temp_folder: Path) -> Path:
    """Return the path of a copy of the input. `save` writes one, unless one has been kept."""
    copies = _copies.get()
    if copies is None:
        return save(temp_folder / "piped")
    if id(piped) not in copies.paths:
        copies.paths[id(piped)] = save(copies.folder / f"piped-{len(copies.paths)}")
    return copies.paths[id(piped)]
