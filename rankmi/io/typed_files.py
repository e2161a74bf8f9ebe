"""Read Parquet and JSON files, whose columns come with names, so that no header is detected."""

import itertools
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError, require_extra
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells
from rankmi.io import delimited, limits
from rankmi.io.arrow import frame_from_arrow
from rankmi.io.columns import to_cell_texts
from rankmi.io.layout import NO_ROWS_MESSAGE
from rankmi.io.level_order import check_orders_are_saved, unify_ordered_levels
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.parse import RawTable
from rankmi.io.used_columns import find_index_labels
from rankmi.names import Name, quote_text

_JSON_HINT = "Save it as an array of objects, or with one object on each line (JSON Lines)."
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"  # the folder name for a missing value
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")  # A code such as 007 must stay text.


def read_parquet(path: Path, source: Source, request: ColumnRequest) -> RawTable:
    """Return the table in a Parquet file, or in a folder of Parquet parts."""
    require_extra("parquet")
    import pyarrow

    try:
        dataset = _open_dataset(path)
        n_columns = len(dataset.schema)
        limits.check_size(n_columns, n_columns * dataset.count_rows())
        frame = frame_from_arrow(unify_ordered_levels(dataset.to_table()))
    except pyarrow.ArrowTypeError as error:
        raise InputError(f"The Parquet parts have incompatible column types: {error}") from None
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged or cut off: {error}") from None
    check_orders_are_saved(dataset, frame, source, request)
    raw = _frame_to_raw_table(frame, source.missing_markers)
    return replace(raw, saved_index=find_index_labels(raw.saved_index, source, request))


def _open_dataset(path: Path) -> Any:
    """Return a dataset with every column of every part, in types that hold all their values."""
    import pyarrow.dataset

    if not path.is_dir():
        return pyarrow.dataset.dataset(path)
    # Other files in the folder are skipped, but a damaged .parquet file is kept so that it raises
    # an error.
    valid_files = pyarrow.dataset.dataset(path, exclude_invalid_files=True).files
    all_files = pyarrow.dataset.dataset(path, schema=pyarrow.schema([])).files
    files = [file for file in all_files if file in valid_files or file.endswith(".parquet")]
    files.sort(key=_split_off_numbers)

    schemas = [part.physical_schema for part in pyarrow.dataset.dataset(files).get_fragments()]
    schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    for field in _iter_partition_fields(path, files):
        # polars also saves a partition column inside the files. Its type there takes precedence.
        if field.name not in schema.names:
            schema = schema.append(field)
    return pyarrow.dataset.dataset(
        files, schema, partitioning="hive", partition_base_dir=path.as_posix()
    )


def _split_off_numbers(file: str) -> list[str | int]:
    """Return a sort key by which part.2 comes before part.10, so that rows keep their order."""
    pieces = re.split(r"([0-9]+)", file)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _iter_partition_fields(folder: Path, files: list[str]) -> Iterator[Any]:
    """Yield an Arrow field for each column that is stored in folder names, as in year=2024."""
    import pyarrow

    values_by_name = defaultdict(set)
    for file in files:
        for subfolder in Path(file).relative_to(folder).parts[:-1]:
            name, _, value = subfolder.partition("=")
            if value:
                values_by_name[name].add(value)
    for name, values in values_by_name.items():
        is_integer = all(map(_PLAIN_INTEGER.fullmatch, values - {_NULL_PARTITION}))
        yield pyarrow.field(name, pyarrow.int64() if is_integer else pyarrow.string())


def _frame_to_raw_table(frame: pd.DataFrame, missing_markers: list[str]) -> RawTable:
    """Return the frame as a raw table. Its index becomes a column, unless it is row numbers."""
    if frame.empty:
        raise InputError(NO_ROWS_MESSAGE)
    is_row_number = frame.index.name is None and frame.index.dtype.kind in "iu"
    n_index_columns = 0 if is_row_number else frame.index.nlevels
    frame = frame.reset_index(drop=is_row_number, allow_duplicates=True)
    missing_keys = [cells.to_key(marker) for marker in missing_markers]
    columns = [_series_to_raw_column(series, missing_keys) for _, series in frame.items()]
    names: list[Name] = list(frame.columns)
    lines = np.arange(1, len(frame) + 1)
    return RawTable(names, columns, lines, saved_index=names[:n_index_columns])


