"""What a column of cells means: numbers, truth values, categories or free text."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import DataError, row_error, shown
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.columns.nominals import TRUTH, truth_values

_ALWAYS_MISSING = {"", "?"}
UNKNOWN = {"?", "na", "n/a", "#n/a", "nan", "<na>", "null"}
MISSING = UNKNOWN | {"", "none", "-", "–", "—", "."}
_BINARY = ("0", "1")
_GROUPINGS = {".": ",", ",": "."}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?(?: ?%)?",
        re.ASCII,
    )
    for mark, group in _GROUPINGS.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", f"{group} '’%") for mark, group in _GROUPINGS.items()}
_TYPOGRAPHY = str.maketrans("−\u00a0\u202f", "-  ")
_DRESSED_NUMBER = re.compile(
    r"[-+(]?[$€£¥] ?-?[\d.,' ]+\)?|-?[\d.,' ]+[$€£¥]|\([\d.,]+\)|[+-]?inf(inity)?", re.I
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}([ T].*)?|\d{1,2}:\d\d.*|(\d{1,2} \w+|\w+ \d{1,2},) \d{4}")
MOST_LEVELS, _FEWEST_NAMES = 20, 5


def parse_number(text: str, mark: str) -> float | None:
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    return float(text.translate(_PLAIN[mark])) / (100 if text.endswith("%") else 1)


def is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _NUMBERS)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def truth(text: str) -> int | None:
    return TRUTH.get(text.lower())


def cell_text(value: Any) -> str:
    """A value as a name or a message shows it."""
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def is_typed_number(value: Any) -> bool:
    return not isinstance(value, str | bool) and isinstance(value, Real | Decimal)


def _reading(value: Any, mark: str) -> float | None:
    if isinstance(value, str):
        return parse_number(value, mark)
    return (float(value) if abs(value) < 1e308 else math.inf) if is_typed_number(value) else None


def _hashable(value: Any) -> Any:
    """A list of any kind as a tuple. `read_frame` has made text of objects, and of lists within lists."""
    if isinstance(value, np.ndarray):
        return _hashable(value.tolist())
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple | set | frozenset) else value


def _typed_numbers(column: Any) -> np.ndarray | None:
    """A Series as a NumPy array, if its type is numeric and one array can hold its values exactly."""
    if column.dtype.kind not in "iuf":
        return None
    dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
    if not isinstance(dtype, np.dtype):
        return None
    if dtype.kind == "f":
        return column.to_numpy(dtype, na_value=math.nan)
    return None if column.hasnans else column.to_numpy(dtype)


@dataclass(eq=False)
class Cells:
    """A column as its `distinct` values and each row's position among them, so that each is read once.

    A value keeps the type that its source gave it. A list is a tuple, and a gap is an empty text.
    """

    path: Path
    name: str
    distinct: np.ndarray  # of objects, unless the whole column is typed as numbers; a gap is then NaN
    codes: np.ndarray
    lines: np.ndarray | None
    kind: Literal["nominal", "text"] | None = None  # if the source says so
    is_plain = False  # whether `numbers` is known to be all that it holds

    @classmethod
    def of(cls, path: Path, name: str, column: Any, lines: np.ndarray | None) -> Self:
        """From a pandas Series."""
        import pandas as pd

        if (numbers := _typed_numbers(column)) is not None:
            codes, distinct = pd.factorize(numbers, use_na_sentinel=False)
            return cls(path, name, distinct, codes.astype(np.int32), lines)
        values = column.astype(object).to_numpy()
        is_mixed = pd.api.types.infer_dtype(values) != "string"
        if is_mixed:
            values = np.fromiter(map(_hashable, values), object, len(values))
        codes, distinct = pd.factorize(values)
        tidied = [cell_text(each) if isinstance(each, str) else each for each in distinct]
        tidied += [""] * bool((codes < 0).any())
        merged, distinct = pd.factorize(np.fromiter(tidied, object, len(tidied)))
        cells = cls(path, name, distinct, merged[codes].astype(np.int32), lines)
        if column.dtype.kind in "mM" or (
            is_mixed and any(isinstance(each, tuple | bytes) for each in distinct)
        ):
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
        words = (
            " ".join(map(cell_text, each)) if isinstance(each, tuple) else text
            for each, text in zip(self.distinct, self.texts, strict=True)
        )
        return np.fromiter(words, object, len(self.distinct))[self.codes]

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        """Each value as a number under either decimal mark, or NaN."""
        if self.is_typed:
            return dict.fromkeys(_NUMBERS, self.distinct.astype(float, copy=False))
        return {mark: np.array([_reading(each, mark) for each in self.distinct], float) for mark in _NUMBERS}

    @cached_property
    def present(self) -> np.ndarray:
        if self.is_typed:
            return ~np.isnan(self.readings["."])
        return np.array([not is_missing(text) for text in self.texts])

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value needs in order to be a number. A typed fraction has a point."""
        valid = {mark: ~np.isnan(values) for mark, values in self.readings.items()}
        marks = {mark for mark, other in _GROUPINGS.items() if (valid[mark] & ~valid[other]).any()}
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
            numbers[j] = len(self.texts[j]) < 60 and _DRESSED_NUMBER.fullmatch(self.texts[j]) is not None
        return self.mostly(numbers)

    @property
    def holds_truths(self) -> bool:
        return all(truth(text) is not None or is_missing(text) for text in self.texts)

    def mostly(self, chosen: np.ndarray | list[bool]) -> bool:
        """Whether at least half of the values that are present are among the `chosen` texts."""
        return 2 * np.asarray(chosen)[self.codes].sum() >= self.present[self.codes].sum()

    def error(self, wrong: np.ndarray | list[bool], complaint: str) -> DataError:
        """The error for the first row whose text is `wrong`."""
        row = int(np.asarray(wrong)[self.codes].argmax())
        value = shown(self.texts[self.codes[row]])
        return row_error(self.path, self.lines, row, f"{shown(self.name)} is {value}, {complaint}")


