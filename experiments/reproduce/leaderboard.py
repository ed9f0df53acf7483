"""The tables of the two leaderboards, and of what each ingredient of our own classifier adds."""

from dataclasses import dataclass

import pandas as pd

from experiments.reporting.measures import measure
from experiments.reporting.papers import published as papers
from experiments.reporting.parts import MISSING, Number, Table, number
from experiments.reproduce.cells import by_columns, cells, count
from experiments.reproduce.means import ABLATED, DESIGN, PRECISION, SIX, THREE, grid, mean_ranks, merit
from mltoolkit import stats
from mltoolkit.evaluation.table import CURVE_MEAN


@dataclass
class Board:
    name: str
    sweep: str
    metrics: tuple[str, ...]
    prefix: str = ""
    """What precedes a metric's name in our results."""
    their_prefix: str = ""
    """And in the papers' figures."""

    def _precision(self, means: pd.DataFrame) -> pd.DataFrame:
        """Data sets × methods, in the order of their mean rank. Those that lack a set come last."""
        table = grid(means, self.sweep, self.prefix + PRECISION)
        ranks = mean_ranks(table.dropna(axis=1)).reindex(table.columns)
        return table[ranks.sort_values(kind="stable").index]

    def standings(self, means: pd.DataFrame) -> Table:
        """Of the methods that ran on every set, by the metrics that were measured for all of them."""
        table = self._precision(means).dropna(axis=1)
        columns = {"Method": table.columns, "Mean AP": cells(table.mean())}
        columns["Mean AP, held out"] = cells(table.drop(DESIGN, errors="ignore").mean())
        for name in self.metrics:
            values = merit(means, self.sweep, self.prefix + name)[table.columns]
            if values.notna().all(axis=None):
                columns[f"Rank: {measure(name).title[:-2]}"] = cells(mean_ranks(values), ".1f", "min")
        counts, p_values = stats.win_tie_loss(table)[0], stats.wilcoxon_holm(table, control=0).p_values[0]
        duels = [f"{lost}–{won} (p {p:.2g})" for (won, _, lost), p in zip(counts, p_values, strict=True)]
        columns["Wins–losses against the first"] = ["", *map(Number, duels[1:])]
        for part, style in {"fit": ".1f", "tuning": ".0f"}.items():
            seconds = grid(means, self.sweep, f"{part}_seconds")[table.columns].sum()
            columns[f"{part.title()}, s"] = [number(each, style) for each in seconds]
        sets = f"The standings on {len(table)} data sets."
        caption = f"{sets} AP is the average precision, and ranks are means."
        return by_columns(f"{self.name}_standings", caption, columns)

    def precision(self, means: pd.DataFrame) -> Table:
        table = self._precision(means)
        columns = {"Method": table.columns} | {name: cells(values) for name, values in table.iterrows()}
        return by_columns(f"{self.name}_precision", "Average precision ↑ on each data set.", columns)

    def published(self, means: pd.DataFrame) -> Table:
        table, metric = self._precision(means), self.their_prefix + PRECISION
        found = {key[:2]: each for key, each in papers.figures().items() if key[2:] == (metric, 0.0)}
        datasets = [each for each in table.index if any((each, name) in found for name in table)]
        body = []
        for name in table:
            theirs = {each: found[each, name] for each in datasets if (each, name) in found}
            both = (
                f"{table.loc[each, name]:.3f} / {theirs[each].value:.3f}" if each in theirs else MISSING
                for each in datasets
            )
            if theirs:
                body.append([name, next(iter(theirs.values())).paper, *map(Number, both)])
        caption = "Average precision ↑: ours / the published figure."
        return Table(f"{self.name}_published", caption, ["Method", "Source", *datasets], body)


def ablation(means: pd.DataFrame) -> Table:
    columns = {}
    for name in ABLATED:
        table = merit(means, "best_ablation", name)
        leads, seen = table.rsub(table.pop("lsdm_plus"), axis=0), table.index.isin(DESIGN)
        for group, gains in {"design": leads[seen], "held-out": leads[~seen]}.items():
            columns[f"{measure(name).title[:-2]}, {group}"] = [
                Number(f"{gains[variant].mean():+.4f} ({count(gains[variant] > 0)})") for variant in table
            ]
    caption = "By how much LSDMPlus is better than a variant without one ingredient, and on how many sets."
    return by_columns("best_ablation", caption, {"Variant": table.columns, **columns})


CLASSIFIERS = Board("classifiers", "leaderboard", (*SIX, "micro_f1"))
SELECTORS = Board("selectors", "leaderboard_selectors", THREE, CURVE_MEAN, "top_50/")
