"""Save and load a fitted model as JSON.

docs/stored-files.md describes the fields. Files of every earlier format version must stay readable.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.files import FilePath
from rankmi.ordinal.inference import Inference
from rankmi.ordinal.loss import LINKS
from rankmi.ordinal.preprocessing import Standardiser
from rankmi.storage import FileFormat, parse_finite_array, require_valid

_FORMAT = FileFormat("model", version=2)
_STANDARDISER_FIELDS = ("fill", "centre", "spread")
# Version 1 lacks these fields, and knew only the logit link.
_VERSION_1_DEFAULTS = {"link": "logit", "rows": None, "inference": None}


@dataclass(frozen=True)
class StoredModel:
    """Everything that is needed to grade new rows and to summarise the model.

    Attributes
    ----------
    model : str
        "link", "svor" or "usvor".
    target, label : str or None
        The names of the columns that held the grades and the row labels.
    grades : list
        The grades, from low to high.
    feature_names : list of str
        The features that the model uses.
    levels : dict
        The levels of each ordered text feature from low to high, by name.
    standardiser : Standardiser
        The imputation and scaling that precede scoring.
    thresholds : array of shape (n_grades - 1,)
        The scores at the boundaries between adjacent grades.
    weights : array of shape (n_features,) or (n_support,)
        The coefficients of the standardised features or, with the RBF kernel, of the support
        vectors.
    support_vectors : array of shape (n_support, n_features) or None
        Standardised training rows. Only the RBF kernel has them.
    gamma : float or None
        The coefficient of the RBF kernel.
    link : str
        "logit" or "probit". Only the cumulative link uses it.
    n_rows : int or None
        The number of training rows, which format version 1 does not record.
    inference : Inference or None
        The statistics of a cumulative link, which format version 1 does not record.
    """

    model: str
    target: str | None
    label: str | None
    grades: list[Any]
    feature_names: list[str]
    levels: dict[str, list[Any]]
    standardiser: Standardiser
    thresholds: Array
    weights: Array
    support_vectors: Array | None
    gamma: float | None
    link: str
    n_rows: int | None
    inference: Inference | None


def save(stored: StoredModel, path: FilePath) -> None:
    """Write the model to `path` in the current format version."""
    features = []
    for index, name in enumerate(stored.feature_names):
        feature: dict[str, Any] = {"name": name, "levels": stored.levels.get(name)}
        for key in _STANDARDISER_FIELDS:
            feature[key] = float(getattr(stored.standardiser, key)[index])
        features.append(feature)

    score: dict[str, Any] = {"kernel": "linear", "weights": stored.weights.tolist()}
    if stored.support_vectors is not None:
        score["kernel"] = "rbf"
        score["gamma"] = stored.gamma
        score["support_vectors"] = stored.support_vectors.tolist()

    inference = None
    if stored.inference is not None:
        inference = asdict(stored.inference)
        if stored.inference.std_errors is not None:
            inference["std_errors"] = stored.inference.std_errors.tolist()

    document = {
        "model": stored.model,
        "target": stored.target,
        "label": stored.label,
        "grades": stored.grades,
        "attributes": features,
        "thresholds": stored.thresholds.tolist(),
        "score": score,
        "link": stored.link,
        "rows": stored.n_rows,
        "inference": inference,
    }
    _FORMAT.save(document, path)


def load(path: FilePath) -> StoredModel:
    """Return the model in a file. Raises `InputError` if it is absent, damaged or too new."""
    return _FORMAT.load(path, _parse_model)


def _parse_model(document: dict[str, Any]) -> StoredModel:
    """Check the fields of a model file, and return the model."""
    if document["format_version"] == 1:
        document = document | _VERSION_1_DEFAULTS
    features = document["attributes"]
    score = document["score"]
    grades = document["grades"]
    require_valid(document["link"] in LINKS, "link")
    require_valid(isinstance(document["rows"], int | None), "rows")
    require_valid(document["model"] in ("link", "svor", "usvor"), "model")
    require_valid(score["kernel"] in ("linear", "rbf"), "kernel")
    require_valid(isinstance(grades, list) and len(set(grades)) == len(grades) > 1, "grades")

    names, levels, standardiser = _parse_features(features)
    n_features = len(names)
    thresholds = parse_finite_array(document["thresholds"], "thresholds", len(grades) - 1)
    require_valid((np.diff(thresholds) >= 0).all(), "thresholds")

    n_weights = n_features
    support_vectors = None
    gamma = None
    if score["kernel"] == "rbf":
        n_weights = len(score["weights"])
        support_vectors = parse_finite_array(
            score["support_vectors"], "support_vectors", n_weights, n_features
        )
        gamma = float(parse_finite_array(score["gamma"], "gamma"))
        require_valid(gamma > 0, "gamma")
    weights = parse_finite_array(score["weights"], "weights", n_weights)

    return StoredModel(
        model=document["model"],
        target=document["target"],
        label=document["label"],
        grades=grades,
        feature_names=names,
        levels=levels,
        standardiser=standardiser,
        thresholds=thresholds,
        weights=weights,
        support_vectors=support_vectors,
        gamma=gamma,
        link=document["link"],
        n_rows=document["rows"],
        inference=_parse_inference(document["inference"], n_features),
    )


def _parse_features(
    features: list[dict[str, Any]],
) -> tuple[list[str], dict[str, list[Any]], Standardiser]:
    """Return the features' names, the levels of the ordered ones, and their standardiser."""
    names = [feature["name"] for feature in features]
    distinct_text_names = {name for name in names if isinstance(name, str)}
    require_valid(len(distinct_text_names) == len(names) > 0, "attributes")

    levels = {
        feature["name"]: feature["levels"] for feature in features if feature["levels"] is not None
    }
    require_valid(all(isinstance(value, list) for value in levels.values()), "levels")

    statistics = {
        key: parse_finite_array([feature[key] for feature in features], key, len(names))
        for key in _STANDARDISER_FIELDS
    }
    standardiser = Standardiser(**statistics)
    require_valid((standardiser.spread > 0).all(), "spread")
    return names, levels, standardiser


def _parse_inference(fields: dict[str, Any] | None, n_features: int) -> Inference | None:
    if fields is None:
        return None
    aic = fields["aic"]
    std_errors = fields["std_errors"]
    log_likelihood = float(parse_finite_array(fields["log_likelihood"], "log_likelihood"))
    if aic is not None:
        aic = float(parse_finite_array(aic, "aic"))
    if std_errors is not None:
        std_errors = parse_finite_array(std_errors, "std_errors", n_features)
    return Inference(log_likelihood, aic, std_errors)
