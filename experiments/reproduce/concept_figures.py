"""The two figures of docs/methods.md, drawn from models fitted on the embedded digits."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from experiments.reporting.figures.drawing import STYLE, point
from mltoolkit import LDFM, LSDM, datasets
from mltoolkit.core.types import Array

_TRAINING_ROWS = 600
_DIGIT = 0
_SIDES = {f"with a {_DIGIT}": point(1) | {"marker": "^"}, f"without a {_DIGIT}": point(0)}
_IMAGE_SHAPE = (8, 8)
_TOP_PIXELS = 16


def draw(folder: Path) -> None:
    """Write lsdm_idea.png and ldfm_idea.png."""
    data = datasets.load("digits")
    X, X_test = np.split(data.X, [_TRAINING_ROWS])
    Y, Y_test = np.split(data.Y, [_TRAINING_ROWS])
    with matplotlib.rc_context(STYLE | {"font.size": 9, "axes.titlesize": 9.5}):
        figures = {
            "lsdm_idea": _lsdm(LSDM(random_state=0).fit(X, Y), X_test, Y_test[:, _DIGIT] > 0),
            "ldfm_idea": _ldfm(LDFM().fit(X, Y), X_test),
        }
        for name, figure in figures.items():
            figure.savefig(folder / f"{name}.png", dpi=130)


def _lsdm(model: LSDM, X_test: Array, has_label: Array) -> Figure:
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    left, middle, right = figure.subfigures(1, 3, width_ratios=[1, 1, 1.25], squeeze=False)[0]

    left.suptitle("Keep the β with the largest J")
    axes = left.subplots()
    shades = ["0.2" if beta == model.betas_[_DIGIT] else "0.75" for beta in model.betas]
    axes.bar([f"{beta:g}" for beta in model.betas], model.separability_[_DIGIT], color=shades)
    axes.set(xlabel="β", ylabel="separability J")

    middle.suptitle("The centres at that β")
    centres = model.label_centres(_DIGIT)
    grid = middle.subplots(2, len(centres) // 2, squeeze=False)
    for axes, centre in zip(grid.flat, centres, strict=True):
        _image(axes, centre, vmin=0, vmax=1)
    for axes, (side, look) in zip(grid[:, 0], _SIDES.items(), strict=True):
        axes.set_ylabel(side, color=look["color"])

    right.suptitle("Test rows, described by the centres")
    axes = right.subplots()
    distances = model.label_features(X_test, _DIGIT)[:, : len(centres)]
    nearest = distances.reshape(len(X_test), 2, -1).min(axis=2)
    for (side, look), rows in zip(_SIDES.items(), (has_label, ~has_label), strict=True):
        axes.scatter(*nearest[rows].T, s=14, linewidths=0, alpha=0.8, label=side, **look)
    axes.set(xlabel=f"distance to the nearest centre with a {_DIGIT}", ylabel="to the nearest without")
    axes.legend(loc="lower right")
    return figure


def _ldfm(model: LDFM, X_test: Array) -> Figure:
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[3, 1], squeeze=False)[0]
    top, middle, bottom = left.subfigures(3, 1)

    W = model.components_
    rows, limit = X_test[: len(W)], np.abs(W).max()
    title = "1. W has a row per label (red is positive, blue negative)"
    _strip(top, title, W, cmap="RdBu_r", vmin=-limit, vmax=limit)
    _strip(middle, "2. Test rows", rows, vmin=0, vmax=1)
    decoded = model.decode(model.encode(rows))
    _strip(bottom, "3. The same, encoded as ten numbers and decoded", decoded, vmin=0, vmax=1)

    right.suptitle(f"4. Each pixel's score,\nwith dots on the top {_TOP_PIXELS}")
    axes = right.subplots()
    _image(axes, model.scores_)
    down, across = np.unravel_index(model.order_[:_TOP_PIXELS], _IMAGE_SHAPE)
    axes.scatter(across, down, s=25, edgecolors="white", color=point(1)["color"])
    return figure


def _strip(panel: SubFigure, title: str, rows: Array, **scale: Any) -> None:
    panel.suptitle(title)
    for axes, row in zip(panel.subplots(1, len(rows), squeeze=False).flat, rows, strict=True):
        _image(axes, row, **scale)


def _image(axes: Axes, row: Array, cmap: str = "gray_r", **scale: Any) -> None:
    axes.imshow(row.reshape(_IMAGE_SHAPE), cmap=cmap, **scale)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
