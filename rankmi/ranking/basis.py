"""A basis: an index frozen as JSON, to score other rows by. Every version must stay readable."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rankmi import stored
from rankmi.attributes.frames import TableLike
from rankmi.attributes.known import known_columns, numbers_in
from rankmi.engine.runners import threads
from rankmi.errors import InputError
from rankmi.files import FilePath
from rankmi.names import Name, counted, listed
from rankmi.ranking.composite import Composite, Formula, Origin
from rankmi.ranking.framed import denominator_in
from rankmi.ranking.options import IndexOptions, Rules
from rankmi.ranking.scales import Linear, Percentiles, Scale
from rankmi.ranking.scorer import Scorer
from rankmi.selection.orientation import Orientation, Reason
from rankmi.spelling import option
from rankmi.stored import numbers, require

_FORMAT = stored.Format("basis", version=1)


@dataclass(frozen=True)
class Basis:
    formula: Formula
    scales: list[Scale]


def save_basis(composite: Composite, path: FilePath) -> None:
    formula, scorer = composite.formula, composite.formula.scorer
    if not scorer.shares().any():
        raise InputError("No attribute is in use, so there is no basis to save.")

    def node(place: int, name: Name) -> dict[str, Any]:
        weight = float(scorer.weights[place])
        return {"name": str(name), "group": formula.group_of(place), "weight": weight}

    attributes = [
        node(column, name)
        | {
            "direction": int(scorer.directions[column]),
            "direction_sure": bool(formula.is_sure[column]),
            "per": str(formula.per[name]) if name in formula.per else None,
            "levels": formula.levels.get(str(name)),
            "fill": None if scorer.fills is None else float(scorer.fills[column]),
            "scale": {
                key: np.asarray(part).tolist()
                for key, part in asdict(composite.scale(column)).items()
            },
        }
        for column, name in enumerate(formula.names)
        if scorer.weights[column]
    ]
    orientation = formula.orientation.to_dict()
    del orientation["reason"]
    content = {
        "method": formula.method,
        "label": None if formula.label is None else str(formula.label),
        "orientation": orientation,
        "rules": asdict(scorer.rules) | {"min_coverage": float(scorer.rules.min_coverage)},
        "groups": [
            node(len(formula.names) + place, name) for place, name in enumerate(formula.groups)
        ],
        "attributes": attributes,
    }
    _FORMAT.save(content, path)


def _from_document(document: dict[str, Any]) -> Basis:
    attributes, groups, rules = (
        document["attributes"],
        document["groups"],
        Rules(**document["rules"]),
    )
    names, group_names = ([node["name"] for node in nodes] for nodes in (attributes, groups))
    for every in (names, group_names):
        require(len({name for name in every if isinstance(name, str)}) == len(every), "name")
    nodes = attributes + groups
    node_of = {name: len(names) + place for place, name in enumerate([*group_names, None])}
    parents = np.array([node_of[node["group"]] for node in nodes])
    require((parents > np.arange(len(nodes))).all(), "group")
    weights = numbers([node["weight"] for node in nodes], "weight", len(nodes))
    directions = numbers([a["direction"] for a in attributes], "direction", len(names)).astype(int)
    require(np.isin(directions, (-1, 1)).all(), "direction")
    fills = None
    if rules.fill != "none":
        fills = numbers([attribute["fill"] for attribute in attributes], "fill", len(names))
    scorer = Scorer(rules, directions, weights, parents, fills)
    require(names and (weights >= 0).all() and scorer.shares().any(), "weight")
    levels = {a["name"]: a["levels"] for a in attributes if a["levels"] is not None}
    require(all(isinstance(known, list) for known in levels.values()), "levels")
    turn = document["orientation"]
    reason: Reason = "guess" if turn["assumed"] else "named"
    orientation = Orientation(turn["name"], turn["direction"], reason)
    require(orientation.direction in (-1, 1), "orientation")
    formula = Formula(
        names=names,
        groups=group_names,
        scorer=scorer,
        is_sure=np.array([bool(attribute["direction_sure"]) for attribute in attributes]),
        orientation=orientation,
        method=str(document["method"]),
        label=None if document["label"] is None else str(document["label"]),
        levels=levels,
        per={a["name"]: str(a["per"]) for a in attributes if a["per"] is not None},
    )
    return Basis(formula, [_scale(attribute["scale"], rules) for attribute in attributes])


def _scale(saved: dict[str, Any], rules: Rules) -> Scale:
    if rules.scale != "percentile":
        origin, unit = numbers([saved["origin"], saved["unit"]], "scale", 2)
        require(unit > 0, "scale")
        return Linear(origin, unit)
    values, percentiles = numbers(
        [saved["values"], saved["percentiles"]], "scale", 2, len(saved["values"])
    )
    require(
        (values[1:] > values[:-1]).all() and (np.diff([0, *percentiles, 1]) >= 0).all(), "scale"
    )
    require(len(values), "scale")
    return Percentiles(values, percentiles)


def composite_by_basis(
    data: TableLike, path: FilePath, options: IndexOptions
) -> tuple[Composite, Origin]:
    basis = _FORMAT.load(path, _from_document)
    formula, rules = basis.formula, basis.formula.scorer.rules
    for keyword, value in options.given_rules.items():
        if value != (saved := getattr(rules, keyword)):
            raise InputError(
                f"{option(keyword, value)} contradicts the basis's {option(keyword, saved)}."
            )
    needed = [str(name) for name in dict.fromkeys([*formula.names, *formula.per.values()])]
    label = None if formula.label is None else str(formula.label)
    known = known_columns(data, options, needed, formula.levels, label, "basis")
    table = known.table
    if table.frame.empty:
        raise InputError("The table has no rows to score.")
    denominators = {
        name: denominator_in(table, known.columns[str(column)].name)
        for name, column in formula.per.items()
    }
    values = np.array([numbers_in(known.columns[str(name)]) for name in formula.names])
    composite = Composite(formula, values, np.empty_like(values), denominators, basis.scales)

    def scale(column: int) -> None:
        composite.scaled[column] = basis.scales[column].apply(composite.divided(column))

    list(threads(options.n_jobs).map(scale, ((column,) for column in range(len(values)))))
    warnings = table.notes + table.cautions + _on_values_out_of_range(composite)
    return composite, Origin(table, len(table.frame), known.label, known.skipped, warnings)


def _on_values_out_of_range(composite: Composite) -> list[str]:
    if composite.formula.scorer.rules.scale != "minmax":
        return []
    is_outside = (composite.scaled < 0) | (composite.scaled > 1)
    names = [composite.formula.names[column] for column in np.flatnonzero(is_outside.any(axis=1))]
    if not names:
        return []
    return [
        f"Found {counted(int(is_outside.sum()), 'value')} past the range of the basis, in "
        f"{listed(names)}. Such standings lie below 0 or above 1."
    ]
