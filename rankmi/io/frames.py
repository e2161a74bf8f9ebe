"""Whatever a user calls a table, as a DataFrame."""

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
from rankmi.io.limits import check_size
from rankmi.io.options import Source, TableOptions
from rankmi.io.parse import RawTable
from rankmi.io.read import is_file_input, load_table
from rankmi.io.table import NumberFormats, Table
from rankmi.messages import format_option
from rankmi.names import Name, as_list, deduplicate_names, find_exact_matches, quote_text
from rankmi.options import find_changed_fields

Values = pd.Series | pd.Categorical | np.ndarray | Sequence[object]  # one for each row


class ArrowCompatibleFrame(Protocol):
    """A polars DataFrame, an Arrow table, or another frame that narwhals reads."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


class SparseMatrix(Protocol):
    """One of SciPy's."""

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


def as_table(data: TableLike | Table, wanted: TableOptions) -> Table:
    if isinstance(data, Table):
        return data
    if is_file_input(data):
        return load_table(data, wanted)
    if given := sorted(set(find_changed_fields(wanted.file)) - {"order", "no_tidy"}):
        raise InputError(
            f"{format_option(given[0])} says how to read a file, but data is a table already."
        )
    frame = _as_frame(data).copy(deep=False)
    names, notes = deduplicate_names(frame.columns.tolist())
    frame.columns = make_name_index(names)
    unused = wanted.request.find_unused(names)
    frame, on_text = convert_text_columns(frame, wanted)
    return Table(
        frame,
        np.arange(len(frame)),
        notes + on_text,
        unused,
        formats=NumberFormats.from_attrs(frame),
    )


def convert_text_columns(
    frame: pd.DataFrame, options: TableOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Text that holds numbers, or a usual scale, is read as a file's would be."""
    names: list[Name] = list(frame.columns.tolist())
    verbatim = set(
        find_exact_matches([*options.request.ids, *as_list(options.request.time)], names)
    )
    verbatim -= set(options.file.order or ())
    texts: dict[Name, str] = {}
    for name, dtype in zip(names, frame.dtypes, strict=True):
        may_be_text = dtype.kind == "O" and name not in verbatim
        if may_be_text and pd.api.types.infer_dtype(frame[name]) in (
            "string",
            "mixed-integer",
            "mixed",
        ):
            texts[name] = join_cells(
                cell.replace(CELL_SEPARATOR, "") for cell in to_cell_texts(frame[name])
            )
    texts = {name: text for name, text in texts.items() if not find_zero_padded_length(text)}
    if frame.empty or not (texts or options.file.order):
        return frame, []
    raw = RawTable(list(texts), list(texts.values()), np.arange(1, len(frame) + 1))
    typed, notes = convert_columns(raw, Source("", no_tidy=True, order=options.file.order), (), ())
    for name, values in typed.items():
        if values.dtype != object and pd.notna(values).any():
            frame.isetitem(names.index(name), values)
    return frame, notes


def convert_to_pandas(data: Any) -> Any:
    """Any library's frame or series as pandas' plain one, with its levels; all else as it is."""
    data = _unmasked(data)
    if isinstance(data, pd.DataFrame):
        return _without_arrow_types(data if type(data) is pd.DataFrame else pd.DataFrame(data))
    if isinstance(data, pd.Series):
        return pd.Series(_own_values(data), data.index, name=data.name, copy=False)
    library = type(data).__module__.partition(".")[0]
    if library in ("builtins", "numpy", "pandas", "scipy"):
        return data
    if library == "pyarrow" and hasattr(data, "columns"):
        return frame_from_arrow(data)
    if library == "pyarrow" and hasattr(data, "null_count"):
        return pd.Series(values_from_arrow(data))
    return _through_narwhals(data)


def _unmasked(values: Any) -> Any:
    """A masked cell is a gap. numpy and scikit-learn would read the number beneath it."""
    is_masked = isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "fiub"
    return values.astype(float).filled(np.nan) if is_masked and values.mask.any() else values


def _without_arrow_types(frame: pd.DataFrame) -> pd.DataFrame:
    if not any(isinstance(dtype, pd.ArrowDtype) for dtype in frame.dtypes.tolist()):
        return frame
    plain = build_frame(
        [_own_values(series) for _, series in frame.items()], get_column_names(frame)
    )
    plain.attrs = frame.attrs
    return plain.set_axis(frame.index)


def _own_values(series: pd.Series) -> Any:
    values: Any = series.array
    is_arrow = isinstance(series.dtype, pd.ArrowDtype)
    return values_from_arrow(values.__arrow_array__()) if is_arrow else values


def _through_narwhals(data: Any) -> Any:
    import narwhals

    wrapped = narwhals.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, narwhals.Series):
        return pd.Series(_values_of(wrapped), name=wrapped.name)
    if not isinstance(wrapped, narwhals.DataFrame):
        return data
    columns = [_values_of(series) for series in wrapped.iter_columns()]
    return restore_saved_index(build_frame(columns, wrapped.columns), [])


