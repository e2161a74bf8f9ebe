"""Save a fitted index as a basis, and score new rows with a saved basis.

A basis is a JSON file with all that scoring needs: the indicators, their fitted scales, the groups
and the weights. Files of every earlier format version must stay readable.
"""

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
from rankmi.names import Name, format_count, quote_list
from rankmi.ranking.frameworks.columns import read_denominator
from rankmi.ranking.frameworks.unit_checks import check_units
from rankmi.ranking.frameworks.unrounded_ratios import restore_unrounded_ratios
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import TRANSFORMS, Group, Indicator
from rankmi.ranking.scoring.indicator_data import BasisScores, IndicatorData
from rankmi.ranking.scoring.rules import Aggregate, ScaleKind, ScoringRules
from rankmi.ranking.scoring.scales import LinearScale, PercentileScale, Scale
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.storage import parse_finite_array, require_valid

_FORMAT = storage.FileFormat("basis", version=2)


def save_basis(indicator_data: IndicatorData, latest_rows: Array, path: FilePath) -> None:
    """Write a fitted index to a basis file.

    `latest_rows` holds the indices of the rows of the latest period. Their scores are saved too, so
    that a new row can be ranked among them.
    """
    formula = indicator_data.with_fitted_scales.formula
    scores = formula.scorer.compute_scores(indicator_data.normalise_as_saved(latest_rows)).score
    weighted_indicators = [indicator for indicator in formula.indicators if indicator.weight]
    content = {
        "method": formula.method,
        "label": _to_optional_text(formula.label),
        "orientation": formula.orientation.to_dict(),
        "rules": asdict(formula.rules) | {"min_coverage": float(formula.rules.min_coverage)},
        "groups": [asdict(group) for group in formula.groups],
        "attributes": [_serialise_indicator(indicator) for indicator in weighted_indicators],
        "scores": np.sort(scores[~np.isnan(scores)])[::-1].tolist(),
    }
    _FORMAT.save(content, path)


def build_index_from_basis(data: TableLike, path: FilePath, options: RankOptions) -> ScoredIndex:
    """Score the rows of a table with the basis at `path`, and return the scored index."""
    formula, saved_scores = _FORMAT.load(path, _parse_document)
    _check_options_match_rules(options, formula.rules)

    denominator_names = [str(name) for name in formula.indicators_by_denominator]
    needed = list(dict.fromkeys([*map(str, formula.names), *denominator_names]))
    levels = {
        str(indicator.name): indicator.levels
        for indicator in formula.indicators
        if indicator.levels is not None
    }
    label = _to_optional_text(formula.label)
    matched = read_saved_columns(data, options.table, needed, levels, label, "basis")
    if matched.table.frame.empty:
        raise InputError("The table has no rows to score.")

    denominators: dict[Name, Array] = {
        name: read_denominator(matched.table, matched.columns[name].name)
        for name in denominator_names
    }
    values = np.array([require_numbers(matched.columns[str(name)]) for name in formula.names])
    runner = make_thread_runner(options.table.n_jobs)
    indicator_data = IndicatorData.from_fitted_formula(formula, values, denominators, runner)
    indicator_data = restore_unrounded_ratios(indicator_data, saved_scores)
    check_units(indicator_data, options.table.request.keep)

    notes = [
        *matched.table.notes,
        *_describe_values_out_of_range(indicator_data),
        *indicator_data.describe_clipping(),
    ]
    time = options.table.request.time
    return build_scored_index(matched, indicator_data, notes, time, BasisScores(saved_scores))


def _check_options_match_rules(options: RankOptions, saved_rules: ScoringRules) -> None:
    for keyword, value in options.given_rules.items():
        saved_value = getattr(saved_rules, keyword)
        if value != saved_value:
            raise InputError(
                f"{format_option(keyword, value)} contradicts the basis's "
                f"{format_option(keyword, saved_value)}. Leave the option out, or save a new basis."
            )


def _describe_values_out_of_range(indicator_data: IndicatorData) -> list[str]:
    """Return a note on the values outside the range of a min-max basis, if there are any."""
    formula = indicator_data.formula
    if formula.rules.scale != "minmax":
        return []
    is_outside = (indicator_data.normalised < 0) | (indicator_data.normalised > 1)
    names = [formula.names[position] for position in np.flatnonzero(is_outside.any(axis=1))]
    if not names:
        return []
    return [
        f"The table has {format_count(int(is_outside.sum()), 'value')} outside the range of the "
        f"basis, in {quote_list(names)}. Such values are normalised to below 0 or above 1."
    ]


def _serialise_indicator(indicator: Indicator) -> dict[str, Any]:
    scale = {field: np.asarray(value).tolist() for field, value in vars(indicator.scale).items()}
    return {
        "name": str(indicator.name),
        "group": indicator.group,
        "weight": indicator.weight,
        "title": indicator.title,
        "unit": indicator.unit,
        "direction": indicator.direction,
        "direction_sure": indicator.is_direction_sure,
        "per": _to_optional_text(indicator.per),
        "levels": indicator.levels,
        "goalposts": indicator.goalposts,
        "transform": indicator.transform,
        "fill": indicator.fill,
        "scale": scale,
    }


