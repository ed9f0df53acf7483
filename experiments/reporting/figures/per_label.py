"""AUC and F1 against the frequency of labels."""

from collections.abc import Iterator

import pandas as pd

from experiments.reporting.figures.drawing import Charts, line, logarithmic_x, point, spans_decades
from experiments.reporting.parts import Picture
from experiments.reporting.per_label import MEASURES

_GROUPS = 8


def by_frequency(labels: pd.DataFrame, algorithms: list[str], prefix: str) -> Iterator[Picture]:
    """Labels of like frequency share a point, since hundreds of labels of many algorithms make a cloud."""
    shares = labels.groupby(["dataset", "algorithm"])["frequency"]
    groups = ((shares.rank(method="min") - 1) * _GROUPS // shares.transform("size")).astype(int)
    for measure, name in MEASURES.items():
        drawn = labels.assign(group=groups)[["dataset", "algorithm", "label", "frequency", "group", measure]]
        charts = Charts(drawn, "positive rows, %", f"{name} ↑")
        for axes, algorithm, its, entries in charts.lines():
            means, index = its.groupby("group")[["frequency", measure]].mean(), algorithms.index(algorithm)
            style = line(index) | point(index) | {"markersize": 2.5}
            (entries[algorithm],) = axes.plot(100 * means["frequency"], means[measure], **style)
        for axes, *_ in charts.panels:
            if spans_decades(axes.lines[-1].get_xydata()[:, 0].tolist()):
                logarithmic_x(axes, sparse=charts.columns > 1)
        caption = (
            f"{name} of the labels against their frequency. A point is the mean of a group of labels of "
            f"like frequency, of which there are up to {_GROUPS}. "
            f"A label's {name} is its mean over the splits on which it is defined."
        )
        yield from charts.pictures(f"{prefix}labels_{measure}", caption)
