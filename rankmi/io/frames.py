"""Convert any supported input to a `Table`, and look up a table's column names and row labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, Protocol

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.tiles import split_into_slices
from rankmi.errors import InputError
from rankmi.files import FilePath
from rankmi.heuristics.text_columns import CELL_SEPARATOR, find_zero_padded_length, join_cells
from rankmi.io.arrow import build_frame, frame_from_arrow, restore_saved_index, values_from_arrow
from rankmi.io.columns import convert_columns, to_cell_texts
from rankmi.io.keep import check_kept_names_in_frame
from rankmi.io.options import Source, TableOptions
from rankmi.io.parse import RawTable
from rankmi.io.read import is_file_input, load_table
from rankmi.io.sparse_matrices import is_sparse, to_dense, to_sparse_frame
from rankmi.io.table import NumberFormats, Table
from rankmi.messages import format_option
from rankmi.names import Name, as_list, deduplicate_names, find_exact_matches, quote_text
from rankmi.options import find_changed_fields

Values = pd.Series | pd.Categorical | np.ndarray | Sequence[object]  # one value for each row

_OPTIONS_ALLOWED_WITH_FRAMES = {"order", "no_tidy", "keep"}  # the other file options need a file
_INFERRED_TEXT_TYPES = ("string", "mixed-integer", "mixed")  # as pandas' `infer_dtype` names them
_ROWS_PER_COPY = 128  # few enough to stay in the CPU cache while their layout changes
_MAX_DESCRIBING_COLUMNS = 5  # searched for a text that identifies a row with no label


class ArrowCompatibleFrame(Protocol):
    """A polars DataFrame, an Arrow table, or another frame that narwhals reads."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class SparseMatrix(Protocol):
    """A SciPy sparse matrix or array."""

    def toarray(self) -> Array: ...


TableLike = (
    pd.DataFrame
    | ArrowCompatibleFrame
    | SparseMatrix
    | np.ndarray
    | FilePath
    | Sequence[FilePath]
    | IO[Any]
    | Mapping[str, Values]
    | Sequence[Values]
)


def as_table(data: TableLike | Table, options: TableOptions, keep_sparse: bool = False) -> Table:
    """Return files, a data frame or an array as a `Table`. The input is never modified.

    With `keep_sparse`, a sparse matrix gives sparse columns, which suits work on ranks alone.
    """
    if isinstance(data, Table):
        return data
    if is_file_input(data):
        return load_table(data, options)

    file_options = set(find_changed_fields(options.file)) - _OPTIONS_ALLOWED_WITH_FRAMES
    if file_options:
        raise InputError(
            f"{format_option(min(file_options))} says how to read a file, but data is already a "
            "table. Leave out the option, or pass the file's path."
        )
    frame = to_frame(data, keep_sparse).copy(deep=False)
    names, renaming_notes = deduplicate_names(frame.columns.tolist())
    frame.columns = make_name_index(names)
    check_kept_names_in_frame(options.request, frame)
    unused = options.request.find_unused(names)
    conversion_notes = _convert_text_columns(frame, options)
    return Table(
        frame=frame,
        positions=np.arange(len(frame)),
        notes=renaming_notes + conversion_notes,
        unused=unused,
        withheld=options.request.find_withheld(names),
        formats=NumberFormats.from_attrs(frame),
    )