def _values_of(series: Any) -> Any:
    """Column by column, since polars' own conversion needs pyarrow and rounds large integers."""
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


def _as_frame(data: Any) -> pd.DataFrame:
    data = convert_to_pandas(data)
    if isinstance(data, pd.DataFrame):
        return data
    if is_sparse(data):
        data = to_dense(data)
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        fields = {name: data[name] for name in data.dtype.names}
        data = {
            name: np.char.decode(cells, "utf-8", "replace") if cells.dtype.kind == "S" else cells
            for name, cells in fields.items()
        }
    try:
        if isinstance(data, dict) or np.ndim(data) == 2:
            return pd.DataFrame(_by_columns(data), copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError("data must be a DataFrame, a 2-D array, a path or an open file.")


def is_sparse(data: Any) -> bool:
    """SciPy is not imported to ask."""
    return type(data).__module__.startswith("scipy.sparse") and data.ndim == 2


def to_dense(matrix: Any) -> Array:
    """A missing entry is 0."""
    rows, columns = matrix.shape
    check_size(columns, rows * columns)
    return np.asarray(matrix.toarray(order="F"))


def _by_columns(data: Any) -> Any:
    """An array with each column in one piece. Turned in blocks, it stays within the cache."""
    if type(data) is not np.ndarray or data.flags.f_contiguous:
        return data
    turned = np.empty_like(data, order="F")
    for rows in split_into_slices(len(data), 128):
        turned[rows] = data[rows]
    return turned


def get_column_names(frame: pd.DataFrame) -> list[Name]:
    return list(frame.columns.tolist())  # iterating over the index itself is far slower


def make_name_index(names: Sequence[Name]) -> pd.Index:
    """Names that are tuples stay single names."""
    return pd.Index(names, tupleize_cols=False)


def get_row_labels(table: Table, label: Name | None) -> pd.Series | None:
    """A copy of what names the rows: the label column, or else an index that is no mere count."""
    frame = table.frame
    if label is not None:
        labels = frame[label].reset_index(drop=True).copy()
        if width := table.formats.code_widths.get(label):
            return labels.map(lambda code: f"{int(code):0{width}}", na_action="ignore")
        return labels
    if frame.index.dtype.kind in "iu" and frame.index.name is None:
        return None
    return pd.Series(frame.index.to_flat_index())


def describe_row(table: Table, label: Name | None, row: int) -> str:
    """For a message: the row's label, or a text that it alone has, or else its place."""
    frame = table.frame
    labels = get_row_labels(replace(table, frame=frame.iloc[[row]]), label)
    if labels is not None and labels.notna().all():
        return quote_text(labels.iloc[0])
    for _, column in frame.iloc[:, :5].items():
        cell = column.iloc[row]
        if isinstance(cell, str) and (column.map(str) == cell).sum() == 1:
            return quote_text(cell)
    return f"row {table.positions[row]}"


def labels_to_ids(labels: pd.Series | None, rows: int) -> Array:
    """The labels as text, and None for a row that has none."""
    if labels is None:
        return np.full(rows, None, object)
    pairs = zip(labels, labels.isna(), strict=True)
    return np.array([None if is_gap else str(label) for label, is_gap in pairs], object)
