"""Sources whose values have types of their own: a DataFrame, Parquet and JSON."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error
from mltoolkit.datasets._streams import raw_lines, read_bytes, read_text
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.table import cells_of, cells_table

FRAME = Path("the DataFrame")
"""What messages call it."""

_LISTS = (list, tuple, set, frozenset, np.ndarray)


def read_frame(frame: Any, hints: Hints, path: Path = FRAME, lines: np.ndarray | None = None) -> FileTable:
    if not frame.size:
        raise file_error(path, "is empty: it needs columns, and rows of values.")
    asked = {hints.reading.groups, *hints.reading.names("text", "images"), *(hints.like or ())} - {None}
    if levels := [name for name in frame.index.names if name in asked and name not in frame.columns]:
        frame = frame.reset_index(levels)[[*frame.columns, *levels]]
    frame = frame.copy(deep=False)
    nested = [j for j, t in enumerate(frame.dtypes) if t.kind == "O" and any(map(_nests, frame.iloc[:, j]))]
    as_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    for j in nested:  # as text, they are read like the same cell of a CSV file
        values = (as_json(value) if _nests(value) else value for value in frame.iloc[:, j])
        frame.isetitem(j, np.fromiter(values, object, len(frame)))
    cells = cells_of(path, frame, lines)
    for j in nested:
        cells[j].kind = "text"
    return cells_table(path, cells, hints)


def _nests(value: Any) -> bool:
    if isinstance(value, _LISTS) and getattr(value, "dtype", object) == np.dtype(object):
        return any(issubclass(kind, (dict, *_LISTS)) for kind in set(map(type, value)))
    return isinstance(value, dict)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, _LISTS) else type(value).__name__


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


def read_json(path: Path, hints: Hints) -> FileTable:
    """One value, or JSON Lines. pandas' own reader would round long identifiers, and name no line."""
    import pandas as pd

    notices: list[str] = []
    lines, records = None, _whole_records(path, read_text(path, hints.reading.encoding, notices))
    if records is None:
        numbered = {n: line for n, line in raw_lines(path, hints.reading.encoding, []) if line.strip()}
        lines, records = np.array(list(numbered)), [_record(path, *each) for each in numbered.items()]
    keys = {key for record in records for key in record}
    _limits.check_values(path, len(records) * len(keys), "values")
    table = read_frame(pd.DataFrame(records, dtype=object), hints, path, lines)
    table.notices.extend(notices)
    return table


def _whole_records(path: Path, text: str) -> list[dict[str, Any]] | None:
    """The rows of an array, which an object may hold, or of pandas' object of columns. None for lines."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        with suppress(ValueError, RecursionError):
            json.loads(text.lstrip().partition("\n")[0] or "0")
            return None
        problem = f"is not JSON ({getattr(error, 'msg', error)}). Correct it."
        raise file_error(path, problem, getattr(error, "lineno", 1)) from None
    if isinstance(value, dict):
        parts = list(value.values())
        arrays = [each for each in parts if isinstance(each, list) and each and isinstance(each[0], dict)]
        if parts and all(isinstance(each, dict) and "".join(each).isdigit() for each in parts):
            return [{name: value[name].get(row) for name in value} for row in parts[0]]
        if len(arrays) == 1:
            value = arrays[0]
        elif "\n" not in text.strip() and not all(isinstance(each, list | dict) for each in parts):
            return None
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise file_error(path, 'is not an array of objects, such as [{"size": 1.5, "labels": ["oak"]}].')
    return value


def _record(path: Path, number: int, line: str) -> dict[str, Any]:
    remedy = 'Write each row as one object on a line of its own, such as {"size": 1.5, "labels": ["oak"]}.'
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise file_error(path, f"is not JSON ({getattr(error, 'msg', error)}). {remedy}", number) from None
    if not isinstance(record, dict):
        raise file_error(path, f"is not a JSON object. {remedy}", number)
    return record
