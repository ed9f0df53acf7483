"""Signs that the row taken for the header is none, or that the row below it is no data."""

import re
from pathlib import Path

import numpy as np

from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.columns.cells import Cells, is_missing, is_number, truth
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES

_REMEDY = "If it has none, give `header=false`; if these are the column names, give `header=true`."
_DASHES = {"-", "–", "—"}
_SENTENCE_WORDS = 8


def check_is_header(path: Path, line: int, columns: list[Cells]) -> None:
    repeats_a_value = any(
        truth(column.name) is not None and len(column.distinct) <= 2 and column.name in column.texts
        for column in columns
    )
    if not _counts_up(columns) and (all(is_number(column.name) for column in columns) or repeats_a_value):
        raise file_error(path, f"holds values where the header should be. {_REMEDY}", line)


def doubt(columns: list[Cells], line: int) -> str | None:
    """A sentence if the names look like the values below them. Wavelengths or years do so too."""
    numeric = [column.name for column in columns if column.is_numeric and column.has_values]
    if numeric:
        looks_so = all(map(is_number, numeric)) and not _counts_up(columns)
    else:
        looks_so = any(len(column.name.split()) >= _SENTENCE_WORDS for column in columns) or any(
            column.name in column.texts and column.name.lower() not in TAG_NAMES for column in columns
        )
    return f"may have no header: line {line} looks like a row of values. {_REMEDY}" if looks_so else None


def check_tags_have_name(table: FileTable, columns: list[Cells], hints: Hints, line: int) -> None:
    """Where the column of tags was chosen by its place, nothing else shows that its name is a row's tags."""
    by_place = hints.labels_of is not None or isinstance(hints.labels, int | np.integer)
    if not by_place or table.tags is None or table.tags.lower() in TAG_NAMES:
        return
    parts = {part.strip() for part in re.split(r"""[;|,\[\]()<>'"]""", table.tags)}
    if hints.reading.tag_separator:
        parts |= set(table.tags.split(hints.reading.tag_separator))
    others_agree = all(is_number(each.name) for each in columns if each.is_numeric)
    if others_agree and (parts & set(table.labels or ()) or re.search(r"[;|]|^\[.*\]$", table.tags)):
        problem = f"holds values where the header should be, such as {shown(table.tags)}"
        raise file_error(table.path, f"{problem}. {_REMEDY}", line)


def check_no_units(columns: list[Cells], hints: Hints) -> None:
    """Refuse a first row that has no number in any column of numbers, but words or only dashes."""
    unread = set(hints.reading.names("text", "images", "drop", "groups"))
    read = [
        each for each in columns if each.name not in unread and (not hints.like or each.name in hints.like)
    ]
    firsts = [each.first for each in read if len(each) > 2 and each.has_values and each.is_numeric]
    if any(re.match(r"[-+(]?[$€£¥]? ?\.?\d", text) or truth(text) is not None for text in firsts):
        return
    words = [text for text in firsts if not is_missing(text)]
    is_bare = hints.labelled and {*firsts} & _DASHES and all(is_missing(each.first) for each in columns)
    if is_bare or (words and len(firsts) > 1):
        line = None if columns[0].lines is None else int(columns[0].lines[0])
        example = shown((words or sorted({*firsts} & _DASHES))[0])
        problem = f"looks like a row of units or a second header: it has no number, but {example}"
        raise file_error(columns[0].path, f"{problem}. Remove the row.", line)


def _counts_up(columns: list[Cells]) -> bool:
    numbers = [column.name for column in columns if is_number(column.name)]
    return len(numbers) > 2 and numbers in ([str(j + first) for j in range(len(numbers))] for first in (0, 1))
