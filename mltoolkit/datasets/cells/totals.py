"""The rows of a sheet that only sum up the others."""

import re

import numpy as np

from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.columns.spelling import is_missing, meaning

_NAME = re.compile(
    r"\W*((grand|sub|column|overall)\W?)?(totals?|totale|totaal|sum|summe|summa|suma|somme|gesamt\w*|insgesamt"
    r"|zwischensumme|overall|all|mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio|median|std|sd"
    r"|stdev|min|minimum|max|maximum|count|итого|всего|合计|总计|合計|平均|σ)\b.{0,20}",
    re.IGNORECASE,
)
_FEWEST_ROWS, _FEWEST_FOR_ONE_COLUMN, _FOOT = 3, 8, 8


def without_totals(columns: list[Cells], labels: list[str]) -> list[Cells]:
    if not (rows := _total_rows(columns, labels)):
        return columns
    source, lines = columns[0].source, columns[0].lines
    place = f"row {rows[0] + 1}" if lines is None else f"line {lines[rows[0]]}"
    source.note(f"left out {len(rows)} row(s) of totals, first {place}: the numbers sum up other rows.")
    return [each.take(np.delete(np.arange(len(each)), rows)) for each in columns]


def _total_rows(columns: list[Cells], labels: list[str]) -> list[int]:
    """The rows whose numbers are the sums, means or the like of the rows above; or of all, in the first."""
    n = len(columns[0])
    numeric = [each for each in columns if each.is_numeric]
    if n < _FEWEST_ROWS or not numeric:
        return []
    named, labelled, miscoded = np.zeros((3, n), bool)
    for each in columns:
        if not (each.is_plain or each.is_typed):
            named |= np.array([bool(len(t) < 40 and _NAME.fullmatch(t)) for t in each.texts])[each.codes]
        if each.name in labels:
            is_tags = len(labels) == 1 and not each.is_numeric
            valid = [not is_missing(text) if is_tags else meaning(text) in (1, 0, -1) for text in each.texts]
            labelled |= np.array(valid)[each.codes]
            miscoded |= (each.present & np.logical_not(valid))[each.codes]
    labelled &= ~miscoded
    at_end = (np.arange(n) >= n - _FOOT) | (np.arange(n) == 0)
    kept, start = np.ones(n, bool), 0
    for row in np.flatnonzero(named | (at_end & ~labelled)).tolist():
        bodies = [np.arange(start, row)] if named[row] else []  # a subtotal's
        if at_end[row]:
            bodies.append(np.flatnonzero(kept[:row]) if row else np.flatnonzero(~named[1:]) + 1)
        is_announced = bool(named[row] and at_end[row] and not labelled[row])
        kept[row] = not any(_sums_up(numeric, row, body, is_announced) for body in bodies)
        start = row + 1 if named[row] else start
    return np.flatnonzero(~kept).tolist()


def _sums_up(columns: list[Cells], row: int, body: np.ndarray, is_announced: bool) -> bool:
    """Unless its name and its lack of labels announce it, every number must agree, and not by chance."""
    agree, telling = [], 0
    for each in columns:
        if np.isnan(value := each.numbers[row]):
            continue
        values = each.numbers[body]
        if len(values := values[np.isfinite(values)]) < _FEWEST_ROWS - is_announced:
            continue
        decimals = len(np.format_float_positional(value).partition(".")[2])
        rounding = 0.5 * 10.0**-decimals + 1e-6 * abs(value)
        is_sum, is_mean = (abs(value - total) <= rounding for total in (values.sum(), values.mean()))
        others = [*np.percentile(values, [0, 50, 100]), values.std(), values.std(ddof=1), len(values)]
        agree.append(is_sum or is_mean or (is_announced and abs(value - np.array(others)).min() <= rounding))
        telling += is_sum and abs(value) > max(abs(values).max() + rounding, 10 * rounding)
        telling += is_mean and 100 * rounding < values.std()
        if not agree[-1] and not is_announced:
            return False
    if is_announced:
        return 2 * sum(agree) > len(agree)
    is_last = row == len(body) == len(columns[0]) - 1
    return telling >= (1 if is_last and row >= _FEWEST_FOR_ONE_COLUMN else 2)
