"""A table in the format that a file's suffix names. Users' text stays text in each."""

import bz2
import codecs
import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

Block: TypeAlias = tuple[list[list[Any]], Any]
"""Some rows: their first columns, which hold text, and an array of the numbers that follow."""
Writer: TypeAlias = Callable[[BinaryIO, "Table"], None]

_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
}
_START_ROWS = 1000
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 2**20, 2**14, 2**15 - 1
# What XML cannot hold, and text that Excel would take for the escape of such a character.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running a name in a CSV file as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text


class Table(NamedTuple):
    """Its `length` rows come in blocks, each of which is written before the next is asked for."""

    header: list[str]
    length: int
    blocks: Iterable[Block]

    def rows(self) -> Iterable[list[Any]]:
        for texts, numbers in self.blocks:
            yield from ([*first, *row.tolist()] for *first, row in zip(*texts, numbers, strict=True))


class Format(NamedTuple):
    """How to write a table, and to read the start of such a file as a DataFrame, or one for each sheet."""

    write: Writer
    start: Callable[[Path], Any]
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
    return found._replace(write=partial(_compressed, compress, found.write)) if compress else found


def _compressed(pack: Callable[[BinaryIO], Any], write: Writer, file: BinaryIO, table: Table) -> None:
    with pack(file) as packed:
        write(packed, table)


def _delimited(delimiter: str, file: BinaryIO, table: Table) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file), delimiter=delimiter, lineterminator="\n")
    writer.writerows(chain([table.header], table.rows()))


def _objects(table: Table) -> Iterable[bytes]:
    objects = (dict(zip(table.header, row, strict=True)) for row in table.rows())
    return (json.dumps(each, ensure_ascii=False).encode() for each in objects)


def _json_lines(file: BinaryIO, table: Table) -> None:
    file.writelines(line + b"\n" for line in _objects(table))


def _json(file: BinaryIO, table: Table) -> None:
    file.writelines((b",\n" if row else b"[\n") + line for row, line in enumerate(_objects(table)))
    file.write(b"\n]\n")


def _parquet(file: BinaryIO, table: Table) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    with ExitStack() as stack:
        writer = None
        for texts, numbers in table.blocks:
            # Arrow cannot tell the type of lists that are all empty.
            first = [pa.array(x, pa.list_(pa.string()) if isinstance(x[0], list) else None) for x in texts]
            part = pa.table([*first, *numbers.T], table.header)
            writer = writer or stack.enter_context(parquet.ParquetWriter(file, part.schema))
            writer.write_table(part)
            del numbers, part  # or they would be held while the next block is made


def _workbook(file: BinaryIO, table: Table) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def text_cell(text: str) -> Any:
        if len(text) > _EXCEL_CHARACTERS:
            raise too_large
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        cell.data_type = "s"  # openpyxl takes "=…" for a formula, and "#N/A" for an error
        return cell

    too_large = ValueError(
        f"a workbook holds {_EXCEL_ROWS:,} rows, {_EXCEL_COLUMNS:,} columns and {_EXCEL_CHARACTERS:,} "
        "characters in a cell, and this table has more; end `output` in .csv or .parquet"
    )
    if table.length >= _EXCEL_ROWS or len(table.header) > _EXCEL_COLUMNS:
        raise too_large
    book = Workbook(write_only=True)
    with closing(book.create_sheet()) as sheet:
        for row in chain([table.header], table.rows()):
            sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    book.save(file)


def _read(reader: str, path: Any, **options: Any) -> Any:
    import pandas as pd

    return getattr(pd, reader)(path, **options)


def _json_start(path: Path) -> Any:
    """`_json` gives each row a line."""
    with {".gz": gzip, ".bz2": bz2}.get(path.suffix.lower(), io).open(path, "rb") as file:
        start = b"".join(islice(file, _START_ROWS)).rstrip().rstrip(b",]")
    return _read("read_json", io.BytesIO(start + b"]"), dtype=False)


def _parquet_start(path: Path) -> Any:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        return next(file.iter_batches(_START_ROWS)).to_pandas()


_start = partial(_read, nrows=_START_ROWS, dtype=object, keep_default_na=False)
_CSV = Format(partial(_delimited, ","), partial(_start, "read_csv"), spreadsheet_text)
_lines_start = partial(_read, "read_json", dtype=False, lines=True, nrows=_START_ROWS)
_LINES = Format(_json_lines, _lines_start, has_lists=True)
_FORMATS = {
    ".csv": _CSV,
    ".txt": _CSV,
    ".tsv": Format(partial(_delimited, "\t"), partial(_start, "read_csv", sep="\t"), spreadsheet_text),
    ".xlsx": Format(_workbook, partial(_start, "read_excel", sheet_name=None)),
    ".parquet": Format(_parquet, _parquet_start, has_lists=True),
    ".jsonl": _LINES,
    ".ndjson": _LINES,
    ".json": Format(_json, _json_start, has_lists=True),
}
