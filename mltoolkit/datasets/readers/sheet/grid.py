"""From the rows of a spreadsheet or a CSV file to a DataFrame: where its header is, if it has one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.columns.cells import Cells, cell_text, is_number
from mltoolkit.datasets.readers.sheet.arrow import Row, cells_in, split_columns, width_of
from mltoolkit.datasets.readers.sheet.header import (
    check_is_header,
    check_no_units,
    check_tags_have_name,
    doubt,
)
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES, cells_of, cells_table, column_name

SheetRow = tuple[int, Row]
"""A row's line number and its cells. An empty cell is an empty text."""

_LOOK_AHEAD = 200


def sheet_table(path: Path, records: list[SheetRow], hints: Hints, may_use_commas: bool = False) -> FileTable:
    header = hints.reading.header
    every, records = records, _filled(records, header is False)
    if header is False:
        return _headerless_table(path, _lined_up(every, records, 0, hints), hints, may_use_commas)
    start = _header_place(records, hints) if header is None else _given_place(path, records, header)
    body = _lined_up(every, records[start + 1 :], records[start][0], hints) if records else []
    if not body:
        remedy = " If it has no names, give `header=false`." if records else ""
        raise file_error(path, f"needs a row of column names, and rows of values below it.{remedy}")
    line = records[start][0]
    try:
        columns = _named_columns(path, records[start], body, is_sure=header is not None)
        check_no_units(columns, hints)
    except DataError as error:
        if start and header is None:
            raise DataError(f"{error} If line {line} is not the header, give its line as `header`.") from None
        raise
    suspicion = doubt(columns, line) if header is None else None
    try:
        table = cells_table(path, columns, hints, may_use_commas)
    except DataError as error:
        if suspicion is None:
            raise
        raise DataError(f"{error} It {suspicion}") from None
    if header is None:
        check_tags_have_name(table, columns, hints, line)
        if suspicion and hints.like is None and not isinstance(hints.labels, str | list):
            table.notices.append(
                f"took line {line} as the header: the labels have names there. `header=false` overrules this."
            )
        if start:
            table.notices.append(f"took line {line} as the header, and skipped what is above it.")
    return table


