"""Critical-difference diagrams and the map of ranks. They draw decisions; `mltoolkit.stats` makes them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.reporting.figures import drawing
from experiments.reporting.figures.drawing import BAR, LINE, WIDTH, extent, panels, wrapped
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Picture, series_name
from mltoolkit.core.types import Array


def bars(ranks: Array, different: Array) -> list[tuple[float, float]]:
    """The spans of mean rank to join: the control's, or each longest run without a differing pair."""
    if different.ndim == 1:
        alike = ranks[~different]
        return [(alike.min(), alike.max())] if len(alike) > 1 else []
    spans: list[tuple[float, float]] = []
    for first in np.argsort(ranks, kind="stable"):
        alike = ranks[~different[first] & (ranks >= ranks[first])]
        if len(alike) > 1 and (not spans or alike.max() > spans[-1][1]):
            spans.append((ranks[first], alike.max()))
    return spans


def critical_differences(
    stem: str, caption: str, tests: dict[Measure, Any], algorithms: list[str]
) -> list[Picture]:
    """A figure per metric, with a row per algorithm, best first, so that no name can collide with another."""
    pictures, names = [], [wrapped(name) for name in algorithms]
    for place, (measure, test) in enumerate(tests.items()):
        depth = len(names) + len(bars(test.ranks, test.different)) / 2
        figure, (axes,) = panels(1, 1, 0.55 + (extent(names)[1] + 0.02) * depth)
        _diagram(axes, test, names, depth)
        axes.set_title(f"{measure.title}\nmean rank; CD = {test.critical_difference:.3f}")
        data = pd.DataFrame({"algorithm": algorithms, "mean_rank": test.ranks})
        name = series_name(stem, measure.name, place)
        pictures.append(Picture(name, f"{measure.title}, {caption}", figure, data, tab=measure.title))
    return pictures


def _diagram(axes: Axes, test: Any, algorithms: list[str], depth: float) -> None:
    k, order = len(algorithms), np.argsort(test.ranks, kind="stable")
    rows = depth - k + 1 + np.arange(k)
    for row, column in zip(rows, order, strict=True):
        rank = test.ranks[column]
        axes.plot([rank, rank, 0.7], [0, row, row], color="#888888", linewidth=0.8)
        axes.plot(rank, row, **drawing.point(column), markersize=4)
    for level, span in enumerate(bars(test.ranks, test.different), start=1):
        axes.plot(span, [level / 2] * 2, color="black", linewidth=2.5, solid_capstyle="round", gid="bar")
    axes.set_yticks(rows, [f"{algorithms[column]}  {test.ranks[column]:.2f}" for column in order])
    axes.set(xlim=(0.7, k + 0.3), ylim=(depth + 0.6, 0), xticks=range(1, k + 1, 1 + k // 13))
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, left=False)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def rank_maps(
    ranks: dict[Measure, Array], datasets: list[str], algorithms: list[str], prefix: str
) -> list[Picture]:
    """A figure per metric."""
    pictures, rows = [], [wrapped(name, 1.2) for name in datasets]
    left, height = extent(rows)[0] + 0.15, extent(rows)[1] + LINE / 3
    across = min(WIDTH - left - BAR, 0.7 * len(algorithms) + 0.6)
    scale = {"cmap": "cividis_r", "vmin": 1, "vmax": len(algorithms)}
    for place, (measure, values) in enumerate(ranks.items()):
        table = pd.DataFrame(values, pd.Index(datasets, name="dataset"), algorithms)
        for page, places in drawing.pages(range(len(rows)), 1, 1.15 * height):
            tall = 0.65 + height * len(places) + drawing.upright(algorithms, across)
            figure, (axes,) = panels(1, 1, tall, left + across + BAR)
            shown = [rows[i] for i in places]
            bar = drawing.heat_map(axes, values[places], shown, algorithms, "g", across, **scale)
            bar.set_ticks([1, len(algorithms)])
            bar.set_label("rank")
            axes.set_title(wrapped(measure.title, 0.85 * across))
            caption = f"{measure.title}: the rank on each data set; 1 is best."
            data = table.iloc[list(places)].reset_index(allow_duplicates=True)
            name = series_name(f"{prefix}ranks", measure.name, place) + page
            pictures.append(Picture(name, caption, figure, data, tab=measure.title))
    return pictures
