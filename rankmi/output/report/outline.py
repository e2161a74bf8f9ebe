"""The index as its reader meets it: titles, with attributes under their groups."""

from collections.abc import Iterator
from dataclasses import dataclass

from rankmi.core.ties import best_first
from rankmi.directions.orientation import WORDS
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import Indicator, title_of


@dataclass(frozen=True)
class Part:
    """An attribute or a group that counts."""

    node: int
    name: str
    title: str  # with any "per"
    unit: str | None
    direction: int  # 0 for a group
    share: float  # of the whole weight
    depth: int
    members: list["Part"]

    @property
    def good_end(self) -> str:
        return f"{WORDS[self.direction]} comes first"

    @property
    def note(self) -> str:
        return "; ".join(filter(None, [self.unit, f"{WORDS[self.direction]} first"]))


def parts_of(formula: Formula) -> list[Part]:
    scorer = formula.scorer
    nodes = formula.nodes

    def within(group: int, depth: int) -> list[Part]:
        members = scorer.members[group]
        members = members[scorer.shares[members] > 0]
        return [part(node, depth) for node in members[best_first(scorer.shares[members])].tolist()]

    def part(node: int, depth: int) -> Part:
        one = nodes[node]
        share = float(scorer.shares[node])
        if not isinstance(one, Indicator):
            return Part(
                node, str(one.name), title_of(one), None, 0, share, depth, within(node, depth + 1)
            )
        per = "" if one.per is None else f" per {one.per}"
        unit = one.unit + per if one.unit and not one.has_unit_of_ratio else one.unit
        return Part(node, str(one.name), title_of(one) + per, unit, one.direction, share, depth, [])

    return within(scorer.whole, 0)


def flattened(parts: list[Part]) -> Iterator[Part]:
    """In reading order: a group, its own attributes, and then the groups within it."""
    yield from (part for part in parts if not part.members)
    for part in parts:
        if part.members:
            yield part
            yield from flattened(part.members)
