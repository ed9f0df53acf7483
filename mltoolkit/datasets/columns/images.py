"""Columns of pictures: the signs of one, and its cells as checked pictures."""

import base64
import os
import re
from pathlib import Path
from unicodedata import normalize

import numpy as np

from mltoolkit.core.pictures import Picture
from mltoolkit.datasets._errors import shown
from mltoolkit.datasets._table import Table
from mltoolkit.datasets.columns.text import sample

_FILE = re.compile(r"(?!.*://).+\.(jpe?g|jfif|png|gif|bmp|tiff?|webp|p[bgp]m|heic|avif)", re.IGNORECASE)
_BASE64 = re.compile(r"(?:data:[\w/+.-]*;base64,)?([A-Za-z0-9+/\r\n]{32,}={0,2})")
_SAMPLE = 200


def names_pictures(cells: np.ndarray) -> bool:
    """Whether most of a column's cells are spelt as the paths of pictures."""
    cells = sample(cells, _SAMPLE)
    return 2 * sum(bool(len(cell) < 4096 and _FILE.fullmatch(cell)) for cell in cells) > len(cells)


def has_files(table: Table, name: str) -> bool:
    return any(_file(table, cell) for cell in sample(table.strings(name), _SAMPLE))


def read_pictures(table: Table, name: str, asker: object, opens_files: bool = True) -> np.ndarray:
    """Each row's `Picture`. A cell holds a path from the table's folder, or a file's bytes in base64."""
    cells, found = table.strings(name, asker), dict[str, Picture]()
    for row, cell in enumerate(cells):
        try:
            found[cell] = found.get(cell) or Picture.of(_source(table, cell, opens_files))
        except ValueError as error:
            raise table.row_error(row, f"the picture {shown(cell)} in {shown(name)} {error}.") from error
    return np.fromiter(map(found.get, cells), object, len(cells))


def _source(table: Table, cell: str, opens_files: bool) -> Path | bytes:
    if not cell:
        raise ValueError("is missing. Fill it in or remove the row")
    if opens_files and (path := _file(table, cell)):
        return path
    if inline := _BASE64.fullmatch(cell):
        return base64.b64decode(inline[1] + "==")
    if not opens_files:
        raise ValueError("is not base64. A served model opens no path, so send the file's bytes in base64")
    return table.source.path.parent / cell


def _file(table: Table, cell: str) -> Path | None:
    """Windows writes backslashes, and macOS decomposes the accents that the readers have composed."""
    spellings = (each for text in (cell, cell.replace("\\", "/")) for each in (text, normalize("NFD", text)))
    paths = (table.source.path.parent / os.path.expanduser(each) for each in spellings)  # noqa: PTH111
    return next(filter(os.path.isfile, paths), None)  # Path's own methods raise on a text that is no name
