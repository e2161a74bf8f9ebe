"""Turn the arguments of a public function into option objects.

Every public function spells out its keywords, so that editors and `help` show them. It collects
them in a dictionary, from which each options class takes the fields that it declares.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

Arguments = Mapping[str, Any]


def collect_arguments(parameters: Arguments) -> dict[str, Any]:
    """Return a function's options by keyword, given its `locals()` before any other statement.

    A `RandomState` is replaced by one seed drawn from it, so that the result can record the seed.
    """
    arguments = {name: value for name, value in parameters.items() if name not in ("data", "path")}
    if isinstance(arguments.get("random_state"), np.random.RandomState):
        arguments["random_state"] = int(arguments["random_state"].randint(2**31))
    return arguments


def fill_defaults(function: Callable[..., Any], given: Arguments) -> dict[str, Any]:
    """Return the options that `function` would collect if it were called with these keywords."""
    bound = inspect.signature(function).bind_partial(**given)
    bound.apply_defaults()
    return collect_arguments(bound.arguments)


def take_fields(options_class: type, arguments: Arguments) -> dict[str, Any]:
    """Return those of the arguments that are fields of the dataclass."""
    names = [field.name for field in fields(options_class)]
    return {name: arguments[name] for name in names if name in arguments}


def find_changed_fields(options: Any) -> list[str]:
    """Return the names of a dataclass's fields that do not have their default value."""
    return [
        field.name
        for field in fields(options)
        if not _is_default(getattr(options, field.name), field.default)
    ]


def find_changed_arguments(function: Callable[..., Any], arguments: Arguments) -> list[str]:
    """Return the keywords of `function` to which the arguments give other than the default."""
    defaults = fill_defaults(function, {})
    return [name for name, default in defaults.items() if not _is_default(arguments[name], default)]


def _is_default(value: object, default: object) -> bool:
    # None and an empty collection both mean "not given". Arrays cannot be compared with ==.
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return not default
    return isinstance(value, str | int | float) and value == default