def _holds_something(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _filled(records: list[SheetRow], is_headerless: bool) -> list[SheetRow]:
    """Without the empty rows. In a file of one column, `""` is a row, though a blank line is none."""
    if all(len(cells) <= 1 for _, cells in records):
        first = next((j for j, (_, cells) in enumerate(records) if any(map(_holds_something, cells))), None)
        return [] if first is None else [row for row in records[0 if is_headerless else first :] if row[1]]
    return [record for record in records if any(map(_holds_something, record[1]))]


def _lined_up(every: list[SheetRow], body: list[SheetRow], above: int, hints: Hints) -> list[SheetRow]:
    """For a model, the empty rows below the line `above` are rows too, but for blank lines at the end.

    So they are in a file of labels, if the features have just as many rows: nothing was ticked there.
    """
    wanted = hints.labels_of.n_rows if hints.labels_of else 0
    if not hints.new_rows and len(body) >= wanted:
        return body
    width = max((width_of(cells) for _, cells in every), default=0)
    last = max((line for line, cells in every if cells or width == 1), default=0)
    filled = dict(body)
    rows = [(line, filled.get(line, [""] * width)) for line, _ in every if above < line <= last]
    if hints.new_rows:
        return rows
    written = {line for line, cells in every if cells}
    choices = ([row for row in rows if row[0] in written], rows)
    return next((each for each in choices if len(each) == wanted), body)


def _header_place(records: list[SheetRow], hints: Hints) -> int:
    """The first row that fills most of the columns in use. Titles and notes above it fill few."""
    top = [cells_in(row) for _, row in records[:_LOOK_AHEAD]]
    filled = [[j for j, cell in enumerate(cells) if _holds_something(cell)] for cells in top]
    used = len(set().union(*filled))
    if used == 1:  # a title fills as much, so only the name can tell
        needed = (*(hints.like or ()), *hints.reading.names("text", "images"))
        known = {name.lower() for name in needed} or set(TAG_NAMES)
        names = [cell_text(cells[0]).lower() for cells in top]
        return next((place for place, name in enumerate(names) if name in known), 0)
    for place, columns in enumerate(filled[:-1]):
        names_follow = len(filled[place + 1]) == used > len(columns) and not any(
            map(is_number, map(cell_text, top[place + 1]))
        )
        if 2 * len(columns) > used and not names_follow:
            return place
    return 0


def _given_place(path: Path, records: list[SheetRow], header: int) -> int:
    lines = [line for line, cells in records if any(map(_holds_something, cells))]
    if header is True:
        return 0
    if header not in lines:
        raise file_error(path, f"has nothing in line {header}, which `header` names. Count lines from 1.")
    return [line for line, _ in records].index(header)


def _named_columns(path: Path, header: SheetRow, body: list[SheetRow], is_sure: bool) -> list[Cells]:
    line, names = header[0], list(map(column_name, cells_in(header[1])))
    names = names[: max(j for j, name in enumerate(names) if name) + 1]
    columns = _columns(path, names, body, f"line {line} names", "Name every column")
    columns = [column for column in columns if column.name or any(column.texts)]
    if not is_sure:
        check_is_header(path, line, columns)
    if "" in (names := [column.name for column in columns])[1:]:
        problem = f"the column after {shown(names[names.index('', 1) - 1])} has no name"
        raise file_error(path, f"{problem}. Name it or, if there is no header, give `header=false`.", line)
    return columns


def _columns(path: Path, names: list[str], body: list[SheetRow], source: str, remedy: str) -> list[Cells]:
    import pandas as pd

    width, lines = len(names), np.array([number for number, _ in body])
    if columns := split_columns(path, names, [row for _, row in body], lines):
        return columns
    rows = [cells_in(row) for _, row in body]
    for number, cells in zip(lines.tolist(), rows, strict=True):
        if len(cells) < width or any(map(_holds_something, cells[width:])):
            problem = f"has {len(cells)} cells, but {source} {width} columns"
            advice = "quote values that hold the delimiter, or give the right one as `separator`"
            raise file_error(path, f"{problem}. {remedy}, and {advice}.", number)
    grid = np.array([cells if len(cells) == width else cells[:width] for cells in rows], object)
    # As objects: pandas' own strings would start Arrow's allocator, which reserves a gigabyte of addresses.
    frame = pd.DataFrame(grid, columns=pd.Index(names, object), dtype=object, copy=False)
    return cells_of(path, frame, lines)


def _headerless_table(path: Path, records: list[SheetRow], hints: Hints, may_use_commas: bool) -> FileTable:
    if not records:
        raise file_error(path, "has no rows.")
    width = 0
    for _, row in records:
        if width_of(row) > width:
            width = max([width, *(j + 1 for j, cell in enumerate(cells_in(row)) if _holds_something(cell))])
    width = max(width, min(hints.width or 0, width_of(records[0][1])))
    names = _places(path, width, hints)
    columns = _columns(path, names, records, "other lines have", "Remove any title")
    return replace(cells_table(path, columns, hints, may_use_commas), width=width)


def _places(path: Path, width: int, hints: Hints) -> list[str]:
    """Names for columns that have none. New rows may lack the labels, which moves the columns after them."""
    names = [f"column{j}" for j in range(width)]
    if hints.like is None or width == hints.width:
        return names
    if hints.places and width == len(hints.places) and not hints.labelled:
        return hints.places
    by_place = [name for name in hints.reading.names("text", "images") if name.lstrip("-").isdigit()]
    needed = [*hints.like, *(name for name in hints.reading.names("text", "images") if name not in by_place)]
    if set(needed) == set(names[: len(needed)]) and (not hints.labelled or hints.width is None):
        return names
    if hints.width is None:
        raise file_error(path, f"needs a header: the columns {listed(needed)} are matched by name.")
    if width == len(needed) and not hints.labelled and not by_place:
        return sorted(needed, key=lambda name: (len(name), name))
    problem = f"has no header and {width} columns, but the training file had {hints.width}"
    alone = "" if hints.labelled else f", or only the {len(needed)} that the model reads"
    raise file_error(path, f"{problem}. Give the same columns{alone}.")
