"""The tests of significance, as tables and critical-difference diagrams."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from experiments.reporting.captions import listed
from experiments.reporting.figures.ranks import critical_differences
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import MISSING, Number, Picture, Table, number
from experiments.reporting.sections.results import left_out
from experiments.reporting.verdicts import ALPHA, Verdict, verdicts
from mltoolkit import stats
from mltoolkit.core.types import Array


def significance(
    grid: Grid, measures: list[Measure], control: int, prefix: str
) -> Iterator[Table | Picture | str]:
    means = {
        each: grid.independent_means(each.name) for each in measures if grid.counted(each.name).sum() > 1
    }
    for row, first in enumerate(grid.originals()):
        if row != first and len(grid.algorithms) > 1:
            yield f"{grid.datasets[row]} is the same data set as {grid.datasets[first]}, which counts once."
    if len(grid.algorithms) < 2 or not means:
        yield "The tests across data sets need at least two algorithms, finished on two data sets."
        return
    yield from (friedman(grid, means, prefix), pairs(grid, means, control, prefix))
    yield from _too_few(grid, [*means])
    tests = {each: stats.bonferroni_dunn(its, control, each.higher_is_better) for each, its in means.items()}
    text = (
        f"Bonferroni-Dunn at α = 0.05: the bar joins {grid.algorithms[control]} to those that do not differ."
    )
    yield from critical_differences(f"{prefix}cd_control", text, tests, grid.algorithms)
    among = {each: stats.nemenyi(its, each.higher_is_better) for each, its in means.items()}
    text = "Nemenyi at α = 0.05: a bar joins algorithms of which no two differ."
    yield from critical_differences(f"{prefix}cd_nemenyi", text, among, grid.algorithms)


def _too_few(grid: Grid, measures: list[Measure]) -> list[str]:
    """A sentence for each test that would find nothing even if all data sets agreed."""
    notes, k = [], len(grid.algorithms)
    for n in sorted({int(grid.counted(each.name).sum()) for each in measures}):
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


def friedman(grid: Grid, means: dict[Measure, Array], prefix: str) -> Table:
    rows: list[list[str]] = []
    sources = defaultdict(list)
    for measure, table in means.items():
        test = stats.friedman(table, measure.higher_is_better)
        figures = [number(test.statistic), number(test.critical_value), number(test.p_value, ".2g")]
        omitted = ", ".join(grid.datasets[row] for row in test.left_out)
        rows.append([measure.title, number(len(grid.datasets) - len(test.left_out), "d"), *figures, omitted])
        sources["the exact distribution" if test.exact else "the F distribution"].append(measure.title)
    source = " and ".join(
        f"{key} for {listed(its)}" if len(sources) > 1 else key for key, its in sources.items()
    )
    caption = f"The Friedman test in the F form, for {len(grid.algorithms)} algorithms, at α = 0.05. "
    caption += f"The critical value and p are from {source}."
    header = ["Metric", "Data sets", "F", "Critical value", "p", "Left out"]
    return Table(f"{prefix}friedman", caption, header, rows)


def pairs(grid: Grid, means: dict[Measure, Array], control: int, prefix: str) -> Table:
    others = [column for column in range(len(grid.algorithms)) if column != control]
    rows, omitted, least = [], set(), 0.0
    for measure, table in means.items():
        test = stats.wilcoxon_holm(table, control=control)
        counts = stats.win_tie_loss(table, measure.higher_is_better)[control]
        cells = (f"{' / '.join(map(str, counts[j]))} (p {test.p_values[control, j]:.2g})" for j in others)
        rows.append([measure.title, *map(Number, cells)])
        omitted |= set(test.left_out)
        least = max(least, test.least_p_value)
    caption = f"Wins / ties / losses of {grid.algorithms[control]}, "
    caption += "and Wilcoxon's p with Holm's correction over the comparisons with it."
    caption += f" The data sets are too few for a p below {least:.2g}." if least >= ALPHA else ""
    caption += left_out(grid, np.array(sorted(omitted)), " It")
    return Table(f"{prefix}pairs", caption, ["Metric", *(grid.algorithms[j] for j in others)], rows)


def on_each_data_set(grid: Grid, measures: list[Measure], control: str, prefix: str) -> list[Table | str]:
    others = [algorithm for algorithm in grid.algorithms if algorithm != control]
    tables: list[Table | str] = []
    for measure in measures:
        found = verdicts(grid, measure, control)
        if not any(each.outcome for each in found.values()):
            continue
        rows = [
            [row, *(_verdict_text(found.get((row, each)), grid.digits(4)) for each in others)]
            for row in grid.datasets
        ]
        caption = (
            f"{measure.title} against {control} on each data set: the mean difference, and the p of the "
            "corrected resampled t-test with Holm's correction over the row. "
            f"A tie is no significant difference at α = {ALPHA}."
        )
        file = f"{prefix}t_test_{measure.name.replace('/', '_')}"
        tables.append(Table(file, caption, ["Data set", *others], rows, files=(), keys=1, tab=measure.title))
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
