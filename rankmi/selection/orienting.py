"""Give the features of a selection their directions."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.directions.anchors import FeatureGroup, orient_by_target, orient_group
from rankmi.directions.named import NamedDirections
from rankmi.directions.orientation import Orientation
from rankmi.features.encode import Features
from rankmi.selection.methods.base import Method
from rankmi.selection.scores import FeatureScores


@dataclass(frozen=True)
class FeatureDirections:
    """The directions of a selection. The arrays have the shape (n_features,)."""

    signs: Array  # 1, -1, or 0 if the feature cannot be related to the others
    is_sure: Array  # whether the feature is correlated with the rest well enough to trust its sign
    is_known: Array  # whether the sign says what is better; otherwise it is only relative
    relative_signs: Array  # the signs in the data, before any flip or named direction
    top_sign: int  # the sign of the features that rise with the top one
    orientation: Orientation


def orient_features(
    features: Features, method: Method, scores: FeatureScores, named: NamedDirections
) -> FeatureDirections:
    """Return the features' signs, flipped as a whole if a target or an anchor says so."""
    relative = method.compute_signs(scores)
    top = int(scores.order[0])
    if features.target:
        orientation = orient_by_target(features, named)
        top_sign = orientation.direction
        is_known = (relative.signs != 0) & (orientation.reason != "none")
    else:
        members = list(range(len(features.names)))
        table = FeatureGroup(features, members, expand(features.columns), scores.values, relative)
        oriented = orient_group(table, named)
        if oriented.anchor:
            orientation = oriented.anchor.orientation
            top_sign = int(np.sign(oriented.anchor.implied @ relative.signs))
        else:
            top_sign = named.features.get(top, 1)
            orientation = Orientation(features.names[top], top_sign, "none")
        is_known = oriented.directions != 0
        # Another group may rise with the top one, and yet measure something else.
        for group in method.find_groups_if_cheap():
            if top not in group:
                is_known[group] = False
    signs = relative.signs * top_sign
    signs[list(named.features)] = list(named.features.values())
    is_known[list(named.features)] = True
    return FeatureDirections(
        signs, relative.is_sure, is_known, relative.signs, top_sign, orientation
    )
