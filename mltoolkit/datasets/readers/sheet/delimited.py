"""Delimited text, as spreadsheets and scripts save it."""

import csv
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._streams import raw_lines
from mltoolkit.datasets._table import FileTable, Hints
from mltoolkit.datasets.readers.sheet.grid import SheetRow, sheet_table

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 200


def read_csv(path: Path, hints: Hints) -> FileTable:
    csv.field_size_limit(max(csv.field_size_limit(), _limits.MAX_LINE_LENGTH))
    lines = (line for _, line in raw_lines(path))
    sample = list(islice(lines, _SAMPLE_LINES))
    stated = sample[0].rstrip("\r\n").strip('"') if sample else ""
    if len(stated) == 5 and stated.lower().startswith("sep=") and stated[-1] in _DELIMITERS:  # Excel's hint
        delimiter = stated[-1]
        sample[0] = "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _agreement(sample, candidate))
    records = _records(path, chain(sample, lines), delimiter)
    return sheet_table(path, records, hints, may_use_commas=delimiter == ";")


def _agreement(sample: list[str], delimiter: str) -> int:
    """How many lines have the commonest number of cells. Decimal commas lose, as the header has none."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(sample, delimiter=delimiter, skipinitialspace=True):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _records(path: Path, lines: Iterable[str], delimiter: str) -> list[SheetRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    records = []
    line = 1
    try:
        for cells in reader:
            _limits.check_columns(path, len(cells))
            records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Close every quote just before a delimiter, and write a quote inside one as "".'
        raise file_error(path, f"cannot be split into cells ({error}). {remedy}", line) from None
    return records
