"""Turning the text of many ARFF values into numbers at once."""

import math
from contextlib import suppress
from itertools import repeat
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.readers.arff.syntax import LITERAL_MARK, MISSING

# No valid value is infinite, so infinity marks the invalid ones and one scan finds the first.
_INVALID = math.inf


class Converter:
    """Converts values in groups of columns of one type, since most files have only two or three types."""

    def __init__(self, columns: list[Column]) -> None:
        self._found = {"": 0}  # the number of each text; a sparse row leaves out the empty one
        types: dict[tuple[str, tuple[str, ...]], int] = {}
        self._type_of = np.array([types.setdefault((c.kind, c.levels), len(types)) for c in columns])
        self._types = [(kind, _codes(levels)) for kind, levels in types]

    def __call__(self, texts: list[str], positions: np.ndarray) -> np.ndarray:
        """The number for each text, given the position of its column."""
        numbers, types, cells = np.empty(len(texts)), self._type_of[positions], np.array(texts, object)
        order = np.argsort(types, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(types[order])) + 1) if texts else ():
            numbers[members] = self._numbers(cells[members].tolist(), *self._types[types[members[0]]])
        return numbers

    def texts(self) -> np.ndarray:
        """What the numbers in the columns of text stand for."""
        return np.array([normalize("NFC", text.replace(LITERAL_MARK, "?")) for text in self._found], object)

    def _numbers(self, texts: list[str], kind: str, codes: dict[str, float]) -> np.ndarray | list[float]:
        if kind == "nominal":
            return np.fromiter(map(codes.get, texts, repeat(_INVALID)), np.float64, len(texts))
        if kind == "text":
            found = self._found
            return [math.nan if t == MISSING else found.setdefault(t.strip(), len(found)) for t in texts]
        if "_" not in "".join(texts):
            with suppress(ValueError):
                return np.array(texts, dtype=np.float64)
        return list(map(_number, texts))


def complaint(column: Column, text: str) -> str:
    """Why the text is no value of this column."""
    found = f"{shown(column.name)} is {shown(text.replace(LITERAL_MARK, '?'))}"
    if column.kind == "nominal":
        return f"{found}, which is not among {listed(column.levels)}. Correct it or declare it."
    return f"{found}, which is not a finite number. Use a decimal point, and a bare ? for a missing value."


def _number(text: str) -> float:
    try:  # Python would read 1_2 as 12
        return math.nan if text == MISSING else _INVALID if "_" in text else float(text)
    except ValueError:
        return _INVALID


def _codes(levels: tuple[str, ...]) -> dict[str, float]:
    """The position of each level. Data frames write 1.0 for the level 1, so that is accepted too."""
    codes = {LITERAL_MARK if level == "?" else level: float(code) for code, level in enumerate(levels)}
    as_floats = {f"{level}.0": codes[level] for level in levels if level[-1:].isdigit()}
    return as_floats | codes | {MISSING: math.nan}
