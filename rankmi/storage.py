"""Save and load rankmi's own files: models and bases.

Both are JSON documents with a format name and a version, so loading one never runs code.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rankmi import __version__
from rankmi.errors import InputError
from rankmi.file_kinds import FileKind
from rankmi.files import FilePath, check_destination, write_atomically

Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class FileFormat:
    """One of rankmi's file formats.

    Attributes
    ----------
    kind : str
        What the file holds: "model" or "basis".
    version : int
        The format version that is written. This and all earlier versions can be read.
    """

    kind: FileKind
    version: int

    def save(self, content: dict[str, Any], path: FilePath) -> None:
        """Write the content to `path`, after a header that names the format and its version."""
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
        """Read the file, check its header, and return what `parse` makes of the document.

        `parse` need not guard against absent keys or wrong types. The exceptions that they cause
        are reported as an `InputError` that says the file is damaged.
        """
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
            if isinstance(error, KeyError):
                cause = f"it has no field {error}"
            else:
                cause = str(error).rstrip(".")
            raise InputError(
                f"{path} is damaged, or is not a rankmi {self.kind} file: {cause}."
            ) from None
        # This is raised outside the `try`, which would report an InputError as damage.
        raise InputError(
            f"{path} uses version {version} of the {self.kind} format, which is newer than this "
            f"release of rankmi can read (up to version {self.version}). Upgrade rankmi."
        )


def parse_finite_array(values: Any, key: str, *shape: int) -> NDArray[np.float64]:
    """Return the field `key` as an array of floats, which must be finite and have this shape."""
    array = np.array(values, float)
    require_valid(array.shape == shape and np.isfinite(array).all(), key)
    return array


def require_valid(is_valid: object, key: str) -> None:
    """Unless `is_valid` is true, raise the error by which `FileFormat.load` names a bad field."""
    if not is_valid:
        raise ValueError(f"its field {key!r} is not valid")
