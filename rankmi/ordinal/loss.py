"""The cumulative link's likelihood, in logarithms so that the tails keep their gradient."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr

from rankmi.arrays import Array
from rankmi.errors import InputError, require_choice

LINKS = ("logit", "probit")


class Gradients(NamedTuple):
    scores: Array
    cutpoints: Array


class LinkLoss(NamedTuple):
    loss: float | None
    gradients: Gradients | None
    likelihoods: Array


class LikelihoodTerms(NamedTuple):
    """For each row, ln P(its class) and the derivatives by its upper and its lower cutpoint."""

    log_likelihood: Array
    upper: Array  # density / P
    lower: Array
    upper_slope: Array  # of the log density
    lower_slope: Array


def _softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def compute_likelihood_terms(
    scores: Array, cutpoints: Array, classes: Array, link: str
) -> LikelihoodTerms:
    ends = np.concatenate([[-np.inf], cutpoints, [np.inf]])
    a = ends[classes + 1] - scores
    c = ends[classes] - scores
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if link == "logit":
            log_width = np.log(-np.expm1(-np.diff(ends)))[classes]
            log_above_c = -_softplus(c)
            log_below_a = -_softplus(-a)
            above_a = -np.expm1(log_below_a)
            below_c = -np.expm1(log_above_c)
            shared = 1 / np.expm1(np.diff(ends))[classes]
            log_p = log_below_a + log_above_c + log_width
            return LikelihoodTerms(
                log_p, above_a + shared, below_c + shared, 2 * above_a - 1, 1 - 2 * below_c
            )
        mirrored = c > 0  # the normal's left tail is the precise one
        high = log_ndtr(np.where(mirrored, -c, a))
        low = log_ndtr(np.where(mirrored, -a, c))
        log_p = high + np.log(-np.expm1(low - high))
        upper, lower = (np.exp(-(x**2) / 2 - log_p) / np.sqrt(2 * np.pi) for x in (a, c))
    return LikelihoodTerms(log_p, upper, lower, *(np.where(np.isinf(x), 0, -x) for x in (a, c)))


def compute_class_probabilities(scores: Array, cutpoints: Array, link: str) -> Array:
    every = (np.full(len(scores), grade) for grade in range(len(cutpoints) + 1))
    return np.exp(
        [
            compute_likelihood_terms(scores, cutpoints, classes, link).log_likelihood
            for classes in every
        ]
    ).T


def sum_by_cutpoint(classes: Array, upper: Array, lower: Array, count: int) -> Array:
    """Sum each row's two values into the cutpoints above and below its class."""
    return np.bincount(classes, upper, count + 1)[:-1] + np.bincount(classes, lower, count + 1)[1:]


def cumulative_link_loss(
    scores: ArrayLike, cutpoints: ArrayLike, y: ArrayLike | None = None, *, link: str = "logit"
) -> LinkLoss:
    """The cumulative link's loss, its gradients, and each grade's likelihood.

    Parameters
    ----------
    scores : array of shape (n,)
    cutpoints : array of shape (K - 1,)
        Rising.
    y : array of shape (n,), optional
        Classes from 0 to K - 1.
    link : "logit" or "probit"

    Returns
    -------
    loss : float or None
        The mean negative log-likelihood, if `y` is given.
    gradients : tuple or None
        By `scores` and by `cutpoints`.
    likelihoods : array of shape (n, K)

    Raises
    ------
    InputError
        If a value is not finite, the cutpoints do not rise, or a class is out of range.

    Examples
    --------
    >>> cumulative_link_loss([0.0], [0.0]).likelihoods
    array([[0.5, 0.5]])
    """
    require_choice("link", link, LINKS)
    scores = np.asarray(scores, float)
    cutpoints = np.asarray(cutpoints, float)
    if (
        scores.size == 0
        or scores.size != len(np.atleast_1d(scores))
        or not np.isfinite(scores).all()
    ):
        raise InputError("scores must be one finite number for each row.")
    scores = scores.ravel()
    if cutpoints.ndim != 1 or not np.isfinite(cutpoints).all() or (np.diff(cutpoints) <= 0).any():
        raise InputError("cutpoints must be finite and rising.")
    table = compute_class_probabilities(scores, cutpoints, link)
    if y is None:
        return LinkLoss(None, None, table)
    classes = np.ravel(y)
    if len(classes) != len(scores) or not np.isin(classes, range(len(cutpoints) + 1)).all():
        raise InputError(f"y must hold a class from 0 to {len(cutpoints)} for each score.")
    classes = classes.astype(np.int64)
    parts = compute_likelihood_terms(scores, cutpoints, classes, link)
    n = len(scores)
    by_cut = sum_by_cutpoint(classes, -parts.upper, parts.lower, len(cutpoints))
    gradients = Gradients((parts.upper - parts.lower) / n, by_cut / n)
    return LinkLoss(float(-parts.log_likelihood.mean()), gradients, table)
