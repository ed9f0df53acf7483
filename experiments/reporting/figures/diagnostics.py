"""What the fits recorded: feature curves, curves by iteration, choices per label, and images."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import colormaps

from experiments.reporting.figures.drawing import WIDTH, Charts, line, panels, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Picture, file_name, series_name, symbols

_DRAWN = ["dataset", "algorithm", "step", "value"]
_PERCENT_EDGES = (0, 1, 3, 10, 30, 100)


def feature_curves(grid: Grid, measures: list[Measure], prefix: str) -> Iterator[Picture]:
    curves = dict(list(grid.placed(grid.frames.mean_curves).groupby("curve")))
    for number, (name, title, *_) in enumerate(each for each in measures if f"curve/{each.name}" in curves):
        rows = curves[f"curve/{name}"]
        charts = Charts(rows[_DRAWN], "features kept", title)
        for axes, algorithm, its, entries in charts.lines():
            style = line(grid.algorithms.index(algorithm))
            (entries[algorithm],) = axes.plot(its["step"], its["value"], **style)
        for axes, _, its, entries in charts.lines():
            level = grid.mean(rows.at[its.index[0], "setting"], f"all_features/{name}")
            entries["all features, no PCA"] = axes.axhline(level, color="#888888", ls=":", lw=1, zorder=0)
        caption = f"{title} of the judging classifier on each selector's top features."
        yield from charts.pictures(series_name(f"{prefix}curves", name, number), caption, tab=title)


def convergence(grid: Grid, prefix: str) -> Iterator[Picture]:
    """Of the first split: later ones may stop at other iterations, which would bend a mean."""
    names = dict.fromkeys(name for splits in grid.details.values() for name in splits["own_curves"].iloc[0])
    curves = grid.placed(grid.frames.curves)
    curves = curves[curves["split"] == curves.groupby("setting")["split"].transform("min")]
    for number, name in enumerate(names):
        charts = Charts(curves.loc[curves["curve"] == name, _DRAWN], "iteration", f"{name} / its first value")
        for axes, algorithm, its, entries in charts.lines():
            style, first = line(grid.algorithms.index(algorithm)), its["value"].iloc[0] or 1
            style["marker"] = "o" * (len(its) == 1)
            (entries[algorithm],) = axes.plot(its["step"], its["value"] / first, **style)
        caption = f"{grid.caption(name, f'The {name}')} at each iteration, on the first split."
        yield from charts.pictures(series_name(f"{prefix}convergence", name, number), caption)


def choices(grid: Grid, prefix: str) -> Iterator[Picture]:
    """For each parameter, a panel per algorithm whose labels chose it."""
    for name, rows in grid.placed(grid.frames.choices).groupby("choice", sort=False):
        values = sorted(rows["value"].unique())
        colours = dict(zip(values, colormaps["cividis"](np.linspace(0, 1, len(values))), strict=True))
        charts = Charts(rows, "positive rows, % (choices)", "share of choices", by="algorithm")
        for axes, its, entries in charts.panels:
            bins = pd.cut(100 * its["frequency"], _PERCENT_EDGES)
            counts = pd.crosstab(bins, its["value"])
            spans = [f"{span.left}–{span.right}\n({total})" for span, total in counts.sum(axis=1).items()]
            shares = counts.div(counts.sum(axis=1), axis=0)
            below = shares.cumsum(axis=1) - shares
            for value in shares:
                text = f"{symbols(name)} = {value if isinstance(value, str) else format(value, 'g')}"
                entries[text] = axes.bar(spans, shares[value], 0.8, below[value], fc=colours[value], ec="w")
            axes.set_ylim(0, 1)
        caption = grid.caption(name, f"The chosen {name}")
        caption += ", against the label's frequency, over all splits."
        yield from charts.pictures(f"{prefix}{file_name(name)}s", caption, data=None)


def examples(grid: Grid, prefix: str) -> list[Picture]:
    """For each data set of images, those of the first algorithm that has any."""
    pictures: dict[str, Picture] = {}
    for cell in grid:
        split = grid.details[cell.Index].iloc[0]
        if split["image_shape"] and cell.dataset not in pictures:
            rows = split["details"]["examples"]
            count, first = max(map(len, rows.values())), np.array(next(iter(rows.values())))
            side = min(0.95, WIDTH / count)
            figure, all_axes = panels(len(rows) * count, count, side, side * count)
            for axes in all_axes:
                axes.set(xticks=[], yticks=[], frame_on=False)
            for place, (label, images) in enumerate(rows.items()):
                all_axes[place * count].set_ylabel(wrapped(label, 1.4 * side))
                for axes, pixels in zip(all_axes[place * count :], images, strict=False):
                    image = np.reshape(pixels, split["image_shape"])
                    axes.imshow(image, cmap="gray_r", vmin=first.min(), vmax=first.max())
            caption = f"{split['captions'].get('examples', 'Examples')}: {cell.column} on {cell.row}."
            pictures[cell.dataset] = Picture(prefix + file_name(cell.dataset), caption, figure)
    return list(pictures.values())
