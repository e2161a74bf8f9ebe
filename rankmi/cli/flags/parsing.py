"""Callbacks that parse the values of flags."""

import csv
import re
from typing import Any

import click

_COMPARISON = re.compile(r"([^=]+)([<>]=)(.+)|([^=]+)([<>])([^=]+)")


def parse_k(_: Any, __: Any, text: str | None) -> int | str | None:
    if text is None or text.lower() in ("auto", "all"):
        return text and text.lower()
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(
            f"k must be a whole number of at least 1, auto or all, not {text!r}."
        )
    return int(text)


def _assignments(texts: tuple[str, ...]) -> list[tuple[str, str]]:
    """Split at the first `=` that is not the first character."""
    for text in texts:
        if "=" not in text[1:]:
            raise click.BadParameter(f"{text!r} needs a column, then =, then a value.")
    return [(text[: (at := text.index("=", 1))].strip(), text[at + 1 :].strip()) for text in texts]


def parse_conditions(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for text in texts:
        if comparison := _COMPARISON.fullmatch(text):
            name, sign, value = filter(None, comparison.groups())
            key = f"{name.strip()} {sign}"
        else:
            ((key, value),) = _assignments((text,))
        conditions.setdefault(key, []).append(value.strip())
    return conditions


def parse_order(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, list[str]]:
    """A level that holds a comma stands in quotes, as in a CSV file."""
    return {
        name: [level.strip() for level in next(csv.reader([text], skipinitialspace=True))]
        for name, text in _assignments(texts)
    }


def parse_weights(_: Any, __: Any, texts: tuple[str, ...]) -> dict[str, float | str]:
    weights: dict[str, float | str] = {}
    for text in texts:
        name, _, value = map(str.strip, text.rpartition("="))
        weight = parse_number_or_text(None, None, value)
        if not name or weight is None or (isinstance(weight, str) and "%" not in weight):
            raise click.BadParameter(
                "write a column, then =, then a weight: income=2 or price=40%."
            )
        weights[name] = weight
    return weights


def parse_number_or_text(_: Any, __: Any, text: str | None) -> float | str | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        return text
