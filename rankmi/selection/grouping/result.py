"""The result of `groups`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.names import Name, quote_list
from rankmi.results import PlottableResult, to_json_records, to_json_values

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Grouping(PlottableResult):
    """The groups of related features that `groups` found.

    Attributes
    ----------
    groups : dict
        The members of each group, the most central first. A group is named after that member.
    reliability : Series
        Each group's standardised Cronbach's alpha.
    attributes : DataFrame
        One row for each feature, with its `group`, its `direction` within that group, and its
        `fit`, which is its Spearman correlation with the rest of the group. A feature in no group
        has None, 0 and NaN.
    agreement : DataFrame
        The agreement of every pair of features, from 0 to 1, in the order of `attributes`.
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason why each other column was not a feature.
    warnings : list of str
        The notes about the data.
    provenance : dict
        The version, options and files that gave this result.

    See Also
    --------
    groups : Find the groups.

    Examples
    --------
    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> factor = rng.normal(size=(200, 1))
    >>> table = pd.DataFrame(factor * [1, 1, 1, 0] + rng.normal(size=(200, 4)), columns=[*"abcx"])
    >>> rankmi.groups(table).attributes["direction"].sort_index().to_dict()
    {'a': 1, 'b': 1, 'c': 1, 'x': 0}
    """

    groups: dict[str, list[Name]]
    reliability: pd.Series
    attributes: pd.DataFrame
    agreement: pd.DataFrame
    _has_known_direction: pd.Series  # whether each direction is named or follows an anchor
    _directions_to_fill: list[Name]  # the fewest features whose directions would decide all

    def to_frame(self) -> pd.DataFrame:
        """Return the table that `--format csv` writes.

        Returns
        -------
        DataFrame
            One row for each feature, with its `name`, `group`, `direction` and `fit`.
        """
        frame = self.attributes.reset_index(drop=True)
        frame.insert(0, "name", [str(name) for name in self.attributes.index])
        return frame

    def to_framework(self) -> pd.DataFrame:
        """Return the groups as a framework, which you can edit and then pass to `rank`.

        Returns
        -------
        DataFrame
            One row for each grouped feature and for each group, with its `name`, `group`,
            `direction` and `weight`. A direction is blank if it is not known.
        """
        members = self.to_frame().drop(columns="fit")
        words = members["direction"].map(DIRECTION_WORDS)
        members["direction"] = words.where(self._has_known_direction.to_numpy())
        members = members.dropna(subset="group")
        groups = pd.DataFrame({"name": list(self.groups)})
        return pd.concat([members, groups], ignore_index=True).assign(weight=1)

    @property
    def _framework_notes(self) -> list[str]:
        if not self._directions_to_fill:
            return []
        return [
            f"In the framework, fill in the direction of {quote_list(self._directions_to_fill, 20)}"
            ": higher or lower. The other blank directions follow from that."
        ]

    def _draw(self, canvas: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_groups(self.agreement, self.groups, canvas)

    def _fields(self) -> dict[str, Any]:
        alphas = to_json_values(self.reliability.tolist())
        return {
            "groups": [
                {"name": name, "members": list(map(str, members)), "reliability": alpha}
                for (name, members), alpha in zip(self.groups.items(), alphas, strict=True)
            ],
            "attributes": to_json_records(self.to_frame()),
        }
