"""What rankmi's own files share. They are JSON with a format version, and loading runs no code."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rankmi import __version__
from rankmi.errors import InputError
from rankmi.files import FileKind, FilePath, check_destination, write_atomically

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class FileFormat:
    kind: FileKind
    version: int  # the one that is written; all earlier ones are read

    def save(self, content: dict[str, Any], path: FilePath) -> None:
        header = {
            "format": f"rankmi-{self.kind}",
            "format_version": self.version,
            "rankmi_version": __version__,
        }
        check_destination(path, self.kind)
        text = json.dumps(
            header | content, ensure_ascii=False, allow_nan=False, indent=1, default=str
        )
        write_atomically(path, [text.encode(), b"\n"])

    def load(self, path: FilePath, parse: Callable[[dict[str, Any]], Loaded]) -> Loaded:
        """`parse` may fail in any way on a damaged document."""
        try:
            document = json.loads(Path(path).read_bytes())
            require_valid(document["format"] == f"rankmi-{self.kind}", "format")
            version = document["format_version"]
            require_valid(isinstance(version, int) and version >= 1, "format_version")
            if version <= self.version:
                return parse(document)
        except OSError as error:
            raise InputError(
                f"Cannot read the {self.kind} file {path}: {error.strerror}."
            ) from None
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(
                f"{path} is damaged, or is not a rankmi {self.kind} file: {cause}."
            ) from None
        raise InputError(
            f"{path} is in {self.kind} format {version}, newer than this rankmi reads "
            f"({self.version}). Upgrade rankmi."
        )


def parse_finite_array(values: Any, key: str, *shape: int) -> NDArray[np.float64]:
    array = np.array(values, float)
    require_valid(array.shape == shape and np.isfinite(array).all(), key)
    return array


def require_valid(holds: object, key: str) -> None:
    if not holds:
        raise ValueError(f"its {key!r} is not valid")
