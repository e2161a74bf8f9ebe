"""Decide which of a table's columns are candidates for selection, and encode them as ranks."""

from dataclasses import replace

from rankmi.core.agreement import Agreements
from rankmi.core.compact import expand
from rankmi.core.engine.runners import make_runner
from rankmi.core.ranked_data import RankedData
from rankmi.errors import InputError
from rankmi.features.encode import Features, encode_features
from rankmi.features.leakage import skip_leakage_columns
from rankmi.features.roles import Target
from rankmi.features.target import TargetType
from rankmi.io.options import TableOptions
from rankmi.io.table import Table
from rankmi.names import Name, quote_list, quote_text
from rankmi.selection.grouping.finder import GROUP_SUFFIX, GroupFinder, find_central_feature


def encode_candidates(
    table: Table,
    options: TableOptions,
    target: Target = None,
    group: Name | None = None,
    target_type: TargetType | None = "ordered",
) -> tuple[Features, RankedData]:
    """Return the features that can be selected, and their ranks as the methods take them.

    Columns that leak the answer are skipped. With `group`, only that feature's group is kept.
    """
    features = encode_features(table, options, target, target_type=target_type)
    if options.request.skip_identifiers:
        features = skip_leakage_columns(features, options.request)
    data = features.to_ranked_data(make_runner(options.n_jobs, options.client))
    if group is not None:
        features = features.keep_features(_find_group_members(group, features, data))
        data = replace(data, columns=features.columns)
    return features, data


def _find_group_members(name: Name, features: Features, data: RankedData) -> list[int]:
    if isinstance(name, str) and name not in features.headers:
        name = name.removesuffix(GROUP_SUFFIX)
    feature = features.find_index(name)
    columns = expand(data.columns)  # Groups are found from all pairs.
    agreements = Agreements(replace(data, columns=columns, target=None, has_class_target=False))
    groups = GroupFinder(agreements).find_groups()
    for members in groups:
        if feature in members:
            return members
    centres = [find_central_feature(agreements, members, features.names) for members in groups]
    hint = f"The groups are those of {quote_list(centres)}." if groups else "This table has none."
    raise InputError(f"{quote_text(features.names[feature])} belongs to no group. {hint}")