def _convert_text_columns(frame: pd.DataFrame, options: TableOptions) -> list[str]:
    """Convert text columns to numbers or ordered levels, as for a file. Return notes.

    The columns are replaced within `frame`. Labels, periods, declared classes and zero-padded codes
    stay text.
    """
    names = get_column_names(frame)
    order = options.file.order
    key_columns = [*options.request.ids, *as_list(options.request.time)]
    key_columns += options.request.categorical
    verbatim = set(find_exact_matches(key_columns, names)) - set(order or ())

    text_columns: dict[Name, str] = {}
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if dtype.kind != "O" or name in verbatim:
            continue
        if pd.api.types.infer_dtype(frame[name]) not in _INFERRED_TEXT_TYPES:
            continue
        text = join_cells(cell.replace(CELL_SEPARATOR, "") for cell in to_cell_texts(frame[name]))
        if not find_zero_padded_length(text):
            text_columns[name] = text
    if frame.empty or not (text_columns or order):
        return []

    lines = np.arange(1, len(frame) + 1)
    raw = RawTable(list(text_columns), list(text_columns.values()), lines)
    # With `no_tidy`, a column that mixes numbers and text stays text instead of raising an error.
    converted, notes = convert_columns(raw, Source("", no_tidy=True, order=order), (), ())
    for name, values in converted.items():
        if values.dtype != object and pd.notna(values).any():
            frame.isetitem(names.index(name), values)
    return notes


def to_frame(data: Any, keep_sparse: bool = False) -> pd.DataFrame:
    """Return any in-memory table as a DataFrame, which may be the caller's own object."""
    data = convert_to_pandas(data)
    if isinstance(data, pd.DataFrame):
        return data
    if is_sparse(data):
        if keep_sparse:
            return to_sparse_frame(data)
        data = to_dense(data)
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:  # a structured array
        data = {name: _decode_if_bytes(data[name]) for name in data.dtype.names}
    try:
        if isinstance(data, dict) or np.ndim(data) == 2:
            return pd.DataFrame(_to_column_major(data), copy=False)
    except (TypeError, ValueError):
        pass  # Ragged input gets the same error as any other that is not a table.
    raise InputError("data must be a DataFrame, a 2-D array, a path or an open file.")


def _decode_if_bytes(values: Array) -> Array:
    return np.char.decode(values, "utf-8", "replace") if values.dtype.kind == "S" else values


def _to_column_major(data: Any) -> Any:
    """Return a numpy array with each column contiguous in memory, and anything else as it is."""
    if type(data) is not np.ndarray or data.flags.f_contiguous:
        return data
    column_major = np.empty_like(data, order="F")
    for rows in split_into_slices(len(data), _ROWS_PER_COPY):
        column_major[rows] = data[rows]
    return column_major


def convert_to_pandas(data: Any) -> Any:
    """Return any library's frame or series as a plain pandas one, keeping its ordered levels.

    A masked array gets NaN for its masked values. Anything else is returned as it is.
    """
    data = _fill_masked_values(data)
    if isinstance(data, pd.DataFrame):
        plain_frame = data if type(data) is pd.DataFrame else pd.DataFrame(data)  # not a subclass
        return _convert_arrow_columns(plain_frame)
    if isinstance(data, pd.Series):
        return pd.Series(_get_non_arrow_values(data), data.index, name=data.name, copy=False)
    library = type(data).__module__.partition(".")[0]
    if library in ("builtins", "numpy", "pandas", "scipy"):
        return data
    if library in ("dask", "dask_expr"):  # narwhals would drop the index, which holds the labels.
        return convert_to_pandas(data.compute())
    if library == "pyarrow" and hasattr(data, "columns"):  # a Table or a RecordBatch
        return frame_from_arrow(data)
    if library == "pyarrow" and hasattr(data, "null_count"):  # an Array or a ChunkedArray
        return pd.Series(values_from_arrow(data))
    return _convert_with_narwhals(data)


def _fill_masked_values(data: Any) -> Any:
    """Replace masked numbers by NaN, since numpy and scikit-learn would ignore the mask."""
    is_masked_array = isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub"
    if is_masked_array and data.mask.any():
        return data.astype(float).filled(np.nan)
    return data


