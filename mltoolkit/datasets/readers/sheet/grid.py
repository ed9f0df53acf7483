"""From the rows of a workbook or of delimited text to its columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.datasets._errors import advising, listed, shown
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.readers.sheet import header
from mltoolkit.datasets.readers.sheet.arrow import split_columns
from mltoolkit.datasets.readers.sheet.rows import Rows, cells_in, reach, rows_below, rows_in_use, width_of
from mltoolkit.datasets.readers.sheet.table import cells_of, cells_table, column_name


def sheet_table(source: Source, rows: Rows, may_use_commas: bool = False) -> Table:
    used = rows_in_use(source, rows)
    if source.reading.header is False:
        columns = _unnamed_columns(source, rows_below(source, rows, used, 0))
        return replace(cells_table(source, columns, may_use_commas), width=len(columns))
    line = header.find_line(source, used) if used else 0
    if not (body := rows_below(source, rows, used, line) if used else {}):
        remedy = " If it has no names, give `header=false`." if used else ""
        raise source.error(f"needs a row of column names, and rows of values below it.{remedy}")
    is_guess = source.reading.header is None
    skips = is_guess and line > min(used)
    with advising(f"If line {line} is not the header, give its line as `header`." if skips else ""):
        columns = _named_columns(source, line, cells_in(used[line]), body)
        header.check_no_units(source, columns)
    doubt = header.doubt(columns, line) if is_guess else ""
    with advising(doubt):
        table = cells_table(source, columns, may_use_commas)
    if is_guess:
        header.check_tags_have_name(table, columns, line)
    if doubt and source.like is None and not isinstance(source.labels, str | list):
        why = "the labels have names there"
        source.note(f"took line {line} as the header: {why}. `header=false` overrules this.")
    if skips:
        source.note(f"took line {line} as the header, and skipped what is above it.")
    return table


def _named_columns(source: Source, line: int, cells: list[Any], body: Rows) -> list[Cells]:
    names = list(map(column_name, cells[: reach(cells)]))
    columns = _columns(source, names, body, f"line {line} names {len(names)} columns. Name every column")
    columns = [column for column in columns if column.name or any(column.texts)]
    if source.reading.header is None:
        header.check_is_header(source, line, columns)
    if "" in (names := [column.name for column in columns])[1:]:
        problem = f"the column after {shown(names[names.index('', 1) - 1])} has no name"
        raise source.error(f"{problem}. Name it or, if there is no header, give `header=false`.", line)
    return columns


def _unnamed_columns(source: Source, rows: Rows) -> list[Cells]:
    width = min(source.width or 0, width_of(next(iter(rows.values()), [])))
    for row in rows.values():
        if width_of(row) > width:
            width = max(width, reach(cells_in(row)))
    if not width:
        raise source.error("has no rows.")
    expected = f"other lines have {width} columns. Remove any title"
    return _columns(source, _places(source, width), rows, expected)


def _columns(source: Source, names: list[str], body: Rows, expected: str) -> list[Cells]:
    width, lines = len(names), np.array(list(body))
    if columns := split_columns(source, names, list(body.values()), lines):
        return columns
    rows = list(map(cells_in, body.values()))
    for line, cells in zip(body, rows, strict=True):
        if len(cells) < width or reach(cells[width:]):
            advice = "quote values that hold the delimiter, or give the right one as `separator`"
            raise source.error(f"has {len(cells)} cells, but {expected}, and {advice}.", line)
    grid = np.array([cells if len(cells) == width else cells[:width] for cells in rows], object)
    # As objects: pandas' own strings would start Arrow's allocator, which reserves a gigabyte of addresses.
    return cells_of(source, pd.DataFrame(grid, None, pd.Index(names, object), object, copy=False), lines)


def _places(source: Source, width: int) -> list[str]:
    """Names for columns that have none. New rows may lack the labels, which moves the columns after them."""
    names = [f"column{j}" for j in range(width)]
    if source.like is None or width == source.width:
        return names
    if source.places and width == len(source.places) and not source.labelled:
        return source.places
    by_place = [name for name in source.reading.names("text", "images") if name.lstrip("-").isdigit()]
    needed = [name for name in source.needed if name in source.like or name not in by_place]
    if set(needed) == set(names[: len(needed)]) and (not source.labelled or source.width is None):
        return names
    if source.width is None:
        raise source.error(f"needs a header: the columns {listed(needed)} are matched by name.")
    if width == len(needed) and not source.labelled and not by_place:
        return sorted(needed, key=lambda name: (len(name), name))
    problem = f"has no header and {width} columns, but the training file had {source.width}"
    alone = "" if source.labelled else f", or only the {len(needed)} that the model reads"
    raise source.error(f"{problem}. Give the same columns{alone}.")
