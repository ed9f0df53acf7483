"""Turning the text of many ARFF values into numbers at once."""

import math
from collections.abc import Callable
from contextlib import suppress
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.readers.arff.syntax import LITERAL_MARK, MISSING

# No valid value is infinite, so infinity marks the invalid ones and one scan finds the first.
INVALID = math.inf


class Converter:
    """Converts values in groups of columns of one type, since most files have only two or three types."""

    def __init__(self, columns: list[Column]) -> None:
        self._found = {"": 0}  # what a sparse row leaves out
        types: dict[tuple[str, tuple[str, ...]], int] = {}
        self._group_of = np.array([types.setdefault((c.kind, c.levels), len(types)) for c in columns])
        self._parsers = [self._keep if kind == "text" else _parser(kind, levels) for kind, levels in types]

    def _keep(self, texts: list[str]) -> np.ndarray:
        found = self._found
        return np.array(
            [math.nan if t == MISSING else found.setdefault(t.strip(), len(found)) for t in texts]
        )

    def texts(self) -> np.ndarray:
        """What the numbers in the columns of text stand for."""
        return np.array([normalize("NFC", text.replace(LITERAL_MARK, "?")) for text in self._found], object)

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
