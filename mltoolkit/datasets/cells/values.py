"""The type of a column of cells, and its values in that type."""

import re
from collections.abc import Sequence

import numpy as np

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._matrices import translate
from mltoolkit.datasets._table import Column
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.columns.features import MOST_LEVELS, truth_values
from mltoolkit.datasets.columns.spelling import GROUPINGS, cell_text, folded, truth

_DATE = re.compile(r"\d{1,4}([-/.])\w{1,9}\1\d{1,4}([ T].*)?|\d{1,2}:\d\d.*|(\d{1,2} \w+|\w+ \d{1,2},) \d{4}")
_FEWEST_NAMES = 5


def usual_mark(columns: list[Cells], may_use_commas: bool) -> str:
    """The decimal mark that the file's numbers show. Else "either", or a point "unless grouped"."""
    marks = set().union(*(cells.marks for cells in columns if cells.marks and cells.is_numeric))
    return marks.pop() if len(marks) == 1 else "either" if may_use_commas else "unless grouped"


def typed(cells: Cells, usual: str, expected: Column | None) -> tuple[Column, np.ndarray]:
    """A column's type and values, in a file with this `usual_mark`."""
    column, given = expected or _guess(cells), cells.source.reading.decimal
    if column.kind == "text":
        return column, np.where(cells.present, np.arange(len(cells.distinct)), np.nan)[cells.codes]
    if column.kind == "numeric" and cells.is_plain and (not given or cells.marks <= {given}):
        return Column(cells.name), cells.numbers
    if column.kind == "numeric" or truth_values(column.levels):
        return Column(cells.name), _numbers(cells, usual, binary=column.kind != "numeric")[cells.codes]
    return _nominal(cells.name, [None if text in ("", "?") else text for text in cells.texts], cells.codes)


def label_column(cells: Cells, usual: str) -> tuple[Column, np.ndarray]:
    """A label's cells as levels, since what a blank or -1 means depends on the other labels."""
    pairs = zip(cells.texts, cells.readings[_mark(cells, usual)].tolist(), strict=True)
    return _nominal(cells.name, [text if np.isnan(n) else cell_text(n) for text, n in pairs], cells.codes)


def in_one_spelling(cells: Cells, column: Column, codes: np.ndarray) -> tuple[Column, np.ndarray]:
    """Words that differ in case, spacing or a final stop as one: the training file's, or the commonest."""
    known = (cells.source.like or {}).get(cells.name, Column(cells.name)).levels
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(column.levels))
    ranked = [*known, *(column.levels[j] for j in np.argsort(-counts, kind="stable"))]
    spellings = {_word(level): level for level in reversed(ranked)}
    chosen = [level if level in known else spellings[_word(level)] for level in column.levels]
    if merged := [level for level, spelling in zip(column.levels, chosen, strict=True) if level != spelling]:
        cells.source.note(f"took {listed(merged)} in {shown(column.name)} as other spellings of its values.")
    return _nominal(cells.name, chosen, codes)


def _word(level: str) -> str:
    """In a short code, such as the genotypes Aa and AA, the case is part of the value."""
    is_word = re.search(r"[^\W\d_]{3}", level) and not re.search("[a-z][A-Z]", level)
    return folded(level) if is_word else level


def _nominal(name: str, texts: Sequence[str | None], codes: np.ndarray) -> tuple[Column, np.ndarray]:
    """With the `texts` that `codes` point to as its sorted levels. None is missing."""
    levels = sorted({text for text in texts if text is not None})
    positions: dict[str | None, float] = {level: position for position, level in enumerate(levels)}
    return Column(name, "nominal", tuple(levels)), translate(codes, [positions.get(t, np.nan) for t in texts])


def _guess(cells: Cells) -> Column:
    if cells.is_numeric or cells.kind == "text":
        return Column(cells.name, cells.kind or "numeric")
    texts = [text for text, present in zip(cells.texts, cells.present, strict=True) if present]
    # Letters count only in their own pair: F and N may be a sex and a direction.
    letters = {text.lower() for text in texts if len(text) == 1 and text.isalpha()}
    if cells.holds_truths and letters in (set(), {"y", "n"}, {"t", "f"}):
        return Column(cells.name, "nominal", ("0", "1"))
    rows = int(cells.present[cells.codes].sum())
    wordy = 2 * sum(text.count(" ") >= 3 for text in texts) > len(texts)
    unique = len(texts) == rows and (rows >= _FEWEST_NAMES or wordy)
    free = unique or len(texts) > max(MOST_LEVELS, rows / 2)
    dates = cells.mostly([len(text) < 60 and _DATE.fullmatch(text) is not None for text in cells.texts])
    return Column(cells.name, "text" if free or (dates and not cells.kind) else "nominal")


def _mark(cells: Cells, usual: str) -> str:
    if given := cells.source.reading.decimal:
        return given
    point, comma = cells.readings.values()
    if len(cells.marks) > 1:
        complaint = "but other values have a decimal point. Use one decimal mark."
        cells.refuse(np.isnan(point) & ~np.isnan(comma), complaint)
    if (mark := next(iter(cells.marks), usual)) in GROUPINGS:
        return mark
    doubts = (point != comma) & ~np.isnan(point + comma) if mark == "either" else abs(point) > abs(comma)
    complaint = "which may have a decimal mark or a thousands separator. Give the mark as `decimal`."
    cells.refuse(doubts, complaint)
    return "."


def _numbers(cells: Cells, usual: str, binary: bool) -> np.ndarray:
    values = cells.readings[_mark(cells, usual)].copy()
    words = np.isnan(values) & cells.present
    if binary or (words.any() and np.isin(values[~words & cells.present], (0, 1)).all()):
        values[words] = np.array([truth(cells.texts[j]) for j in np.flatnonzero(words)], float)
    under = f" with `decimal` {given!r}" if (given := cells.source.reading.decimal) else ""
    number = f"a plain, finite number{under}. Correct it, or empty the cell."
    wanted = "0/1, ±1, yes/no or true/false. Correct it." if binary else number
    cells.refuse(~np.isfinite(values) & cells.present, f"which is not {wanted}")
    return values
