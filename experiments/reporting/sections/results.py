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
_RANK, _TALLY = "Mean rank", "Win/tie/loss"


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
        if outcomes and place[1] != control:
            cell.mark = _MARKS.get(outcomes.get(place, ""), "")
        rows[i].append(cell)
    table = Table(prefix + measure.name.replace("/", "_"), "", ["Data set", *grid.algorithms], rows)
    if compares and grid.ranked and (counted := grid.counted(measure.name)).any():
        rows.append([_RANK, *(number(rank, ".2f") for rank in grid.ranks(measure)[counted].mean(axis=0))])
        table.summary_rows = 1
    if outcomes:
        table.footer = [[_TALLY, *(_tally(outcomes, each) for each in grid.algorithms)]]
    table.corner, table.caption = "Algorithm", _caption(grid, measure.title, table, [measure], control)
    return table


def stacked(grid: Grid, measures: list[Measure], prefix: str, control: str | None = None) -> Table:
    """Algorithms × data sets, in a block for each metric. With one data set, algorithms × metrics."""
    tables = {measure.title: results(grid, measure, prefix, control) for measure in measures}
    blocks = {title: {row[0]: row[1:] for row in its.rows + its.footer} for title, its in tables.items()}
    if len(grid.datasets) == 1:
        columns = (its.rows[0][1:] for its in tables.values())
        rows = [list(row) for row in zip(grid.algorithms, *columns, strict=True)]
        table = Table(f"{prefix}all_metrics", "", ["Algorithm", *tables], rows, corner="Metric")
    else:
        heads = [*grid.datasets, *(x for x in (_RANK, _TALLY) if any(x in its for its in blocks.values()))]
        rows = [
            [
                Heading(title),
                algorithm,
                *(block[head][j] if head in block else Number(MISSING) for head in heads),
            ]
            for title, block in blocks.items()
            for j, algorithm in enumerate(grid.algorithms)
        ]
        table = Table(f"{prefix}all_metrics", "", ["Metric", "Algorithm", *heads], rows)
    where = grid.datasets[0] if len(grid.datasets) == 1 else f"{len(grid.datasets)} data sets"
    table.caption = _caption(grid, f"Results on {where}", table, measures, control)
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


def _caption(grid: Grid, subject: str, table: Table, measures: list[Measure], control: str | None) -> str:
    """It explains what the table holds, and nothing else."""
    counts, cells = _split_counts(grid), [cell for row in table.rows for cell in row]
    heads = {*table.header, *(row[0] for row in table.rows + table.footer)}
    splits = (
        "the splits (their number in brackets)" if len(counts) > 1 else f"{max(counts, default=0)} splits"
    )
    text = (
        f"{subject} on one split."
        if counts == {1}
        else f"{subject}: mean ± standard deviation over {splits}."
    )
    if len(measures) > 1:
        text += " An arrow shows whether higher (↑) or lower (↓) is better."
    else:
        text += f" {'Higher' if measures[0].higher_is_better else 'Lower'} is better."
    if any(isinstance(cell, Best) for cell in cells):
        text += " Bold is the best on a data set, before rounding."
    if _RANK in heads:
        uncounted = ~np.all([grid.counted(measure.name) for measure in measures], axis=0)
        text += " Rank 1 is best." + left_out(grid, np.flatnonzero(uncounted), " The mean rank")
    if any(mark_of(cell) is not None for cell in cells):
        text += (
            f" {_MARKS['worse']} marks a result that is significantly worse than that of {control}, and "
            f"{_MARKS['better']} one that is better (corrected resampled t-test, Holm's correction within "
            f"the data set, α = {ALPHA})."
        )
    return text + f" {_TALLY} counts these tests from the side of {control}." * (_TALLY in heads)


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return f"{subject} leaves out the data sets that are incomplete or repeated: {names}." if names else ""
