"""Delimited text, as spreadsheets and scripts save it."""

import csv
from collections import Counter
from contextlib import suppress
from itertools import chain

from mltoolkit.datasets._errors import DataError
from mltoolkit.datasets._file import MAX_LINE_LENGTH
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.sheet.grid import sheet_table
from mltoolkit.datasets.readers.sheet.rows import DELIMITERS, TITLE_LINES, Row, Rows, unsplit, width_of
from mltoolkit.datasets.readers.sheet.table import TAG_NAMES

_SAMPLE_LINES = 200


def read_csv(source: Source) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    lines, delimiter = [line for _, line in source.lines()], source.reading.separator
    stated = lines[0].rstrip("\r\n").strip('"') if lines else ""
    if len(stated) == 5 and stated.lower().startswith("sep=") and stated[-1] in DELIMITERS:  # Excel's hint
        delimiter, lines[0] = delimiter or stated[-1], "\n"
    delimiter = delimiter or _delimiter(source, lines[:_SAMPLE_LINES])
    rows = _rows(source, lines, delimiter)
    del lines
    return sheet_table(source, rows, may_use_commas=delimiter == ";")


def _delimiter(source: Source, sample: list[str]) -> str:
    """In a file of one column, such as of text or tags, the usual delimiters are part of the values."""
    top = [line.strip().strip('"') for line in sample[:TITLE_LINES]]
    needs_one = not source.labelled and len(source.needed) == 1
    names_tags = source.labels_of and any(line.lower() in TAG_NAMES for line in top)
    if names_tags or (needs_one and source.needed[0] in top):
        return "\t"
    best = max(DELIMITERS, key=lambda candidate: _agreement(sample, candidate))
    is_lone_text = needs_one and source.like == {} and source.reading.header is False
    return "\t" if is_lone_text and _agreement(sample, best) < sum(bool(t.strip()) for t in sample) else best


def _agreement(sample: list[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells. Decimal commas lose, as the header has none."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(sample, delimiter=delimiter, skipinitialspace=True):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _rows(source: Source, lines: list[str], delimiter: str) -> Rows:
    """Tab-separated text is often written without quoting, and a quote in it is then only a character."""
    tabs = {line.count("\t") for line in lines if line.strip()} if delimiter == "\t" else set()
    if len(tabs) != 1 or tabs == {0}:
        return _quoted_rows(source, lines, delimiter)
    with suppress(DataError):
        if len(rows := _quoted_rows(source, lines, delimiter)) == len(lines):
            return rows
    source.check_columns(tabs.pop() + 1)
    source.note("has quotes that enclose no cell, so each line is a row and a quote is a character.")
    return {number: line.rstrip("\n").split("\t") for number, line in enumerate(lines, start=1)}


def _quoted_rows(source: Source, lines: list[str], delimiter: str) -> Rows:
    rows, remaining, line = dict[int, Row](), iter(lines), 1
    for text in remaining:
        cells: Row | None = unsplit(text, delimiter)
        length = 1
        if cells is None:
            rest = chain([text], remaining)
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error as error:
                remedy = 'Close every quote just before a delimiter, and write a quote inside one as "".'
                raise source.error(f"cannot be split into cells ({error}). {remedy}", line) from None
            cells = cells if len(cells) > 1 or text.strip() else []
        if len(text) > 2**20 or length > 1:  # or it has too few cells to be worth counting
            source.check_columns(width_of(cells))
        rows[line] = cells
        line += length
    return rows
