"""What the text in a column of cells means: numbers, truth values, categories or free text."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np

from mltoolkit.datasets._errors import DataError, file_error, shown
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.columns.nominals import TRUTH, truth_values

_ALWAYS_MISSING = {"", "?"}
_MISSING = _ALWAYS_MISSING | {"na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "–", "—", "."}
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
_MOST_LEVELS = 20


def _parse(text: str, mark: str) -> float | None:
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    return float(text.translate(_PLAIN[mark])) / (100 if text.endswith("%") else 1)


def is_number(text: str) -> bool:
    return any(_parse(text, mark) is not None for mark in _NUMBERS)


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def truth(text: str) -> int | None:
    return TRUTH.get(text.lower())


@dataclass(eq=False)
class Cells:
    """A column as its distinct `texts` and each row's position among them, so that each is read once."""

    path: Path
    name: str
    texts: list[str]
    codes: np.ndarray
    lines: np.ndarray

    @classmethod
    def of(cls, path: Path, name: str, values: np.ndarray, lines: np.ndarray) -> Self:
        import pandas as pd

        codes, distinct = pd.factorize(values)
        merged, texts = pd.factorize(np.array([normalize("NFC", text.strip()) for text in distinct], object))
        return cls(path, name, texts.tolist(), merged[codes].astype(np.int32), lines)

    @cached_property
    def readings(self) -> dict[str, np.ndarray]:
        """Each text as a number under either decimal mark, or NaN."""
        return {mark: np.array([_parse(text, mark) for text in self.texts], float) for mark in _NUMBERS}

    @cached_property
    def present(self) -> np.ndarray:
        return np.array([not is_missing(text) for text in self.texts])

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value needs in order to be a number."""
        valid = {mark: ~np.isnan(values) for mark, values in self.readings.items()}
        return {mark for mark, other in _GROUPINGS.items() if (valid[mark] & ~valid[other]).any()}

    def mostly(self, chosen: np.ndarray | list[bool]) -> bool:
        """Whether at least half of the values that are present are among the `chosen` texts."""
        return 2 * np.asarray(chosen)[self.codes].sum() >= self.present[self.codes].sum()

    def error(self, wrong: np.ndarray | list[bool], complaint: str) -> DataError:
        """The error for the first row whose text is `wrong`."""
        row = int(np.asarray(wrong)[self.codes].argmax())
        value = shown(self.texts[self.codes[row]])
        return file_error(self.path, f"{shown(self.name)} is {value}, {complaint}", int(self.lines[row]))


def _is_numeric(cells: Cells) -> bool:
    dressed = [len(text) < 60 and _DRESSED_NUMBER.fullmatch(text) is not None for text in cells.texts]
    return cells.mostly(~np.isnan(np.fmax(*cells.readings.values())) | dressed)


def decimal_mark(columns: list[Cells]) -> str | None:
    """The one mark that the file's numbers show, if they do."""
    marks = set().union(*(cells.marks for cells in columns if cells.marks and _is_numeric(cells)))
    return marks.pop() if len(marks) == 1 else None


def typed(cells: Cells, mark: str | None, expected: Column | None) -> tuple[Column, np.ndarray]:
    """A column's type and values. `mark` is the file's decimal mark, None if it is in doubt, or "unless
    grouped" where a point is the default."""
    column = expected or _guess(cells)
    if column.kind == "text":
        return column, identifiers(cells)[1]
    if column.kind == "numeric" or truth_values(column.levels):
        return Column(cells.name), _numbers(cells, mark, binary=column.kind != "numeric")[cells.codes]
    levels = sorted(text for text in cells.texts if text not in _ALWAYS_MISSING)
    positions = {level: position for position, level in enumerate(levels)}
    values = np.array([positions.get(text, math.nan) for text in cells.texts])
    return Column(cells.name, "nominal", tuple(levels)), values[cells.codes]


def identifiers(cells: Cells) -> tuple[Column, np.ndarray]:
    """A column whose texts are only told apart, so that 1.10 is not 1.1 and long numbers keep each digit."""
    values = np.where(cells.present, np.arange(len(cells.texts)), math.nan)
    return Column(cells.name, "nominal", tuple(cells.texts)), values[cells.codes]


def _guess(cells: Cells) -> Column:
    if _is_numeric(cells):
        return Column(cells.name)
    texts = [text for text, present in zip(cells.texts, cells.present, strict=True) if present]
    if _are_truths(texts):
        return Column(cells.name, "nominal", _BINARY)
    rows = int(cells.present[cells.codes].sum())
    wordy = 2 * sum(text.count(" ") >= 3 for text in texts) > len(texts)
    free = len(texts) > max(_MOST_LEVELS, rows / 2) or (len(texts) == rows and (rows >= 10 or wordy))
    dates = cells.mostly([len(text) < 60 and _DATE.fullmatch(text) is not None for text in cells.texts])
    return Column(cells.name, "text" if free or dates else "nominal")


def _are_truths(texts: list[str]) -> bool:
    """Letters count only in their own pair: F and N may be a sex and a direction."""
    letters = {text.lower() for text in texts if len(text) == 1 and text.isalpha()}
    return all(truth(text) is not None for text in texts) and letters in (set(), {"y", "n"}, {"t", "f"})


def _numbers(cells: Cells, mark: str | None, binary: bool) -> np.ndarray:
    if len(cells.marks) > 1:
        commas = np.isnan(cells.readings["."]) & ~np.isnan(cells.readings[","])
        raise cells.error(commas, "but other values have a decimal point. Use one decimal mark.")
    mark = next(iter(cells.marks), mark)
    if mark not in _NUMBERS:
        point, comma = cells.readings.values()
        if (doubtful := abs(point) > abs(comma) if mark else abs(point - comma) > 0).any():
            raise cells.error(
                doubtful,
                "which may have a decimal mark or a thousands separator. "
                "Write it without grouping, or add a decimal digit.",
            )
        mark = "."
    values = cells.readings[mark].copy()
    words = np.isnan(values) & cells.present
    if binary or (words.any() and np.isin(values[~words & cells.present], (0, 1)).all()):
        values[words] = np.array([truth(cells.texts[j]) for j in np.flatnonzero(words)], float)
    if (wrong := ~np.isfinite(values) & cells.present).any():
        wanted = "not 0/1, ±1, yes/no or true/false" if binary else "not a plain, finite number"
        raise cells.error(wrong, f"which is {wanted}. Correct it{'' if binary else ', or empty the cell'}.")
    return values


def look_alikes(levels: tuple[str, ...]) -> list[str]:
    """The first values that differ only in case, spacing, width or a full stop, if there are any."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        groups.setdefault("".join(normalize("NFKC", level).casefold().split()).rstrip("."), []).append(level)
    return next((group for group in groups.values() if len(group) > 1), [])
