"""The type annotation for NumPy arrays. Docstrings give each array's shape and meaning."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
