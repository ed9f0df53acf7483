"""Lines of delimited text that Arrow splits, and columns of plain numbers that it parses.

Both give what the `csv` module and the rules for any other cell would, many times faster.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mltoolkit.datasets._table import Source
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.columns.spelling import GROUPINGS, MISSING, cell_text, parse_number
from mltoolkit.datasets.readers.sheet.rows import Row, width_of

_POOL = {"memory_pool": pa.system_memory_pool()}  # Arrow's own allocator reserves a gigabyte of addresses
_BLOCK_ROWS, _SAMPLE = 2048, 32


def split_columns(source: Source, names: list[str], rows: list[Row], lines: np.ndarray) -> list[Cells] | None:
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
    return [_ArrowCells(source, name, each, lines) for name, each in zip(names, table.columns, strict=False)]


def _quoted(cells: list[str], delimiter: str) -> str:
    return "".join(delimiter + '"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


class _ArrowCells(Cells):
    """A column whose texts become Python's only if a rule asks for them."""

    lines: np.ndarray

    def __init__(self, source: Source, name: str, column: Any, lines: Any) -> None:
        self.source, self.name, self.column, self.lines = source, name, column, lines
        self.first = cell_text(column[0].as_py() or "")
        if plain := _plain_numbers(column):
            self.numbers, self.marks = plain
            self.is_numeric, self.is_plain, self.has_values = True, True, not np.isnan(self.numbers).all()

    def __len__(self) -> int:
        return len(self.column)

    def take(self, rows: np.ndarray) -> Cells:
        column = pc.take(self.column, pa.array(rows, **_POOL), **_POOL)
        return _ArrowCells(self.source, self.name, column, self.lines[rows])

    @cached_property
    def _in_python(self) -> Cells:
        coded = pc.dictionary_encode(self.column, "encode", **_POOL).chunks
        cells = Cells.of(self.source, self.name, [t or "" for t in coded[-1].dictionary.to_pylist()], None)
        cells.codes = cells.codes[np.concatenate([part.indices.to_numpy() for part in coded])]
        return cells

    distinct = property(lambda self: self._in_python.distinct)  # type: ignore[assignment]
    codes = property(lambda self: self._in_python.codes)  # type: ignore[assignment]


def _plain_numbers(column: Any) -> tuple[np.ndarray, set[str]] | None:
    """The numbers and their `marks`, if it has only finite numbers and gaps, and no mark is in doubt."""
    for texts, pointed, mark in _spellings(column):
        with suppress(pa.ArrowInvalid):
            pc.cast(pointed[: 8 * _SAMPLE], pa.float64(), **_POOL)  # a cast is slow where it fails
            parsed = pc.cast(pointed, pa.float64(), **_POOL)
            numbers = np.concatenate([part.to_numpy(zero_copy_only=False) for part in parsed.chunks])
            if np.isfinite(numbers).sum() == len(texts) - texts.null_count:
                marks = _marks(texts, mark)
                return None if marks is None else (numbers, marks)
    return None


def _spellings(column: Any) -> Iterator[tuple[Any, Any, str]]:
    """Ways to take a column for numbers, the cheapest first: its texts, those with a point, and its mark."""
    yield column, column, "."
    texts = _without_gaps(column, column)
    yield texts, texts, "."
    texts = pc.ascii_trim_whitespace(column, **_POOL)
    texts = _without_gaps(texts, pc.ascii_lower(texts, **_POOL))
    mark = "." if len(_holding(texts, ".")) else ","
    yield texts, pc.replace_substring(texts, mark, ".", **_POOL), mark


def _without_gaps(texts: Any, keys: Any) -> Any:
    is_gap = pc.is_in(keys, pa.array({*MISSING, *map(str.upper, MISSING)}, **_POOL), **_POOL)
    return pc.if_else(is_gap, pa.scalar(None, pa.string(), **_POOL), texts, **_POOL)


def _holding(texts: Any, mark: str) -> Any:
    return pc.filter(texts, pc.match_substring(texts, mark, **_POOL), **_POOL)


def _marks(texts: Any, mark: str) -> set[str] | None:
    """As `Cells.marks`, but None if every mark may as well separate thousands."""
    for part in (texts[:_SAMPLE], texts):
        marked = _holding(part, mark)
        if any(parse_number(text.as_py(), GROUPINGS[mark]) is None for text in marked):
            return {mark}
    return None if len(marked) else set()
