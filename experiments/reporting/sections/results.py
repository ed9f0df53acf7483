"""The metrics' means: a table for each, and one that stacks them all."""

from collections import Counter
from typing import Any

import numpy as np

from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure, mean_text
from experiments.reporting.parts import MISSING, Best, Heading, Number, Table, mark_of, number
from experiments.reporting.verdicts import ALPHA, verdicts
from mltoolkit.core.types import Array

_MARKS = {"worse": "•", "better": "◦"}


def results(grid: Grid, measure: Measure, prefix: str, control: str | None = None) -> Table:
    """Data sets × algorithms. With a control, the cells that differ from its own are marked."""
    signed, compares = grid.means(measure.name) * measure.sign, len(grid.algorithms) > 1
    best = compares & (signed == np.fmax.reduce(signed, axis=1, keepdims=True))
    cells = {(cell.row, cell.column): cell for cell in grid.cells.itertuples()}
    found = verdicts(grid, measure, control) if control else {}
    outcomes = {place: str(each.outcome) for place, each in found.items() if each.outcome}
    rows = [[dataset] for dataset in grid.datasets]
    for (i, j), is_best in np.ndenumerate(best):
        place = grid.datasets[i], grid.algorithms[j]
        cell = (Best if is_best else Number)(_text(grid, cells.get(place), measure.name))
        if outcomes:
            cell.mark = _MARKS.get(outcomes.get(place, ""), "")
        rows[i].append(cell)
    name, header = prefix + measure.name.replace("/", "_"), ["Data set", *grid.algorithms]
    table = Table(name, measure.title, header, rows, corner="Algorithm")
    table.caption += _explanation(grid, table, "Higher" if measure.higher_is_better else "Lower", control)
    if outcomes:
        table.footer = [["Win/tie/loss", *(_tally(outcomes, each) for each in grid.algorithms)]]
        table.caption += f" Win/tie/loss counts these tests from the side of {control}."
    if compares and grid.ranked and (counted := grid.counted(measure.name)).any():
        ranks = grid.ranks(measure)[counted].mean(axis=0)
        rows.append(["Mean rank", *(number(rank, ".2f") for rank in ranks)])
        table.summary_rows = 1
        table.caption += " Rank 1 is best." + left_out(grid, np.flatnonzero(~counted), " The mean rank")
    return table


def stacked(grid: Grid, measures: list[Measure], prefix: str, control: str | None = None) -> Table:
    """Algorithms × data sets, in a block for each metric. With one data set, algorithms × metrics."""
    name, count = f"{prefix}all_metrics", len(grid.datasets)
    blocks = {
        each.title: [row[1:] for row in results(grid, each, prefix, control).rows[:count]]
        for each in measures
    }

    def by_algorithm(*columns: list[str]) -> list[list[str]]:
        return [list(row) for row in zip(grid.algorithms, *columns, strict=True)]

    if count == 1:
        rows = by_algorithm(*(its[0] for its in blocks.values()))
        table = Table(name, f"Results on {grid.datasets[0]}", ["Algorithm", *blocks], rows, corner="Metric")
    else:
        rows = [[Heading(title), *row] for title, its in blocks.items() for row in by_algorithm(*its)]
        table = Table(name, f"Results on {count} data sets", ["Metric", "Algorithm", *grid.datasets], rows)
    table.caption += _explanation(grid, table, "Higher (↑) or lower (↓)", control)
    return table


def _text(grid: Grid, cell: Any, name: str) -> str:
    if cell is None or not cell.finished:
        return "failed" if cell and cell.failure else MISSING
    count = f" ({cell.finished})" * (len(_split_counts(grid)) > 1)
    count = count if cell.complete else f" ({cell.finished} of {cell.splits})"
    return mean_text(grid.frames, cell.Index, name, grid.digits(4)) + count


def _split_counts(grid: Grid) -> set[int]:
    return set(grid.cells["finished"]) - {0}


def _tally(outcomes: dict[tuple[str, str], str], algorithm: str) -> Number:
    counts = Counter(outcome for (_, each), outcome in outcomes.items() if each == algorithm)
    return Number(f"{counts['worse']}/{counts['tie']}/{counts['better']}" if counts else MISSING)


def _explanation(grid: Grid, table: Table, better: str, control: str | None) -> str:
    """What follows a caption's subject."""
    counts, cells = _split_counts(grid), [cell for row in table.rows for cell in row]
    splits = (
        "the splits (their number in brackets)" if len(counts) > 1 else f"{max(counts, default=0)} splits"
    )
    is_marked = any(mark_of(cell) is not None for cell in cells)
    text = " on one split" if counts == {1} else f": mean ± standard deviation over {splits}"
    text += f", marked against {control}" * is_marked + f". {better} is better."
    if any(isinstance(cell, Best) for cell in cells):
        text += " Bold is the best on a data set, before rounding."
    if is_marked:
        text += (
            f" {_MARKS['worse']} marks a result that is significantly worse than that of {control}, and "
            f"{_MARKS['better']} one that is better (corrected resampled t-test, Holm's correction within "
            f"the data set, α = {ALPHA})."
        )
    return text


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return f"{subject} leaves out the data sets that are incomplete or repeated: {names}." if names else ""
