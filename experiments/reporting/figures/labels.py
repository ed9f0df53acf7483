"""AUC and F1 against the frequency of labels."""

from collections.abc import Iterator

import pandas as pd

from experiments.reporting.figures import drawing
from experiments.reporting.figures.drawing import line, point
from experiments.reporting.parts import Picture
from experiments.reporting.per_label import MEASURES

_GROUPS = 8


def by_frequency(labels: pd.DataFrame, algorithms: list[str], prefix: str) -> Iterator[Picture]:
    """Labels of like frequency share a point, since hundreds of labels of many algorithms make a cloud."""
    if labels.empty:
        return
    shares = labels.groupby(["dataset", "algorithm"])["frequency"]
    labels = labels.assign(
        group=((shares.rank(method="min") - 1) * _GROUPS // shares.transform("size")).astype(int)
    )
    datasets = labels["dataset"].unique().tolist()
    columns = drawing.columns_for(len(datasets))
    for measure, name in MEASURES.items():
        caption = (
            f"{name} of the labels against their frequency. A point is the mean of a group of labels of "
            f"like frequency, of which there are up to {_GROUPS}. "
            f"A label's {name} is its mean over the splits on which it is defined."
        )
        for page, shown in drawing.pages(datasets, columns, drawing.chart_height(columns)):
            figure, all_axes = drawing.charts(shown, "positive rows, %", f"{name} ↑", columns)
            handles = {}
            for axes, dataset in zip(all_axes, shown, strict=True):
                for algorithm, its in labels[labels["dataset"] == dataset].groupby("algorithm", sort=False):
                    means, index = (
                        its.groupby("group")[["frequency", measure]].mean(),
                        algorithms.index(algorithm),
                    )
                    style = line(index) | point(index)
                    (handles[algorithm],) = axes.plot(
                        100 * means["frequency"], means[measure], markersize=2.5, **style
                    )
                if drawing.spans_decades(means["frequency"].tolist()):
                    drawing.logarithmic_x(axes, sparse=columns > 1)
            drawing.legend(figure, handles)
            kept = ["dataset", "algorithm", "label", "frequency", "group", measure]
            data = labels.loc[labels["dataset"].isin(shown), kept]
            yield Picture(f"{prefix}labels_{measure}{page}", caption, figure, data)
