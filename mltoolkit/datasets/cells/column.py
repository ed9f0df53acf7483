"""A column of a sheet, with what its cells would be as text and as numbers."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from mltoolkit.datasets._errors import DataError, shown
from mltoolkit.datasets._table import Source
from mltoolkit.datasets.columns.spelling import GROUPINGS, cell_text, is_missing, parse_number, truth

LISTS = (list, tuple, set, frozenset, np.ndarray)
_DRESSED = re.compile(r"[-+(]?[$€£¥] ?-?[\d.,' ]+\)?|-?[\d.,' ]+[$€£¥]|\([\d.,]+\)|[+-]?inf(inity)?", re.I)


def is_typed_number(value: Any) -> bool:
    return not isinstance(value, str | bool) and isinstance(value, Real | Decimal)


def _number(value: Any, mark: str) -> float | None:
    if isinstance(value, str):
        return parse_number(value, mark)
    return (float(value) if abs(value) < 1e308 else math.inf) if is_typed_number(value) else None


def _hashable(value: Any) -> Any:
    """A list of any kind as a tuple. `read_frame` has made text of objects, and of lists within lists."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    return tuple(map(_hashable, value)) if isinstance(value, LISTS) else value


def _typed_numbers(column: pd.Series) -> np.ndarray | None:
    """As a NumPy array, if its type is numeric and one array can hold its values exactly."""
    dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
    if column.dtype.kind not in "iuf" or not isinstance(dtype, np.dtype):
        return None
    if dtype.kind == "f":
        return column.to_numpy(dtype, na_value=math.nan)
    return None if column.hasnans else column.to_numpy(dtype)


@dataclass(eq=False)
class Cells:
    """A column as its `distinct` values and each row's position among them, so that each is read once.

    A value keeps the type that its source gave it. A list is a tuple, and a gap is an empty text.
    """

    source: Source
    name: str
    distinct: np.ndarray  # of objects, unless the whole column is typed as numbers; a gap is then NaN
    codes: np.ndarray
    lines: np.ndarray | None
    kind: Literal["nominal", "text"] | None = None  # if the source says so
    is_plain = False  # whether `numbers` is known to be all that it holds

    @classmethod
    def of(cls, source: Source, name: str, values: pd.Series | list[Any], lines: np.ndarray | None) -> Self:
        column = pd.Series(values, dtype=object) if isinstance(values, list) else values
        if (numbers := _typed_numbers(column)) is not None:
            codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
            return cls(source, name, distinct, codes.astype(np.int32), lines)
        objects = column.astype(object).to_numpy()
        if is_mixed := pd.api.types.infer_dtype(objects) != "string":
            objects = np.fromiter(map(_hashable, objects), object, len(objects))
        codes, distinct = pd.factorize(objects)
        tidied = [cell_text(each) if isinstance(each, str) else each for each in distinct]
        tidied += [""] * bool((codes < 0).any())
        merged, distinct = pd.factorize(np.fromiter(tidied, object, len(tidied)))
        cells = cls(source, name, distinct, merged[codes].astype(np.int32), lines)
        if column.dtype.kind in "mM" or (is_mixed and any(isinstance(v, tuple | bytes) for v in distinct)):
            cells.kind = "text"
        elif isinstance(column.dtype, pd.CategoricalDtype):
            cells.kind = "nominal"
        return cells

    def take(self, rows: np.ndarray) -> "Cells":
        """Only these rows, as if the file had no others."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        lines = None if self.lines is None else self.lines[rows]
        return replace(self, distinct=self.distinct[used], codes=codes.astype(np.int32), lines=lines)

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def first(self) -> str:
        return self.texts[self.codes[0]]

    @cached_property
    def has_values(self) -> bool:
        return bool(self.present.any())

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each row's number, under the decimal mark that the column shows."""
        return self.readings["," if self.marks == {","} else "."][self.codes]

    @property
    def is_typed(self) -> bool:
        return self.distinct.dtype != object

    @cached_property
    def texts(self) -> list[str]:
        if self.is_typed:
            return ["" if math.isnan(each) else cell_text(each) for each in self.distinct.tolist()]
        return [each if isinstance(each, str) else cell_text(each) for each in self.distinct]

    def strings(self) -> np.ndarray:
        """Each row's text. A list, as of tokens, is its items with spaces between them."""
        words = np.array(self.texts, object)
        for place, each in enumerate(self.distinct):
            if isinstance(each, tuple):
                words[place] = " ".join(map(cell_text, each))
        return words[self.codes]

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        """Each value as a number under either decimal mark, or NaN."""
        if self.is_typed:
            return dict.fromkeys(GROUPINGS, self.distinct.astype(float, copy=False))
        return {mark: np.array([_number(each, mark) for each in self.distinct], float) for mark in GROUPINGS}

    @cached_property
    def present(self) -> np.ndarray:
        if self.is_typed:
            return ~np.isnan(self.readings["."])
        return np.array([not is_missing(text) for text in self.texts])

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value needs in order to be a number. A typed fraction has a point."""
        valid = {mark: ~np.isnan(values) for mark, values in self.readings.items()}
        marks = {mark for mark, other in GROUPINGS.items() if (valid[mark] & ~valid[other]).any()}
        point = self.readings["."]
        fractions = self.distinct[valid["."] & (point != np.round(point))]
        return marks | {"."} if "." in marks or any(map(is_typed_number, fractions)) else marks

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most values are numbers, if only ones that are refused later, such as "$5"."""
        if self.is_typed or self.kind:
            return self.is_typed
        numbers = ~np.isnan(np.fmax(*self.readings.values()))
        for j in np.flatnonzero(~numbers):
            numbers[j] = len(self.texts[j]) < 60 and _DRESSED.fullmatch(self.texts[j]) is not None
        return self.mostly(numbers)

    @property
    def holds_truths(self) -> bool:
        return all(truth(text) is not None or is_missing(text) for text in self.texts)

    def mostly(self, chosen: np.ndarray | list[bool]) -> bool:
        """Whether at least half of the values that are present are among the `chosen` texts."""
        return 2 * np.asarray(chosen)[self.codes].sum() >= self.present[self.codes].sum()

    def refuse(self, wrong: np.ndarray | list[bool], complaint: str) -> None:
        """Raise an error at the first row whose value is `wrong`, if there is one."""
        if np.any(wrong):
            raise self.error(self.codes[np.asarray(wrong)[self.codes].argmax()], complaint)

    def error(self, place: int, complaint: str) -> DataError:
        """The error for the first row that has the value at this place among the `distinct` ones."""
        problem = f"{shown(self.name)} is {shown(self.texts[place])}, {complaint}"
        return self.source.row_error(self.lines, int(np.argmax(self.codes == place)), problem)
