"""Each metric's means, as data sets × algorithms."""

from collections import Counter

import numpy as np
from scipy.stats import rankdata

from experiments.reporting.grid import Grid
from experiments.reporting.papers import published
from experiments.reporting.parts import MISSING, Best, Number, Table, number
from experiments.reporting.verdicts import ALPHA, verdicts
from experiments.reporting.wording import higher_is_better, mean_text, title
from experiments.store.settings import StoredSetting
from mltoolkit.core.types import Array

_MARKS = {"worse": "•", "better": "◦"}


def ranks(grid: Grid, name: str) -> Array:
    """Rows with a gap are NaN throughout."""
    return rankdata(grid.means(name) * (-1 if higher_is_better(name) else 1), axis=1)


def _text(grid: Grid, setting: StoredSetting | None, name: str, counted: bool) -> str:
    if setting is None or not grid.records(setting):
        return "failed" if setting and setting.failure else MISSING
    done, planned = len(grid.records(setting)), len(setting.results)
    count = f" ({done} of {planned})" if done < planned else f" ({done})" if counted else ""
    return mean_text(grid.results, setting, name, grid.digits(4)) + count


def results(grid: Grid, name: str, prefix: str, control: str | None = None) -> Table:
    """With a control, the cells that differ from its own are marked."""
    signed, compares = grid.means(name) * (1 if higher_is_better(name) else -1), len(grid.algorithms) > 1
    counts = {len(grid.records(setting)) for *_, setting in grid}
    found = verdicts(grid, name, control) if control else {}
    outcomes: dict[tuple[str, str], str] = {
        place: each.outcome for place, each in found.items() if each.outcome
    }
    rows: list[list[str]] = []
    for dataset, values in zip(grid.datasets, signed, strict=True):
        rows.append([dataset])
        for algorithm, best in zip(
            grid.algorithms, compares & (values == np.fmax.reduce(values)), strict=True
        ):
            text = _text(grid, grid.cells.get((dataset, algorithm)), name, len(counts) > 1)
            cell = (Best if best else Number)(text)
            if outcomes and algorithm != control:
                cell.mark = _MARKS.get(outcomes.get((dataset, algorithm), ""), "")
            rows[-1].append(cell)
    header = ["Data set", *grid.algorithms]
    table = Table(
        prefix + name.replace("/", "_"), _caption(name, counts, rows), header, rows, corner="Algorithm"
    )
    complete = ~np.isnan(grid.independent_means(name)).any(axis=1)
    if compares and grid.ranked and complete.any():
        rows.append(
            ["Mean rank", *(number(rank, ".2f") for rank in ranks(grid, name)[complete].mean(axis=0))]
        )
        table.summary_rows = 1
        table.caption += " Rank 1 is best." + left_out(grid, np.flatnonzero(~complete), " The mean rank")
    if outcomes:
        table.footer = [["Win/tie/loss", *(_tally(outcomes, each) for each in grid.algorithms)]]
        table.caption += (
            f" {_MARKS['worse']} marks a result that is significantly worse than that of {control}, and "
            f"{_MARKS['better']} one that is better (corrected resampled t-test, Holm's correction within "
            f"the data set, α = {ALPHA}). Win/tie/loss counts these tests from the side of {control}."
        )
    return table


def _caption(name: str, counts: set[int], rows: list[list[str]]) -> str:
    caption = f"{title(name)}: mean ± standard deviation over the splits"
    caption += " (their number in brackets)." if len(counts) > 1 else f" ({max(counts, default=0)})."
    caption = f"{title(name)} on one split." if counts == {1} else caption
    caption += f" {'Higher' if higher_is_better(name) else 'Lower'} is better."
    if any(isinstance(cell, Best) for row in rows for cell in row):
        caption += " Bold is the best on a data set, before rounding."
    return caption


def _tally(outcomes: dict[tuple[str, str], str], algorithm: str) -> Number:
    counts = Counter(outcome for (_, each), outcome in outcomes.items() if each == algorithm)
    return Number(f"{counts['worse']}/{counts['tie']}/{counts['better']}" if counts else MISSING)


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return (
        f"{subject} leaves out the rows that are incomplete or repeat a data set: {names}." if names else ""
    )


def against_the_paper(grid: Grid, name: str, prefix: str) -> list[Table]:
    """For an algorithm that was run as it ships. Missing labels have tables of their own."""
    cells, shown = {}, []
    for dataset, algorithm, setting in grid:
        plain = grid.results.labels.by_config[setting.id] == setting.algorithm and not setting.recipe[
            "protocol"
        ].get("missing")
        if plain and grid.results.complete(setting) and (theirs := published.of(setting, name)):
            cells[dataset, algorithm] = published.beside(grid.mean(setting, name), theirs, grid.digits(3))
            shown.append(theirs)
    if not cells:
        return []
    datasets, algorithms = (list(dict.fromkeys(part)) for part in zip(*cells, strict=True))
    rows = [[row, *(cells.get((row, column), Number(MISSING)) for column in algorithms)] for row in datasets]
    caption = title(name) + published.legend([*shown])
    return [Table(f"{prefix}{name}_paper", caption, ["Data set", *algorithms], rows, folded=True)]
