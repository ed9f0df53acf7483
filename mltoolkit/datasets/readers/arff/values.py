"""Turning the text of many ARFF values into numbers at once."""

import math
import zlib
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.readers.arff.syntax import LITERAL_MARK, MISSING

# No valid value is infinite, so infinity marks the invalid ones and one scan finds the first.
INVALID = math.inf


class Converter:
    """Converts values in groups of columns of one type, since most files have only two or three types."""

    def __init__(self, columns: list[Column], kept: str | None = None) -> None:
        """If the column `kept` holds text, it is read as a nominal whose levels are found on the way."""
        self._columns, self._kept = columns, Column(kept, "text") if kept else None
        self._found = {"": 0}  # what a sparse row leaves out
        types: dict[tuple[str, tuple[str, ...]] | None, int] = {}
        keys = (None if column == self._kept else (column.kind, column.levels) for column in columns)
        self._group_of = np.array([types.setdefault(key, len(types)) for key in keys])
        self._parsers = [_parser(*key) if key else self._keep for key in types]

    def _keep(self, texts: list[str]) -> np.ndarray:
        found = self._found
        return np.array(
            [math.nan if t == MISSING else found.setdefault(t.strip(), len(found)) for t in texts]
        )

    def columns(self) -> list[Column]:
        """The columns that the numbers so far belong to."""
        levels = tuple(self._found)
        return [
            Column(each.name, "nominal", levels) if each == self._kept else each for each in self._columns
        ]

    def __call__(self, texts: list[str], positions: np.ndarray) -> np.ndarray:
        """The number for each text, given the position of its column."""
        numbers = np.empty(len(texts))
        if not texts:
            return numbers
        groups = self._group_of[positions]
        cells = np.array(texts, dtype=object)
        order = np.argsort(groups, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            numbers[members] = self._parsers[groups[members[0]]](cells[members].tolist())
        return numbers


def complaint(column: Column, text: str) -> str:
    """Why the text is no value of this column."""
    found = f"{shown(column.name)} is {shown(text.replace(LITERAL_MARK, '?'))}"
    if column.kind == "nominal":
        return f"{found}, which is not among {listed(column.levels)}. Correct it or declare it."
    return f"{found}, which is not a finite number. Use a decimal point, and a bare ? for a missing value."


def _parser(kind: str, levels: tuple[str, ...]) -> Callable[[list[str]], np.ndarray]:
    if kind == "numeric":
        return _numbers
    if kind == "text":
        return lambda texts: np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], float)
    codes = _Codes(levels)
    return lambda texts: np.fromiter(map(codes.__getitem__, texts), np.float64, len(texts))


def _numbers(texts: list[str]) -> np.ndarray:
    if "_" not in "".join(texts):
        with suppress(ValueError):
            return np.array(texts, dtype=np.float64)
    return np.fromiter(map(_number, texts), np.float64, len(texts))


def _number(text: str) -> float:
    if text == MISSING:
        return math.nan
    try:
        return INVALID if "_" in text else float(text)  # Python would read 1_2 as 12
    except ValueError:
        return INVALID


class _Codes(dict[str, float]):
    """The position of each level. Data frames write 1.0 for the level 1, so that is accepted too."""

    def __init__(self, levels: tuple[str, ...]) -> None:
        super().__init__({LITERAL_MARK if level == "?" else level: code for code, level in enumerate(levels)})
        self[MISSING] = math.nan

    def __missing__(self, text: str) -> float:
        return self.get(text[:-2], INVALID) if text.endswith(".0") and text[-3:-2].isdigit() else INVALID
