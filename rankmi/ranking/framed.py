"""An index from a framework."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rankmi.attributes.frames import TableLike, as_table, row_name
from rankmi.attributes.known import levels_in, numbers_in
from rankmi.attributes.prepare import Attributes, prepare
from rankmi.engine.runners import runner_for
from rankmi.errors import InputError, NoSuchColumn
from rankmi.kernels.columns import Array
from rankmi.measures.fit import fits_with_rest, sampled
from rankmi.measures.problem import Problem
from rankmi.names import Name, find, listed, named_exactly, quoted
from rankmi.ranking.composite import Composite, Origin, values_of
from rankmi.ranking.formula import Formula
from rankmi.ranking.framework import Entry, Framework, read_framework
from rankmi.ranking.indicator import Group, Indicator
from rankmi.ranking.options import IndexOptions
from rankmi.ranking.rules import Rules
from rankmi.selection.directions import SURE, find_directions
from rankmi.selection.methods import RobustPicker
from rankmi.selection.named import Named, named_directions
from rankmi.selection.orientation import WORDS, Orientation
from rankmi.tables.options import ColumnOptions
from rankmi.tables.read import Table


def composite_by_framework(data: TableLike, options: IndexOptions) -> tuple[Composite, Origin]:
    framework = read_framework(options.framework)
    table, entries = _read(data, options, framework)
    frame = table.frame
    per = {name: _column(entry, entry.per, table) for name, entry in entries.items() if entry.per}
    by_column = {name: denominator_in(table, name) for name in set(per.values())}
    divided = frame.copy(deep=False)
    for name, denominator in per.items():
        divided[name] = numbers_in(frame[name]) / by_column[denominator]
    attributes = prepare(replace(table, frame=divided), replace(options, columns=list(entries)))
    if texts := [
        name for name in entries if attributes.skipped.get(name) in ("text", "label", "date")
    ]:
        raise entries[texts[0]].fault(f"{quoted(texts[0])} is a column with no order: not numbers.")

    names, rules = attributes.names, Rules(**options.given_rules)
    own = [entries[name] for name in names]
    groups = [g for g in framework.groups if any(g in framework.ancestors(entry) for entry in own)]
    node_of = {group.name: len(names) + place for place, group in enumerate(groups)}
    parents = np.array([node_of.get(e.group or "", len(own) + len(groups)) for e in own + groups])
    weights = np.array([entry.weight for entry in own + groups])
    for column, weight in attributes.by_position(options.given_weights.items()):
        weights[column] = weight

    signs = _Signs.of(attributes, own, parents, options)
    for column, entry in enumerate(own):  # a group of which less is better turns all within it
        signs.directions[column] *= np.prod(
            [g.direction or 1 for g in framework.ancestors(entry)], dtype=int
        )
    levels = levels_in(frame, names)
    indicators = [
        Indicator(
            name=name,
            group=entry.group,
            weight=float(weights[column]),
            direction=int(signs.directions[column]),
            is_sure=bool(signs.is_sure[column]),
            per=per.get(name),
            levels=levels.get(str(name)),
            kind=rules.scale,
        )
        for column, (name, entry) in enumerate(zip(names, own, strict=True))
    ]
    formula = Formula(
        indicators=indicators,
        groups=[Group(name=g.name, group=g.group, weight=g.weight) for g in groups],
        rules=rules,
        orientation=signs.assumption or Orientation(names[0], indicators[0].direction, "named"),
        method="framework",
        label=attributes.label,
    )
    if not formula.shares.any():
        raise InputError("Every weight in the framework is 0, so nothing is left to rank by.")
    values = values_of(replace(attributes, table=table), names)
    origin = Origin.of(attributes, attributes.warnings + signs.warnings)
    return Composite.learnt(formula, attributes, values, by_column), origin


@dataclass(frozen=True, kw_only=True)
class _Asking(ColumnOptions):
    """Reads only what the framework names, so that a fault in another column stops nothing."""

    options: IndexOptions
    asked: list[str]

    def set_aside(self) -> list[Name]:
        return self.options.set_aside()

    def unused(self, names: Sequence[Name]) -> set[Name]:
        return set(names).difference(named_exactly(self.asked, names)) | self.options.unused(names)


def _read(
    data: TableLike, options: IndexOptions, framework: Framework
) -> tuple[Table, dict[Name, Entry]]:
    """The table, and the entry of each column that the framework names and the options keep."""
    asked = [name for entry in framework.attributes for name in (entry.name, entry.per) if name]
    table = as_table(data, _Asking(id=options.id, time=options.time, options=options, asked=asked))
    headers: list[Name] = list(table.frame.columns)
    entries: dict[Name, Entry] = {}
    left_out = options.unused(headers)
    for entry in framework.attributes:
        name = _column(entry, entry.name, table)
        if (first := entries.setdefault(name, entry)) is not entry:
            raise entry.fault(f"{quoted(name)} is repeated from {first.place}.")
    entries = {name: entry for name, entry in entries.items() if name not in left_out}
    return replace(table, unused=set(headers) - set(entries)), entries


def _column(entry: Entry, wanted: str, table: Table) -> Name:
    try:
        return find(wanted, list(table.frame.columns))
    except NoSuchColumn as error:
        nor = " Nor is it a group, which needs a member." if wanted == entry.name else ""
        raise entry.fault(f"{quoted(wanted)} is unknown. {error}{nor}") from None


def denominator_in(table: Table, name: Name) -> Array:
    values = numbers_in(table.frame[name])
    if (is_unusable := (values == 0) | np.isinf(values)).any():
        row = int(is_unusable.argmax())
        raise InputError(
            f"The denominator {quoted(name)} is {values[row]:g} in {row_name(table, None, row)}. "
            "Mend that cell, or leave it blank."
        )
    return values


@dataclass
class _Signs:
    directions: Array
    is_sure: Array
    assumption: Orientation | None
    warnings: list[str]

    @classmethod
    def of(
        cls, attributes: Attributes, own: list[Entry], parents: Array, options: IndexOptions
    ) -> "_Signs":
        """As the framework or an option gives them; a blank one is found from its group."""
        directions, named = (
            np.array([entry.direction for entry in own]),
            named_directions(attributes, options),
        )
        directions[list(named.directions)] = list(named.directions.values())
        signs, blank = (
            cls(directions, np.zeros(len(own), bool), None, []),
            np.flatnonzero(directions == 0),
        )
        sample = sampled(attributes.columns)
        for group in np.unique(parents[: len(own)]):
            members = np.flatnonzero(parents[: len(own)] == group).tolist()
            if not directions[members].all():
                signs._find(attributes, members, named.anchor, options)
            fits = fits_with_rest(sample.take(members), directions[members])
            signs.is_sure[members] = np.abs(fits) >= SURE
        for sign, word in WORDS.items():
            if names := [
                attributes.names[column] for column in blank if directions[column] == sign
            ]:
                signs.warnings.append(
                    f"The framework gives no direction for {listed(names, 12)}; from each one's "
                    f"group, {word} is taken as better."
                )
        return signs

    def _find(
        self, attributes: Attributes, members: list[int], anchor: int | None, options: IndexOptions
    ) -> None:
        own = attributes.only(members)
        given = {place: int(sign) for place, sign in enumerate(self.directions[members]) if sign}
        picker = RobustPicker(Problem.of(own, runner_for(options.n_jobs, options.client)))
        anchor = members.index(anchor) if anchor in members else None
        found = find_directions(own, picker, Named(given, anchor))
        self.directions[members] = np.where(found.signs == 0, 1, found.signs)
        if found.orientation.assumed:
            self.assumption = self.assumption or replace(found.orientation, reason="guess")
