"""Public functions take keywords; the code behind them takes one frozen object of options."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Options:
    keywords: Mapping[str, Any] = field(default_factory=dict)  # of the call, for its provenance

    @classmethod
    def of(cls, keywords: Mapping[str, Any], **others: Any) -> Self:
        """From a function's `locals()`. Those keywords that are no options are only recorded."""
        names = {option.name for option in fields(cls)}
        options = {name: value for name, value in keywords.items() if name in names}
        recorded = {name: value for name, value in keywords.items() if name != "data"}
        return cls(keywords=recorded, **options | others)


def values_of(options: Any, declaring: type) -> dict[str, Any]:
    """Those of the options that this class declares."""
    names = (option.name for option in fields(declaring) if option.name != "keywords")
    return {name: getattr(options, name) for name in names}


def non_defaults(options: Any, declaring: type) -> dict[str, Any]:
    """As `values_of`, without those that say nothing."""
    defaults = {option.name: option.default for option in fields(declaring)}
    values = values_of(options, declaring)
    return {name: value for name, value in values.items() if not _is_default(value, defaults[name])}


def _is_default(value: object, default: object) -> bool:
    if value is None or (isinstance(value, list | tuple | dict) and not value):
        return not default
    return isinstance(value, str | int | float) and value == default
