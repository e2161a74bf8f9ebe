"""A cached property that threads can compute in parallel."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """A property that is computed on first access and then stored on the instance.

    In Python 3.11, `functools.cached_property` holds one lock for all instances of a class, so
    threads that work on different instances wait for each other. This version takes no lock.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, _: type) -> Value:
        value = self._compute(instance)
        # The instance's own entry hides this descriptor, so later accesses do not come here.
        instance.__dict__[self._compute.__name__] = value
        return value
