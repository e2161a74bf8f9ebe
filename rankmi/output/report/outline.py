"""The index as its reader meets it: titles, with attributes under their groups."""

from collections.abc import Iterator
from dataclasses import dataclass

from rankmi.core.ties import argsort_descending
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import Indicator, get_title


@dataclass(frozen=True)
class OutlineItem:
    """An attribute or a group that counts."""

    node: int
    name: str
    title: str  # with any "per"
    unit: str | None
    direction: int  # 0 for a group
    share: float  # of the whole weight
    depth: int
    members: list["OutlineItem"]

    @property
    def good_end(self) -> str:
        return f"{DIRECTION_WORDS[self.direction]} comes first"

    @property
    def note(self) -> str:
        return "; ".join(filter(None, [self.unit, f"{DIRECTION_WORDS[self.direction]} first"]))


def build_outline(formula: Formula) -> list[OutlineItem]:
    scorer = formula.scorer
    nodes = formula.nodes

    def within(group: int, depth: int) -> list[OutlineItem]:
        members = scorer.members[group]
        members = members[scorer.shares[members] > 0]
        return [
            part(node, depth)
            for node in members[argsort_descending(scorer.shares[members])].tolist()
        ]

    def part(node: int, depth: int) -> OutlineItem:
        one = nodes[node]
        share = float(scorer.shares[node])
        if not isinstance(one, Indicator):
            return OutlineItem(
                node, str(one.name), get_title(one), None, 0, share, depth, within(node, depth + 1)
            )
        per = "" if one.per is None else f" per {one.per}"
        unit = one.unit + per if one.unit and not one.unit_names_denominator else one.unit
        return OutlineItem(
            node, str(one.name), get_title(one) + per, unit, one.direction, share, depth, []
        )

    return within(scorer.root, 0)


def flatten_outline(parts: list[OutlineItem]) -> Iterator[OutlineItem]:
    """In reading order: a group, its own attributes, and then the groups within it."""
    yield from (part for part in parts if not part.members)
    for part in parts:
        if part.members:
            yield part
            yield from flatten_outline(part.members)
