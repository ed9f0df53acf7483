"""Delimited text, as spreadsheets and scripts save it."""

import csv
from collections import Counter
from contextlib import suppress
from itertools import chain
from pathlib import Path

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error
from mltoolkit.datasets._streams import raw_lines
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.arrow import Row, unsplit, width_of
from mltoolkit.datasets.readers.sheet.grid import SheetRow, sheet_table
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 200
_TITLE_LINES = 10


def read_csv(path: Path, hints: Hints) -> FileTable:
    csv.field_size_limit(max(csv.field_size_limit(), _limits.MAX_LINE_LENGTH))
    notices: list[str] = []
    lines = [line for _, line in raw_lines(path, hints.reading.encoding, notices)]
    delimiter = hints.reading.separator
    stated = lines[0].rstrip("\r\n").strip('"') if lines else ""
    if len(stated) == 5 and stated.lower().startswith("sep=") and stated[-1] in _DELIMITERS:  # Excel's hint
        delimiter = delimiter or stated[-1]
        lines[0] = "\n"
    delimiter = delimiter or _delimiter(lines[:_SAMPLE_LINES], hints)
    records = _records(path, lines, delimiter, notices)
    del lines
    if all(len(cells) <= 1 for _, cells in records):
        records = with_blank_rows(records, hints)
    table = sheet_table(path, records, hints, may_use_commas=delimiter == ";")
    table.notices.extend(notices)
    return table


def with_blank_rows(records: list[SheetRow], hints: Hints) -> list[SheetRow]:
    """In one column, a blank line is an empty cell. At the end, it is one only where a row is expected."""
    filled = [place for place, (_, cells) in enumerate(records) if cells]
    if not filled:
        return records
    has_header = hints.reading.header is not False
    named = [place for place in filled[:_TITLE_LINES] if str(records[place][1][0]).lower() in TAG_NAMES]
    start, end = (named if named and hints.labels_of else filled)[0] * has_header, filled[-1] + 1
    if hints.labels_of is not None:
        wanted = hints.labels_of.values.shape[0] + has_header
        if sum(place >= start for place in filled) == wanted:
            return records
        end = max(end, start + wanted)
    elif hints.new_rows:
        end = len(records)
    return [(line, cells or [""]) for line, cells in records[start:end]]


def _delimiter(sample: list[str], hints: Hints) -> str:
    """In a file of one column, such as of text or tags, the usual delimiters are part of the values."""
    needed = [*(hints.like or ()), *hints.reading.names("text", "images")]
    top = [line.strip().strip('"') for line in sample[:_TITLE_LINES]]
    if hints.labels_of is not None:
        has_one_name = any(line.lower() in TAG_NAMES for line in top)
    else:
        has_one_name = not hints.labelled and len(needed) == 1 and needed[0] in top
    best = max(_DELIMITERS, key=lambda candidate: _agreement(sample, candidate))
    is_lone_text = (
        hints.reading.header is False and not hints.labelled and hints.like == {} and len(needed) == 1
    )
    if has_one_name or (
        is_lone_text and _agreement(sample, best) < sum(bool(line.strip()) for line in sample)
    ):
        return "\t"
    return best


def _agreement(sample: list[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells. Decimal commas lose, as the header has none."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(sample, delimiter=delimiter, skipinitialspace=True):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _records(path: Path, lines: list[str], delimiter: str, notices: list[str]) -> list[SheetRow]:
    """Tab-separated text is often written without quoting, and a quote in it is then only a character."""
    tabs = {line.count("\t") for line in lines if line.strip()} if delimiter == "\t" else set()
    if len(tabs) != 1 or tabs == {0}:
        return _quoted_records(path, lines, delimiter)
    with suppress(DataError):
        if len(records := _quoted_records(path, lines, delimiter)) == len(lines):
            return records
    _limits.check_columns(path, tabs.pop() + 1)
    notices.append("has quotes that enclose no cell, so each line is a row and a quote is a character.")
    return [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines, start=1)]


def _quoted_records(path: Path, lines: list[str], delimiter: str) -> list[SheetRow]:
    records, remaining, line = list[SheetRow](), iter(lines), 1
    for text in remaining:
        cells: Row | None = unsplit(text, delimiter)
        length = 1
        if cells is None:
            reader = csv.reader(
                chain([text], remaining), delimiter=delimiter, skipinitialspace=True, strict=True
            )
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error as error:
                remedy = 'Close every quote just before a delimiter, and write a quote inside one as "".'
                raise file_error(path, f"cannot be split into cells ({error}). {remedy}", line) from None
            cells = cells if len(cells) > 1 or text.strip() else []
        if len(text) > 2**20 or length > 1:  # or it has too few cells to be worth counting
            _limits.check_columns(path, width_of(cells))
        records.append((line, cells))
        line += length
    return records
