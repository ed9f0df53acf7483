"""What estimators declare about their fits: choices per label, curves by iteration, and images."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps

from experiments.reporting.figures.drawing import legend, line, panels, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture, file_name

_PERCENT_EDGES = (0, 1, 3, 10, 30, 100)


def _caption(grid: Grid, name: str, default: str) -> str:
    declared = (grid.records(setting)[0].declared.captions for *_, setting in grid)
    return next((captions[name] for captions in declared if name in captions), default)


def _symbol(name: str) -> str:
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name}")
    except KeyError:
        return name


def choices(grid: Grid, prefix: str) -> list[Picture]:
    """For each parameter, a panel per algorithm whose labels chose it."""
    table = grid.placed(grid.results.choices)
    return [_choice(grid, str(name), rows, prefix) for name, rows in table.groupby("choice", sort=False)]


def _choice(grid: Grid, name: str, rows: pd.DataFrame, prefix: str) -> Picture:
    values, by_algorithm = sorted(rows["value"].unique()), rows.groupby("algorithm", sort=False)
    colours = colormaps["cividis"](np.linspace(0, 1, len(values)))
    figure, all_axes = panels(len(by_algorithm), 3, 3.7, 2.8)
    handles = {}
    for axes, (algorithm, its) in zip(all_axes, by_algorithm, strict=True):
        bins = pd.cut(100 * its["frequency"], _PERCENT_EDGES)
        counts = pd.crosstab(bins, its["value"]).reindex(columns=values, fill_value=0)
        totals = counts.sum(axis=1)
        spans = [f"{span.left}–{span.right}\n({total})" for span, total in totals.items()]
        bottom = np.zeros(len(spans))
        for value, colour in zip(values, colours, strict=True):
            shares = (counts[value] / totals).to_numpy()
            text = f"{_symbol(name)} = {value if isinstance(value, str) else format(value, 'g')}"
            handles[text] = axes.bar(spans, shares, bottom=bottom, color=colour, edgecolor="white")
            bottom += shares
        axes.set(
            title=wrapped(str(algorithm)), xlabel="positive rows, % (choices)", ylabel="share of choices"
        )
        axes.set_ylim(0, 1)
    legend(figure, dict(reversed(handles.items())))
    caption = f"{_caption(grid, name, f'The chosen {name}')}, against the label's frequency, over all splits."
    return Picture(f"{prefix}{file_name(name)}s", caption, figure)


def convergence(grid: Grid, prefix: str) -> list[Picture]:
    """Of the first split: later ones may stop at other iterations, which would bend a mean."""
    names = dict.fromkeys(name for *_, setting in grid for name in grid.records(setting)[0].declared.curves)
    curves = grid.placed(grid.results.curves)
    curves = curves[curves["split"] == curves.groupby("setting")["split"].transform("min")]
    pictures: list[Picture] = []
    for name in names:
        by_dataset = curves[curves["curve"] == name].groupby("dataset", sort=False)
        figure, all_axes = panels(len(by_dataset), 4, 2.7, 2.4)
        handles = {}
        for axes, (dataset, rows) in zip(all_axes, by_dataset, strict=True):
            for algorithm, curve in rows.groupby("algorithm", sort=False):
                style: dict[str, Any] = line(grid.algorithms.index(algorithm))
                relative = curve["value"] / (curve["value"].iloc[0] or 1)
                (handles[algorithm],) = axes.plot(
                    curve["step"], relative, marker="o" * (len(curve) == 1), **style
                )
            axes.set(title=wrapped(str(dataset), 26), xlabel="iteration", ylabel=f"{name} / its first value")
        legend(figure, handles)
        caption = f"{_caption(grid, name, f'The {name}')} at each iteration, on the first split."
        suffix = f"_{file_name(name)}" if pictures else ""
        pictures.append(Picture(f"{prefix}convergence{suffix}", caption, figure))
    return pictures


def examples(grid: Grid, prefix: str) -> list[Picture]:
    """For each data set of images, those of the first algorithm that has any."""
    pictures: dict[str, Picture] = {}
    for dataset, algorithm, setting in grid:
        record = grid.records(setting)[0]
        if record.declared.image_shape and setting.dataset not in pictures:
            rows = record.details["examples"]
            count, first = max(map(len, rows.values())), np.array(next(iter(rows.values())))
            figure, all_axes = panels(len(rows) * count, count, 0.95, 0.95)
            for axes in all_axes:
                axes.set(xticks=[], yticks=[], frame_on=False)
            for place, (label, images) in enumerate(rows.items()):
                all_axes[place * count].set_ylabel(label)
                for axes, pixels in zip(all_axes[place * count :], images, strict=False):
                    image = np.reshape(pixels, record.declared.image_shape)
                    axes.imshow(image, cmap="gray_r", vmin=first.min(), vmax=first.max())
            caption = f"{record.declared.captions.get('examples', 'Examples')}: {algorithm} on {dataset}."
            pictures[setting.dataset] = Picture(prefix + file_name(setting.dataset), caption, figure)
    return list(pictures.values())
