"""The cumulative link model (ordered logit or probit) as a scikit-learn classifier."""

from typing import Any

import numpy as np
from scipy.special import logit, ndtri

from rankmi.arrays import Array
from rankmi.errors import InputError, require_choice, require_integer
from rankmi.messages import format_option
from rankmi.ordinal.base import ThresholdModel, require_positive
from rankmi.ordinal.link_solver import SEPARATION_WARNING, LinkObjective, minimise_by_newton
from rankmi.ordinal.loss import LINKS, compute_class_probabilities

# A Newton step takes cubic time in the number of rows or of features, whichever is smaller.
_MAX_UNKNOWNS = 2_000
# A singular value below this share of the largest one counts as zero.
_RANK_TOLERANCE = 1e-10


class CumulativeLink(ThresholdModel):
    """Ordinal regression with a cumulative link (ordered logit or probit).

    The model gives each sample a linear score, and derives the probability of each grade from the
    position of that score among ordered cutpoints.

    Parameters
    ----------
    link : {"logit", "probit"}, default="logit"
        The link function, which assumes logistic or normal errors in the score.
    scale : float, default=20.0
        The length of the interval, centred on 0, over which fixed cutpoints are spread evenly. It
        has no effect if the cutpoints are trained.
    train_cutpoints : bool, default=True
        Estimate the cutpoints. Otherwise they are fixed, and an intercept is estimated instead.
    alpha : float, default=0.0
        The strength of the L2 penalty on the coefficients.
    max_iter : int, default=200
        The maximum number of Newton steps.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The coefficients. A higher score makes a higher grade more likely.
    cutpoints_ : ndarray of shape (n_classes - 1,)
        The boundaries between adjacent grades, in increasing order.
    intercept_ : float
        The intercept. It is 0 if the cutpoints are trained.
    log_likelihood_ : float
        The weighted log-likelihood of the training data, without the penalty.
    grades_ : ndarray of shape (n_classes,)
        The grades, from low to high.
    classes_ : ndarray of shape (n_classes,)
        The grades in sorted order, which is the order of the columns of `predict_proba`. It differs
        from `grades_` only for an ordered categorical.
    n_iter_ : int
        The number of Newton steps that were taken.

    See Also
    --------
    SVOR : A large-margin ordinal classifier, which can also be non-linear.
    cumulative_link_loss : The same loss, for scores from any model.
    fit : Select features, impute, standardise and fit this model in one call.

    Notes
    -----
    With F the logistic or the standard normal distribution function, the model is::

        P(y <= j | x) = F(cutpoints_[j] - x @ coef_ - intercept_)

    Newton's method minimises the weighted sum of the negative log-likelihoods, plus
    ``alpha * |coef_|**2 / 2``. Either the samples or the features must number at most 2,000.

    References
    ----------
    .. [1] Yuanhao's article on ordinal regression, which the fixed cutpoints and `scale` follow.

    Examples
    --------
    >>> from rankmi import CumulativeLink
    >>> X = [[1], [2], [3], [4], [5], [6]]
    >>> model = CumulativeLink(alpha=0.1).fit(X, [1, 1, 2, 2, 3, 3])
    >>> model.predict([[0], [7]]).tolist()
    [1, 3]
    >>> model.predict_proba([[0], [7]]).shape
    (2, 3)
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
        X, classes, weights, _ = self._validate_training_data(X, y, sample_weight)
        n_rows, n_features = X.shape
        check_link_size(n_rows, n_features)

        # The solver works on standardised features, so that their units cannot make the Hessian
        # ill-conditioned. The penalty is rescaled, since it applies in the original units.
        Z, centre, spread = _standardise(X, weights)
        penalty = self.alpha / spread**2
        axes_to_features = None
        if n_features > n_rows:
            Z, penalty, axes_to_features = _project_onto_row_span(Z, spread, self.alpha)

        initial_cutpoints, cutpoint_map = self._initialise_cutpoints(classes, weights)
        objective = LinkObjective(Z, classes, weights, penalty, self.link, cutpoint_map)
        solution = minimise_by_newton(objective, initial_cutpoints, self.max_iter)
        self.n_iter_ = solution.n_iterations

        # Convert the solution back to the units of X.
        if axes_to_features is None:
            self.coef_ = solution.coef / spread
        else:
            self.coef_ = solution.coef @ axes_to_features
        cutpoints = solution.cutpoints + centre @ self.coef_
        if self.train_cutpoints:
            self.intercept_ = 0.0
            self.cutpoints_ = cutpoints
        else:
            self.intercept_ = float(initial_cutpoints[0] - cutpoints[0])
            self.cutpoints_ = initial_cutpoints
        self.log_likelihood_ = float(weights @ solution.terms.log_likelihood)

        if self.alpha:  # A penalty keeps the coefficients finite, even if the grades are separated.
            return [warning for warning in solution.warnings if warning != SEPARATION_WARNING]
        return solution.warnings

    def _initialise_cutpoints(self, classes: Array, weights: Array) -> tuple[Array, Array]:
        """Return the starting cutpoints, and the `cutpoint_map` that `LinkObjective` describes."""
        n_cutpoints = len(self.classes_) - 1
        if self.train_cutpoints:
            # These cutpoints are optimal while all coefficients are zero.
            cumulative_shares = np.bincount(classes, weights).cumsum()[:-1] / weights.sum()
            quantile_function = logit if self.link == "logit" else ndtri
            return quantile_function(cumulative_shares), np.eye(n_cutpoints)
        # Fixed cutpoints can only move together, which is the same as fitting an intercept.
        positions = np.linspace(-0.5, 0.5, n_cutpoints) if n_cutpoints > 1 else np.zeros(1)
        return self.scale * positions, np.ones((n_cutpoints, 1))

    def latent_score(self, X: Any) -> Array:
        """Compute the linear score that the cutpoints divide into grades.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,)
            The values of ``X @ coef_ + intercept_``.
        """
        return self._validate_new_data(X) @ self.coef_ + self.intercept_

    def predict_proba(self, X: Any) -> Array:
        """Predict the probability of each grade.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to grade.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with the columns in the order of `classes_`.
        """
        low_to_high = compute_class_probabilities(self.latent_score(X), self.cutpoints_, self.link)
        return low_to_high[:, np.argsort(self.grades_)]

    def predict(self, X: Any) -> Array:
        """Predict the most probable grade.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to grade.

        Returns
        -------
        ndarray of shape (n_samples,)
            The grade with the highest probability, for each row.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def predict_median(self, X: Any) -> Array:
        """Predict the median grade, which minimises the expected absolute error.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to grade.

        Returns
        -------
        ndarray of shape (n_samples,)
            The median of each row's predicted distribution of grades.
        """
        scores = self.latent_score(X)
        return self.grades_[np.searchsorted(self.cutpoints_, scores)]


