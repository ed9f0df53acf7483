"""Sources whose values have types of their own: a DataFrame, Parquet and JSON Lines."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error
from mltoolkit.datasets._streams import raw_lines, read_bytes
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.table import cells_of, cells_table

FRAME = Path("the DataFrame")
"""What messages call it."""


def read_frame(frame: Any, hints: Hints, path: Path = FRAME, lines: np.ndarray | None = None) -> FileTable:
    if not frame.size:
        raise file_error(path, "is empty: it needs columns, and rows of values.")
    asked = {hints.reading.groups, *hints.reading.names("text"), *(hints.like or ())} - {None}
    if levels := [name for name in frame.index.names if name in asked and name not in frame.columns]:
        frame = frame.reset_index(levels)[[*frame.columns, *levels]]
    return cells_table(path, cells_of(path, frame, lines), hints)


def read_parquet(path: Path, hints: Hints) -> FileTable:
    import pandas as pd
    from pyarrow import parquet, types

    content = io.BytesIO(read_bytes(path))
    try:
        file = parquet.ParquetFile(content)
        _check_sizes(path, file.metadata)
        # Read as a dictionary, a long text that many rows repeat is held once.
        texts = [
            f.name for f in file.schema_arrow if types.is_string(f.type) or types.is_large_string(f.type)
        ]
        frame = pd.read_parquet(content, read_dictionary=texts, dtype_backend="numpy_nullable")
        frame = frame.astype({name: object for name in texts if name in frame.columns})
    except DataError:
        raise
    except Exception as error:  # Arrow raises a dozen kinds on a damaged file
        raise file_error(path, f"is not a readable Parquet file ({error}). Save it again.") from error
    return read_frame(frame, hints, path)


def _check_sizes(path: Path, metadata: Any) -> None:
    _limits.check_rows(path, metadata.num_rows)
    groups = [metadata.row_group(place) for place in range(metadata.num_row_groups)]
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    _limits.check_bytes(path, sum(chunk.total_uncompressed_size for chunk in chunks))
    _limits.check_values(path, sum(chunk.num_values for chunk in chunks), "values")


def read_json_lines(path: Path, hints: Hints) -> FileTable:
    """pandas' own reader would round long identifiers, and name no line in its errors."""
    import pandas as pd

    notices: list[str] = []
    lines = raw_lines(path, hints.reading.encoding, notices)
    records = {number: _record(path, number, line) for number, line in lines if line.strip()}
    keys = {key for record in records.values() for key in record}
    _limits.check_values(path, len(records) * len(keys), "values")
    table = read_frame(
        pd.DataFrame(list(records.values()), dtype=object), hints, path, np.array(list(records))
    )
    table.notices.extend(notices)
    return table


def _record(path: Path, number: int, line: str) -> dict[str, Any]:
    remedy = 'Write each row as one object on a line of its own, such as {"size": 1.5, "labels": ["oak"]}.'
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise file_error(path, f"is not JSON ({getattr(error, 'msg', error)}). {remedy}", number) from None
    if not isinstance(record, dict):
        raise file_error(path, f"is not a JSON object. {remedy}", number)
    return record