def _convert_arrow_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with numpy or pandas dtypes instead of any `ArrowDtype`."""
    if not any(isinstance(dtype, pd.ArrowDtype) for dtype in frame.dtypes.tolist()):
        return frame
    columns = [_get_non_arrow_values(series) for _, series in frame.items()]
    converted = build_frame(columns, get_column_names(frame))
    converted.attrs = frame.attrs
    return converted.set_axis(frame.index)


def _get_non_arrow_values(series: pd.Series) -> Any:
    values: Any = series.array
    if isinstance(series.dtype, pd.ArrowDtype):
        return values_from_arrow(values.__arrow_array__())
    return values


def _convert_with_narwhals(data: Any) -> Any:
    """Convert a frame or series to pandas through narwhals. Return unsupported input unchanged."""
    import narwhals

    wrapped = narwhals.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, narwhals.Series):
        return pd.Series(_convert_narwhals_series(wrapped), name=wrapped.name)
    if not isinstance(wrapped, narwhals.DataFrame):
        return data
    # polars' own conversion needs pyarrow and rounds large integers, so each column is done here.
    columns = [_convert_narwhals_series(series) for series in wrapped.iter_columns()]
    return restore_saved_index(build_frame(columns, wrapped.columns), [])


def _convert_narwhals_series(series: Any) -> Any:
    """Return the values as a numpy or pandas array of shape (n_rows,), with integers exact."""
    import narwhals

    dtype = series.dtype
    if series.implementation.is_pyarrow():
        return values_from_arrow(series.to_native())
    if dtype == narwhals.Enum:
        return pd.Categorical(series.to_list(), dtype.categories, ordered=True)
    if dtype in (narwhals.Int128, narwhals.UInt128):
        return np.array(series.to_list(), object)
    if dtype.is_integer() and series.null_count():
        return pd.array(series.to_list(), "Int64" if dtype.is_signed_integer() else "UInt64")
    if dtype.is_float() or dtype.is_integer() or dtype == narwhals.Duration:
        return series.to_numpy()
    return pd.Series(series.to_list()).array


def get_column_names(frame: pd.DataFrame) -> list[Name]:
    """Return the column names as a list."""
    return list(frame.columns.tolist())  # Iterating over the index itself is far slower.


def make_name_index(names: Sequence[Name]) -> pd.Index:
    """Return an index of column names, in which tuples stay single names and form no MultiIndex."""
    return pd.Index(names, tupleize_cols=False)


def get_row_labels(table: Table, label: Name | None) -> pd.Series | None:
    """Return the row labels as a new Series of shape (n_rows,), or None if there are none.

    They come from the `label` column, with any leading zeros restored. If `label` is None they come
    from the frame's index, unless that only numbers the rows or repeats an excluded column.
    """
    frame = table.frame
    if label is not None:
        labels = frame[label].reset_index(drop=True).copy()
        if n_digits := table.formats.code_widths.get(label):
            return labels.map(lambda code: f"{int(code):0{n_digits}}", na_action="ignore")
        return labels
    if frame.index.dtype.kind in "iu" and frame.index.name is None:
        return None
    if table.withheld.intersection(frame.index.names):
        return None
    return pd.Series(frame.index.to_flat_index())


def describe_row(table: Table, label: Name | None, row: int) -> str:
    """Return how a message should refer to the row at index `row`.

    That is its quoted label, or else a quoted cell that no other row has, or else its position.
    """
    frame = table.frame
    labels = get_row_labels(replace(table, frame=frame.iloc[[row]]), label)
    if labels is not None and labels.notna().all():
        return quote_text(labels.iloc[0])
    for name, column in frame.iloc[:, :_MAX_DESCRIBING_COLUMNS].items():
        if name in table.withheld:
            continue
        cell = column.iloc[row]
        if isinstance(cell, str) and (column.map(str) == cell).sum() == 1:
            return quote_text(cell)
    return f"row {table.positions[row]}"


def labels_to_ids(labels: pd.Series | None, n_rows: int) -> Array:
    """Return an object array (n_rows,) of the labels as strings, with None for no label."""
    if labels is None:
        return np.full(n_rows, None, object)
    pairs = zip(labels, labels.isna(), strict=True)
    return np.array([None if is_missing else str(label) for label, is_missing in pairs], object)
