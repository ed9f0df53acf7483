"""The choice of β, and accuracy against time."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from matplotlib import colormaps

from experiments._report.drawing import legend, logarithmic_x, panels, point, wrapped
from experiments._report.grid import Grid
from experiments._report.parts import Picture
from experiments._report.tables import title
from mltoolkit._types import Array

_PERCENT_EDGES = (0, 1, 3, 10, 30, 100)


def beta_choices(grid: Grid) -> dict[str, Array]:
    """For each algorithm that chooses: a row (% of positive training rows, β) per label and split."""
    found: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for _, algorithm, summary in grid:
        if len(summary.entry.recipe["algorithm"].get("betas", [])) > 1:
            for details in (record["details"] for record in summary.records if "betas" in record["details"]):
                shares = 100 * np.array(details["training_positives"]) / details["training_rows"]
                found[algorithm] += [
                    pair for pair in zip(shares, details["betas"], strict=True) if not np.isnan(pair[1])
                ]
    return {algorithm: np.array(pairs) for algorithm, pairs in found.items() if pairs}


def chosen_betas(grid: Grid, prefix: str) -> list[Picture]:
    choices = beta_choices(grid)
    if not choices:
        return []
    betas = np.unique(np.concatenate([pairs[:, 1] for pairs in choices.values()]))
    figure, all_axes = panels(len(choices), 3, 3.7, 2.8)
    handles = {}
    for axes, (algorithm, pairs) in zip(all_axes, choices.items(), strict=True):
        bins = {
            f"{low}–{high}": pairs[(low < pairs[:, 0]) & (pairs[:, 0] <= high), 1]
            for low, high in pairwise(_PERCENT_EDGES)
        }
        bins = {f"{span}\n({len(chosen)})": chosen for span, chosen in bins.items() if len(chosen)}
        bottom = np.zeros(len(bins))
        for beta, colour in zip(betas, colormaps["cividis"](np.linspace(0, 1, len(betas))), strict=True):
            shares = [np.mean(chosen == beta) for chosen in bins.values()]
            handles[f"β = {beta:g}"] = axes.bar(
                list(bins), shares, bottom=bottom, color=colour, edgecolor="white"
            )
            bottom += shares
        axes.set(
            title=wrapped(algorithm),
            xlabel="positive rows, % (choices)",
            ylabel="share of choices",
            ylim=(0, 1),
        )
    legend(figure, dict(reversed(handles.items())))
    return [
        Picture(
            f"{prefix}betas", "The β that sLDA chose, against the label's frequency, over all splits.", figure
        )
    ]


def accuracy_and_time(grid: Grid, name: str, prefix: str) -> list[Picture]:
    values, seconds = grid.means(name), grid.means("fit_seconds") + grid.means("score_seconds")
    rows = ~np.isnan(values + seconds).any(axis=1)
    if len(grid.algorithms) < 2 or not rows.any():
        return []
    figure, (axes,) = panels(1, 1, 4.8, max(3.2, 0.3 * len(grid.algorithms)))
    points = zip(
        grid.algorithms, np.exp(np.log(seconds[rows]).mean(axis=0)), values[rows].mean(axis=0), strict=True
    )
    handles = {label: axes.scatter(x, y, s=45, **point(i)) for i, (label, x, y) in enumerate(points)}
    logarithmic_x(axes)
    axes.set(xlabel="seconds per split, geometric mean", ylabel=wrapped(f"{title(name)}, mean"))
    legend(figure, handles)
    caption = f"Accuracy against time on the {rows.sum()} complete data set(s)."
    caption += " A first fit's time includes loading or compiling kernels."
    return [Picture(f"{prefix}time", caption, figure)]
