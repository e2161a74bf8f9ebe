"""The one pipeline: a table and options in; the attributes chosen, and their directions, out."""

from dataclasses import dataclass

from rankmi.attributes.frames import TableLike
from rankmi.attributes.prepare import Attributes, prepare
from rankmi.engine.runners import runner_for
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem
from rankmi.names import Name, counted, named_exactly, quoted
from rankmi.once import once
from rankmi.selection.advice import on_mean
from rankmi.selection.answers import likely_answers, on_answers
from rankmi.selection.directions import Directions, find_directions
from rankmi.selection.membership import keep_to_group, on_groups
from rankmi.selection.methods import METHODS
from rankmi.selection.named import Named, named_directions
from rankmi.selection.options import DEFAULT_K, K, SelectionOptions
from rankmi.selection.picker import Picker, Quick
from rankmi.spelling import option
from rankmi.tables.cautions import on_counters
from rankmi.tables.read import Table


@dataclass(frozen=True)
class Decision:
    """By attribute position. Selections, rankings, reports and models are all built on this."""

    options: SelectionOptions
    attributes: Attributes
    picker: Picker
    chosen: list[int]  # in order of choice
    p_values: Array | None
    directions: Directions
    named: Named

    @once
    def all_notes(self) -> list[str]:
        """All that a selection says, the gravest first."""
        return self.cautions + self.notes

    @once
    def cautions(self) -> list[str]:
        """What puts the whole result in doubt."""
        attributes = self.attributes
        counters = [name for name in attributes.counters if name not in self.answers]
        return [
            *self._on_nothing_selected(),
            *on_answers(self.answers),
            *self.directions.notes,
            *on_counters(counters),
            *attributes.cautions,
        ]

    @once
    def notes(self) -> list[str]:
        return [
            *self._on_method,
            *self._on_groups(),
            *self._on_idle_directions(),
            *self.attributes.notes,
        ]

    @property
    def notes_for_a_model(self) -> list[str]:
        """A model finds its own directions, and may well use several groups."""
        return self._on_nothing_selected() + on_answers(self.answers) + self._on_method

    @once
    def answers(self) -> list[Name]:
        if self.attributes.target:
            return []
        ranked = self.picker.ranked.tolist()
        answers = likely_answers(self.attributes, ranked, self.directions.rank_columns)
        return [self.attributes.names[column] for column in self.chosen if column in answers]

    @once
    def _on_method(self) -> list[str]:
        k = self.options.k
        if self.picker.is_robust:
            notes = self.picker.robust.notes
        else:
            notes = on_mean(self.attributes, self.picker, self.chosen)
        if k not in (None, "auto"):
            notes += self.picker.notes_on_first(self.chosen)
        return notes + k_above(len(self.attributes.names), k)

    def _on_nothing_selected(self) -> list[str]:
        if self.chosen:
            return []
        partner = "the target" if self.attributes.target else "the others"
        return [f"Nothing is selected: no attribute agrees with {partner} beyond chance."]

    def _on_groups(self) -> list[str]:
        has_a_guide = self.attributes.target or self.options.group is not None
        if has_a_guide or not self.picker.seeks_one_thing:
            return []
        return on_groups(self.attributes, self.picker, self.options)

    def _on_idle_directions(self) -> list[str]:
        in_use = [self.directions.orientation.name, *self.options.set_aside()]
        return [
            f"{quoted(name)} is named, but it is skipped as excluded and has no effect."
            for name in self.named.outside
            if not named_exactly(in_use, [name]) and name != self.attributes.target_name
        ]


def decide(data: TableLike | Table | Attributes, options: SelectionOptions) -> Decision:
    return decide_by(*picker_for(data, options), options)


def picker_for(
    data: TableLike | Table | Attributes, options: SelectionOptions
) -> tuple[Attributes, Picker]:
    runner = runner_for(options.n_jobs, options.client)
    attributes = data if isinstance(data, Attributes) else prepare(data, options, options.target)
    method = METHODS[options.method]
    if attributes.target and not method.seeks_one_thing:
        raise InputError(
            "The cover method stands in for the whole table, so it takes no target. For a few "
            f"distinct attributes that predict one, use {option('method', 'mrmr')}."
        )
    if options.group is not None:
        attributes = keep_to_group(attributes, Problem.of(attributes, runner), options.group)
    leave = Quick(int(options.k or len(attributes.names)), options.seed) if options.quick else None
    return attributes, method(Problem.of(attributes, runner), quick=leave)


def decide_by(attributes: Attributes, picker: Picker, options: SelectionOptions) -> Decision:
    named = named_directions(attributes, options)
    p = None
    if options.k == "auto":
        chosen, p = picker.beyond_chance(options.seed)
    else:
        chosen = picker.first(options.k or len(attributes.names), options.twins_count_once)
    directions = find_directions(attributes, picker, named)
    return Decision(options, attributes, picker, chosen, p, directions, named)


def k_above(width: int, k: K) -> list[str]:
    """A warning, if more attributes were asked for than there are."""
    if k is None or k == "auto" or k is DEFAULT_K or k <= width:
        return []
    usable = counted(width, "usable attribute")
    return [f"The table has only {usable}, so {option('k', k)} selects all."]
