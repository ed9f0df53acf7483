"""The tests of significance, as tables and critical-difference diagrams."""

from collections import defaultdict

import numpy as np

from experiments.reporting.captions import listed
from experiments.reporting.figures.ranks import critical_differences
from experiments.reporting.grid import Grid
from experiments.reporting.parts import MISSING, Number, Picture, Table, number
from experiments.reporting.tables.results import left_out
from experiments.reporting.verdicts import ALPHA, Verdict, verdicts
from experiments.reporting.wording import higher_is_better, title
from mltoolkit import stats


def significance(grid: Grid, names: list[str], control: int, prefix: str) -> list[Table | Picture | str]:
    testable = [name for name in names if (~np.isnan(grid.independent_means(name)).any(axis=1)).sum() > 1]
    parts: list[Table | Picture | str] = [
        f"{grid.datasets[row]} is the same data set as {grid.datasets[first]}, which counts once."
        for row, first in enumerate(grid.originals())
        if row != first and len(grid.algorithms) > 1
    ]
    if len(grid.algorithms) < 2 or not testable:
        return [*parts, "The tests across data sets need at least two algorithms, finished on two data sets."]
    parts += [friedman(grid, testable, prefix), pairs(grid, testable, control, prefix)]
    against, among = {}, {}
    for name in testable:
        against[name] = stats.bonferroni_dunn(grid.independent_means(name), control, higher_is_better(name))
        among[name] = stats.nemenyi(grid.independent_means(name), higher_is_better(name))
    joined = (
        f"Bonferroni-Dunn, α = 0.05: the bar joins {grid.algorithms[control]} to those that do not differ."
    )
    return [
        *parts,
        *_too_few(grid, testable),
        *critical_differences(f"{prefix}cd_control", joined, against, grid.algorithms),
        *critical_differences(
            f"{prefix}cd_nemenyi",
            "Nemenyi, α = 0.05: a bar joins algorithms of which no two differ.",
            among,
            grid.algorithms,
        ),
    ]


def _too_few(grid: Grid, names: list[str]) -> list[str]:
    """A sentence for each test that would find nothing even if all data sets agreed."""
    notes, k = [], len(grid.algorithms)
    for n in sorted({int((~np.isnan(grid.independent_means(name)).any(axis=1)).sum()) for name in names}):
        unanimous = np.tile(np.arange(k), (n, 1))
        start = f"With {k} algorithms, {n} data sets are too few for"
        for test, least in (
            ("Friedman's test", stats.friedman(unanimous).p_value),
            ("Wilcoxon's test", stats.wilcoxon_holm(unanimous, control=0).least_p_value),
        ):
            if least >= ALPHA:
                notes.append(f"{start} {test} to find anything: its least possible p is {least:.2g}.")
        for test, by_rank in (("Bonferroni-Dunn", stats.bonferroni_dunn), ("Nemenyi", stats.nemenyi)):
            if not by_rank(unanimous).different.any():
                notes.append(f"{start} {test} to find anything: no mean ranks can be far enough apart.")
    return notes


def friedman(grid: Grid, names: list[str], prefix: str) -> Table:
    rows: list[list[str]] = []
    sources = defaultdict(list)
    for name in names:
        test = stats.friedman(grid.independent_means(name), higher_is_better(name))
        figures = [number(test.statistic), number(test.critical_value), number(test.p_value, ".2g")]
        omitted = ", ".join(grid.datasets[row] for row in test.left_out)
        rows.append([title(name), number(len(grid.datasets) - len(test.left_out), "d"), *figures, omitted])
        sources["the exact distribution" if test.exact else "the F distribution"].append(title(name))
    source = " and ".join(
        f"{key} for {listed(its)}" if len(sources) > 1 else key for key, its in sources.items()
    )
    caption = f"The Friedman test in the F form, for {len(grid.algorithms)} algorithms, at α = 0.05. "
    caption += f"The critical value and p are from {source}."
    return Table(
        f"{prefix}friedman", caption, ["Metric", "Data sets", "F", "Critical value", "p", "Left out"], rows
    )


def pairs(grid: Grid, names: list[str], control: int, prefix: str) -> Table:
    others = [column for column in range(len(grid.algorithms)) if column != control]
    rows, omitted, least = [], set(), 0.0
    for name in names:
        test, counts = (
            stats.wilcoxon_holm(grid.independent_means(name), control=control),
            stats.win_tie_loss(grid.independent_means(name), higher_is_better(name)),
        )
        cells = (
            f"{' / '.join(map(str, counts[control, j]))} (p {test.p_values[control, j]:.2g})" for j in others
        )
        rows.append([title(name), *map(Number, cells)])
        omitted |= set(test.left_out)
        least = max(least, test.least_p_value)
    caption = f"Wins / ties / losses of {grid.algorithms[control]}, "
    caption += "and Wilcoxon's p with Holm's correction over the comparisons with it."
    caption += f" The data sets are too few for a p below {least:.2g}." if least >= ALPHA else ""
    caption += left_out(grid, np.array(sorted(omitted)), " It")
    return Table(f"{prefix}pairs", caption, ["Metric", *(grid.algorithms[j] for j in others)], rows)


def on_each_data_set(grid: Grid, names: list[str], control: str, prefix: str) -> list[Table | str]:
    others = [algorithm for algorithm in grid.algorithms if algorithm != control]
    tables: list[Table | str] = []
    for name in names:
        found = verdicts(grid, name, control)
        if not any(each.outcome for each in found.values()):
            continue
        rows = [
            [row, *(_verdict_text(found.get((row, each)), grid.digits(4)) for each in others)]
            for row in grid.datasets
        ]
        caption = (
            f"{title(name)} against {control} on each data set: the mean difference, and the p of the "
            "corrected resampled t-test with Holm's correction over the row. "
            f"A tie is no significant difference at α = {ALPHA}."
        )
        file = f"{prefix}t_test_{name.replace('/', '_')}"
        tables.append(Table(file, caption, ["Data set", *others], rows, folded=bool(tables), keys=1))
    return tables or [
        f"There is no test on a single data set: it needs two or more splits, the same as {control}'s. "
        "One split gives no test."
    ]


def _verdict_text(verdict: Verdict | None, digits: int) -> str:
    if verdict is None:
        return Number(MISSING)
    if verdict.outcome is None:
        return "no test: one split" if verdict.test.n_splits else "no test: no split in common"
    return f"{verdict.outcome} ({verdict.test.difference:+.{digits}f}, p {verdict.p_value:.2g})"
