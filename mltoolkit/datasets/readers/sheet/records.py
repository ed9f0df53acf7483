"""Text with a record for each row: JSON, and fastText's lines such as `__label__oak old trees`."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.sheet.frames import read_frame

_LABEL = "__label__"
_NOT_SPACE = re.compile(r"\S")
_EXAMPLE = '{"size": 1.5, "labels": ["oak"]}'


def read_json(source: Source) -> Table:
    """One value, or one for each row. pandas' own reader would round long identifiers, and name no line."""
    values = list(_values(source, text := source.text()))
    lines, records = np.array([line for line, _ in values]), [value for _, value in values]
    rows = _rows_in(source, records[0], "\n" not in text.strip()) if len(records) == 1 else None
    if rows is None and (wrong := [line for line, value in values if not isinstance(value, dict)]):
        raise source.error(f"is not a JSON object. Write each row as one, such as {_EXAMPLE}.", wrong[0])
    records = records if rows is None else rows
    source.check_values(len(records) * len({key for record in records for key in record}))
    return read_frame(source, pd.DataFrame(records, dtype=object), lines if rows is None else None)


def _values(source: Source, text: str) -> Iterator[tuple[int, Any]]:
    """The JSON values that follow one another, each with the line where it starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while first := _NOT_SPACE.search(text, end):
        line, start, is_first = line + text.count("\n", start, first.start()), first.start(), not end
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = f"is not JSON ({getattr(error, 'msg', error)}). Correct it."
            raise source.error(problem, getattr(error, "lineno", line) if is_first else line) from None
        yield line, value


def _rows_in(source: Source, value: Any, is_one_line: bool) -> list[dict[str, Any]] | None:
    """Those of an array, which an object may hold, or of pandas' object of columns. None if it is one row."""
    if isinstance(value, dict):
        parts = list(value.values())
        arrays = [each for each in parts if isinstance(each, list) and each and isinstance(each[0], dict)]
        if parts and all(isinstance(each, dict) and "".join(each).isdigit() for each in parts):
            return [{name: value[name].get(row) for name in value} for row in parts[0]]
        if len(arrays) == 1:
            value = arrays[0]
        elif is_one_line and not all(isinstance(each, list | dict) for each in parts):
            return None
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise source.error(f"is not an array of objects, such as [{_EXAMPLE}].")
    return value


def looks_like_fasttext(source: Source) -> bool:
    lines = list(islice((line for _, line in source.lines() if line.strip()), 20))
    marked = [any(word.startswith(_LABEL) for word in line.split()) for line in lines]
    return any(marked) and (marked[0] or not any(mark in lines[0] for mark in "\t;,|"))  # or it is a header


def read_fasttext(source: Source) -> Table:
    """Each word that starts with `__label__` is a tag, and the others are the column `text`."""
    lines = {n: words for n, line in source.lines() if (words := line.split()) or source.new_rows}
    texts = [" ".join(w for w in words if not w.startswith(_LABEL)) for words in lines.values()]
    tags = [[w.removeprefix(_LABEL) for w in words if w.startswith(_LABEL)] for words in lines.values()]
    source.reading = replace(source.reading, text=source.reading.text or "text")
    name = source.reading.names("text")[0] if source.like is not None else "text"
    frame = pd.DataFrame({name: texts, source.tags or "labels": tags}, dtype=object)
    return read_frame(source, frame, np.array(list(lines)))
