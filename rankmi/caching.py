"""A property that is computed when it is first needed, and kept."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """`cached_property` without Python 3.11's class-wide lock, which makes threads take turns."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, _: type) -> Value:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
