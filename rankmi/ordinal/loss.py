"""The likelihood of the cumulative link model, and its derivatives.

Let F be the link's distribution function and f its density. A row with latent score s, whose class
lies between a lower and an upper cutpoint, has the probability

    P = F(upper) - F(lower),  where upper = upper cutpoint - s and lower = lower cutpoint - s.

The lowest class has a lower cutpoint of -inf, and the highest has an upper cutpoint of +inf. P is
computed as a logarithm, so that a row far in a tail keeps a finite loss and a useful gradient.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr

from rankmi.arrays import Array
from rankmi.errors import InputError, require_choice

LINKS = ("logit", "probit")


class Gradients(NamedTuple):
    """The loss's gradient by `scores`, (n_samples,), and by `cutpoints`, (n_classes - 1,)."""

    scores: Array
    cutpoints: Array


class LinkLoss(NamedTuple):
    """The result of `cumulative_link_loss`, which describes each field."""

    loss: float | None
    gradients: Gradients | None
    likelihoods: Array


class LikelihoodTerms(NamedTuple):
    """Each row's log-likelihood, and the terms from which its derivatives are built.

    Attributes
    ----------
    log_likelihood : array of shape (n_rows,)
        ln P.
    upper_ratio, lower_ratio : array of shape (n_rows,)
        f(upper) / P, which is the derivative of ln P by the upper cutpoint, and f(lower) / P, which
        is minus its derivative by the lower cutpoint.
    upper_slope, lower_slope : array of shape (n_rows,)
        The derivative of ln f at `upper` and at `lower`, which the Hessian needs.
    """

    log_likelihood: Array
    upper_ratio: Array
    lower_ratio: Array
    upper_slope: Array
    lower_slope: Array


def compute_likelihood_terms(
    scores: Array, cutpoints: Array, classes: Array, link: str
) -> LikelihoodTerms:
    """Return the likelihood terms of rows with these scores and classes, each (n_rows,)."""
    boundaries = np.concatenate([[-np.inf], cutpoints, [np.inf]])
    upper = boundaries[classes + 1] - scores
    lower = boundaries[classes] - scores
    # The infinite boundaries of the outer classes are expected, and give the correct limits.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if link == "logit":
            return _compute_logit_terms(upper, lower, np.diff(boundaries), classes)
        return _compute_probit_terms(upper, lower)


