"""What a statistician reads off a cumulative link: errors, likelihood and AIC."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.ordinal.link import CumulativeLink, compute_observed_information

_WORST_CONDITION = 1e10


@dataclass(frozen=True)
class Inference:
    log_likelihood: float
    aic: float | None  # None under a penalty, which leaves fewer degrees of freedom
    std_errors: Array | None  # of the standardised coefficients


def compute_inference(
    link: CumulativeLink, X: Array, classes: Array, has_optimum: bool
) -> Inference:
    """Errors are given only for a plain maximum of the likelihood that the data pin down."""
    if link.alpha:
        return Inference(link.log_likelihood_, None, None)
    errors = None
    width = X.shape[1]
    if has_optimum and width < len(X):
        matrix = compute_observed_information(link, X, np.searchsorted(link.grades_, classes))
        if np.linalg.cond(matrix, 1) < _WORST_CONDITION:
            errors = np.sqrt(np.diag(np.linalg.inv(matrix))[:width])
    aic = 2 * (width + len(link.cutpoints_) - link.log_likelihood_)
    return Inference(link.log_likelihood_, aic, errors)
