"""The column that decides which end of a selection or ranking is better, and how to word that."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from rankmi.names import Name, quote_list, quote_text

# Only stored bases have the reasons "rank", "word" and "guess".
Reason = Literal["named", "target", "none", "rank", "word", "guess"]

DIRECTION_WORDS = {1: "higher", -1: "lower"}
DIRECTION_LABELS = {1: "↑ higher", -1: "↓ lower"}

_RELATIVE_LABELS = {1: "+", -1: "-", 0: "?"}
_REASON_CLAUSES = {
    "named": "as you specified",
    "target": "because it is the target",
    "rank": "because it holds ranks",
    "word": "judging by the column names",
    "guess": "as the basis assumed",
}


@dataclass(frozen=True)
class Orientation:
    """The column whose direction orients all the others, and why it has that direction."""

    name: Name
    direction: int
    reason: Reason
    # The classes of a class target, the largest first. Of two, the second counts as the higher.
    classes: tuple[str, ...] = ()

    @property
    def assumed(self) -> bool:
        """Whether the direction comes from anything other than the user's naming it."""
        return self.reason != "named"

    def to_dict(self) -> dict[str, Any]:
        """Return the orientation as it appears in JSON."""
        fields = {
            "name": str(self.name),
            "direction": self.direction,
            "assumed": self.assumed,
            "reason": self.reason,
        }
        return fields | {"classes": list(self.classes)} if self.classes else fields

    @property
    def statement(self) -> str:
        """The direction in words, as in "Lower 'crime' is better"."""
        return f"{DIRECTION_WORDS[self.direction].capitalize()} {quote_text(self.name)} is better"

    @property
    def description(self) -> str:
        """A sentence that gives the direction and its reason."""
        if len(self.classes) > 2:
            return (
                f"The features have no direction, because the target has {len(self.classes)} "
                f"unordered classes: {quote_list(self.classes)}."
            )
        if self.classes:
            larger, smaller = map(quote_text, self.classes)
            return (
                f"+ and - show whether a feature is higher or lower in {smaller} than in {larger}."
            )
        if self.reason == "none":
            return f"+ and - show whether a feature rises or falls with {quote_text(self.name)}."
        return f"{self.statement}, {_REASON_CLAUSES[self.reason]}."


def format_directions(signs: Iterable[Any], is_known: Iterable[Any], top_sign: int) -> list[str]:
    """Return "↑ higher" or "↓ lower" for each known direction, and + or - for each relative one."""
    return [
        DIRECTION_LABELS[sign] if known else _RELATIVE_LABELS[sign * top_sign]
        for sign, known in zip(signs, is_known, strict=True)
    ]
