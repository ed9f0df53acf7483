"""Which row is the header; and signs that it is none, or that the row below it is no data."""

import re
from itertools import islice, pairwise

import numpy as np

from mltoolkit.datasets._errors import shown
from mltoolkit.datasets._reading import OF_COLUMNS
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.columns.spelling import cell_text, is_missing, is_number, truth
from mltoolkit.datasets.readers.sheet.rows import Rows, cells_in, filled_places, reach
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES

_REMEDY = "If it has none, give `header=false`; if these are the column names, give `header=true`."
_DASHES = {"-", "–", "—"}
_SENTENCE_WORDS, _LOOK_AHEAD = 8, 200


def find_line(source: Source, rows: Rows) -> int:
    """The one that `header` names, or the first to fill most of the columns in use. Titles fill few."""
    if (given := source.reading.header) is not None:
        if given is not True and not reach(cells_in(rows.get(given, []))):
            raise source.error(f"has nothing in line {given}, which `header` names. Count lines from 1.")
        return min(rows) if given is True else given
    top = {line: cells_in(row) for line, row in islice(rows.items(), _LOOK_AHEAD)}
    filled = {line: filled_places(cells) for line, cells in top.items()}
    used = len(set().union(*filled.values()))
    if used == 1:  # a title fills as much, so only the name can tell
        known = {name.lower() for name in source.needed} or TAG_NAMES
        return next((line for line in top if cell_text(top[line][0]).lower() in known), min(rows))
    for line, below in pairwise(top):
        is_fuller = len(filled[below]) == used > len(filled[line])
        names_follow = is_fuller and not any(is_number(cell_text(cell)) for cell in top[below])
        if 2 * len(filled[line]) > used and not names_follow:
            return line
    return min(rows)


def check_is_header(source: Source, line: int, columns: list[Cells]) -> None:
    repeats = any(truth(c.name) is not None and len(c.distinct) <= 2 and c.name in c.texts for c in columns)
    if not _counts_up(columns) and (all(is_number(column.name) for column in columns) or repeats):
        raise source.error(f"holds values where the header should be. {_REMEDY}", line)


def doubt(columns: list[Cells], line: int) -> str:
    """A sentence if the names look like the values below them. Wavelengths or years do so too."""
    numeric = [column.name for column in columns if column.is_numeric and column.has_values]
    if numeric:
        looks_so = all(map(is_number, numeric)) and not _counts_up(columns)
    else:
        is_sentence = any(len(column.name.split()) >= _SENTENCE_WORDS for column in columns)
        looks_so = is_sentence or any(c.name in c.texts and c.name.lower() not in TAG_NAMES for c in columns)
    return f"It may have no header: line {line} looks like a row of values. {_REMEDY}" if looks_so else ""


def check_tags_have_name(table: Table, columns: list[Cells], line: int) -> None:
    """Where the column of tags was chosen by its place, nothing else shows that its name is a row's tags."""
    source = table.source
    by_place = source.labels_of is not None or isinstance(source.labels, int | np.integer)
    if not by_place or table.tags is None or table.tags.lower() in TAG_NAMES:
        return
    parts = {part.strip() for part in re.split(r"""[;|,\[\]()<>'"]""", table.tags)}
    if source.reading.tag_separator:
        parts |= set(table.tags.split(source.reading.tag_separator))
    others_agree = all(is_number(each.name) for each in columns if each.is_numeric)
    if others_agree and (parts & set(table.labels) or re.search(r"[;|]|^\[.*\]$", table.tags)):
        problem = f"holds values where the header should be, such as {shown(table.tags)}"
        raise source.error(f"{problem}. {_REMEDY}", line)


def check_no_units(source: Source, columns: list[Cells]) -> None:
    """Refuse a first row that has no number in any column of numbers, but words or only dashes."""
    unread = source.reading.names("groups", *OF_COLUMNS)
    read = [c for c in columns if c.name not in unread and (not source.like or c.name in source.like)]
    firsts = [each.first for each in read if len(each) > 2 and each.has_values and each.is_numeric]
    if any(re.match(r"[-+(]?[$€£¥]? ?\.?\d", text) or truth(text) is not None for text in firsts):
        return
    words = [text for text in firsts if not is_missing(text)]
    is_bare = source.labelled and {*firsts} & _DASHES and all(is_missing(each.first) for each in columns)
    if is_bare or (words and len(firsts) > 1):
        example = shown((words or sorted({*firsts} & _DASHES))[0])
        problem = f"looks like a row of units or a second header: it has no number, but {example}"
        raise source.row_error(columns[0].lines, 0, f"{problem}. Remove the row.")


def _counts_up(columns: list[Cells]) -> bool:
    numbers = [column.name for column in columns if is_number(column.name)]
    return len(numbers) > 2 and numbers in ([str(j + first) for j in range(len(numbers))] for first in (0, 1))
