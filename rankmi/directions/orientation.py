"""Which end of the whole comes first, and what said so."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from rankmi.names import Name, quote_text

Reason = Literal["named", "target", "rank", "word", "none", "guess"]  # a stored basis may guess
DIRECTION_WORDS = {1: "higher", -1: "lower"}
DIRECTION_LABELS = {1: "↑ higher", -1: "↓ lower"}
_RELATIONS = {1: "+ with", -1: "- against", 0: "?"}
_CLUES = {
    "named": "as you named",
    "target": "as it is the target",
    "rank": "as it holds ranks",
    "word": "going by the columns' names",
    "guess": "as the basis assumed",
}


@dataclass(frozen=True)
class Orientation:
    """The column that turned the whole, its direction, and the clue that decided."""

    name: Name
    direction: int
    reason: Reason

    @property
    def assumed(self) -> bool:
        return self.reason != "named"

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": str(self.name),
            "direction": self.direction,
            "assumed": self.assumed,
            "reason": self.reason,
        }

    @property
    def description(self) -> str:
        name = quote_text(self.name)
        if self.reason == "none":
            return f"Directions are with or against {name}: nothing says which end comes first."
        return f"{self.statement}, {_CLUES[self.reason]}."

    @property
    def statement(self) -> str:
        return f"{DIRECTION_WORDS[self.direction].capitalize()} {quote_text(self.name)} comes first"


def format_directions(
    directions: Iterable[Any], is_settled: Iterable[Any], top_sign: int
) -> list[str]:
    """Higher or lower where something says which comes first; else with or against the top."""
    pairs = zip(directions, is_settled, strict=True)
    return [
        DIRECTION_LABELS[sign] if known else _RELATIONS[sign * top_sign] for sign, known in pairs
    ]
