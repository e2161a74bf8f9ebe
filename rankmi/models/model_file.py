"""The model file: JSON with a format version. Every version ever written must stay readable."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rankmi import __version__
from rankmi.errors import InputError
from rankmi.files import FilePath, check_destination, write_whole
from rankmi.kernels.columns import Array
from rankmi.models.features import Scaling
from rankmi.models.inference import Inference
from rankmi.models.loss import LINKS

_FORMAT, _VERSION = "rankmi-model", 2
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
    scaling: Scaling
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
    document = {
        "format": _FORMAT,
        "format_version": _VERSION,
        "rankmi_version": __version__,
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
    check_destination(path)
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1, default=str)
    write_whole(path, [text.encode(), b"\n"])


def load(path: FilePath) -> StoredModel:
    try:
        document = json.loads(Path(path).read_bytes())
        _require(document["format"] == _FORMAT, "format")
        if document["format_version"] > _VERSION:
            raise InputError(
                f"{path} is in model format {document['format_version']}, newer than this rankmi "
                f"reads ({_VERSION}). Upgrade rankmi."
            )
        if document["format_version"] == 1:
            document |= {"format_version": 2, "link": "logit", "rows": None, "inference": None}
        return _from_document(document)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model file {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged, or is not a rankmi model file: {cause}.") from None


def _from_document(document: dict[str, Any]) -> StoredModel:
    attributes, score, grades = document["attributes"], document["score"], document["grades"]
    _require(document["format_version"] == _VERSION, "format_version")
    _require(document["link"] in LINKS, "link")
    _require(isinstance(document["rows"], int | None), "rows")
    _require(document["model"] in ("link", "svor", "usvor"), "model")
    _require(score["kernel"] in ("linear", "rbf"), "kernel")
    _require(isinstance(grades, list) and len(set(grades)) == len(grades) > 1, "grades")
    names = [attribute["name"] for attribute in attributes]
    _require(len({name for name in names if isinstance(name, str)}) == len(names) > 0, "attributes")
    levels = {a["name"]: a["levels"] for a in attributes if a["levels"] is not None}
    _require(all(isinstance(known, list) for known in levels.values()), "levels")
    scaling = Scaling(
        *(_numbers([a[key] for a in attributes], key, len(names)) for key in _SCALING)
    )
    _require((scaling.spread > 0).all(), "spread")
    thresholds = _numbers(document["thresholds"], "thresholds", len(grades) - 1)
    _require((np.diff(thresholds) >= 0).all(), "thresholds")
    support, gamma = None, None
    if score["kernel"] == "rbf":
        support = _numbers(
            score["support_vectors"], "support_vectors", len(score["weights"]), len(names)
        )
        gamma = float(_numbers(score["gamma"], "gamma"))
        _require(gamma > 0, "gamma")
    weights = _numbers(score["weights"], "weights", len(names if support is None else support))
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
    aic, errors = stored["aic"], stored["std_errors"]
    return Inference(
        float(_numbers(stored["log_likelihood"], "log_likelihood")),
        None if aic is None else float(_numbers(aic, "aic")),
        None if errors is None else _numbers(errors, "std_errors", width),
    )


def _numbers(values: Any, key: str, *shape: int) -> Array:
    array = np.array(values, float)
    _require(array.shape == shape and np.isfinite(array).all(), key)
    return array


def _require(holds: object, key: str) -> None:
    if not holds:
        raise ValueError(f"its {key!r} is not valid")
