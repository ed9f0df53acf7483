"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._streams import read_archive
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.delimited import with_blank_rows
from mltoolkit.datasets.readers.sheet.grid import SheetRow, sheet_table
from mltoolkit.datasets.readers.sheet.table import column_name

_EXCEL_ROWS = 2**20
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # of a control character, which XML cannot hold

_FilledRow = tuple[int, dict[int, Any]]
"""A row's number, and the cells that hold anything under their columns' numbers."""


def read_xlsx(path: Path, hints: Hints) -> FileTable:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            name, records, others = _sheet(path, read_archive(path), hints.reading.sheet)
    except DataError:
        raise
    except Exception as error:  # openpyxl, zipfile and the XML parser each raise their own kinds
        raise file_error(path, f"is not a readable workbook ({error}). Save it again as .xlsx.") from error
    used, notes = _columns_and_notes(records, hints)
    _limits.check_values(path, len(used) * len(records), "cells")
    choice = f"read the sheet {shown(name)}, and not {listed(others)}. Choose another with `sheet`."
    is_guessed = bool(others) and hints.reading.sheet is None
    filled = {line: [cells.get(j, "") for j in used] for line, cells in records}
    rows: list[SheetRow] = [(line, filled.get(line, [])) for line in range(1, max(filled, default=0) + 1)]
    try:
        table = sheet_table(path, with_blank_rows(rows, hints) if len(used) == 1 else rows, hints)
    except DataError as error:
        if not is_guessed:
            raise
        raise DataError(f"{error} The data may be on a later sheet: it {choice}") from None
    if notes:
        table.notices.append(f"left out {listed(notes)}: a lone cell to the right of the table is a note.")
    if is_guessed:
        table.notices.append(choice)
    return table


def _columns_and_notes(records: list[_FilledRow], hints: Hints) -> tuple[list[int], list[str]]:
    """The columns in use, and the texts of lone cells that an empty column parts from them."""
    counts = Counter(j for _, cells in records for j in cells)
    last = max((j for j, count in counts.items() if count > 1), default=max(counts, default=0))
    while last + 1 in counts:
        last += 1
    known = {*(hints.like or ()), *hints.label_names, hints.tags}
    notes = {
        j: str(text)
        for _, cells in records
        for j, text in cells.items()
        if j > last and column_name(text) not in known
    }
    used = sorted(counts.keys() - notes.keys())
    if used and hints.reading.header is False:  # an empty column keeps its place
        used = list(range(used[-1] + 1))
    return used, list(notes.values())


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return zip(range(1, _EXCEL_ROWS + 1), sheet.iter_rows(), strict=False)


def _candidates(path: Path, sheets: list[Any], choice: str | int | None) -> list[Any]:
    if choice is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    found = sheets[choice : choice + 1] if isinstance(choice, int) else []
    found = found or [sheet for sheet in sheets if sheet.title.lower() == str(choice).lower()]  # such as 2024
    if not found:
        remedy = (
            f"Give `sheet` as one of {listed([sheet.title for sheet in sheets])}, or as a position from 0."
        )
        raise file_error(path, f"has no sheet {choice!r}. {remedy}")
    return found


def _check_not_strict(path: Path, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "_rels/.rels" in archive.namelist() and b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
            remedy = "Save it as an ordinary Excel Workbook (.xlsx), or as CSV."
            raise file_error(
                path, f"is a Strict Open XML workbook (strict OOXML), which is not read. {remedy}"
            )


def _sheet(path: Path, content: bytes, choice: str | int | None) -> tuple[str, list[_FilledRow], list[str]]:
    """The name and rows of the chosen sheet, else of the first visible one in use; and the other names."""
    from openpyxl import load_workbook

    _check_not_strict(path, content)
    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    visited = 0
    for sheet in _candidates(path, book.worksheets, choice):
        records, has_gaps = [], False
        for line, cells in _rows(sheet):
            visited += len(cells) + 1  # openpyxl fills a row up to its last cell, however far that is
            _limits.check_values(path, visited, "cells")
            texts = {
                j: _unescaped(cell.value) for j, cell in enumerate(cells) if cell.value not in (None, "")
            }
            if texts:
                records.append((line, texts))
                has_gaps |= len(texts) < len(cells)
        if records:
            if has_gaps:
                _check_formulas(path, sheet, load_workbook(io.BytesIO(content), read_only=True)[sheet.title])
            return sheet.title, records, [name for name in book.sheetnames if name != sheet.title]
    return "", [], []


def _unescaped(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return re.sub(r"\r\n?", "\n", _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value))


def _check_formulas(path: Path, values: Any, formulas: Any) -> None:
    """A formula that a script wrote has no stored result, and would pass for a missing value."""
    for (line, results), (_, cells) in zip(_rows(values), _rows(formulas), strict=True):
        for result, cell in zip(results, cells, strict=True):
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                remedy = "Open the workbook in a spreadsheet program and save it."
                raise file_error(path, f"the formula in {cell.coordinate} was never computed. {remedy}", line)
