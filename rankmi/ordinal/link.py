"""The cumulative link model, fitted by Newton's method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit, ndtri

from rankmi.arrays import Array
from rankmi.errors import InputError, require_choice, require_integer
from rankmi.messages import format_option
from rankmi.ordinal.base import ThresholdModel, require_positive
from rankmi.ordinal.loss import (
    LINKS,
    LikelihoodTerms,
    compute_class_probabilities,
    compute_likelihood_terms,
    sum_by_cutpoint,
)

_MOST_UNKNOWNS = 2_000  # a step takes cubic time in the lesser of rows and attributes
_MOST_BY_LEAST_SQUARES = 100  # which is twenty times slower than elimination
_SEPARATED = (
    "The attributes separate some grades perfectly, so the cumulative link's coefficients grow "
    "without bound and its probabilities are overconfident. Use fewer attributes, or a penalty "
    "(alpha; -C in a command)."
)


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
        problem = _Likelihood(Z, classes, weights, penalty, self.link, freedom)
        coef, cutpoints, parts, self.n_iter_, troubles = _newton(problem, start, self.max_iter)

        self.coef_ = coef / spread if to_units is None else coef @ to_units
        cutpoints = cutpoints + centre @ self.coef_
        self.intercept_ = 0.0 if self.train_cutpoints else float(start[0] - cutpoints[0])
        self.cutpoints_ = cutpoints if self.train_cutpoints else start
        self.log_likelihood_ = float(weights @ parts.log_likelihood)
        return [trouble for trouble in troubles if not (self.alpha and trouble == _SEPARATED)]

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


def _solve(hessian: Array, gradient: Array) -> Array:
    """Repeated or constant attributes leave the Hessian singular."""
    if len(hessian) <= _MOST_BY_LEAST_SQUARES:
        return np.linalg.lstsq(hessian, gradient, rcond=1e-13)[0]
    ridge = 1e-11 * np.median(np.diag(hessian)) + 1e-300
    return np.linalg.solve(hessian + ridge * np.eye(len(hessian)), gradient)


@dataclass(frozen=True)
class _Likelihood:
    X: Array
    classes: Array
    weights: Array
    penalty: Array
    link: str
    freedom: Array  # maps the free parameters to moves of the cutpoints

    def at(self, coef: Array, cutpoints: Array) -> tuple[float, LikelihoodTerms]:
        parts = compute_likelihood_terms(self.X @ coef, cutpoints, self.classes, self.link)
        return float(self.penalty @ coef**2 / 2 - self.weights @ parts.log_likelihood), parts

    def step(self, coef: Array, parts: LikelihoodTerms) -> tuple[Array, Array, float]:
        """Newton's move for the coefficients and the cutpoints, and the fall that it promises."""
        gradient, hessian = self.derivatives(coef, parts)
        move = -_solve(hessian, gradient)
        return move[: len(coef)], self.freedom @ move[len(coef) :], float(-gradient @ move)

    def derivatives(self, coef: Array, parts: LikelihoodTerms) -> tuple[Array, Array]:
        X = self.X
        classes = self.classes
        weights = self.weights
        count = len(self.freedom)
        upper = weights * parts.upper
        lower = weights * parts.lower
        by_upper = upper * (parts.upper - parts.upper_slope)
        by_lower = lower * (parts.lower + parts.lower_slope)
        mixed = -upper * parts.lower

        touches = np.zeros((len(X), count + 2))
        touches[np.arange(len(X)), classes + 1] = -(by_upper + mixed)
        touches[np.arange(len(X)), classes] = -(by_lower + mixed)
        cross = X.T @ touches[:, 1:-1] @ self.freedom
        rooted = X * np.sqrt(np.maximum(by_upper + by_lower + 2 * mixed, 0))[:, None]
        beside = np.bincount(classes, mixed, count + 1)[1:-1]
        cuts = np.diag(sum_by_cutpoint(classes, by_upper, by_lower, count))
        cuts = self.freedom.T @ (cuts + np.diag(beside, 1) + np.diag(beside, -1)) @ self.freedom
        hessian = np.block([[rooted.T @ rooted + np.diag(self.penalty), cross], [cross.T, cuts]])
        gradient = np.concatenate(
            [
                (upper - lower) @ X + self.penalty * coef,
                sum_by_cutpoint(classes, -upper, lower, count) @ self.freedom,
            ]
        )
        return gradient, hessian


def compute_observed_information(model: CumulativeLink, X: Array, classes: Array) -> Array:
    """The observed information of a fitted model's coefficients and then its cutpoints."""
    weights = np.ones(len(X))
    penalty = np.zeros(X.shape[1])
    freedom = np.eye(len(model.cutpoints_))
    likelihood = _Likelihood(X, classes, weights, penalty, model.link, freedom)
    return likelihood.derivatives(model.coef_, likelihood.at(model.coef_, model.cutpoints_)[1])[1]


def _newton(
    problem: _Likelihood, cutpoints: Array, most: int
) -> tuple[Array, Array, LikelihoodTerms, int, list[str]]:
    coef = np.zeros(problem.X.shape[1])
    loss, parts = problem.at(coef, cutpoints)
    for iteration in range(1, most + 1):
        coef_move, cut_move, promised = problem.step(coef, parts)
        for length in 0.5 ** np.arange(60):
            trial = coef + length * coef_move, cutpoints + length * cut_move
            if (np.diff(trial[1]) > 0).all():
                trial_loss, trial_parts = problem.at(*trial)
                if trial_loss <= loss - 1e-4 * length * promised + 1e-13 * abs(loss):
                    (coef, cutpoints) = trial
                    loss = trial_loss
                    parts = trial_parts
                    break
        if promised <= 1e-11 * problem.weights.sum():
            # Near an optimum the moves vanish with the gains. Under separation only the gains do.
            still_moving = np.abs(np.concatenate([coef_move, cut_move])).max() > 0.02
            return coef, cutpoints, parts, iteration, [_SEPARATED] if still_moving else []
    return coef, cutpoints, parts, most, [f"The cumulative link did not converge in {most} steps."]
