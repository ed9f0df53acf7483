"""Sources whose values have types of their own: a DataFrame and Parquet."""

import io
import json
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.cells.column import LISTS
from mltoolkit.datasets.readers.sheet.table import cells_of, cells_table


def read_frame(source: Source, frame: pd.DataFrame, lines: np.ndarray | None = None) -> Table:
    if not frame.size:
        raise source.error("is empty: it needs columns, and rows of values.")
    asked = {*source.needed, *source.reading.names("groups")}
    if levels := [name for name in frame.index.names if name in asked and name not in frame.columns]:
        frame = frame.reset_index(levels)[[*frame.columns, *levels]]
    frame = frame.copy(deep=False)
    nested = [j for j, t in enumerate(frame.dtypes) if t.kind == "O" and any(map(_nests, frame.iloc[:, j]))]
    as_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    for j in nested:  # as text, they are read like the same cell of a CSV file
        values = (as_json(value) if _nests(value) else value for value in frame.iloc[:, j])
        frame.isetitem(j, np.fromiter(values, object, len(frame)))
    cells = cells_of(source, frame, lines)
    for j in nested:
        cells[j].kind = "text"
    return cells_table(source, cells)


def _nests(value: Any) -> bool:
    if isinstance(value, LISTS) and getattr(value, "dtype", object) == np.dtype(object):
        return any(issubclass(kind, (dict, *LISTS)) for kind in set(map(type, value)))
    return isinstance(value, dict)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, LISTS) else type(value).__name__


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    content = io.BytesIO(source.content())
    with source.parsing("Parquet file", "Save it again."):
        file = parquet.ParquetFile(content)
        source.check_rows(file.metadata.num_rows)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
        source.check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks))
        source.check_values(sum(chunk.num_values for chunk in chunks))
        # Read as a dictionary, a long text that many rows repeat is held once.
        texts = [each.name for each in file.schema_arrow if str(each.type) in ("string", "large_string")]
        frame = pd.read_parquet(content, read_dictionary=texts, dtype_backend="numpy_nullable")
        frame = frame.astype({name: object for name in texts if name in frame.columns})
    return read_frame(source, frame)
