"""Each label's AUC and F1, from the stored scores and label sets, against its frequency."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from experiments.reporting.figures.drawing import Charts, line, logarithmic_x, point, spans_decades
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Best, Number, Picture, Table, number
from mltoolkit.core.types import Array

MEASURES = {"auc": "AUC", "f1": "F1"}
_GROUPS = 8


def by_label(grid: Grid, prefix: str) -> list[Table | Picture]:
    if (labels := per_label(grid)).empty:
        return []
    return [*_frequent_and_rare(labels, grid, prefix), *_by_frequency(labels, grid.algorithms, prefix)]


def per_label(grid: Grid) -> pd.DataFrame:
    """A row per label of each finished setting, with the means over the splits on which they are defined.

    A label's `frequency` is its share of its known test rows in the data set's first setting, so that all
    algorithms agree on which labels are `rare`: those below the median. A label of no test row is left out.
    """
    frames, frequencies = [], dict[str, Array]()
    for cell in (each for each in grid if each.complete):
        values, positives, rows = [], 0, 0
        for split in grid.frames.scores(cell.Index):
            Y, known = split.labels > 0, ~np.isnan(split.labels)
            auc, f1 = _auc(Y, known, split.scores), _f1(Y, split.predicted & known)
            values.append(pd.DataFrame({"auc": auc, "f1": f1}))
            positives, rows = positives + Y.sum(axis=0), rows + known.sum(axis=0)
        frequency = frequencies.setdefault(cell.row, positives / np.maximum(rows, 1))
        place = {"dataset": cell.row, "algorithm": str(cell.column), "label": cell.label_names}
        frame = pd.DataFrame(place | {"frequency": frequency}).join(pd.concat(values).groupby(level=0).mean())
        frame = frame[frame["frequency"] > 0]
        frames.append(frame.assign(rare=frame["frequency"] < frame["frequency"].median()))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def _auc(Y: Array, known: Array, scores: Array) -> Array:
    """By the Mann-Whitney statistic. NaN for a label with one class."""
    positives, ranks = Y.sum(axis=0), rankdata(np.where(known, scores, np.inf), axis=0)
    above = (ranks.astype(float) * Y).sum(axis=0) - positives * (positives + 1) / 2
    return _ratio(above, positives * (known.sum(axis=0) - positives))


def _f1(Y: Array, predicted: Array) -> Array:
    return _ratio(2 * (Y & predicted).sum(axis=0), Y.sum(axis=0) + predicted.sum(axis=0))


def _ratio(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, np.nan)


def _frequent_and_rare(labels: pd.DataFrame, grid: Grid, prefix: str) -> Iterator[Table]:
    algorithms, style = grid.algorithms, f".{grid.digits(4)}f"
    for measure, name in MEASURES.items():
        rows = []
        for dataset, its in labels.groupby("dataset", sort=False):
            for rare, half in its.groupby("rare"):
                by_algorithm = half.groupby("algorithm")[measure]
                means = by_algorithm.mean().reindex(algorithms).round(12)
                best = means.max() if len(algorithms) > 1 else np.nan
                cells = [(Best if mean == best else Number)(number(mean, style)) for mean in means]
                rows.append(
                    [f"{dataset}, {by_algorithm.size().max()} {'rare' if rare else 'frequent'}", *cells]
                )
        caption = (
            f"{name} ↑ on frequent and rare labels. A label is rare if it has fewer positive test rows than "
            f"the median label of its data set. Each label counts once, with its mean {name} over the splits "
            "on which that is defined; a label with none is left out."
        )
        caption += " The best of a row is in bold." if len(algorithms) > 1 else ""
        yield Table(
            f"{prefix}labels_{measure}", caption, ["Labels", *algorithms], rows, corner="Algorithm", tab=name
        )


def _by_frequency(labels: pd.DataFrame, algorithms: list[str], prefix: str) -> Iterator[Picture]:
    """Labels of like frequency share a point, since hundreds of labels of many algorithms make a cloud."""
    shares = labels.groupby(["dataset", "algorithm"])["frequency"]
    groups = ((shares.rank(method="min") - 1) * _GROUPS // shares.transform("size")).astype(int)
    for measure, name in MEASURES.items():
        drawn = labels.assign(group=groups)[["dataset", "algorithm", "label", "frequency", "group", measure]]
        charts = Charts(drawn, "positive rows, %", f"{name} ↑")
        for axes, algorithm, its, entries in charts.lines():
            means, index = its.groupby("group")[["frequency", measure]].mean(), algorithms.index(algorithm)
            style = line(index) | point(index)
            (entries[algorithm],) = axes.plot(100 * means["frequency"], means[measure], ms=2.5, **style)
        for axes, *_ in charts.panels:
            if spans_decades(np.asarray(axes.lines[-1].get_xdata()).tolist()):
                logarithmic_x(axes, sparse=charts.columns > 1)
        caption = (
            f"{name} of the labels against their frequency. A point is the mean of a group of labels of "
            f"like frequency, of which there are up to {_GROUPS}. "
            f"A label's {name} is its mean over the splits on which it is defined."
        )
        yield from charts.pictures(f"{prefix}labels_{measure}", caption, tab=name, files=("pdf", "csv"))
