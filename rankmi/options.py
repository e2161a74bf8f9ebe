"""An option is a field of a frozen dataclass, with its default and its help.

A public function hands its keywords straight to that class, so editors complete them. Type checkers
need a TypedDict of the same names, which stands beside the class.
"""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, get_args

_DATA = """data : DataFrame, array, path, list of paths or open file
    A row for each thing to rank, and a column for each attribute. polars and Arrow will do."""
_ENTRY = re.compile(r"^(\w+) : .*(?:\n    .*)+", re.MULTILINE)


def describe(function: Callable[..., Any], options: type) -> None:
    """Give `help` every keyword of the function. An entry in its docstring wins."""
    signature = inspect.signature(function)
    own = {name: one for name, one in signature.parameters.items() if one.kind != one.VAR_KEYWORD}
    entries = {"data": _DATA}
    # The function's own options first, and the file's last.
    declared = [name for one in options.__mro__ for name in inspect.get_annotations(one)]
    for option in sorted(fields(options), key=lambda option: declared.index(option.name)):
        _, meaning = get_args(option.type)
        default = inspect.Parameter.empty if option.default is MISSING else option.default
        keyword = inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=default)
        default = own.setdefault(option.name, keyword).default
        usual = "required" if default is inspect.Parameter.empty else f"default {default!r}"
        entries[option.name] = f"{option.name} : {usual}\n{_indented(meaning)}"
    before, returns, after = (inspect.getdoc(function) or "").partition("Returns\n---")
    entries |= {entry[1]: entry[0] for entry in _ENTRY.finditer(before)}
    listing = "\n".join(entries[name] for name in own)
    summary = before.partition("Parameters\n---")[0]
    function.__doc__ = f"{summary}Parameters\n----------\n{listing}\n\n{returns}{after}"
    function.__signature__ = signature.replace(parameters=list(own.values()))  # type: ignore[attr-defined]
    # An unknown keyword's error then names the function that the user called.
    inspect.getattr_static(options, "__init__").__qualname__ = function.__name__


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 92), "    ")


def values_of(options: Any, declaring: type) -> dict[str, Any]:
    """Those of the options that this class declares."""
    return {option.name: getattr(options, option.name) for option in fields(declaring)}


def non_defaults(options: Any, declaring: type) -> dict[str, Any]:
    """As `values_of`, without those that say nothing."""
    defaults = {option.name: option.default for option in fields(declaring)}
    values = values_of(options, declaring)
    return {name: value for name, value in values.items() if not _is_default(value, defaults[name])}


def _is_default(value: object, default: object) -> bool:
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return not default
    return isinstance(value, str | int | float) and value == default
