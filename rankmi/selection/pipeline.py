"""The one pipeline: a table and options in; the attributes chosen, and their directions, out."""

from dataclasses import dataclass

from rankmi.attributes.frames import TableLike
from rankmi.attributes.prepare import Attributes, prepare
from rankmi.engine.runners import runner_for
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem, once
from rankmi.names import counted
from rankmi.selection.advice import advice_on_answers, advice_on_mean
from rankmi.selection.directions import Directions, find_directions, named_directions
from rankmi.selection.membership import advice_on_groups, keep_to_group
from rankmi.selection.methods import METHODS
from rankmi.selection.options import DEFAULT_K, K, Options
from rankmi.selection.picker import Picker
from rankmi.spelling import option
from rankmi.tables.read import Table


@dataclass(frozen=True)
class Decision:
    """By attribute position. Selections, rankings, reports and models are all built on this."""

    options: Options
    attributes: Attributes
    picker: Picker
    chosen: list[int]  # in order of choice
    p_values: Array | None
    directions: Directions
    cautions: list[str]  # on the selection itself

    @once
    def warnings(self) -> list[str]:
        """All that a selection or a ranking says. A model takes only the `cautions`."""
        warnings = self.attributes.warnings + self.cautions + self.directions.warnings
        if (
            self.attributes.target
            or self.options.group is not None
            or not self.picker.seeks_one_thing
        ):
            return warnings
        return warnings + advice_on_groups(self.attributes, self.picker, self.options)


def decide(data: TableLike | Table | Attributes, options: Options) -> Decision:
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
    named = named_directions(attributes, options)
    picker = method(Problem.of(attributes, runner))
    p = None
    if options.k == "auto":
        chosen, p = picker.beyond_chance(options.seed)
    else:
        chosen = picker.first(options.k or len(attributes.names), options.twins_count_once)
    directions = find_directions(attributes, picker, named)
    cautions = _cautions(attributes, picker, chosen, options.k)
    if not attributes.target:
        ranked = picker.ranked.tolist()
        cautions += advice_on_answers(attributes, ranked, chosen, directions.rank_columns)
    return Decision(options, attributes, picker, chosen, p, directions, cautions)


def _cautions(attributes: Attributes, picker: Picker, chosen: list[int], k: K) -> list[str]:
    cautions = k_above(len(attributes.names), k)
    if not chosen:
        partner = "the target" if attributes.target else "the others"
        cautions.append(f"Nothing is selected: no attribute agrees with {partner} beyond chance.")
    if not picker.is_robust:
        return cautions + advice_on_mean(attributes, chosen)
    cautions += picker.robust.warnings
    if k not in (None, "auto"):
        cautions += picker.notes_on_first(chosen)
    return cautions


def k_above(width: int, k: K) -> list[str]:
    """A warning, if more attributes were asked for than there are."""
    if k is None or k == "auto" or k is DEFAULT_K or k <= width:
        return []
    usable = counted(width, "usable attribute")
    return [f"The table has only {usable}, so {option('k', k)} selects all."]
