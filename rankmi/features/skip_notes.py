"""Tell the user which numeric columns were skipped on a guess, and how to keep them."""

from typing import Literal

from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text

_MAX_NAMES = 6

# What a column that is skipped for each reason seems to be, in the singular and in the plural.
_DESCRIPTIONS = {
    "identifier": ("an identifier or a row number", "identifiers or row numbers"),
    "published": ("a published rank or total", "published ranks or totals"),
}


def describe_skipped(names: list[Name], reason: Literal["identifier", "published"]) -> list[str]:
    """Return one note on all the columns that are skipped for a reason, or none if none is."""
    if not names:
        return []
    singular, plural = _DESCRIPTIONS[reason]
    if len(names) == 1:
        return [
            f"Column {quote_text(names[0])} is not used as a feature, because it seems to be "
            f"{singular}. To use it, add {format_option('keep', names[0])}."
        ]
    return [
        f"Columns {quote_list(names, _MAX_NAMES)} are not used as features, because they seem to "
        f"be {plural}. To use one, name it, as in {format_option('keep', names[0])}."
    ]
