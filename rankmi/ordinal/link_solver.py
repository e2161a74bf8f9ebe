"""Newton's method for the cumulative link."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.ordinal.loss import (
    LikelihoodTerms,
    compute_likelihood_terms,
    sum_by_cutpoint,
)

_MOST_BY_LEAST_SQUARES = 100  # which is twenty times slower than elimination
SEPARATION_WARNING = (
    "The attributes separate some grades perfectly, so the cumulative link's coefficients grow "
    "without bound and its probabilities are overconfident. Use fewer attributes, or a penalty "
    "(alpha; -C in a command)."
)


def _solve(hessian: Array, gradient: Array) -> Array:
    """Repeated or constant attributes leave the Hessian singular."""
    if len(hessian) <= _MOST_BY_LEAST_SQUARES:
        return np.linalg.lstsq(hessian, gradient, rcond=1e-13)[0]
    ridge = 1e-11 * np.median(np.diag(hessian)) + 1e-300
    return np.linalg.solve(hessian + ridge * np.eye(len(hessian)), gradient)


@dataclass(frozen=True)
class LinkObjective:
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


def minimise_by_newton(
    problem: LinkObjective, cutpoints: Array, most: int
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
            return coef, cutpoints, parts, iteration, [SEPARATION_WARNING] if still_moving else []
    return coef, cutpoints, parts, most, [f"The cumulative link did not converge in {most} steps."]
