"""Each metric's means, as data sets × algorithms."""

from collections import Counter
from typing import Any

import numpy as np

from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure, mean_text
from experiments.reporting.parts import MISSING, Best, Number, Table, number
from experiments.reporting.verdicts import ALPHA, verdicts
from mltoolkit.core.types import Array

_MARKS = {"worse": "•", "better": "◦"}


def _text(grid: Grid, cell: Any, name: str, counted: bool) -> str:
    if cell is None or not cell.finished:
        return "failed" if cell and cell.failure else MISSING
    count = f" ({cell.finished})" * counted if cell.complete else f" ({cell.finished} of {cell.splits})"
    return mean_text(grid.frames, cell.Index, name, grid.digits(4)) + count


def results(grid: Grid, measure: Measure, prefix: str, control: str | None = None) -> Table:
    """With a control, the cells that differ from its own are marked."""
    signed, compares = grid.means(measure.name) * measure.sign, len(grid.algorithms) > 1
    best = compares & (signed == np.fmax.reduce(signed, axis=1, keepdims=True))
    cells = {(cell.row, cell.column): cell for cell in grid.cells.itertuples()}
    counts = set(grid.cells["finished"]) - {0}
    found = verdicts(grid, measure, control) if control else {}
    outcomes = {place: str(each.outcome) for place, each in found.items() if each.outcome}
    rows = [[dataset] for dataset in grid.datasets]
    for (i, j), is_best in np.ndenumerate(best):
        place = grid.datasets[i], grid.algorithms[j]
        cell = (Best if is_best else Number)(_text(grid, cells.get(place), measure.name, len(counts) > 1))
        if outcomes and place[1] != control:
            cell.mark = _MARKS.get(outcomes.get(place, ""), "")
        rows[i].append(cell)
    file, caption = prefix + measure.name.replace("/", "_"), _caption(measure, counts, best.any())
    table = Table(file, caption, ["Data set", *grid.algorithms], rows, corner="Algorithm")
    if compares and grid.ranked and (counted := grid.counted(measure.name)).any():
        rows.append(
            ["Mean rank", *(number(rank, ".2f") for rank in grid.ranks(measure)[counted].mean(axis=0))]
        )
        table.summary_rows = 1
        table.caption += " Rank 1 is best." + left_out(grid, np.flatnonzero(~counted), " The mean rank")
    if outcomes:
        table.footer = [["Win/tie/loss", *(_tally(outcomes, each) for each in grid.algorithms)]]
        table.caption += (
            f" {_MARKS['worse']} marks a result that is significantly worse than that of {control}, and "
            f"{_MARKS['better']} one that is better (corrected resampled t-test, Holm's correction within "
            f"the data set, α = {ALPHA}). Win/tie/loss counts these tests from the side of {control}."
        )
    return table


def _caption(measure: Measure, counts: set[int], has_best: bool) -> str:
    caption = f"{measure.title}: mean ± standard deviation over the splits"
    caption += " (their number in brackets)." if len(counts) > 1 else f" ({max(counts, default=0)})."
    caption = f"{measure.title} on one split." if counts == {1} else caption
    caption += f" {'Higher' if measure.higher_is_better else 'Lower'} is better."
    return caption + (" Bold is the best on a data set, before rounding." if has_best else "")


def _tally(outcomes: dict[tuple[str, str], str], algorithm: str) -> Number:
    counts = Counter(outcome for (_, each), outcome in outcomes.items() if each == algorithm)
    return Number(f"{counts['worse']}/{counts['tie']}/{counts['better']}" if counts else MISSING)


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return (
        f"{subject} leaves out the rows that are incomplete or repeat a data set: {names}." if names else ""
    )
