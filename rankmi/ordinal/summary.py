"""A fitted model, as its reader wants it: in the attributes' own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rankmi.ordinal.model_file import StoredModel
from rankmi.results import Result, to_json_records

SELECTION_CAVEAT = "Errors and p-values take no account of how the attributes were selected."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelSummary(Result):
    """What `Grader.summary` returns. Only the cumulative link has the last five fields.

    Attributes
    ----------
    model : str
    selected, grades : list
    link : str or None
    coefficients : DataFrame or None
        `name`, `estimate`, `std_error` and `p_value`. A higher score means a higher grade.
    thresholds : list or None
        The scores at which one grade gives way to the next.
    log_likelihood, aic : float or None
    """

    model: str
    selected: list[str]
    grades: list[Any]
    link: str | None = None
    coefficients: pd.DataFrame | None = None
    thresholds: list[float] | None = None
    log_likelihood: float | None = None
    aic: float | None = None

    def to_frame(self) -> pd.DataFrame:
        is_link = self.coefficients is not None
        return pd.DataFrame(self.coefficients if is_link else {"name": self.selected})

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "model": self.model,
            "selected": self.selected,
            "grades": self.grades,
        }
        if self.coefficients is not None:
            fields |= {"link": self.link, "coefficients": to_json_records(self.coefficients)}
            fields |= {key: getattr(self, key) for key in ("thresholds", "log_likelihood", "aic")}
        return fields

    def _footnotes(self) -> list[str]:
        if self.thresholds is None:
            return []
        lines = [f"Thresholds: {', '.join(f'{value:.4g}' for value in self.thresholds)}"]
        if self.log_likelihood is not None:
            aic = "" if self.aic is None else f"; AIC {self.aic:.2f}"
            lines.append(f"Log-likelihood {self.log_likelihood:.2f}{aic}")
        return [*lines, SELECTION_CAVEAT]


def summarise_model(stored: StoredModel) -> ModelSummary:
    described: dict[str, Any] = {
        "model": stored.model,
        "selected": stored.names,
        "grades": stored.grades,
    }
    described |= {"rows": stored.rows or 0, "skipped": {}, "provenance": {}}
    if stored.model != "link":
        return ModelSummary(warnings=[], **described)
    inference = stored.inference
    errors = np.full(len(stored.names), np.nan)
    warnings = []
    if inference is None:
        warnings.append(
            "This model was saved in format 1, which lacks the rows fitted, standard errors, "
            "log-likelihood and AIC. Fit it again to get them."
        )
    elif inference.std_errors is None:
        warnings.append(
            "There are no standard errors: the fit is penalised, or attributes repeat one another "
            "or separate the grades."
        )
    else:
        errors = inference.std_errors
    estimates = stored.weights / stored.scaling.spread
    coefficients = {
        "name": stored.names,
        "estimate": estimates,
        "std_error": errors / stored.scaling.spread,
        "p_value": 2 * ndtr(-np.abs(stored.weights / errors)),
    }
    return ModelSummary(
        warnings=warnings,
        link=stored.link,
        coefficients=pd.DataFrame(coefficients),
        thresholds=(stored.thresholds + stored.scaling.centre @ estimates).tolist(),
        log_likelihood=inference.log_likelihood if inference else None,
        aic=inference.aic if inference else None,
        **described,
    )
