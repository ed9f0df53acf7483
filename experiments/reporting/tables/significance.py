"""The tests of significance, as tables and critical-difference diagrams."""

import numpy as np

from experiments.reporting.figures.ranks import critical_differences
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Number, Picture, Table, number
from experiments.reporting.tables.results import left_out
from experiments.reporting.wording import higher_is_better, title
from mltoolkit import stats


def significance(grid: Grid, names: list[str], control: int, prefix: str) -> list[Table | Picture | str]:
    testable = [name for name in names if (~np.isnan(grid.means(name)).any(axis=1)).sum() > 1]
    if len(grid.algorithms) < 2 or not testable:
        return ["The tests need at least two algorithms, finished on at least two data sets."]
    parts: list[Table | Picture | str] = []
    if len({setting.dataset for *_, setting in grid}) < len(grid.datasets):
        parts.append(
            "Some rows are the same data set under other settings. "
            "The tests count them as independent, and so overstate the evidence."
        )
    parts += [friedman(grid, testable, prefix), pairs(grid, testable, control, prefix)]
    against, among = {}, {}
    for name in testable:
        against[title(name)] = stats.bonferroni_dunn(grid.means(name), control, higher_is_better(name))
        among[title(name)] = stats.nemenyi(grid.means(name), higher_is_better(name))
    joined = (
        f"Bonferroni-Dunn, α = 0.05: the bar joins {grid.algorithms[control]} to those that do not differ."
    )
    return [
        *parts,
        Picture(f"{prefix}cd_control", joined, critical_differences(against, grid.algorithms)),
        Picture(
            f"{prefix}cd_nemenyi",
            "Nemenyi, α = 0.05: a bar joins algorithms of which no two differ.",
            critical_differences(among, grid.algorithms),
        ),
    ]


def friedman(grid: Grid, names: list[str], prefix: str) -> Table:
    rows: list[list[str]] = []
    for name in names:
        test = stats.friedman(grid.means(name), higher_is_better(name))
        figures = [number(test.statistic), number(test.critical_value), number(test.p_value, ".2g")]
        omitted = ", ".join(grid.datasets[row] for row in test.left_out)
        rows.append([title(name), number(len(grid.datasets) - len(test.left_out), "d"), *figures, omitted])
    caption = f"The Friedman test in the F form, for {len(grid.algorithms)} algorithms, at α = 0.05."
    return Table(
        f"{prefix}friedman", caption, ["Metric", "Data sets", "F", "Critical value", "p", "Left out"], rows
    )


def pairs(grid: Grid, names: list[str], control: int, prefix: str) -> Table:
    others = [column for column in range(len(grid.algorithms)) if column != control]
    rows, omitted = [], set()
    for name in names:
        test, counts = (
            stats.wilcoxon_holm(grid.means(name)),
            stats.win_tie_loss(grid.means(name), higher_is_better(name)),
        )
        cells = (
            f"{' / '.join(map(str, counts[control, j]))} (p {test.p_values[control, j]:.2g})" for j in others
        )
        rows.append([title(name), *map(Number, cells)])
        omitted |= set(test.left_out)
    caption = f"Wins / ties / losses of {grid.algorithms[control]}, "
    caption += "and Wilcoxon's p with Holm's correction over all pairs."
    caption += left_out(grid, np.array(sorted(omitted)), " It")
    return Table(f"{prefix}pairs", caption, ["Metric", *(grid.algorithms[j] for j in others)], rows)
