"""Text with a record for each row: JSON, and fastText's lines such as `__label__oak old trees`."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.sheet.frames import read_frame

_LABEL = "__label__"
_EXAMPLE = '{"size": 1.5, "labels": ["oak"]}'


def read_json(source: Source) -> Table:
    """One value, or JSON Lines. pandas' own reader would round long identifiers, and name no line."""
    lines, records = None, _whole_records(source, source.text())
    if records is None:
        numbered = {n: _record(source, n, line) for n, line in source.lines() if line.strip()}
        lines, records = np.array(list(numbered)), list(numbered.values())
    source.check_values(len(records) * len({key for record in records for key in record}))
    return read_frame(source, pd.DataFrame(records, dtype=object), lines)


def _whole_records(source: Source, text: str) -> list[dict[str, Any]] | None:
    """The rows of an array, which an object may hold, or of pandas' object of columns. None for lines."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        with suppress(ValueError, RecursionError):
            json.loads(text.lstrip().partition("\n")[0] or "0")
            return None
        problem = f"is not JSON ({getattr(error, 'msg', error)}). Correct it."
        raise source.error(problem, getattr(error, "lineno", 1)) from None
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
        raise source.error(f"is not an array of objects, such as [{_EXAMPLE}].")
    return value


def _record(source: Source, number: int, line: str) -> dict[str, Any]:
    remedy = f"Write each row as one object on a line of its own, such as {_EXAMPLE}."
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise source.error(f"is not JSON ({getattr(error, 'msg', error)}). {remedy}", number) from None
    if not isinstance(record, dict):
        raise source.error(f"is not a JSON object. {remedy}", number)
    return record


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
