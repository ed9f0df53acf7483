"""Excel workbooks."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._streams import read_archive
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.grid import column_name, sheet_table

_EXCEL_ROWS = 2**20

_FilledRow = tuple[int, dict[int, str]]
"""A row's number, and the cells that hold anything under their columns' numbers."""


def read_xlsx(path: Path, hints: Hints) -> FileTable:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            name, records, others = _first_sheet(path, read_archive(path))
    except DataError:
        raise
    except Exception as error:  # openpyxl, zipfile and the XML parser each raise their own kinds
        raise file_error(path, f"is not a readable workbook ({error}). Save it again as .xlsx.") from error
    used, notes = _columns_and_notes(records, hints)
    _limits.check_values(path, len(used) * len(records), "cells")
    table = sheet_table(path, [(line, [cells.get(j, "") for j in used]) for line, cells in records], hints)
    if notes:
        table.notices.append(f"left out {listed(notes)}: a lone cell to the right of the table is a note.")
    if others:
        table.notices.append(f"read the sheet {shown(name)}, and not {listed(others)}.")
    return table


def _columns_and_notes(records: list[_FilledRow], hints: Hints) -> tuple[list[int], list[str]]:
    """The columns in use, and the texts of lone cells that an empty column parts from them."""
    counts = Counter(j for _, cells in records for j in cells)
    last = max((j for j, count in counts.items() if count > 1), default=max(counts, default=0))
    while last + 1 in counts:
        last += 1
    known = {*(hints.like or ()), *hints.label_names, hints.tags}
    notes = {
        j: text
        for _, cells in records
        for j, text in cells.items()
        if j > last and column_name(text) not in known
    }
    return sorted(counts.keys() - notes.keys()), list(notes.values())


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return zip(range(1, _EXCEL_ROWS + 1), sheet.iter_rows(), strict=False)


def _first_sheet(path: Path, content: bytes) -> tuple[str, list[_FilledRow], list[str]]:
    """The name and rows of the first visible sheet that holds anything, and the names of the others."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    visited = 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        records, has_gaps = [], False
        for line, cells in _rows(sheet):
            visited += len(cells) + 1  # openpyxl fills a row up to its last cell, however far that is
            _limits.check_values(path, visited, "cells")
            texts = {j: _text(cell.value) for j, cell in enumerate(cells) if cell.value not in (None, "")}
            if texts:
                records.append((line, texts))
                has_gaps |= len(texts) < len(cells)
        if records:
            if has_gaps:
                _check_formulas(path, sheet, load_workbook(io.BytesIO(content), read_only=True)[sheet.title])
            return sheet.title, records, [name for name in book.sheetnames if name != sheet.title]
    return "", [], []


def _check_formulas(path: Path, values: Any, formulas: Any) -> None:
    """A formula that a script wrote has no stored result, and would pass for a missing value."""
    for (line, results), (_, cells) in zip(_rows(values), _rows(formulas), strict=True):
        for result, cell in zip(results, cells, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                remedy = "Open the workbook in a spreadsheet program and save it."
                raise file_error(path, f"the formula in {cell.coordinate} was never computed. {remedy}", line)


def _text(value: Any) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    text = repr(value).removesuffix(".0")
    return f"{text}0" if re.search(r"\.\d{3}$", text) else text  # 1.234 alone could be a thousand
