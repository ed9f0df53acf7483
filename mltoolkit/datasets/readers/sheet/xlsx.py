"""Excel workbooks."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mltoolkit.datasets._errors import advising, listed, shown
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.sheet.grid import sheet_table
from mltoolkit.datasets.readers.sheet.rows import Rows
from mltoolkit.datasets.readers.sheet.table import column_name

_EXCEL_ROWS = 2**20
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # of a control character, which XML cannot hold

_Filled = dict[int, dict[int, Any]]
"""The cells that hold anything, under the numbers of their row and their column."""


def read_xlsx(source: Source) -> Table:
    with source.parsing("workbook", "Save it again as .xlsx."), warnings.catch_warnings(action="ignore"):
        filled, choice = _sheet(source)  # openpyxl warns about styles and extensions
    used = _columns(source, filled)
    source.check_values(len(used) * len(filled), "cells")
    lines = range(1, max(filled, default=0) + 1)
    rows: Rows = {line: [filled[line].get(j, "") for j in used] if line in filled else [] for line in lines}
    with advising(choice and f"The data may be on a later sheet: it {choice}"):
        table = sheet_table(source, rows)
    if choice:
        source.note(choice)
    return table


def _sheet(source: Source) -> tuple[_Filled, str]:
    """The chosen sheet, else the first visible one in use; and a notice if that leaves others."""
    from openpyxl import load_workbook

    archive: Any = source.archive()
    if "_rels/.rels" in archive.namelist() and b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
        remedy = "Save it as an ordinary Excel Workbook (.xlsx), or as CSV."
        raise source.error(f"is a Strict Open XML workbook (strict OOXML), which is not read. {remedy}")
    book, visited = load_workbook(archive.fp, read_only=True, data_only=True), 0
    is_guess = source.reading.sheet is None
    for sheet in _candidates(source, book.worksheets):
        filled, has_gaps = {}, False
        for line, cells in _rows(sheet):
            visited += len(cells) + 1  # openpyxl fills a row up to its last cell, however far that is
            source.check_values(visited, "cells")
            if values := {j: _unescaped(c.value) for j, c in enumerate(cells) if c.value not in (None, "")}:
                filled[line] = values
                has_gaps |= len(values) < len(cells)
        if has_gaps:
            _check_formulas(source, sheet, load_workbook(archive.fp, read_only=True)[sheet.title])
        if filled:
            others = [name for name in book.sheetnames if name != sheet.title]
            choice = f"read the sheet {shown(sheet.title)}, and not {listed(others)}"
            return filled, f"{choice}. Choose another with `sheet`." if others and is_guess else ""
    return {}, ""


def _candidates(source: Source, sheets: list[Any]) -> list[Any]:
    if (choice := source.reading.sheet) is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    found = sheets[choice : choice + 1] if isinstance(choice, int) else []
    found = found or [sheet for sheet in sheets if sheet.title.lower() == str(choice).lower()]  # such as 2024
    if not found:
        remedy = f"Give `sheet` as one of {listed([each.title for each in sheets])}, or a position from 0."
        raise source.error(f"has no sheet {choice!r}. {remedy}")
    return found


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return zip(range(1, _EXCEL_ROWS + 1), sheet.iter_rows(), strict=False)


def _unescaped(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return re.sub(r"\r\n?", "\n", _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value))


def _check_formulas(source: Source, values: Any, formulas: Any) -> None:
    """A formula that a script wrote has no stored result, and would pass for a missing value."""
    for (line, results), (_, cells) in zip(_rows(values), _rows(formulas), strict=True):
        for result, cell in zip(results, cells, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                remedy = "Open the workbook in a spreadsheet program and save it."
                raise source.error(f"the formula in {cell.coordinate} was never computed. {remedy}", line)


def _columns(source: Source, filled: _Filled) -> list[int]:
    """Those in use, without the lone cells that an empty column parts from them."""
    counts = Counter(j for cells in filled.values() for j in cells)
    last = max((j for j, count in counts.items() if count > 1), default=max(counts, default=0))
    while last + 1 in counts:
        last += 1
    known = {*(source.like or ()), *source.label_names, source.tags}
    lone = {j: value for cells in filled.values() for j, value in cells.items() if j > last}
    if notes := {j: str(value) for j, value in lone.items() if column_name(value) not in known}:
        source.note(f"left out {listed([*notes.values()])}: a lone cell to the right of the table is a note.")
    used = sorted(counts.keys() - notes.keys())
    # Without a header, an empty column keeps its place.
    return list(range(used[-1] + 1)) if used and source.reading.header is False else used
