"""Which end of the whole is good, and what said so."""

from dataclasses import dataclass
from typing import Any, Literal

from rankmi.names import Name, quoted
from rankmi.spelling import option

Reason = Literal["named", "target", "rank", "word", "guess"]
WORDS = {1: "higher", -1: "lower"}
_CLUES = {
    "target": "as the target",
    "rank": "as it holds ranks",
    "word": "from its name",
    "guess": "with no clue",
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
    def claim(self) -> str:
        return f"{WORDS[self.direction]} {quoted(self.name)} is better"

    @property
    def assumption(self) -> str:
        return f"Assumed that {self.claim} ({_CLUES[self.reason]})"

    @property
    def way_to_turn(self) -> str:
        return option(f"{WORDS[-self.direction]}_is_better", self.name)

    @property
    def sentence(self) -> str:
        if self.assumed:
            return f"{self.assumption}; {self.way_to_turn} turns everything."
        return f"Turned so that {self.claim}, as you named."
