"""Convert Arrow data to pandas, keeping ordered levels, exact integers and a saved index."""

import re
from typing import Any

import pandas as pd

# The column names under which pandas and Dask save an index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def frame_from_arrow(table: Any) -> pd.DataFrame:
    """Return a pyarrow Table or RecordBatch as a DataFrame.

    The dtypes in the table's pandas metadata are ignored, since pandas fails to restore some.
    """
    columns = [values_from_arrow(column) for column in table.columns]
    frame = build_frame(columns, table.schema.names)
    saved_index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for level in saved_index:
        if isinstance(level, dict):  # A RangeIndex is saved as its bounds, and not as a column.
            row_numbers = range(level["start"], level["stop"], level["step"])
            if len(row_numbers) == len(frame):
                frame.index = pd.Index(row_numbers, name=level["name"])
    return restore_saved_index(frame, saved_index)


def build_frame(columns: list[Any], names: list[Any]) -> pd.DataFrame:
    """Return a DataFrame of these columns without copying them. The names may hold duplicates."""
    return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis=1)


def restore_saved_index(frame: pd.DataFrame, saved_index: list[Any]) -> pd.DataFrame:
    """Return the frame with the columns that were saved from an index as its index again.

    Those are the columns that `saved_index` names, and any that hold an unnamed index.
    """
    index_columns = [
        name for name in frame.columns if name in saved_index or _UNNAMED_INDEX.fullmatch(name)
    ]
    if not index_columns or not frame.columns.is_unique:
        return frame
    index_names = [None if _UNNAMED_INDEX.fullmatch(name) else name for name in index_columns]
    return frame.set_index(index_columns).rename_axis(index_names)


def values_from_arrow(column: Any) -> Any:
    """Return an Arrow array or chunked array as a numpy or pandas array of shape (n_rows,)."""
    import pyarrow
    from pyarrow import types

    arrow_type = column.type
    if types.is_dictionary(arrow_type):
        value_type = arrow_type.value_type
        if _is_string_view(value_type):
            value_type = pyarrow.large_string()
        column = column.cast(pyarrow.dictionary(pyarrow.int32(), value_type, arrow_type.ordered))
    elif _is_string_view(arrow_type):
        column = column.cast(pyarrow.large_string())
    elif types.is_integer(arrow_type) and column.null_count:
        # By default these would become floats, which round large integers.
        nullable = pd.Int64Dtype() if types.is_signed_integer(arrow_type) else pd.UInt64Dtype()
        return column.to_pandas(types_mapper={arrow_type: nullable}.get).array
    elif types.is_integer(arrow_type) or types.is_floating(arrow_type):
        return column.to_numpy(zero_copy_only=False)
    elif types.is_time(arrow_type):
        column = column.cast(pyarrow.string())  # `datetime.time` cannot hold nanoseconds.
    return column.to_pandas().array


def _is_string_view(arrow_type: Any) -> bool:
    return str(arrow_type) == "string_view"
