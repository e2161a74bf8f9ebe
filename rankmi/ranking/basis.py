"""A basis: an index frozen as JSON, to score other rows by. Every version must stay readable."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rankmi import stored
from rankmi.attributes.frames import TableLike
from rankmi.attributes.known import known_columns, numbers_in
from rankmi.engine.runners import threads
from rankmi.errors import InputError
from rankmi.files import FilePath
from rankmi.kernels.columns import Array
from rankmi.names import Name, counted, listed
from rankmi.ranking.composite import Composite, Origin
from rankmi.ranking.formula import Formula
from rankmi.ranking.frameworks.data import denominator_in
from rankmi.ranking.indicator import Group, Indicator
from rankmi.ranking.options import IndexOptions
from rankmi.ranking.rules import Rules
from rankmi.ranking.scales import Linear, Percentiles, Scale
from rankmi.selection.orientation import Orientation, Reason
from rankmi.spelling import option
from rankmi.stored import numbers, require

_FORMAT = stored.Format("basis", version=1)


def save_basis(composite: Composite, path: FilePath) -> None:
    formula = composite.frozen.formula
    if not formula.shares.any():
        raise InputError("No attribute is in use, so there is no basis to save.")
    orientation = formula.orientation.to_dict()
    del orientation["reason"]
    content = {
        "method": formula.method,
        "label": _text(formula.label),
        "orientation": orientation,
        "rules": asdict(formula.rules) | {"min_coverage": float(formula.rules.min_coverage)},
        "groups": [asdict(group) for group in formula.groups],
        "attributes": [_record(indicator) for indicator in formula.indicators if indicator.weight],
    }
    _FORMAT.save(content, path)


def _record(indicator: Indicator) -> dict[str, Any]:
    return {
        "name": str(indicator.name),
        "group": indicator.group,
        "weight": indicator.weight,
        "direction": indicator.direction,
        "direction_sure": indicator.is_sure,
        "per": _text(indicator.per),
        "levels": indicator.levels,
        "fill": indicator.fill,
        "scale": {key: np.asarray(part).tolist() for key, part in vars(indicator.scale).items()},
    }


def _from_document(document: dict[str, Any]) -> Formula:
    rules = Rules(**document["rules"])
    turn = document["orientation"]
    require(turn["direction"] in (-1, 1), "orientation")
    reason: Reason = "guess" if turn["assumed"] else "named"
    formula = Formula(
        indicators=[_indicator(record, rules) for record in document["attributes"]],
        groups=[Group(**_node(record)) for record in document["groups"]],
        rules=rules,
        orientation=Orientation(turn["name"], turn["direction"], reason),
        method=str(document["method"]),
        label=_text(document["label"]),
    )
    for nodes in (formula.indicators, formula.groups):
        require(len({node.name for node in nodes}) == len(nodes), "name")
    require((formula.scorer.parents > np.arange(len(formula.nodes))).all(), "group")
    require(formula.shares.any(), "weight")
    return formula


def _node(record: dict[str, Any]) -> dict[str, Any]:
    """What an indicator and a group both have."""
    weight = float(numbers(record["weight"], "weight"))
    require(isinstance(record["name"], str), "name")
    require(weight >= 0, "weight")
    return {"name": record["name"], "group": record["group"], "weight": weight}


def _indicator(record: dict[str, Any], rules: Rules) -> Indicator:
    require(record["direction"] in (-1, 1), "direction")
    require(isinstance(record["levels"], list | None), "levels")
    return Indicator(
        **_node(record),
        direction=int(record["direction"]),
        is_sure=bool(record["direction_sure"]),
        per=_text(record["per"]),
        levels=record["levels"],
        kind=rules.scale,
        scale=_scale(record["scale"], rules),
        fill=None if rules.fill == "none" else float(numbers(record["fill"], "fill")),
    )


def _text(value: object) -> str | None:
    return None if value is None else str(value)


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
    formula = _FORMAT.load(path, _from_document)
    rules = formula.rules
    for keyword, value in options.given_rules.items():
        if value != (saved := getattr(rules, keyword)):
            raise InputError(
                f"{option(keyword, value)} contradicts the basis's {option(keyword, saved)}."
            )
    pers = [str(one.per) for one in formula.indicators if one.per is not None]
    needed = list(dict.fromkeys([*map(str, formula.names), *pers]))
    levels = {str(one.name): one.levels for one in formula.indicators if one.levels is not None}
    known = known_columns(data, options, needed, levels, _text(formula.label), "basis")
    table = known.table
    if table.frame.empty:
        raise InputError("The table has no rows to score.")
    denominators: dict[Name, Array] = {
        per: denominator_in(table, known.columns[per].name) for per in set(pers)
    }
    values = np.array([numbers_in(known.columns[str(name)]) for name in formula.names])
    composite = Composite.applied(formula, values, denominators, threads(options.n_jobs))
    warnings = table.notes + table.cautions + _on_values_out_of_range(composite)
    return composite, Origin(table, len(table.frame), known.label, known.skipped, warnings, True)


def _on_values_out_of_range(composite: Composite) -> list[str]:
    if composite.formula.rules.scale != "minmax":
        return []
    is_outside = (composite.standings < 0) | (composite.standings > 1)
    names = [composite.formula.names[column] for column in np.flatnonzero(is_outside.any(axis=1))]
    if not names:
        return []
    return [
        f"Found {counted(int(is_outside.sum()), 'value')} past the range of the basis, in "
        f"{listed(names)}. Such standings lie below 0 or above 1."
    ]
