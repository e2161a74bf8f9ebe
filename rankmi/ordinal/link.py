"""The cumulative link model, fitted by Newton's method."""

from typing import Any

import numpy as np
from scipy.special import logit, ndtri

from rankmi.arrays import Array
from rankmi.errors import InputError, require_choice, require_integer
from rankmi.messages import format_option
from rankmi.ordinal.base import ThresholdModel, require_positive
from rankmi.ordinal.link_solver import SEPARATION_WARNING, LinkObjective, minimise_by_newton
from rankmi.ordinal.loss import (
    LINKS,
    compute_class_probabilities,
)

_MOST_UNKNOWNS = 2_000  # a step takes cubic time in the lesser of rows and attributes


class CumulativeLink(ThresholdModel):
    """P(y <= j) = F(cutpoint_j - x . coef - intercept), F the logistic or the normal law.

    Minimises the weighted sum of negative log-likelihoods plus `alpha` |coef|² / 2. Trained
    cutpoints take no intercept. `fit` raises `InputError` for unusable grades or parameters.

    Parameters
    ----------
    link : "logit" or "probit"
    scale : float
        The span over which fixed cutpoints are spread evenly, centred on 0.
    train_cutpoints : bool
    alpha : float
        The strength of the penalty.
    max_iter : int
        The most Newton steps.

    Attributes
    ----------
    coef_ : array of shape (n_features,)
    cutpoints_ : array of shape (n_classes - 1,)
    intercept_, log_likelihood_ : float
    grades_, classes_ : array of shape (n_classes,)
        The grades, low to high; and the same sorted, as the columns of `predict_proba` are.
    n_iter_ : int

    Examples
    --------
    >>> model = CumulativeLink(alpha=0.1).fit([[1], [2], [3], [4], [5], [6]], [1, 1, 2, 2, 3, 3])
    >>> model.predict([[0], [7]]).tolist()
    [1, 3]
    """

    def __init__(
        self,
        link: str = "logit",
        scale: float = 20.0,
        train_cutpoints: bool = True,
        alpha: float = 0.0,
        max_iter: int = 200,
    ) -> None:
        self.link = link
        self.scale = scale
        self.train_cutpoints = train_cutpoints
        self.alpha = alpha
        self.max_iter = max_iter

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> list[str]:
        require_choice("link", self.link, LINKS)
        require_positive("scale", self.scale)
        require_positive("alpha", self.alpha, or_zero=True)
        require_integer("max_iter", self.max_iter, 1)
        X, classes, weights, _ = self._training(X, y, sample_weight)
        count = len(self.classes_) - 1
        check_link_size(*X.shape)

        # Standardised inside, so that units cannot spoil the Hessian's condition.
        centre = weights @ X / weights.sum()
        Z = (X - centre) * (X[0] != X).any(axis=0)
        spread = np.sqrt(np.einsum("i,ij,ij->j", weights, Z, Z) / weights.sum())
        spread[spread == 0] = 1
        Z /= spread
        penalty = self.alpha / spread**2
        to_units = None
        if Z.shape[1] > len(Z):
            Z, penalty, to_units = _in_span_of_rows(Z, spread, self.alpha)
        if self.train_cutpoints:
            shares = np.bincount(classes, weights).cumsum()[:-1] / weights.sum()
            start = (logit if self.link == "logit" else ndtri)(shares)
            freedom = np.eye(count)
        else:  # the cutpoints move as one, which is an intercept
            start = self.scale * (np.linspace(-0.5, 0.5, count) if count > 1 else np.zeros(1))
            freedom = np.ones((count, 1))
        problem = LinkObjective(Z, classes, weights, penalty, self.link, freedom)
        coef, cutpoints, parts, self.n_iter_, troubles = minimise_by_newton(
            problem, start, self.max_iter
        )

        self.coef_ = coef / spread if to_units is None else coef @ to_units
        cutpoints = cutpoints + centre @ self.coef_
        self.intercept_ = 0.0 if self.train_cutpoints else float(start[0] - cutpoints[0])
        self.cutpoints_ = cutpoints if self.train_cutpoints else start
        self.log_likelihood_ = float(weights @ parts.log_likelihood)
        return [
            trouble for trouble in troubles if not (self.alpha and trouble == SEPARATION_WARNING)
        ]

    def latent_score(self, X: Any) -> Array:
        return self._new_rows(X) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`."""
        low_to_high = compute_class_probabilities(self.latent_score(X), self.cutpoints_, self.link)
        return low_to_high[:, np.argsort(self.grades_)]

    def predict(self, X: Any) -> Array:
        """The most probable grade."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_median(self, X: Any) -> Array:
        """The median grade, which is best for mean absolute error."""
        scores = self.latent_score(X)
        return self.grades_[np.searchsorted(self.cutpoints_, scores)]


def check_link_size(rows: int, attributes: int) -> None:
    if min(rows, attributes) > _MOST_UNKNOWNS:
        raise InputError(
            f"On {rows:,} rows the cumulative link takes at most {_MOST_UNKNOWNS:,} attributes, "
            f"not {attributes:,}. Keep fewer, as with {format_option('k')} or {format_option('columns')}."
        )


def _in_span_of_rows(Z: Array, spread: Array, alpha: float) -> tuple[Array, Array, Array]:
    """With more attributes than rows, the best coefficients lie in the span of the rows.

    Returns standardised axes of that span, their penalties, and their map to the attributes.
    """
    left, lengths, axes = np.linalg.svd(Z * spread if alpha else Z, full_matrices=False)
    kept = lengths > 1e-10 * lengths[0]
    sizes = lengths[kept] / np.sqrt(len(Z))
    to_units = axes[kept] / sizes[:, None] / (1 if alpha else spread)
    return left[:, kept] * np.sqrt(len(Z)), alpha / sizes**2, to_units


def compute_observed_information(model: CumulativeLink, X: Array, classes: Array) -> Array:
    """The observed information of a fitted model's coefficients and then its cutpoints."""
    weights = np.ones(len(X))
    penalty = np.zeros(X.shape[1])
    freedom = np.eye(len(model.cutpoints_))
    likelihood = LinkObjective(X, classes, weights, penalty, model.link, freedom)
    return likelihood.derivatives(model.coef_, likelihood.at(model.coef_, model.cutpoints_)[1])[1]
