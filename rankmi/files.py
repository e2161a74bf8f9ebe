"""Files are written whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from rankmi.errors import InputError

FilePath = str | os.PathLike[str]


def check_destination(path: FilePath, *inputs: object) -> None:
    """Refuse, before any work, a path that cannot be written or that is one of the inputs."""
    target = Path(path)
    for source in inputs:
        if isinstance(source, str | os.PathLike):
            with contextlib.suppress(OSError):
                if target.samefile(source):
                    raise InputError(f"{path} is the input; choose another name for the output.")
    if os.path.isdir(target):
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")


def write_whole(path: FilePath, content: Iterable[bytes]) -> None:
    """Replace `path` in one step, so that a failure or an interrupt leaves an older file whole."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".rankmi-{secrets.token_hex(6)}"
    try:
        is_device = os.path.exists(path) and not os.path.isfile(path)  # or a pipe: never replaced
        with open(path if is_device else draft, "wb") as file:
            file.writelines(content)
        if is_device:
            return
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
