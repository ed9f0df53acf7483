"""Critical-difference diagrams and the map of ranks. They draw decisions; `mltoolkit.stats` makes them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.reporting.figures.drawing import heat_map, panels, point
from mltoolkit._types import Array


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


def critical_differences(tests: dict[str, Any], algorithms: list[str]) -> Figure:
    """A row per algorithm, best first, so that no name can collide with another."""
    depth = len(algorithms) + max(len(bars(test.ranks, test.different)) for test in tests.values()) / 2
    longest = max(map(len, algorithms))
    figure, all_axes = panels(len(tests), 3 if longest < 20 else 2, 2.9 + 0.075 * longest, 0.9 + 0.19 * depth)
    for axes, (title, test) in zip(all_axes, tests.items(), strict=True):
        _diagram(axes, test, algorithms, depth)
        axes.set_title(f"{title}\nCD = {test.critical_difference:.3f}")
    return figure


def _diagram(axes: Axes, test: Any, algorithms: list[str], depth: float) -> None:
    k, order = len(algorithms), np.argsort(test.ranks, kind="stable")
    rows = depth - k + 1 + np.arange(k)
    for row, column in zip(rows, order, strict=True):
        rank = test.ranks[column]
        axes.plot([rank, rank, 0.7], [0, row, row], color="#888888", linewidth=0.8)
        axes.plot(rank, row, **point(column), markersize=4.5)
    for level, span in enumerate(bars(test.ranks, test.different), start=1):
        axes.plot(span, [level / 2] * 2, color="black", linewidth=3.5, solid_capstyle="round", gid="bar")
    axes.set_yticks(rows, [f"{algorithms[column]}  {test.ranks[column]:.2f}" for column in order])
    axes.set(xlim=(0.7, k + 0.3), ylim=(depth + 0.6, 0), xticks=range(1, k + 1, 1 + k // 13))
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, left=False)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def rank_maps(ranks: dict[str, Array], datasets: list[str], algorithms: list[str]) -> Figure:
    width = max(2.0, 0.38 * len(algorithms)) + 0.3 + 0.07 * max(map(len, datasets))
    height = 0.7 + 0.21 * len(datasets) + 0.05 * max(map(len, algorithms))
    figure, all_axes = panels(len(ranks), max(1, int(12 // width)), width, height)
    for axes, (title, values) in zip(all_axes, ranks.items(), strict=True):
        heat_map(axes, values, datasets, algorithms, "g", cmap="cividis_r", vmin=1, vmax=len(algorithms))
        axes.set_title(title)
    return figure
