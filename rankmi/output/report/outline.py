"""The hierarchy of an index as its readers see it, with titles, units and shares of the weight."""

from collections.abc import Iterator
from dataclasses import dataclass

from rankmi.core.ties import argsort_descending
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import Indicator, get_title


@dataclass(frozen=True)
class OutlineItem:
    """An indicator or a group that has a share of the weight.

    Attributes
    ----------
    node : int
        Its position in `Formula.nodes`.
    name : str
        Its name, which links use.
    title : str
        The text that readers see, which names any denominator.
    unit : str or None
        An indicator's unit, which names any denominator.
    direction : int
        1 if higher is better, -1 if lower is better, and 0 for a group.
    share : float
        Its share of the total weight.
    depth : int
        The number of groups above it.
    members : list of OutlineItem
        A group's members, the largest share first. An indicator has none.
    """

    node: int
    name: str
    title: str
    unit: str | None
    direction: int
    share: float
    depth: int
    members: list["OutlineItem"]


def build_outline(formula: Formula) -> list[OutlineItem]:
    """Return the top-level items of an index, the largest share first."""
    scorer = formula.scorer
    nodes = formula.nodes

    def build_members(group: int, depth: int) -> list[OutlineItem]:
        members = scorer.members[group]
        members = members[scorer.shares[members] > 0]
        members = members[argsort_descending(scorer.shares[members])]
        return [build_item(node, depth) for node in members.tolist()]

    def build_item(node: int, depth: int) -> OutlineItem:
        member = nodes[node]
        name = str(member.name)
        share = float(scorer.shares[node])
        if isinstance(member, Indicator):
            title, unit = _describe_indicator(member)
            return OutlineItem(node, name, title, unit, member.direction, share, depth, members=[])
        members = build_members(node, depth + 1)
        return OutlineItem(node, name, get_title(member), None, 0, share, depth, members)

    return build_members(scorer.root, depth=0)


def _describe_indicator(indicator: Indicator) -> tuple[str, str | None]:
    """Return an indicator's title and unit, each extended with the name of any denominator."""
    suffix = "" if indicator.per is None else f" per {indicator.per}"
    unit = indicator.unit
    if unit and not indicator.unit_names_denominator:
        unit += suffix
    return get_title(indicator) + suffix, unit


def flatten_outline(items: list[OutlineItem]) -> Iterator[OutlineItem]:
    """Yield the items in reading order: the indicators, and then each group and all within it."""
    yield from (item for item in items if not item.members)
    for item in items:
        if item.members:
            yield item
            yield from flatten_outline(item.members)