def _upgrade_to_version_2(document: dict[str, Any]) -> dict[str, Any]:
    """Return the document with defaults for the fields that format version 1 lacks."""
    if document["format_version"] >= 2:
        return document
    reason = "guess" if document["orientation"]["assumed"] else "named"
    shared_defaults = {"title": None, "unit": None}
    indicator_defaults = shared_defaults | {"goalposts": None, "transform": None}
    group_defaults = shared_defaults | {"aggregate": None, "is_turned": False}
    return document | {
        "orientation": document["orientation"] | {"reason": reason},
        "attributes": [record | indicator_defaults for record in document["attributes"]],
        "groups": [record | group_defaults for record in document["groups"]],
        "scores": None,
    }


def _parse_document(document: dict[str, Any]) -> tuple[Formula, Array | None]:
    """Validate a basis, and return its formula and its saved scores, which version 1 lacks."""
    document = _upgrade_to_version_2(document)
    rules = ScoringRules(**document["rules"])
    anchor = document["orientation"]
    require_valid(anchor["direction"] in (-1, 1), "orientation")
    require_valid(anchor["reason"] in get_args(Reason), "orientation")
    formula = Formula(
        indicators=[_parse_indicator(record, rules) for record in document["attributes"]],
        groups=[_parse_group(record) for record in document["groups"]],
        rules=rules,
        orientation=Orientation(anchor["name"], anchor["direction"], anchor["reason"]),
        method=str(document["method"]),
        label=_to_optional_text(document["label"]),
    )
    for nodes in (formula.indicators, formula.groups):
        has_unique_names = len({node.name for node in nodes}) == len(nodes)
        require_valid(has_unique_names, "name")
    # The scorer needs every group to come after its members, which also rules out a cycle.
    require_valid((formula.scorer.parents > np.arange(len(formula.nodes))).all(), "group")
    require_valid(formula.shares.any(), "weight")

    scores = document["scores"]
    if scores is None:
        return formula, None
    return formula, parse_finite_array(scores, "scores", len(scores))


def _parse_shared_fields(record: dict[str, Any]) -> dict[str, Any]:
    """Return the validated fields that an indicator and a group both have."""
    weight = float(parse_finite_array(record["weight"], "weight"))
    require_valid(isinstance(record["name"], str), "name")
    require_valid(weight >= 0, "weight")
    return {
        "name": record["name"],
        "title": _to_optional_text(record["title"]),
        "unit": _to_optional_text(record["unit"]),
        "group": record["group"],
        "weight": weight,
    }


def _parse_group(record: dict[str, Any]) -> Group:
    require_valid(record["aggregate"] in (None, *get_args(Aggregate)), "aggregate")
    return Group(
        **_parse_shared_fields(record),
        aggregate=record["aggregate"],
        is_turned=bool(record["is_turned"]),
    )


def _parse_indicator(record: dict[str, Any], rules: ScoringRules) -> Indicator:
    require_valid(record["direction"] in (-1, 1), "direction")
    require_valid(isinstance(record["levels"], list | None), "levels")
    require_valid(record["transform"] in (None, *TRANSFORMS), "transform")
    goalposts = None
    if record["goalposts"] is not None:
        goalposts = tuple(parse_finite_array(record["goalposts"], "goalposts", 2).tolist())
        require_valid(goalposts[0] < goalposts[1], "goalposts")
    scale_kind = "minmax" if goalposts else rules.scale
    return Indicator(
        **_parse_shared_fields(record),
        direction=int(record["direction"]),
        is_direction_sure=bool(record["direction_sure"]),
        per=_to_optional_text(record["per"]),
        levels=record["levels"],
        goalposts=goalposts,
        transform=record["transform"],
        scale_kind=scale_kind,
        scale=_parse_scale(record["scale"], scale_kind),
        fill=None if rules.fill == "none" else float(parse_finite_array(record["fill"], "fill")),
    )


def _parse_scale(record: dict[str, Any], scale_kind: ScaleKind) -> Scale:
    if scale_kind != "percentile":
        origin, unit = parse_finite_array([record["origin"], record["unit"]], "scale", 2)
        require_valid(unit > 0, "scale")
        return LinearScale(origin, unit)
    points = [record["values"], record["percentiles"]]
    values, percentiles = parse_finite_array(points, "scale", 2, len(record["values"]))
    require_valid(len(values) > 0, "scale")
    require_valid((values[1:] > values[:-1]).all(), "scale")
    # The percentiles must not decrease, and must lie between 0 and 1.
    require_valid((np.diff([0, *percentiles, 1]) >= 0).all(), "scale")
    return PercentileScale(values, percentiles)


def _to_optional_text(value: object) -> str | None:
    return None if value is None else str(value)
