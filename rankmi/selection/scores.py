"""The scores that a selection method gives to the features."""

from dataclasses import dataclass

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import argsort_descending


@dataclass(frozen=True)
class ClassRelevance:
    """How well each feature tells each class of the target from the other classes."""

    shares: Array  # (n_classes,) each class's share of the rows that have a class
    values: Array  # (n_classes, n_features)

    def average(self, weights: Array | float = 1.0) -> Array:
        """Return the sum over the classes of share * weight * value, with shape (n_features,)."""
        # Unlike a matrix product, this gives two equal features the same sum to the last digit.
        return ((self.shares * weights)[:, None] * self.values).sum(axis=0)


@dataclass(frozen=True)
class FeatureScores:
    """One score for each feature, with what scoring found out along the way.

    Every array has the shape (n_features,).
    """

    # NaN marks a feature that shares too few rows with every other one.
    values: Array
    # In quick mode, this marks the scores that are only estimates.
    is_estimated: Array | None = None
    # Knowing that a feature has no near-duplicate saves a search. None means that any may have one.
    may_have_near_duplicate: Array | None = None
    # If only near-duplicates agree beyond chance, their agreement is not discounted.
    only_duplicates_agree: bool = False
    # With a target: 1 if a feature rises with it, -1 if it falls, and 0 if that is unknown.
    target_signs: Array | None = None
    # With three or more classes, this holds the terms that the scores average.
    by_class: ClassRelevance | None = None

    @cached_property
    def order(self) -> Array:
        """The indices of the features, from the highest score to the lowest."""
        return argsort_descending(self.values)

    def can_have_near_duplicate(self, feature: int) -> bool:
        """Return False only if the feature is known to have no near-duplicate."""
        return self.may_have_near_duplicate is None or bool(self.may_have_near_duplicate[feature])
