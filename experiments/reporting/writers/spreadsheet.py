"""A table in the format that a file's suffix names. Users' text stays text in each."""

import bz2
import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

Rows: TypeAlias = Iterable[list[Any]]

_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {".gz": gzip.compress, ".bz2": bz2.compress}
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 2**20, 2**14, 2**15 - 1
# What XML cannot hold, and text that Excel would take for the escape of such a character.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running a name in a CSV file as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text


class Format(NamedTuple):
    """How to write a header and rows, and the call of pandas that reads the start of such a file."""

    write: Callable[[list[str], Rows], bytes]
    reader: str
    options: dict[str, Any]
    as_text: Callable[[str], str] = str
    has_lists: bool = False


def format_of(path: Path) -> Format:
    """A name without a suffix gets CSV."""
    compress = _COMPRESSORS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if compress else path).suffix.lower() or ".csv"
    found = _FORMATS.get(suffix)
    if found is None or (compress and suffix in (".xlsx", ".parquet")):
        raise ValueError(
            f"cannot write {path.name}: end `output` in one of {', '.join(_FORMATS)}. "
            "A format of text may be followed by .gz or .bz2"
        )
    return found._replace(write=lambda *table: compress(found.write(*table))) if compress else found


def _delimited(delimiter: str, header: list[str], rows: Rows) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return buffer.getvalue().encode()


def _objects(header: list[str], rows: Rows) -> Iterable[str]:
    return (json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)


def _json_lines(header: list[str], rows: Rows) -> bytes:
    return "".join(f"{line}\n" for line in _objects(header, rows)).encode()


def _json(header: list[str], rows: Rows) -> bytes:
    return ("[\n" + ",\n".join(_objects(header, rows)) + "\n]\n").encode()


def _parquet(header: list[str], rows: Rows) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    columns = [  # Arrow cannot tell the type of lists that are all empty
        pa.array(column, pa.list_(pa.string()) if isinstance(column[0], list) else None)
        for column in zip(*rows, strict=True)
    ]
    parquet.write_table(pa.table(columns, header), buffer := io.BytesIO())
    return buffer.getvalue()


def _workbook(header: list[str], rows: Rows) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type = "s"  # openpyxl takes "=…" for a formula, and "#N/A" for an error
        return cell

    table = [header, *rows]
    longest = max(len(value) for row in table for value in row if isinstance(value, str))
    if len(table) > _EXCEL_ROWS or len(header) > _EXCEL_COLUMNS or longest > _EXCEL_CHARACTERS:
        raise ValueError(
            f"a workbook holds {_EXCEL_ROWS:,} rows, {_EXCEL_COLUMNS:,} columns and {_EXCEL_CHARACTERS:,} "
            "characters in a cell, and this table has more; end `output` in .csv or .parquet"
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in table:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


_START = {"nrows": 1000, "dtype": object, "keep_default_na": False}
_CSV = Format(partial(_delimited, ","), "read_csv", _START, spreadsheet_text)
_LINES = Format(_json_lines, "read_json", {"dtype": False, "lines": True, "nrows": 1000}, has_lists=True)
_FORMATS = {
    ".csv": _CSV,
    ".txt": _CSV,
    ".tsv": Format(partial(_delimited, "\t"), "read_csv", {**_START, "sep": "\t"}, spreadsheet_text),
    ".xlsx": Format(_workbook, "read_excel", {**_START, "sheet_name": None}),
    ".parquet": Format(_parquet, "read_parquet", {}, has_lists=True),
    ".jsonl": _LINES,
    ".ndjson": _LINES,
    ".json": Format(_json, "read_json", {"dtype": False}, has_lists=True),
}