class DecimalMark(NamedTuple):
    mark: str | None  # None if it is in doubt, or "unless grouped" where a point is the default
    is_given: bool = False


def decimal_mark(columns: list[Cells], given: str | None, may_use_commas: bool) -> DecimalMark:
    """The mark that is given, or else the one that the file's numbers show, if they do."""
    if given:
        return DecimalMark(given, is_given=True)
    marks = set().union(*(cells.marks for cells in columns if cells.marks and cells.is_numeric))
    return DecimalMark(marks.pop() if len(marks) == 1 else None if may_use_commas else "unless grouped")


def typed(cells: Cells, decimal: DecimalMark, expected: Column | None) -> tuple[Column, np.ndarray]:
    """A column's type and values."""
    column = expected or _guess(cells)
    if column.kind == "text":
        return column, np.where(cells.present, np.arange(len(cells.distinct)), math.nan)[cells.codes]
    if (
        column.kind == "numeric"
        and cells.is_plain
        and (not decimal.is_given or cells.marks <= {decimal.mark})
    ):
        return Column(cells.name), cells.numbers
    if column.kind == "numeric" or truth_values(column.levels):
        return Column(cells.name), _numbers(cells, decimal, binary=column.kind != "numeric")[cells.codes]
    levels = sorted(set(cells.texts) - _ALWAYS_MISSING)
    positions = {level: position for position, level in enumerate(levels)}
    values = np.array([positions.get(text, math.nan) for text in cells.texts])
    return Column(cells.name, "nominal", tuple(levels)), values[cells.codes]


def label_column(cells: Cells, decimal: DecimalMark) -> tuple[Column, np.ndarray]:
    """A label's cells as levels, since what a blank or -1 means depends on the other labels."""
    numbers = cells.readings[_mark(cells, decimal)].tolist()
    texts = [t if math.isnan(n) else cell_text(n) for t, n in zip(cells.texts, numbers, strict=True)]
    levels, codes = np.unique(np.array(texts, object), return_inverse=True)
    return Column(cells.name, "nominal", tuple(levels)), codes[cells.codes]


def _guess(cells: Cells) -> Column:
    if cells.is_numeric or cells.kind == "text":
        return Column(cells.name, cells.kind or "numeric")
    texts = [text for text, present in zip(cells.texts, cells.present, strict=True) if present]
    if _are_truths(texts):
        return Column(cells.name, "nominal", _BINARY)
    rows = int(cells.present[cells.codes].sum())
    wordy = 2 * sum(text.count(" ") >= 3 for text in texts) > len(texts)
    free = len(texts) > max(MOST_LEVELS, rows / 2) or (
        len(texts) == rows and (rows >= _FEWEST_NAMES or wordy)
    )
    dates = cells.mostly([len(text) < 60 and _DATE.fullmatch(text) is not None for text in cells.texts])
    return Column(cells.name, "text" if free or (dates and not cells.kind) else "nominal")


def _are_truths(texts: list[str]) -> bool:
    """Letters count only in their own pair: F and N may be a sex and a direction."""
    letters = {text.lower() for text in texts if len(text) == 1 and text.isalpha()}
    return all(truth(text) is not None for text in texts) and letters in (set(), {"y", "n"}, {"t", "f"})


def _mark(cells: Cells, decimal: DecimalMark) -> str:
    if decimal.is_given:
        return str(decimal.mark)
    if len(cells.marks) > 1:
        commas = np.isnan(cells.readings["."]) & ~np.isnan(cells.readings[","])
        raise cells.error(commas, "but other values have a decimal point. Use one decimal mark.")
    mark = next(iter(cells.marks), decimal.mark)
    if mark in _NUMBERS:
        return mark
    point, comma = cells.readings.values()
    if (doubtful := abs(point) > abs(comma) if mark else (point != comma) & ~np.isnan(point + comma)).any():
        raise cells.error(
            doubtful,
            "which may have a decimal mark or a thousands separator. Give the mark as `decimal`.",
        )
    return "."


def _numbers(cells: Cells, decimal: DecimalMark, binary: bool) -> np.ndarray:
    values = cells.readings[_mark(cells, decimal)].copy()
    words = np.isnan(values) & cells.present
    if binary or (words.any() and np.isin(values[~words & cells.present], (0, 1)).all()):
        values[words] = np.array([truth(cells.texts[j]) for j in np.flatnonzero(words)], float)
    if (wrong := ~np.isfinite(values) & cells.present).any():
        wanted = "not 0/1, ±1, yes/no or true/false" if binary else "not a plain, finite number"
        if decimal.is_given and not binary:
            wanted += f" with `decimal` {decimal.mark!r}"
        raise cells.error(wrong, f"which is {wanted}. Correct it{'' if binary else ', or empty the cell'}.")
    return values