def check_link_size(n_rows: int, n_features: int) -> None:
    """Raise `InputError` if a cumulative link of this size would take too long to fit."""
    if min(n_rows, n_features) > _MAX_UNKNOWNS:
        raise InputError(
            f"With {n_rows:,} rows, the cumulative link takes at most {_MAX_UNKNOWNS:,} features, "
            f"but there are {n_features:,}. Keep fewer with {format_option('k')} or "
            f"{format_option('columns')}."
        )


def _standardise(X: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return the standardised features, and their weighted means and standard deviations."""
    centre = weights @ X / weights.sum()
    # A constant feature is set to exactly 0, or scaling would magnify its mean's rounding error.
    varies = (X[0] != X).any(axis=0)
    Z = (X - centre) * varies
    spread = np.sqrt(np.einsum("i,ij,ij->j", weights, Z, Z) / weights.sum())
    spread[spread == 0] = 1
    Z /= spread
    return Z, centre, spread


def _project_onto_row_span(Z: Array, spread: Array, alpha: float) -> tuple[Array, Array, Array]:
    """Reduce a problem with more features than rows to one with at most `n_rows` unknowns.

    The optimal coefficients lie in the span of the rows, whose axes come from a singular value
    decomposition. With a penalty, the decomposition is of the features in their original units,
    because only there is the penalty the same in every direction.

    Returns
    -------
    coordinates : array of shape (n_rows, n_axes)
        The standardised coordinates of the rows on the axes.
    penalty : array of shape (n_axes,)
        The strength of the penalty on each axis.
    axes_to_features : array of shape (n_axes, n_features)
        The map from coefficients on the axes to coefficients in the features' original units.
    """
    n_rows = len(Z)
    left, singular_values, axes = np.linalg.svd(Z * spread if alpha else Z, full_matrices=False)
    is_kept = singular_values > _RANK_TOLERANCE * singular_values[0]
    axis_spread = singular_values[is_kept] / np.sqrt(n_rows)
    axes_to_features = axes[is_kept] / axis_spread[:, None] / (1 if alpha else spread)
    return left[:, is_kept] * np.sqrt(n_rows), alpha / axis_spread**2, axes_to_features


def compute_observed_information(model: CumulativeLink, X: Array, classes: Array) -> Array:
    """Return the Hessian of a fitted model's unweighted, unpenalised negative log-likelihood.

    The matrix is square, with a row for each coefficient and then for each cutpoint.
    """
    objective = LinkObjective(
        X,
        classes,
        weights=np.ones(len(X)),
        penalty=np.zeros(X.shape[1]),
        link=model.link,
        cutpoint_map=np.eye(len(model.cutpoints_)),
    )
    _, terms = objective.evaluate(model.coef_, model.cutpoints_)
    _, hessian = objective.compute_derivatives(model.coef_, terms)
    return hessian
