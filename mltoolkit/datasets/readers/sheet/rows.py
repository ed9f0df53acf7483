"""The rows of a workbook or of delimited text, and which of the empty ones count."""

import csv
import re
from typing import Any, TypeAlias

from mltoolkit.datasets._table import Source
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES

Row: TypeAlias = list[Any] | str
"""A row's cells, or its delimiter followed by its unsplit line, which costs the garbage collector nothing."""
Rows: TypeAlias = dict[int, Row]
"""By line number. An empty cell is an empty text, and a blank line has no cell."""

DELIMITERS, TITLE_LINES = "\t;,|", 10
_QUOTED = {mark: re.compile(rf'"(?<![^{mark}]")(?:[^"]|"")*+"(?![^{mark}\n])') for mark in DELIMITERS}
_WORD = re.compile(r"\w")


def unsplit(line: str, delimiter: str) -> str | None:
    """The line as `Row` holds it, if it has several cells and a word, and any parser would split it alike."""
    bare = _unquoted(line, delimiter) if delimiter in _QUOTED else ""
    return delimiter + line if delimiter in bare and '"' not in bare and _WORD.search(line) else None


def _unquoted(line: str, delimiter: str) -> str:
    return _QUOTED[delimiter].sub("", line) if '"' in line else line


def cells_in(row: Row) -> list[Any]:
    if isinstance(row, list):
        return row
    return next(csv.reader([row[1:]], delimiter=row[0], skipinitialspace=True))


def width_of(row: Row) -> int:
    return _unquoted(row, row[0]).count(row[0]) if isinstance(row, str) else len(row)


def filled_places(cells: list[Any]) -> list[int]:
    return [j for j, cell in enumerate(cells) if not isinstance(cell, str) or cell.strip()]


def reach(cells: list[Any]) -> int:
    """The number of cells, without the empty ones at the end."""
    ends = (j + 1 for j in reversed(range(len(cells))) if not isinstance(cells[j], str) or cells[j].strip())
    return next(ends, 0)


def rows_in_use(source: Source, rows: Rows) -> Rows:
    """Without the empty rows.

    In a file of one column, those below the header stay as empty cells. Blank lines at its end stay only
    where a row is expected, and none does in a file of labels that has enough rows without them.
    """
    filled = {line: row for line, row in rows.items() if isinstance(row, str) or reach(row)}
    written = [line for line, row in rows.items() if row]
    if not written or any(len(row) > 1 for row in rows.values()):
        return filled
    named = [line for line in written[:TITLE_LINES] if str(rows[line][0]).lower() in TAG_NAMES]
    header = min((source.labels_of and named) or filled, default=max(rows))
    below = [line for line in rows if line > header or source.reading.header is False]
    wanted = source.labels_of.n_rows if source.labels_of else 0
    if len(kept := [line for line in below if rows[line]]) != wanted or not wanted:
        kept = [line for j, line in enumerate(below) if line <= written[-1] or j < wanted or source.new_rows]
    return {line: rows[line] or [""] for line in sorted({*filled, *kept})}


def rows_below(source: Source, rows: Rows, used: Rows, header: int) -> Rows:
    """Those in use. For a model, the empty ones are rows too, but for blank lines at the end.

    So they are in a file of labels, if the features have just as many rows: nothing was ticked there.
    """
    body = {line: row for line, row in used.items() if line > header}
    wanted = source.labels_of.n_rows if source.labels_of else 0
    if (len(body) >= wanted and not source.new_rows) or all(len(row) < 2 for row in rows.values()):
        return body
    last, width = max(line for line in rows if rows[line]), max(map(width_of, rows.values()))
    every = {line: body.get(line, [""] * width) for line in rows if header < line <= last}
    choices = ({line: row for line, row in every.items() if rows[line]}, every)
    return every if source.new_rows else next((each for each in choices if len(each) == wanted), body)