def _series_to_raw_column(series: pd.Series, missing_keys: list[object]) -> Any:
    """Return text as joined cells, to be converted as in a CSV file, and other types as arrays."""
    series = _to_plain_type(series)
    if series.dtype.kind == "O" and pd.api.types.infer_dtype(series) == "string":
        return join_cells(cell.replace(CELL_SEPARATOR, "") for cell in to_cell_texts(series))
    if missing_keys and isinstance(series.dtype, pd.CategoricalDtype):
        levels = series.cat.categories
        missing_levels = [level for level in levels if cells.to_key(level) in missing_keys]
        series = series.cat.remove_categories(missing_levels)
    elif missing_keys and series.dtype.kind in "fiu":
        missing_codes = [key for key in missing_keys if not isinstance(key, str)]
        series = series.mask(series.isin(missing_codes))
    fits_numpy = series.dtype.kind in "fiub" and not series.hasnans
    return series.to_numpy() if fits_numpy else series.array


def _to_plain_type(series: pd.Series) -> pd.Series:
    """Return unordered categories as their values, and decimals as floats if that loses nothing.

    They then get the same conversions and checks as the cells of a CSV file.
    """
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series if series.dtype.ordered else series.astype(object)
    if series.dtype.kind == "O" and pd.api.types.infer_dtype(series) == "decimal":
        digit_counts = (
            len(bytes(value.as_tuple().digits).rstrip(b"\0")) for value in series.dropna()
        )
        if max(digit_counts, default=0) <= sys.float_info.dig:
            return series.astype(float)
    return series


def read_json(path: Path, source: Source) -> RawTable:
    """Return the table in a JSON array of objects, or in a JSON Lines file, with text columns."""
    with delimited.open_text_blocks(path, source.encoding) as blocks:
        first_block = next(blocks)
        all_blocks = itertools.chain([first_block], blocks)
        _check_no_preamble(first_block)
        if first_block.lstrip().startswith("["):
            records = _parse_json_array(all_blocks)
        else:
            records = _parse_json_lines(all_blocks)
    _check_first_record(first_block, records)

    keys = list(dict.fromkeys(key for record in records for key in record))
    limits.check_size(len(keys), len(keys) * len(records))
    if not keys:
        raise InputError(NO_ROWS_MESSAGE)
    columns = []
    for key in keys:
        texts = (cells.to_text(record.get(key)).replace(CELL_SEPARATOR, "") for record in records)
        columns.append(_escape_surrogates(join_cells(texts)))
    names: list[Name] = [_escape_surrogates(key) for key in keys]
    return RawTable(names, columns, lines=np.arange(1, len(records) + 1))


def _check_no_preamble(first_block: str) -> None:
    text = first_block.lstrip()
    if not text.startswith(("[", "{")):
        first_line = text.partition("\n")[0].strip()
        raise InputError(
            f"The JSON file starts with {quote_text(first_line)}, but JSON allows no comments or "
            "code fences. Delete the lines before and after the records."
        )


def _check_first_record(first_block: str, records: list[dict[str, Any]]) -> None:
    """Raise `InputError` if the first record repeats a key, or is a whole table in another form."""
    if len(records) == 1 and any(isinstance(value, dict | list) for value in records[0].values()):
        raise InputError(f"The JSON file is not a list of records. {_JSON_HINT}")
    decoder = json.JSONDecoder(object_pairs_hook=list)
    try:
        pairs, _ = decoder.raw_decode(first_block, first_block.index("{"))
    except ValueError:  # There is no record, or it is longer than the block.
        return
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(
                f"The JSON file's first record has the key {quote_text(key)} {count} times, so "
                "all but one of its values would be lost. Give each column its own name."
            )


def _parse_json_array(blocks: Iterator[str]) -> list[dict[str, Any]]:
    try:
        records = json.loads("".join(blocks))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}.") from None
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"The JSON file is not a list of records. {_JSON_HINT}")
    return records


def _parse_json_lines(blocks: Iterator[str]) -> list[dict[str, Any]]:
    records = []
    for line_number, line in enumerate(delimited.iter_lines(blocks), 1):
        if not line.strip():
            continue
        try:
            records.append(dict(json.loads(line)))
        except (ValueError, TypeError, RecursionError):
            raise InputError(
                f"Line {line_number} is not a complete JSON object. {_JSON_HINT}"
            ) from None
    return records


def _escape_surrogates(text: str) -> str:
    r"""Return the text with each lone surrogate as an escape, such as \ud83d.

    JSON can hold half of an emoji's surrogate pair, which cannot be encoded as UTF-8.
    """
    return text.encode(errors="backslashreplace").decode()
