"""Public functions take keywords; the code behind them takes one frozen object of options.

An option is declared once, as a field of a dataclass with an entry in that class's docstring.
`takes` makes the fields a function's parameters, for `help`, for type checkers and for calls.
"""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any, ParamSpec, Protocol, TypeVar, cast

Fields = ParamSpec("Fields")
Options = TypeVar("Options")
Data = TypeVar("Data", contravariant=True)
Value = TypeVar("Value", covariant=True)

_ENTRY = re.compile(r"^(\w+) : .*(?:\n    .*)+", re.MULTILINE)
_DATA = """data : DataFrame, array, path or open file
    A row for each thing to rank, and a column for each attribute. polars and Arrow will do."""


class PublicFunction(Protocol[Data, Fields, Value]):
    def __call__(self, data: Data, *args: Fields.args, **kwargs: Fields.kwargs) -> Value: ...


def takes(
    options_class: Callable[Fields, Options],
) -> Callable[[Callable[[Data, Options], Value]], PublicFunction[Data, Fields, Value]]:
    """Turn `function(data, options)` into `function(data, <the fields of options_class>)`.

    The line `{parameters}` in its docstring becomes the list of them.
    """

    def decorate(function: Callable[[Data, Options], Value]) -> PublicFunction[Data, Fields, Value]:
        own = inspect.signature(function)
        first = next(iter(own.parameters.values()))
        others = inspect.signature(options_class).parameters.values()
        signature = own.replace(parameters=[first, *others])

        @functools.wraps(function)
        def public(*args: Any, **kwargs: Any) -> Value:
            try:
                given = signature.bind(*args, **kwargs).arguments
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(given.pop(first.name), cast(Any, options_class)(**given))

        entries = _entries(cast(type, options_class))
        listing = "\n".join(entries.get(name, name) for name in signature.parameters)
        public.__doc__ = (inspect.getdoc(function) or "").replace("{parameters}", listing)
        public.__signature__ = signature  # type: ignore[attr-defined]
        return public

    return decorate


def values_of(options: Any, options_class: type) -> dict[str, Any]:
    """Those of the options that this class declares."""
    return {field.name: getattr(options, field.name) for field in fields(options_class)}


def non_defaults(options: Any, options_class: type) -> dict[str, Any]:
    """As `values_of`, without those that say nothing."""
    defaults = {field.name: field.default for field in fields(options_class)}
    return {
        key: value
        for key, value in values_of(options, options_class).items()
        if not _is_default(value, defaults[key])
    }


def _is_default(value: object, default: object) -> bool:
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return not default
    return isinstance(value, str | int | float) and value == default


def _entries(options_class: type) -> dict[str, str]:
    """The numpydoc entry of each field, a subclass's replacing its parent's."""
    texts = [inspect.cleandoc(base.__doc__ or "") for base in reversed(options_class.__mro__)]
    return {entry[1]: entry[0] for text in [_DATA, *texts] for entry in _ENTRY.finditer(text)}
