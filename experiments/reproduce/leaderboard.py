"""The tables of the two leaderboards."""

from dataclasses import dataclass

import pandas as pd

from experiments.reporting.measures import measure
from experiments.reporting.papers import published as papers
from experiments.reporting.parts import MISSING, Number, Table, number
from experiments.reproduce.means import DESIGN, PRECISION, SIX, THREE, grid, mean_ranks, merit, row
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
        """Data sets × methods, in the order of their mean rank."""
        table = grid(means, self.sweep, self.prefix + PRECISION)
        return table.iloc[:, mean_ranks(table).argsort(kind="stable")]

    def standings(self, means: pd.DataFrame) -> Table:
        table = self._precision(means)
        fit, tuning = (
            grid(means, self.sweep, f"{part}_seconds")[table.columns].fillna(0).sum()
            for part in ("fit", "tuning")
        )
        counts = stats.win_tie_loss(table)[0, 1:]
        p_values = stats.wilcoxon_holm(table, control=0).p_values[0, 1:]
        duels = (
            Number(f"{lost}–{won} (p {p:.2g})") for (won, _, lost), p in zip(counts, p_values, strict=True)
        )
        columns = [
            row("Mean AP", table.mean()),
            row("Mean AP, held out", table.drop(DESIGN, errors="ignore").mean()),
        ]
        for name in self.metrics:
            ranks = mean_ranks(merit(means, self.sweep, self.prefix + name)[table.columns])
            columns.append(row(f"Rank: {measure(name).title[:-2]}", ranks, ".1f", min))
        columns += [
            ["Wins–losses against the first", "", *duels],
            ["Fit, s", *(number(each, ".1f") for each in fit)],
            ["Tuning, s", *(number(each, ".0f") for each in tuning)],
        ]
        header, *body = map(list, zip(["Method", *table.columns], *columns, strict=True))
        caption = (
            f"The standings on {len(table)} data sets. AP is the average precision, and ranks are means."
        )
        return Table(f"{self.name}_standings", caption, header, body)

    def precision(self, means: pd.DataFrame) -> Table:
        table = self._precision(means)
        columns = [row(str(dataset), values) for dataset, values in table.iterrows()]
        header, *body = map(list, zip(["Method", *table.columns], *columns, strict=True))
        return Table(f"{self.name}_precision", "Average precision ↑ on each data set.", header, body)

    def published(self, means: pd.DataFrame) -> Table:
        table, metric = self._precision(means), self.their_prefix + PRECISION
        found = {key[:2]: each for key, each in papers.figures().items() if key[2:] == (metric, 0.0)}
        datasets = [each for each in table.index if any((each, name) in found for name in table)]
        body = []
        for name in table:
            theirs = {each: found[each, name] for each in datasets if (each, name) in found}
            cells = (
                f"{table.loc[each, name]:.3f} / {theirs[each].value:.3f}" if each in theirs else MISSING
                for each in datasets
            )
            if theirs:
                body.append([name, next(iter(theirs.values())).paper, *map(Number, cells)])
        caption = "Average precision ↑: ours / the published figure."
        return Table(f"{self.name}_published", caption, ["Method", "Source", *datasets], body)


CLASSIFIERS = Board("classifiers", "leaderboard", SIX)
SELECTORS = Board("selectors", "leaderboard_selectors", THREE, CURVE_MEAN, "top_50/")
