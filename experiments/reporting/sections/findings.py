"""What was found: the best algorithm by each metric, and whether the others differ from it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from experiments.reporting.captions import listed
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Lead, Section, Table
from experiments.reporting.verdicts import ALPHA, verdicts
from mltoolkit import stats

ANSWER = Section("What was found", kind="answer", headline="No data set has a result of every algorithm yet")
_TESTS = {
    True: "Across data sets, the best has the lowest mean rank, and a lead is significant if both "
    "Friedman's and Nemenyi's test say so.",
    False: "On a single data set, the best has the best mean, and a lead is significant by the corrected "
    "resampled t-test with Bonferroni's correction over all pairs.",
}
"""The best is picked after the fact, so both correct for all pairs and not for one control."""


class _Finding(NamedTuple):
    best: list[str]
    value: str
    """The best's mean, or its mean rank across data sets."""
    next_best: str = ""
    margin: str = ""
    behind: list[str] | None = None
    """Those that are significantly worse. None if there is no test."""
    evidence: str = ""
    """Of the test between the best and the next."""
    datasets: tuple[str, ...] = ()

    @property
    def is_significant(self) -> bool:
        return self.next_best in (self.behind or [])


def findings(grid: Grid, measures: list[Measure], prefix: str) -> Section:
    if (others := len(grid.algorithms) - 1) == 0:
        names = dict(zip(grid.cells["row"], grid.cells["dataset"], strict=True))
        distinct = [names[grid.datasets[row]] for row in set(grid.originals())]
        headline = f"{grid.algorithms[0]} on {_where(distinct)}"
        return replace(ANSWER, headline=headline, lede="It is the only algorithm, so nothing is ranked.")
    if not (found := {each: finding for each in measures if (finding := _finding(grid, each))}):
        gaps = np.isnan(grid.means(measures[0].name)).sum(axis=0)
        lacking = listed(grid.algorithms[j] for j in np.flatnonzero(gaps == gaps.max()))
        lede = f"Values are missing for {lacking}. A report with algorithms= compares only those you name."
        return replace(ANSWER, lede=lede)
    rows = []
    for measure, each in found.items():
        alike = [column for column in grid.algorithms if column not in [*each.best, *(each.behind or [])]]
        tested = ["no test"] * 2 if each.behind is None else [_names(each.behind), _names(alike)]
        evidence = "; ".join(filter(None, [each.value, each.margin, each.evidence]))
        rows.append([measure.title, _names(each.best), evidence, *tested])
    tests = " ".join(dict.fromkeys(_TESTS[len(each.datasets) > 1] for each in found.values()))
    caption = f"The best algorithm by each metric, at α = {ALPHA}. {tests}"
    header = ["Metric", "Best", "With", "Significantly ahead of", "No difference shown from"]
    table, (headline, lede) = Table(f"{prefix}findings", caption, header, rows), _summary(found, others)
    leads = [_lead(measure, each, others) for measure, each in found.items()]
    footnote = f"The cards are tested apart from the table's marks, and may disagree with them. {tests}"
    return replace(ANSWER, parts=[table], headline=headline, lede=lede, leads=leads, footnote=footnote)


def _names(columns: list[str]) -> str:
    return ", ".join(columns) or "none"


def _where(datasets: Sequence[str]) -> str:
    return datasets[0] if len(datasets) == 1 else f"{len(datasets)} data sets"


def _summary(found: dict[Measure, _Finding], others: int) -> tuple[str, str]:
    """Who is best most often, and the story of the first metric by which it is."""
    firsts = Counter(column for each in found.values() for column in each.best)
    count = max(firsts.values())
    leaders = [column for column in firsts if firsts[column] == count]
    led = {measure: each for measure, each in found.items() if leaders[0] in each.best}
    measure, its = next(iter(led.items()))
    metrics = f"{count} of {len(found)} metrics" if len(found) > 1 else measure.title
    ties = sum(len(each.best) > 1 for each in led.values())
    metrics += f" (with a tie on {ties})" * (ties > 0 and len(found) > 1)
    who = f"{' and '.join(leaders)} {'are each' if len(leaders) > 1 else 'is'}"
    headline = f"{who} the best of {others + 1} on {_where(its.datasets)}, by {metrics}"
    tested = [each for each in led.values() if each.behind is not None]
    if tested and not any(each.is_significant for each in tested):
        headline += ", but not significantly"
    return headline, f"{measure.title}: {_story(its, others)}"


def _story(found: _Finding, others: int) -> str:
    if not found.next_best:
        return f"all have {found.value}."
    has = "have" if len(found.best) > 1 else "has"
    text = f"{' and '.join(found.best)} {has} {found.value}, which is {found.margin}."
    if found.behind is None:
        return f"{text} One split gives no test of whether they differ."
    if found.is_significant:
        return f"{text} That lead is significant ({found.evidence})."
    text += f" That lead is not significant ({found.evidence})"
    if found.behind:
        return f"{text}. It is significantly ahead of {len(found.behind)} of the {others} others."
    return f"{text}, which does not show that they are equally good."


def _lead(measure: Measure, found: _Finding, others: int) -> Lead:
    surety = (
        "no test" if found.behind is None else "significant" if found.is_significant else "not significant"
    )
    if found.behind and others > 1:
        surety += f"\n{len(found.behind)} of {others} clearly behind"
    margin = found.margin or "all are equal"
    return Lead(measure.title, listed(found.best), margin, surety, found.is_significant)


def _finding(grid: Grid, measure: Measure) -> _Finding | None:
    means, higher = grid.independent_means(measure.name), measure.higher_is_better
    rows = np.flatnonzero(grid.counted(measure.name))
    if not len(rows):
        return None
    ranks, columns = grid.ranks(measure)[rows].mean(axis=0), grid.algorithms
    order, datasets = np.argsort(ranks, kind="stable"), tuple(grid.datasets[row] for row in rows)
    first, best = order[0], [columns[j] for j in np.flatnonzero(ranks == ranks.min())]
    style = f".{grid.digits(4)}f"
    value = f"a mean rank of {ranks[first]:.2f}" if len(rows) > 1 else format(means[rows[0], first], style)
    if len(best) == len(columns):
        return _Finding(best, value, behind=[], datasets=datasets)
    second = order[len(best)]
    if len(rows) > 1:
        p_value, test = stats.friedman(means, higher).p_value, stats.nemenyi(means, higher)
        behind = [columns[j] for j in np.flatnonzero(test.different[first] & (p_value < ALPHA))]
        margin = f"{ranks[second] - ranks[first]:.2f} ranks ahead of {columns[second]}"
        needed = f"Nemenyi's test needs {test.critical_difference:.2f} ranks"
        evidence = needed if p_value < ALPHA else f"Friedman's p = {p_value:.2g}"
        return _Finding(best, value, columns[second], margin, behind, evidence, datasets)
    found, pairs = verdicts(grid, measure, columns[first]), math.comb(len(columns), 2)
    tests = {column: each for (row, column), each in found.items() if row == datasets[0] and each.outcome}
    level = ALPHA / pairs
    behind = [name for name, its in tests.items() if its.outcome == "worse" and its.test.p_value < level]
    evidence = f"p = {tests[columns[second]].test.p_value:.2g}" if columns[second] in tests else "no test"
    evidence += f"; among {pairs} pairs it must be below {level:.2g}" * (pairs > 1 and bool(tests))
    margin = f"{abs(means[rows[0], first] - means[rows[0], second]):{style}} ahead of {columns[second]}"
    return _Finding(best, value, columns[second], margin, behind if tests else None, evidence, datasets)