def _softplus(x: Array) -> Array:
    """Return ln(1 + exp(x)) without overflow."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _compute_logit_terms(
    upper: Array, lower: Array, class_spans: Array, classes: Array
) -> LikelihoodTerms:
    """Use P = F(upper) (1 - F(lower)) (1 - exp(-span)), which subtracts no similar numbers.

    `class_spans` has shape (n_classes,), and holds the distance between each class's cutpoints.
    """
    log_below_upper = -_softplus(-upper)  # ln F(upper)
    log_above_lower = -_softplus(lower)  # ln (1 - F(lower))
    log_span_factor = np.log(-np.expm1(-class_spans))[classes]
    above_upper = -np.expm1(log_below_upper)  # 1 - F(upper)
    below_lower = -np.expm1(log_above_lower)  # F(lower)
    span_derivative = 1 / np.expm1(class_spans)[classes]
    return LikelihoodTerms(
        log_likelihood=log_below_upper + log_above_lower + log_span_factor,
        upper_ratio=above_upper + span_derivative,
        lower_ratio=below_lower + span_derivative,
        upper_slope=2 * above_upper - 1,
        lower_slope=1 - 2 * below_lower,
    )


def _compute_probit_terms(upper: Array, lower: Array) -> LikelihoodTerms:
    """Use the logarithm of the normal distribution function, which is precise in the left tail."""
    # An interval in the right tail has the same probability as its mirror image in the left tail.
    is_mirrored = lower > 0
    log_high = log_ndtr(np.where(is_mirrored, -lower, upper))
    log_low = log_ndtr(np.where(is_mirrored, -upper, lower))
    log_likelihood = log_high + np.log(-np.expm1(log_low - log_high))
    return LikelihoodTerms(
        log_likelihood=log_likelihood,
        upper_ratio=np.exp(-(upper**2) / 2 - log_likelihood) / np.sqrt(2 * np.pi),
        lower_ratio=np.exp(-(lower**2) / 2 - log_likelihood) / np.sqrt(2 * np.pi),
        upper_slope=np.where(np.isinf(upper), 0, -upper),
        lower_slope=np.where(np.isinf(lower), 0, -lower),
    )


def compute_class_probabilities(scores: Array, cutpoints: Array, link: str) -> Array:
    """Return the probability of each class, from low to high, in shape (n_rows, n_classes)."""
    log_probabilities = []
    for class_index in range(len(cutpoints) + 1):
        classes = np.full(len(scores), class_index)
        terms = compute_likelihood_terms(scores, cutpoints, classes, link)
        log_probabilities.append(terms.log_likelihood)
    return np.exp(log_probabilities).T


def sum_by_cutpoint(
    classes: Array, upper_values: Array, lower_values: Array, n_cutpoints: int
) -> Array:
    """Return a total for each cutpoint, in shape (n_cutpoints,).

    Each row adds its upper value to the cutpoint above its class, and its lower value to the
    cutpoint below its class.
    """
    from_class_below = np.bincount(classes, upper_values, n_cutpoints + 1)[:-1]
    from_class_above = np.bincount(classes, lower_values, n_cutpoints + 1)[1:]
    return from_class_below + from_class_above


def cumulative_link_loss(
    scores: ArrayLike, cutpoints: ArrayLike, y: ArrayLike | None = None, *, link: str = "logit"
) -> LinkLoss:
    """Compute the negative log-likelihood of a cumulative link model, and its gradients.

    Use this as an ordinal regression loss for any model that gives each sample one score.

    Parameters
    ----------
    scores : array-like of shape (n_samples,)
        The latent score of each sample. A higher score makes a higher class more likely.
    cutpoints : array-like of shape (n_classes - 1,)
        The boundaries between adjacent classes, in strictly increasing order.
    y : array-like of shape (n_samples,), optional
        The true classes, from 0 to ``n_classes - 1``. Without them, only the likelihoods are
        computed.
    link : {"logit", "probit"}, default="logit"
        The link function, which assumes logistic or normal errors in the score.

    Returns
    -------
    loss : float or None
        The mean negative log-likelihood, or None without `y`.
    gradients : named tuple or None
        The gradient of the loss by `scores`, of shape (n_samples,), and by `cutpoints`, of shape
        (n_classes - 1,). It is None without `y`.
    likelihoods : ndarray of shape (n_samples, n_classes)
        The probability of each class for each sample.

    Raises
    ------
    InputError
        If a value is not finite, the cutpoints do not increase, or a class is out of range.

    See Also
    --------
    CumulativeLink : The linear model that minimises this loss.

    Notes
    -----
    With F the logistic or the standard normal distribution function::

        P(y = j) = F(cutpoints[j] - score) - F(cutpoints[j - 1] - score)
        loss = -mean(ln P(y))

    The first term is 1 for the highest class, and the second is 0 for the lowest.

    Examples
    --------
    >>> import rankmi
    >>> result = rankmi.cumulative_link_loss(scores=[0.0], cutpoints=[0.0], y=[1])
    >>> result.likelihoods
    array([[0.5, 0.5]])
    >>> round(result.loss, 4)
    0.6931
    >>> result.gradients.scores
    array([-0.5])
    """
    require_choice("link", link, LINKS)
    scores = np.asarray(scores, float)
    cutpoints = np.asarray(cutpoints, float)
    has_one_score_per_row = scores.size > 0 and scores.size == len(np.atleast_1d(scores))
    if not has_one_score_per_row or not np.isfinite(scores).all():
        raise InputError("scores must hold one finite number for each row.")
    if cutpoints.ndim != 1 or not np.isfinite(cutpoints).all() or (np.diff(cutpoints) <= 0).any():
        raise InputError("cutpoints must be a list of finite numbers in strictly increasing order.")
    scores = scores.ravel()
    n_rows = len(scores)
    n_cutpoints = len(cutpoints)

    probabilities = compute_class_probabilities(scores, cutpoints, link)
    if y is None:
        return LinkLoss(None, None, probabilities)

    classes = np.ravel(y)
    if len(classes) != n_rows or not np.isin(classes, range(n_cutpoints + 1)).all():
        raise InputError(f"y must hold a class from 0 to {n_cutpoints} for each score.")
    classes = classes.astype(np.int64)
    terms = compute_likelihood_terms(scores, cutpoints, classes, link)
    by_score = terms.upper_ratio - terms.lower_ratio
    by_cutpoint = sum_by_cutpoint(classes, -terms.upper_ratio, terms.lower_ratio, n_cutpoints)
    gradients = Gradients(by_score / n_rows, by_cutpoint / n_rows)
    return LinkLoss(float(-terms.log_likelihood.mean()), gradients, probabilities)
