"""A basis: an index frozen as JSON, to score other rows by. Every version must stay readable."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from rankmi import storage
from rankmi.arrays import Array
from rankmi.core.engine.runners import make_thread_runner
from rankmi.directions.orientation import Orientation, Reason
from rankmi.errors import InputError
from rankmi.features.saved_columns import read_saved_columns, require_numbers
from rankmi.files import FilePath
from rankmi.io.frames import TableLike
from rankmi.messages import format_option
from rankmi.names import Name, format_count, quote_list, quote_text
from rankmi.ranking.frameworks.columns import read_denominator
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import TRANSFORMS, Group, Indicator
from rankmi.ranking.scoring.indicator_data import BasisScores, IndicatorData
from rankmi.ranking.scoring.rules import Aggregate, ScaleKind, ScoringRules
from rankmi.ranking.scoring.scales import LinearScale, PercentileScale, Scale
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.storage import parse_finite_array, require_valid

_FORMAT = storage.FileFormat("basis", version=2)
_LEAST_JUDGED = 10  # values; a single newcomer may well lie outside


def save_basis(composite: IndicatorData, latest: Array, path: FilePath) -> None:
    """`latest` are the rows of the latest period."""
    formula = composite.with_fitted_scales.formula
    scores = formula.scorer.compute_scores(composite.normalise_as_saved(latest)).score
    content = {
        "method": formula.method,
        "label": _text(formula.label),
        "orientation": formula.orientation.to_dict(),
        "rules": asdict(formula.rules) | {"min_coverage": float(formula.rules.min_coverage)},
        "groups": [asdict(group) for group in formula.groups],
        "attributes": [_record(indicator) for indicator in formula.indicators if indicator.weight],
        "scores": np.sort(scores[~np.isnan(scores)])[::-1].tolist(),
    }
    _FORMAT.save(content, path)


def _record(indicator: Indicator) -> dict[str, Any]:
    return {
        "name": str(indicator.name),
        "group": indicator.group,
        "weight": indicator.weight,
        "title": indicator.title,
        "unit": indicator.unit,
        "direction": indicator.direction,
        "direction_sure": indicator.is_direction_sure,
        "per": _text(indicator.per),
        "levels": indicator.levels,
        "goalposts": indicator.goalposts,
        "transform": indicator.transform,
        "fill": indicator.fill,
        "scale": {key: np.asarray(part).tolist() for key, part in vars(indicator.scale).items()},
    }


def _as_version_2(document: dict[str, Any]) -> dict[str, Any]:
    if document["format_version"] >= 2:
        return document
    reason = "guess" if document["orientation"]["assumed"] else "named"
    for_people = {"title": None, "unit": None}
    of_attributes = for_people | {"goalposts": None, "transform": None}
    of_groups = for_people | {"aggregate": None, "is_turned": False}
    return document | {
        "orientation": document["orientation"] | {"reason": reason},
        "attributes": [record | of_attributes for record in document["attributes"]],
        "groups": [record | of_groups for record in document["groups"]],
        "scores": None,
    }


def _from_document(document: dict[str, Any]) -> tuple[Formula, Array | None]:
    document = _as_version_2(document)
    rules = ScoringRules(**document["rules"])
    turn = document["orientation"]
    require_valid(turn["direction"] in (-1, 1), "orientation")
    require_valid(turn["reason"] in get_args(Reason), "orientation")
    formula = Formula(
        indicators=[_indicator(record, rules) for record in document["attributes"]],
        groups=[_group(record) for record in document["groups"]],
        rules=rules,
        orientation=Orientation(turn["name"], turn["direction"], turn["reason"]),
        method=str(document["method"]),
        label=_text(document["label"]),
    )
    for nodes in (formula.indicators, formula.groups):
        require_valid(len({node.name for node in nodes}) == len(nodes), "name")
    require_valid((formula.scorer.parents > np.arange(len(formula.nodes))).all(), "group")
    require_valid(formula.shares.any(), "weight")
    scores = document["scores"]
    return formula, None if scores is None else parse_finite_array(scores, "scores", len(scores))


def _node(record: dict[str, Any]) -> dict[str, Any]:
    """What an indicator and a group both have."""
    weight = float(parse_finite_array(record["weight"], "weight"))
    require_valid(isinstance(record["name"], str), "name")
    require_valid(weight >= 0, "weight")
    for_people = {key: _text(record[key]) for key in ("title", "unit")}
    return {"name": record["name"], "group": record["group"], "weight": weight} | for_people


def _group(record: dict[str, Any]) -> Group:
    require_valid(record["aggregate"] in (None, *get_args(Aggregate)), "aggregate")
    return Group(
        **_node(record), aggregate=record["aggregate"], is_turned=bool(record["is_turned"])
    )


def _indicator(record: dict[str, Any], rules: ScoringRules) -> Indicator:
    require_valid(record["direction"] in (-1, 1), "direction")
    require_valid(isinstance(record["levels"], list | None), "levels")
    require_valid(record["transform"] in (None, *TRANSFORMS), "transform")
    goalposts = None
    if record["goalposts"] is not None:
        goalposts = tuple(parse_finite_array(record["goalposts"], "goalposts", 2).tolist())
        require_valid(goalposts[0] < goalposts[1], "goalposts")
    kind = "minmax" if goalposts else rules.scale
    return Indicator(
        **_node(record),
        direction=int(record["direction"]),
        is_direction_sure=bool(record["direction_sure"]),
        per=_text(record["per"]),
        levels=record["levels"],
        goalposts=goalposts,
        transform=record["transform"],
        scale_kind=kind,
        scale=_scale(record["scale"], kind),
        fill=None if rules.fill == "none" else float(parse_finite_array(record["fill"], "fill")),
    )


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _scale(saved: dict[str, Any], kind: ScaleKind) -> Scale:
    if kind != "percentile":
        origin, unit = parse_finite_array([saved["origin"], saved["unit"]], "scale", 2)
        require_valid(unit > 0, "scale")
        return LinearScale(origin, unit)
    values, percentiles = parse_finite_array(
        [saved["values"], saved["percentiles"]], "scale", 2, len(saved["values"])
    )
    require_valid(
        (values[1:] > values[:-1]).all() and (np.diff([0, *percentiles, 1]) >= 0).all(), "scale"
    )
    require_valid(len(values), "scale")
    return PercentileScale(values, percentiles)


def build_index_from_basis(data: TableLike, path: FilePath, options: RankOptions) -> ScoredIndex:
    formula, scores = _FORMAT.load(path, _from_document)
    rules = formula.rules
    for keyword, value in options.given_rules.items():
        if value != (saved := getattr(rules, keyword)):
            raise InputError(
                f"{format_option(keyword, value)} contradicts the basis's {format_option(keyword, saved)}."
            )
    pers = [str(one.per) for one in formula.indicators if one.per is not None]
    needed = list(dict.fromkeys([*map(str, formula.names), *pers]))
    levels = {str(one.name): one.levels for one in formula.indicators if one.levels is not None}
    known = read_saved_columns(data, options.table, needed, levels, _text(formula.label), "basis")
    table = known.table
    if table.frame.empty:
        raise InputError("The table has no rows to score.")
    denominators: dict[Name, Array] = {
        per: read_denominator(table, known.columns[per].name) for per in set(pers)
    }
    values = np.array([require_numbers(known.columns[str(name)]) for name in formula.names])
    composite = IndicatorData.from_fitted_formula(
        formula, values, denominators, make_thread_runner(options.table.n_jobs)
    )
    _check_same_units(composite)
    notes = table.notes + _on_values_out_of_range(composite)
    notes += composite.describe_clipping()
    return build_scored_index(
        known, composite, notes, options.table.request.time, BasisScores(scores)
    )


def _check_same_units(composite: IndicatorData) -> None:
    """Percentiles clip, so after a change of units all the values would tie at one end."""
    for place, indicator in enumerate(composite.formula.indicators):
        if not isinstance(indicator.scale, PercentileScale):
            continue
        values = indicator.clip_and_transform(composite.compute_ratios(place))
        values = values[np.isfinite(values)]
        lowest, highest = indicator.scale.values[[0, -1]]
        outside = np.count_nonzero((values < lowest) | (values > highest))
        if len(values) >= _LEAST_JUDGED and 2 * outside > len(values):
            raise InputError(
                f"{outside:,} of the {len(values):,} values of {quote_text(indicator.name)} lie "
                "outside the range of the basis, where all would tie. Have its units changed? If "
                f"not, save a new basis, with {format_option('scale', 'minmax')} if values drift."
            )


def _on_values_out_of_range(composite: IndicatorData) -> list[str]:
    if composite.formula.rules.scale != "minmax":
        return []
    is_outside = (composite.normalised < 0) | (composite.normalised > 1)
    names = [composite.formula.names[column] for column in np.flatnonzero(is_outside.any(axis=1))]
    if not names:
        return []
    return [
        f"Found {format_count(int(is_outside.sum()), 'value')} past the range of the basis, in "
        f"{quote_list(names)}. Such standings lie below 0 or above 1."
    ]
