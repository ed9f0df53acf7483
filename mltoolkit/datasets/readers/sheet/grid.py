"""From the cells of a spreadsheet or a CSV file to a table: the header, and the type of each column."""

from collections import Counter
from pathlib import Path
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import file_error, listed, shown
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.columns.labels import label_names
from mltoolkit.datasets.readers.sheet.cells import (
    Cells,
    decimal_mark,
    identifiers,
    is_number,
    look_alikes,
    truth,
    typed,
)
from mltoolkit.datasets.readers.sheet.tags import holds_tags, tag_columns

SheetRow = tuple[int, list[str]]
"""A row's line number and its cells."""

_TAG_NAMES = ("labels", "tags")
_INDEX_NAMES = ("", "Unnamed: 0")
_LOOK_AHEAD = 200


def sheet_table(path: Path, records: list[SheetRow], hints: Hints, may_use_commas: bool = False) -> FileTable:
    records = [record for record in records if any(map(str.strip, record[1]))]
    start = _header_place(records)
    if start + 1 >= len(records):
        raise file_error(path, "needs a row of column names, and rows of values below it.")
    columns = _columns(path, records[start], records[start + 1 :])
    table = cells_table(path, columns, hints, may_use_commas)
    if start:
        table.notices.append(f"took line {records[start][0]} as the header, and skipped what is above it.")
    return table


def column_name(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))


def _header_place(records: list[SheetRow]) -> int:
    """The first row that fills most of the columns in use. Titles and notes above it fill few."""
    filled = [[j for j, cell in enumerate(cells) if cell.strip()] for _, cells in records[:_LOOK_AHEAD]]
    used = len(set().union(*filled))
    for place, columns in enumerate(filled[:-1]):
        names_follow = len(filled[place + 1]) == used > len(columns) and not any(
            map(is_number, map(str.strip, records[place + 1][1]))
        )
        if 2 * len(columns) > used and not names_follow:
            return place
    return 0


def _columns(path: Path, header: SheetRow, body: list[SheetRow]) -> list[Cells]:
    line = header[0]
    names = [column_name(name) for name in header[1]]
    width = max(j for j, name in enumerate(names) if name) + 1
    for number, cells in body:
        if len(cells) < width or any(map(str.strip, cells[width:])):
            problem = f"has {len(cells)} cells, but line {line} names {width} columns"
            raise file_error(
                path, f"{problem}. Name every column, and quote values that hold the delimiter.", number
            )
    grid = np.array([cells if len(cells) == width else cells[:width] for _, cells in body], object)
    lines = np.array([number for number, _ in body])
    columns = [Cells.of(path, name, values, lines) for name, values in zip(names, grid.T, strict=False)]
    columns = [column for column in columns if column.name or any(column.texts)]
    _check_header(path, line, columns)
    return columns


def _check_header(path: Path, line: int, columns: list[Cells]) -> None:
    names = [column.name for column in columns]
    numbers = [name for name in names if is_number(name)]
    counts_up = len(numbers) > 2 and numbers in (
        [str(j + first) for j in range(len(numbers))] for first in (0, 1)
    )
    repeats_a_value = any(
        len(column.texts) <= 2 and column.name in column.texts and truth(column.name) is not None
        for column in columns
    )
    if not counts_up and (len(numbers) == len(names) or repeats_a_value):
        raise file_error(path, "holds values where the header should be. Add a row of column names.", line)
    if "" in names[1:]:
        raise file_error(
            path, f"the column after {shown(names[names.index('', 1) - 1])} has no name. Name it.", line
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise file_error(path, f"has several columns named {listed(repeated)}. Rename them.", line)


def cells_table(path: Path, cells: list[Cells], hints: Hints, may_use_commas: bool = False) -> FileTable:
    notices: list[str] = []
    lines = cells[0].lines
    if hints.like is None and cells[0].name in _INDEX_NAMES and cells[0].name != hints.groups:
        notices.append("left out its first column, which has no name: it is taken for a row index.")
        cells = cells[1:]
    labels = _labels(path, cells, hints) if hints.labelled else []
    tags = next((each for each in cells if [each.name] == labels and (hints.tags or holds_tags(each))), None)
    cells = [each for each in cells if each is not tags]
    ids = next((each for each in cells if each.name == hints.groups), None)
    mark = decimal_mark([each for each in cells if each is not ids]) or (
        None if may_use_commas else "unless grouped"
    )
    pairs = [
        identifiers(each) if each is ids else typed(each, mark, _expected(each.name, hints, labels))
        for each in cells
    ]
    if tags:
        tagged = tag_columns(tags, {each.name for each in cells}, hints, notices)
        pairs += tagged
        labels = [column.name for column, _ in tagged]
    if not pairs:
        raise file_error(path, "has no named column. Add a row of column names.")
    columns = [column for column, _ in pairs]
    values = np.column_stack([vector for _, vector in pairs])
    for name, levels in [
        *((column.name, column.levels) for column in columns),
        *([(tags.name, tuple(labels))] if tags else []),
    ]:
        if alike := look_alikes(levels):
            notices.append(f"{shown(name)} has the values {listed(alike)}, which are kept apart.")
    coded = [column.name for column in columns if column.levels and column.name != hints.groups]
    if coded and hints.like is None:
        notices.append(f"took {listed(coded)} as nominal: each value becomes a 0/1 feature.")
    return FileTable(
        path,
        columns,
        values,
        lines=lines,
        notices=notices,
        labels=labels,
        tags=tags.name if tags else None,
        declared=False,
    )


def _labels(path: Path, cells: list[Cells], hints: Hints) -> list[str]:
    """They must be known before the types are, as a column of tags would pass for free text."""
    if hints.like is not None:
        return [hints.tags] if hints.tags else hints.label_names
    named = [each.name for each in cells if each.name.lower() in _TAG_NAMES]
    choice = named if hints.labels is None and len(named) == 1 else hints.labels
    return label_names(
        FileTable(path, [Column(each.name) for each in cells], np.empty((0, len(cells)))), choice
    )


def _expected(name: str, hints: Hints, labels: list[str]) -> Column | None:
    """A second file is read by the types of the first, whatever its own few values suggest."""
    if name in labels:
        return Column(name, "nominal", ("0", "1"))
    return None if hints.like is None else hints.like.get(name, Column(name, "text"))
