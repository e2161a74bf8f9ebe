"""Arrow's columns as pandas' own, with their order, their exact integers and their index."""

import re
from typing import Any

import pandas as pd

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def frame_from_arrow(table: Any) -> pd.DataFrame:
    """From a Table or a RecordBatch. pandas' notes on the types are not read, as some fail."""
    frame = build_frame([values_from_arrow(column) for column in table.columns], table.schema.names)
    saved = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for counted in (index for index in saved if isinstance(index, dict)):
        numbers = range(counted["start"], counted["stop"], counted["step"])
        if len(numbers) == len(frame):
            frame.index = pd.Index(numbers, name=counted["name"])
    return restore_saved_index(frame, saved)


def build_frame(columns: list[Any], names: list[Any]) -> pd.DataFrame:
    """Names may repeat."""
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis=1)


def restore_saved_index(frame: pd.DataFrame, saved: list[Any]) -> pd.DataFrame:
    """With the columns that pandas made of an index as the index again."""
    levels = [name for name in frame.columns if name in saved or _UNNAMED_INDEX.fullmatch(name)]
    if not levels or not frame.columns.is_unique:
        return frame
    names = [None if _UNNAMED_INDEX.fullmatch(name) else name for name in levels]
    return frame.set_index(levels).rename_axis(names)


def values_from_arrow(column: Any) -> Any:
    import pyarrow
    from pyarrow import types

    kind = column.type
    if types.is_dictionary(kind):
        values = pyarrow.large_string() if _is_view(kind.value_type) else kind.value_type
        column = column.cast(pyarrow.dictionary(pyarrow.int32(), values, kind.ordered))
    elif _is_view(kind):
        column = column.cast(pyarrow.large_string())
    elif types.is_integer(kind) and column.null_count:  # floats would round the large ones
        nullable = pd.Int64Dtype() if types.is_signed_integer(kind) else pd.UInt64Dtype()
        return column.to_pandas(types_mapper={kind: nullable}.get).array
    elif types.is_integer(kind) or types.is_floating(kind):
        return column.to_numpy(zero_copy_only=False)
    elif types.is_time(kind):
        column = column.cast(pyarrow.string())  # Python's times hold no nanoseconds
    return column.to_pandas().array


def _is_view(kind: Any) -> bool:
    return str(kind) == "string_view"
