"""Callbacks that convert the text of a flag to the value that the library's keyword takes.

click passes each callback its context and its parameter, which none of these needs.
"""

import csv
import re
from typing import Any

import click

# This matches `cost<=10` or `cost<10`. The value of the latter may hold no `=`, so that a condition
# such as `a<b=x` tests the column `a<b` for equality.
_COMPARISON = re.compile(r"([^=]+)([<>]=)(.+)|([^=]+)([<>])([^=]+)")


def parse_k(
    _context: Any, _parameter: Any, text: str | None, words: tuple[str, ...] = ("auto", "all")
) -> int | str | None:
    """Return the value of `-k`: a positive integer, one of `words`, or None if it was not given."""
    if text is None:
        return None
    if text.lower() in words:
        return text.lower()
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(
            f"k must be a whole number of at least 1, {' or '.join(words)}, not {text!r}."
        )
    return int(text)


def parse_conditions(
    _context: Any, _parameter: Any, texts: tuple[str, ...]
) -> dict[str, list[str]]:
    """Return the conditions of `--where` or `--where-not`.

    For example, `year=2020` and `cost<=10` give `{"year": ["2020"], "cost <=": ["10"]}`.
    """
    conditions: dict[str, list[str]] = {}
    for text in texts:
        if comparison := _COMPARISON.fullmatch(text):
            name, operator, value = filter(None, comparison.groups())
            key = f"{name.strip()} {operator}"
        else:
            key, value = _split_assignment(text, example="year=2020")
        conditions.setdefault(key, []).append(value.strip())
    return conditions


def parse_order(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the levels that `--order` gives for each column, from the lowest to the highest.

    The levels are read as a line of CSV, so a level that holds a comma goes in double quotes.
    """
    orders = {}
    for text in texts:
        name, level_list = _split_assignment(text, example="risk=low,mid,high")
        levels = next(csv.reader([level_list], skipinitialspace=True))
        orders[name] = [level.strip() for level in levels]
    return orders


def parse_aliases(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> dict[str, str]:
    """Return the new label that `--alias` gives to each old one."""
    aliases: dict[str, str] = {}
    for text in texts:
        if "=" not in text[1:]:
            raise click.BadParameter(
                f"{text!r} needs a label, then =, then its new label, as in Burma=Myanmar."
            )
        old, new = _split_assignment(text, example="Burma=Myanmar")
        if aliases.setdefault(old, new) != new:
            raise click.BadParameter(f"{old!r} is given two new labels. Remove one of them.")
    return aliases


def parse_weights(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> dict[str, float | str]:
    """Return the weight that `--weight` gives each name: a number, or a share such as "40%"."""
    weights: dict[str, float | str] = {}
    for text in texts:
        name, _, value = map(str.strip, text.rpartition("="))
        weight = _to_number_if_possible(value)
        if not name or (isinstance(weight, str) and "%" not in weight):
            raise click.BadParameter(
                f"{text!r} needs a column, then =, then a weight, as in income=2 or price=40%."
            )
        weights[name] = weight
    return weights


def parse_number_or_text(_context: Any, _parameter: Any, text: str | None) -> float | str | None:
    """Return the text as a number if it is one, and otherwise unchanged."""
    return None if text is None else _to_number_if_possible(text)


def _to_number_if_possible(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _split_assignment(text: str, example: str) -> tuple[str, str]:
    """Split `COL=VALUE` at the first `=`, except that a column's name may start with one."""
    index = text.find("=", 1)
    if index < 0:
        raise click.BadParameter(f"{text!r} needs a column, then =, then a value, as in {example}.")
    return text[:index].strip(), text[index + 1 :].strip()
