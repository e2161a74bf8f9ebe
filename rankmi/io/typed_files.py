"""Parquet and JSON, whose columns come with their types."""

import contextlib
import graphlib
import itertools
import json
from collections import defaultdict
from collections.abc import Iterator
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
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.names import quote_text

_JSON_FORMS = "Save it as an array of objects, or with an object on each line (JSON Lines)."


def read_parquet(path: Path, source: Source) -> RawTable:
    """A file, or a folder of parts."""
    require_extra("parquet")
    import pyarrow

    try:
        parts = _parts(path)
        limits.check_size(len(parts.schema), len(parts.schema) * parts.count_rows())
        frame = frame_from_arrow(_with_levels_in_order(parts.to_table()))
    except pyarrow.ArrowTypeError as error:
        raise InputError(f"The Parquet parts do not fit together: {error}") from None
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged or cut off: {error}") from None
    return _raw_table(frame, source.missing_markers)


def _parts(path: Path) -> Any:
    """A dataset with every column of any part, in a type that holds the values of all."""
    import pyarrow.dataset

    if not path.is_dir():
        return pyarrow.dataset.dataset(path)
    # Other files are passed over, but a damaged part must not be.
    readable = pyarrow.dataset.dataset(path, exclude_invalid_files=True).files
    every = pyarrow.dataset.dataset(path, schema=pyarrow.schema([])).files
    files = [file for file in every if file in readable or file.endswith(".parquet")]
    layout = {"partitioning": "hive", "partition_base_dir": path.as_posix()}
    schemas = [part.physical_schema for part in pyarrow.dataset.dataset(files).get_fragments()]
    schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    # polars keeps a partition's column in the files too, and then its type there counts.
    for key in _partition_keys(path, files):
        if key.name not in schema.names:
            schema = schema.append(key)
    return pyarrow.dataset.dataset(files, schema, **layout)


def _partition_keys(folder: Path, files: list[str]) -> Any:
    """The columns that the folders' names give, as in year=2024."""
    import pyarrow

    values = defaultdict(set)
    for file in files:
        for key, _, value in (
            part.partition("=") for part in Path(file).relative_to(folder).parts[:-1]
        ):
            if value:
                values[key].add(value)
    for key, held in values.items():
        is_whole = all(map(str.isdecimal, held - {"__HIVE_DEFAULT_PARTITION__"}))
        yield pyarrow.field(key, pyarrow.int64() if is_whole else pyarrow.string())


def _with_levels_in_order(table: Any) -> Any:
    """Parts may list different levels, which Arrow would join in order of appearance."""
    import pyarrow

    for place, column in enumerate(table.columns):
        if not getattr(column.type, "ordered", False) or column.num_chunks < 2:
            continue
        name = table.schema.names[place]
        levels = _one_order([chunk.dictionary.to_pylist() for chunk in column.chunks], name)
        cells = column.cast(column.type.value_type).to_pandas()
        table = table.set_column(place, name, pyarrow.array(pd.Categorical(cells, levels, True)))
    return table


def _one_order(orders: list[list[Any]], name: str) -> list[Any]:
    graph = graphlib.TopologicalSorter[Any]()
    steps = {pair for order in orders for pair in itertools.pairwise(order)}
    for level in itertools.chain(*orders):
        graph.add(level)
    for lower, higher in steps:
        graph.add(higher, lower)
    with contextlib.suppress(graphlib.CycleError):
        levels = list(graph.static_order())
        if steps.issuperset(itertools.pairwise(levels)):
            return levels
    raise InputError(
        f"The Parquet parts do not give the levels of {quote_text(name)} one order. Save them with "
        "the same levels, or as plain text."
    )


def read_json(path: Path, source: Source) -> RawTable:
    """An array of objects, or an object on each line."""
    with delimited.open_text_blocks(path, source.encoding) as blocks:
        first = next(blocks)
        every = itertools.chain([first], blocks)
        records = _from_array(every) if first.lstrip().startswith("[") else _from_lines(every)
    width = len({key for record in records for key in record})
    limits.check_size(width, width * len(records))
    if not width:
        raise InputError(NO_ROWS_MESSAGE)
    keys = list(dict.fromkeys(key for record in records for key in record))
    spelt = (
        (cells.to_text(record.get(key)).replace(CELL_SEPARATOR, "") for record in records)
        for key in keys
    )
    columns = [_encodable(join_cells(column)) for column in spelt]
    return RawTable(list(map(_encodable, keys)), columns, np.arange(1, len(records) + 1))


def _from_array(blocks: Iterator[str]) -> list[dict[str, Any]]:
    try:
        records = json.loads("".join(blocks))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not whole JSON: {error}.") from None
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"This JSON is no list of records. {_JSON_FORMS}")
    return records


def _from_lines(blocks: Iterator[str]) -> list[dict[str, Any]]:
    records = []
    for number, line in enumerate(delimited.iter_lines(blocks), 1):
        try:
            records += [dict(json.loads(line))] if line.strip() else []
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"Line {number} is not a whole JSON object. {_JSON_FORMS}") from None
    return records


def _encodable(text: str) -> str:
    """JSON can spell half of an emoji, which is no character. It stays as it was spelt."""
    return text.encode(errors="backslashreplace").decode()


def _raw_table(frame: pd.DataFrame, na_values: list[str]) -> RawTable:
    """Typed columns stay as they are, and text is read as a CSV's would be."""
    if frame.empty:
        raise InputError(NO_ROWS_MESSAGE)
    is_row_number = frame.index.name is None and frame.index.dtype.kind in "iu"
    frame = frame.reset_index(drop=is_row_number, allow_duplicates=True)
    gaps = [cells.to_key(value) for value in na_values]
    columns = [_raw_column(series, gaps) for _, series in frame.items()]
    return RawTable(list(frame.columns), columns, np.arange(1, len(frame) + 1))


def _raw_column(series: pd.Series, gaps: list[object]) -> Any:
    if series.dtype.kind == "O" and pd.api.types.infer_dtype(series) == "string":
        return join_cells(cell.replace(CELL_SEPARATOR, "") for cell in to_cell_texts(series))
    if gaps and isinstance(series.dtype, pd.CategoricalDtype):
        levels = series.cat.categories
        series = series.cat.remove_categories([c for c in levels if cells.to_key(c) in gaps])
    elif gaps and series.dtype.kind in "fiu":
        series = series.mask(series.isin([gap for gap in gaps if not isinstance(gap, str)]))
    is_plain = series.dtype.kind in "fiub" and not series.hasnans
    return series.to_numpy() if is_plain else series.array
