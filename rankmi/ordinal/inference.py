"""Standard errors, log-likelihood and AIC of a fitted cumulative link model."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.ordinal.link import CumulativeLink, compute_observed_information

# An information matrix with a larger condition number is treated as singular.
_MAX_CONDITION_NUMBER = 1e10


@dataclass(frozen=True)
class Inference:
    """The statistics of a fitted cumulative link. The model file stores each field under its name.

    Attributes
    ----------
    log_likelihood : float
        The log-likelihood of the training rows.
    aic : float or None
        Akaike's information criterion. It is None for a penalised fit, which has fewer degrees of
        freedom than parameters.
    std_errors : array of shape (n_features,) or None
        The standard errors of the coefficients of the standardised features.
    """

    log_likelihood: float
    aic: float | None
    std_errors: Array | None


def compute_inference(
    model: CumulativeLink, X: Array, classes: Array, has_optimum: bool
) -> Inference:
    """Return the statistics of a model that was fitted to X and `classes`.

    Standard errors come from the inverse of the observed information. They are valid only at an
    unpenalised maximum of the likelihood that the data determine uniquely, and are otherwise None.
    """
    if model.alpha:
        return Inference(model.log_likelihood_, aic=None, std_errors=None)
    n_rows, n_features = X.shape
    std_errors = None
    if has_optimum and n_features < n_rows:
        # The model numbers only the classes that occur, which may be fewer than the scale has.
        model_classes = np.searchsorted(model.grades_, classes)
        information = compute_observed_information(model, X, model_classes)
        if np.linalg.cond(information, 1) < _MAX_CONDITION_NUMBER:
            variances = np.diag(np.linalg.inv(information))
            std_errors = np.sqrt(variances[:n_features])
    n_parameters = n_features + len(model.cutpoints_)
    aic = 2 * (n_parameters - model.log_likelihood_)
    return Inference(model.log_likelihood_, aic, std_errors)
