"""Lines of delimited text that Arrow splits, and columns of plain numbers that it parses.

Both stand in for their Python forms, which they build only if a rule asks for a cell's text.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mltoolkit.datasets.columns.cells import MISSING, Cells, parse_number

Row: TypeAlias = list[Any] | str
"""A row's cells, or its delimiter followed by its unsplit line, which costs the garbage collector nothing."""

_POOL = {"memory_pool": pa.system_memory_pool()}  # Arrow's own allocator reserves a gigabyte of addresses
_QUOTED = {mark: re.compile(rf'"(?<![^{mark}]")(?:[^"]|"")*+"(?![^{mark}\n])') for mark in "\t;,|"}
_WORD = re.compile(r"\w")
_BLOCK_ROWS, _SAMPLE = 2048, 32


def unsplit(line: str, delimiter: str) -> str | None:
    """The line as `Row` holds it, if it has several cells and a word, and any parser would split it alike."""
    bare = _unquoted(line, delimiter) if delimiter in _QUOTED else ""
    return delimiter + line if delimiter in bare and '"' not in bare and _WORD.search(line) else None


def _unquoted(line: str, delimiter: str) -> str:
    return _QUOTED[delimiter].sub("", line) if '"' in line else line


def cells_in(row: Row) -> list[Any]:
    if isinstance(row, str):
        return next(csv.reader([row[1:]], delimiter=row[0], skipinitialspace=True))
    return row


def width_of(row: Row) -> int:
    return _unquoted(row, row[0]).count(row[0]) if isinstance(row, str) else len(row)


def split_columns(path: Path, names: list[str], rows: list[Row], lines: np.ndarray) -> list[Cells] | None:
    """The named columns. None unless some rows are unsplit, all are as wide, and any others are empty."""
    if (first := next((row for row in rows if isinstance(row, str)), None)) is None:
        return None
    delimiter, places = first[0], [str(j) for j in range(width_of(first))]
    texts = [row if isinstance(row, str) else _quoted(row, delimiter) for row in (places, *rows)]
    block_size = min(_BLOCK_ROWS * max(map(len, texts)), 2**30)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer("".join(texts).encode(errors="replace")),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=block_size),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=list in map(type, rows)),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(places, pa.string()),
                include_columns=places,
                null_values=[""],
                strings_can_be_null=True,
            ),
            **_POOL,
        )
    except pa.ArrowInvalid:
        return None
    if len(places) < len(names) or any(each.null_count < len(rows) for each in table.columns[len(names) :]):
        return None
    return [_cells(path, name, column, lines) for name, column in zip(names, table.columns, strict=False)]


def _quoted(cells: list[str], delimiter: str) -> str:
    return "".join(delimiter + '"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


class Numerals(Cells):
    """A column of finite numbers and gaps, which either shows its decimal mark or has none."""

    def __init__(self, path: Path, name: str, column: Any, lines: Any, numbers: Any, marks: set[str]) -> None:
        self.path, self.name, self.column, self.lines = path, name, column, lines
        self.numbers, self.marks, self.is_numeric, self.is_plain = numbers, marks, True, True
        self.first, self.has_values = (column[0].as_py() or "").strip(), not np.isnan(numbers).all()

    def __len__(self) -> int:
        return len(self.column)

    def take(self, rows: np.ndarray) -> Cells:
        lines = None if self.lines is None else self.lines[rows]
        return _cells(self.path, self.name, pc.take(self.column, pa.array(rows, **_POOL), **_POOL), lines)

    @cached_property
    def _as_texts(self) -> Cells:
        return _text_cells(self.path, self.name, self.column, self.lines)

    distinct = property(lambda self: self._as_texts.distinct)  # type: ignore[assignment]
    codes = property(lambda self: self._as_texts.codes)  # type: ignore[assignment]


def _cells(path: Path, name: str, column: Any, lines: np.ndarray | None) -> Cells:
    for texts, pointed, mark in _spellings(column):
        with suppress(pa.ArrowInvalid):
            parsed = pc.cast(pointed, pa.float64(), **_POOL)
            numbers = np.concatenate([part.to_numpy(zero_copy_only=False) for part in parsed.chunks])
            if (
                np.isfinite(numbers).sum() == len(texts) - texts.null_count
                and (marks := _marks(texts, mark)) is not None
            ):
                return Numerals(path, name, column, lines, numbers, marks)
    return _text_cells(path, name, column, lines)


def _spellings(column: Any) -> Iterator[tuple[Any, Any, str]]:
    """Ways to take a column for numbers, the cheapest first: its texts, those with a point, and its mark."""
    yield column, column, "."
    texts = pc.ascii_trim_whitespace(column, **_POOL)
    is_gap = pc.is_in(pc.ascii_lower(texts, **_POOL), pa.array(MISSING, **_POOL), **_POOL)
    texts = pc.if_else(is_gap, pa.scalar(None, pa.string(), **_POOL), texts, **_POOL)
    if len(_holding(texts, ".")):
        yield texts, texts, "."
    else:
        yield texts, pc.replace_substring(texts, ",", ".", **_POOL), ","


def _holding(texts: Any, mark: str) -> Any:
    return pc.filter(texts, pc.match_substring(texts, mark, **_POOL), **_POOL)


def _marks(texts: Any, mark: str) -> set[str] | None:
    """As `Cells.marks`, but None if every mark may as well separate thousands."""
    for part in (texts[:_SAMPLE], texts):
        marked = _holding(part, mark)
        if any(parse_number(text.as_py(), "," if mark == "." else ".") is None for text in marked):
            return {mark}
    return None if len(marked) else set()


def _text_cells(path: Path, name: str, column: Any, lines: np.ndarray | None) -> Cells:
    coded = pc.dictionary_encode(column, "encode", **_POOL).chunks
    texts = pd.Series([text or "" for text in coded[-1].dictionary.to_pylist()], dtype=object)
    cells = Cells.of(path, name, texts, lines)
    cells.codes = cells.codes[np.concatenate([part.indices.to_numpy() for part in coded])]
    return cells
