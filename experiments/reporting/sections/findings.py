"""What was found: the best algorithm by each metric, and whether the others differ from it."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from experiments.reporting.captions import listed
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Table
from experiments.reporting.verdicts import ALPHA, verdicts
from mltoolkit import stats

_TESTS = {
    True: "Across data sets, the best has the lowest mean rank, and a lead is significant if both "
    "Friedman's and Nemenyi's test say so.",
    False: "On a single data set, the best has the best mean, and a lead is significant by the corrected "
    "resampled t-test with Bonferroni's correction over all pairs.",
}
"""The best is picked after the fact, so both correct for all pairs and not for one control."""


class _Finding(NamedTuple):
    best: list[str]
    evidence: str
    behind: list[str] | None
    """Those that are significantly worse. None if there is no test."""
    across: bool


def findings(grid: Grid, measures: list[Measure], prefix: str) -> list[Table | str]:
    if len(grid.algorithms) < 2:
        return [f"There is nothing to compare: {grid.algorithms[0]} is the only algorithm."]
    found = {each: finding for each in measures if (finding := _finding(grid, each))}
    if not found:
        return ["There is nothing to compare yet: no data set has a result of every algorithm."]
    rows = []
    for measure, each in found.items():
        alike = [column for column in grid.algorithms if column not in [*each.best, *(each.behind or [])]]
        tested = ["no test"] * 2 if each.behind is None else [_names(each.behind), _names(alike)]
        rows.append([measure.title, _names(each.best), each.evidence, *tested])
    tests = " ".join(dict.fromkeys(_TESTS[each.across] for each in found.values()))
    caption = f"The best algorithm by each metric, at α = {ALPHA}. {tests}"
    header = ["Metric", "Best", "With", "Significantly ahead of", "No difference shown from"]
    return [_summary(list(found.values())), Table(f"{prefix}findings", caption, header, rows)]


def _names(columns: list[str]) -> str:
    return ", ".join(columns) or "none"


def _summary(found: list[_Finding]) -> str:
    firsts = Counter(column for each in found for column in each.best).most_common()
    (leader, count), *others = firsts
    text = f"{leader} is best by {count} of {len(found)} metric{'s' * (len(found) > 1)}"
    text += f", {listed(f'{column} by {n}' for column, n in others)}" if others else ""
    text += " (ties count for each)." if any(len(each.best) > 1 for each in found) else "."
    if all(each.behind is None for each in found):
        return f"{text} One split gives no test of whether they differ."
    if ahead := sum(bool(each.behind) for each in found):
        return f"{text} By {ahead} of them, the best is significantly ahead of at least one other algorithm."
    where = " across the data sets" if any(each.across for each in found) else ""
    return f"{text} No lead is significant{where}, which does not show that the algorithms are equally good."


def _finding(grid: Grid, measure: Measure) -> _Finding | None:
    means, higher = grid.independent_means(measure.name), measure.higher_is_better
    rows = np.flatnonzero(~np.isnan(means).any(axis=1))
    if not len(rows):
        return None
    ranks = grid.ranks(measure)[rows].mean(axis=0)
    first, columns = int(ranks.argmin()), grid.algorithms
    best: list[str] = [column for column, rank in zip(columns, ranks, strict=True) if rank == ranks[first]]
    if len(rows) > 1:
        p_value = stats.friedman(means, higher).p_value
        differs = stats.nemenyi(means, higher).different[first] & (p_value < ALPHA)
        evidence = f"mean rank {ranks[first]:.2f} on {len(rows)} data sets; Friedman's p {p_value:.2g}"
        return _Finding(best, evidence, [columns[j] for j in np.flatnonzero(differs)], across=True)
    dataset, level = grid.datasets[rows[0]], ALPHA / math.comb(len(columns), 2)
    found = verdicts(grid, measure, columns[first])
    tests = {column: each for (row, column), each in found.items() if row == dataset and each.outcome}
    behind = [column for column, its in tests.items() if its.outcome == "worse" and its.test.p_value < level]
    evidence = f"{means[rows[0], first]:.{grid.digits(4)}f} on {dataset}"
    return _Finding(best, evidence, behind if tests else None, across=False)
