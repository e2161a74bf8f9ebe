"""Summarise a fitted model, with its coefficients in the features' original units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from rankmi.ordinal.model_file import StoredModel
from rankmi.results import Result, to_json_records

SELECTION_CAVEAT = "Standard errors and p-values take no account of how the features were selected."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelSummary(Result):
    """The summary of a fitted ordinal model, as `Grader.summary` returns it.

    Only the cumulative link has the last five fields. For other models they are None.

    Attributes
    ----------
    model : str
        "link", "svor" or "usvor".
    selected : list of str
        The features that the model uses.
    grades : list
        The grades, from low to high.
    link : str or None
        "logit" or "probit".
    coefficients : DataFrame or None
        Each feature's `name`, `estimate`, `std_error` and `p_value`. A positive estimate means that
        a higher value makes a higher grade more likely.
    thresholds : list of float or None
        The scores at the boundaries between adjacent grades.
    log_likelihood, aic : float or None
        The log-likelihood of the training rows, and Akaike's information criterion.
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
        """Return the table of coefficients, or only the features' names if there is none."""
        if self.coefficients is None:
            return pd.DataFrame({"name": self.selected})
        return pd.DataFrame(self.coefficients)

    def _fields(self) -> dict[str, Any]:
        fields = {"model": self.model, "selected": self.selected, "grades": self.grades}
        if self.coefficients is None:
            return fields
        return {
            **fields,
            "link": self.link,
            "coefficients": to_json_records(self.coefficients),
            "thresholds": self.thresholds,
            "log_likelihood": self.log_likelihood,
            "aic": self.aic,
        }

    def _footnotes(self) -> list[str]:
        if self.thresholds is None:
            return []
        thresholds = ", ".join(f"{threshold:.4g}" for threshold in self.thresholds)
        notes = [f"Thresholds: {thresholds}"]
        if self.log_likelihood is not None:
            aic = "" if self.aic is None else f"; AIC: {self.aic:.2f}"
            notes.append(f"Log-likelihood: {self.log_likelihood:.2f}{aic}")
        return [*notes, SELECTION_CAVEAT]


def summarise_model(stored: StoredModel) -> ModelSummary:
    """Return a model's summary. `skipped` and `provenance` are empty, since no file holds them."""
    summary = ModelSummary(
        model=stored.model,
        selected=stored.feature_names,
        grades=stored.grades,
        rows=stored.n_rows or 0,
        skipped={},
        warnings=[],
        provenance={},
    )
    if stored.model != "link":
        return summary

    inference = stored.inference
    std_errors = np.full(len(stored.feature_names), np.nan)
    warnings = []
    if inference is None:
        warnings.append(
            "This model was saved in format 1, which lacks the number of training rows, the "
            "standard errors, the log-likelihood and the AIC. Fit it again to get them."
        )
    elif inference.std_errors is None:
        warnings.append(
            "There are no standard errors, because the fit is penalised, some features are "
            "collinear, or the features separate the grades perfectly."
        )
    else:
        std_errors = inference.std_errors

    # The stored values apply to standardised features, so convert them to the original units.
    standardiser = stored.standardiser
    estimates = stored.weights / standardiser.spread
    thresholds = stored.thresholds + standardiser.centre @ estimates
    z_scores = stored.weights / std_errors
    coefficients = {
        "name": stored.feature_names,
        "estimate": estimates,
        "std_error": std_errors / standardiser.spread,
        "p_value": 2 * ndtr(-np.abs(z_scores)),  # This is the two-sided Wald test.
    }
    return replace(
        summary,
        warnings=warnings,
        link=stored.link,
        coefficients=pd.DataFrame(coefficients),
        thresholds=thresholds.tolist(),
        log_likelihood=inference.log_likelihood if inference else None,
        aic=inference.aic if inference else None,
    )
