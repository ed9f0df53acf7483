"""Each metric's means, as data sets × algorithms."""

import numpy as np
from scipy.stats import rankdata

from experiments.reporting.grid import Grid
from experiments.reporting.papers import published
from experiments.reporting.parts import MISSING, Best, Number, Table, number
from experiments.reporting.wording import higher_is_better, mean_text, title
from experiments.store.settings import StoredSetting
from mltoolkit._types import Array


def ranks(grid: Grid, name: str) -> Array:
    """Rows with a gap are NaN throughout."""
    return rankdata(grid.means(name) * (-1 if higher_is_better(name) else 1), axis=1)


def _text(grid: Grid, setting: StoredSetting | None, name: str, counted: bool) -> str:
    if setting is None or not grid.records(setting):
        return "failed" if setting and setting.failure else MISSING
    done, planned = len(grid.records(setting)), len(setting.results)
    count = f" ({done} of {planned})" if done < planned else f" ({done})" if counted else ""
    return mean_text(grid.results, setting, name, 4) + count


def results(grid: Grid, name: str, prefix: str) -> Table:
    signed, compares = grid.means(name) * (1 if higher_is_better(name) else -1), len(grid.algorithms) > 1
    counts = {len(grid.records(setting)) for *_, setting in grid}
    rows = []
    for dataset, values in zip(grid.datasets, signed, strict=True):
        best = compares & (values == np.fmax.reduce(values))
        texts = [
            _text(grid, grid.cells.get((dataset, each)), name, len(counts) > 1) for each in grid.algorithms
        ]
        rows.append(
            [dataset, *((Best if bold else Number)(text) for text, bold in zip(texts, best, strict=True))]
        )
    caption = f"{title(name)}: mean ± standard deviation over the splits"
    caption += " (their number in brackets)." if len(counts) > 1 else f" ({max(counts, default=0)})."
    caption = f"{title(name)} on one split." if counts == {1} else caption
    complete = ~np.isnan(grid.independent_means(name)).any(axis=1)
    if compares and complete.any():
        rows.append(
            ["Mean rank", *(number(rank, ".2f") for rank in ranks(grid, name)[complete].mean(axis=0))]
        )
        caption += left_out(grid, np.flatnonzero(~complete), " The mean rank")
    return Table(prefix + name.replace("/", "_"), caption, ["Data set", *grid.algorithms], rows)


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return (
        f"{subject} leaves out the rows that are incomplete or repeat a data set: {names}." if names else ""
    )


def against_the_paper(grid: Grid, name: str, prefix: str) -> list[Table]:
    """For an algorithm that was run as it ships. Missing labels have tables of their own."""
    cells, shown = {}, []
    for dataset, algorithm, setting in grid:
        plain = algorithm == setting.algorithm and not setting.recipe["protocol"].get("missing")
        if plain and grid.results.complete(setting) and (theirs := published.of(setting, name)):
            cells[dataset, algorithm] = published.beside(grid.mean(setting, name), theirs, 3)
            shown.append(theirs)
    if not cells:
        return []
    datasets, algorithms = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    rows = [[row, *(cells.get((row, column), Number(MISSING)) for column in algorithms)] for row in datasets]
    caption = title(name) + published.legend([*shown])
    return [Table(f"{prefix}{name}_paper", caption, ["Data set", *algorithms], rows, folded=True)]
