"""The model file: JSON with a format version. Every version ever written must stay readable."""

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
_SCALING = ("fill", "centre", "spread")


@dataclass(frozen=True)
class StoredModel:
    """All that prediction needs. `weights` go with the attributes, or else the support vectors."""

    model: str
    target: str | None
    label: str | None
    grades: list[Any]
    names: list[str]
    levels: dict[str, list[Any]]
    scaling: Standardiser
    thresholds: Array
    weights: Array
    support_vectors: Array | None
    gamma: float | None
    link: str
    rows: int | None  # those fitted; unknown in version 1
    inference: Inference | None  # for the cumulative link, from version 2


def save(stored: StoredModel, path: FilePath) -> None:
    score: dict[str, Any] = {"kernel": "linear", "weights": stored.weights.tolist()}
    if stored.support_vectors is not None:
        score |= {"kernel": "rbf", "gamma": stored.gamma}
        score["support_vectors"] = stored.support_vectors.tolist()
    document: dict[str, Any] = {
        "model": stored.model,
        "target": stored.target,
        "label": stored.label,
        "grades": stored.grades,
        "attributes": [
            {"name": name, "levels": stored.levels.get(name)}
            | {key: float(getattr(stored.scaling, key)[column]) for key in _SCALING}
            for column, name in enumerate(stored.names)
        ],
        "thresholds": stored.thresholds.tolist(),
        "score": score,
        "link": stored.link,
        "rows": stored.rows,
        "inference": None,
    }
    if inference := stored.inference:
        errors = None if inference.std_errors is None else inference.std_errors.tolist()
        document["inference"] = asdict(inference) | {"std_errors": errors}
    _FORMAT.save(document, path)


def load(path: FilePath) -> StoredModel:
    return _FORMAT.load(path, _from_document)


def _from_document(document: dict[str, Any]) -> StoredModel:
    if document["format_version"] == 1:
        document = document | {"link": "logit", "rows": None, "inference": None}
    attributes = document["attributes"]
    score = document["score"]
    grades = document["grades"]
    require_valid(document["link"] in LINKS, "link")
    require_valid(isinstance(document["rows"], int | None), "rows")
    require_valid(document["model"] in ("link", "svor", "usvor"), "model")
    require_valid(score["kernel"] in ("linear", "rbf"), "kernel")
    require_valid(isinstance(grades, list) and len(set(grades)) == len(grades) > 1, "grades")
    names = [attribute["name"] for attribute in attributes]
    require_valid(
        len({name for name in names if isinstance(name, str)}) == len(names) > 0, "attributes"
    )
    levels = {a["name"]: a["levels"] for a in attributes if a["levels"] is not None}
    require_valid(all(isinstance(known, list) for known in levels.values()), "levels")
    scaling = Standardiser(
        *(parse_finite_array([a[key] for a in attributes], key, len(names)) for key in _SCALING)
    )
    require_valid((scaling.spread > 0).all(), "spread")
    thresholds = parse_finite_array(document["thresholds"], "thresholds", len(grades) - 1)
    require_valid((np.diff(thresholds) >= 0).all(), "thresholds")
    support = None
    gamma = None
    if score["kernel"] == "rbf":
        support = parse_finite_array(
            score["support_vectors"], "support_vectors", len(score["weights"]), len(names)
        )
        gamma = float(parse_finite_array(score["gamma"], "gamma"))
        require_valid(gamma > 0, "gamma")
    weights = parse_finite_array(
        score["weights"], "weights", len(names if support is None else support)
    )
    return StoredModel(
        **{key: document[key] for key in ("model", "target", "label", "grades", "link", "rows")},
        names=names,
        levels=levels,
        scaling=scaling,
        thresholds=thresholds,
        weights=weights,
        support_vectors=support,
        gamma=gamma,
        inference=_inference(document["inference"], len(names)),
    )


def _inference(stored: dict[str, Any] | None, width: int) -> Inference | None:
    if stored is None:
        return None
    aic = stored["aic"]
    errors = stored["std_errors"]
    return Inference(
        float(parse_finite_array(stored["log_likelihood"], "log_likelihood")),
        None if aic is None else float(parse_finite_array(aic, "aic")),
        None if errors is None else parse_finite_array(errors, "std_errors", width),
    )
