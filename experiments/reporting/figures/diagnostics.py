"""What estimators declare about their fits: choices per label, curves by iteration, and images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps

from experiments.reporting.figures.drawing import (
    WIDTH,
    chart_height,
    charts,
    columns_for,
    legend,
    line,
    pages,
    panels,
    symbol,
    wrapped,
)
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture, file_name

_PERCENT_EDGES = (0, 1, 3, 10, 30, 100)


def _caption(grid: Grid, name: str, default: str) -> str:
    declared = (grid.records(setting)[0].declared.captions for *_, setting in grid)
    return next((captions[name] for captions in declared if name in captions), default)


def choices(grid: Grid, prefix: str) -> list[Picture]:
    """For each parameter, a panel per algorithm whose labels chose it."""
    table = grid.placed(grid.results.choices)
    by_name = table.groupby("choice", sort=False)
    return [picture for name, rows in by_name for picture in _choice(grid, str(name), rows, prefix)]


def _choice(grid: Grid, name: str, rows: pd.DataFrame, prefix: str) -> Iterator[Picture]:
    values, algorithms = sorted(rows["value"].unique()), rows["algorithm"].unique().tolist()
    colours, columns = colormaps["cividis"](np.linspace(0, 1, len(values))), min(2, len(algorithms))
    caption = f"{_caption(grid, name, f'The chosen {name}')}, against the label's frequency, over all splits."
    for page, shown in pages(algorithms, columns, chart_height(columns)):
        figure, all_axes = charts(shown, "positive rows, % (choices)", "share of choices", columns)
        handles = {}
        for axes, algorithm in zip(all_axes, shown, strict=True):
            its = rows[rows["algorithm"] == algorithm]
            bins = pd.cut(100 * its["frequency"], _PERCENT_EDGES)
            counts = pd.crosstab(bins, its["value"]).reindex(columns=values, fill_value=0)
            totals = counts.sum(axis=1)
            spans = [f"{span.left}–{span.right}\n({total})" for span, total in totals.items()]
            bottom = np.zeros(len(spans))
            for value, colour in zip(values, colours, strict=True):
                shares = (counts[value] / totals).to_numpy()
                text = f"{symbol(name)} = {value if isinstance(value, str) else format(value, 'g')}"
                handles[text] = axes.bar(spans, shares, bottom=bottom, color=colour, edgecolor="white")
                bottom += shares
            axes.set_ylim(0, 1)
        legend(figure, handles)
        yield Picture(f"{prefix}{file_name(name)}s{page}", caption, figure)


def convergence(grid: Grid, prefix: str) -> Iterator[Picture]:
    """Of the first split: later ones may stop at other iterations, which would bend a mean."""
    names = dict.fromkeys(name for *_, setting in grid for name in grid.records(setting)[0].declared.curves)
    curves = grid.placed(grid.results.curves)
    curves = curves[curves["split"] == curves.groupby("setting")["split"].transform("min")]
    for number, name in enumerate(names):
        its = curves[curves["curve"] == name]
        datasets = its["dataset"].unique().tolist()
        columns, suffix = columns_for(len(datasets)), f"_{file_name(name)}" if number else ""
        caption = f"{_caption(grid, name, f'The {name}')} at each iteration, on the first split."
        for page, shown in pages(datasets, columns, chart_height(columns)):
            figure, all_axes = charts(shown, "iteration", f"{name} / its first value", columns)
            handles = {}
            for axes, dataset in zip(all_axes, shown, strict=True):
                for algorithm, curve in its[its["dataset"] == dataset].groupby("algorithm", sort=False):
                    style: dict[str, Any] = line(grid.algorithms.index(algorithm))
                    relative = curve["value"] / (curve["value"].iloc[0] or 1)
                    (handles[algorithm],) = axes.plot(
                        curve["step"], relative, marker="o" * (len(curve) == 1), **style
                    )
            legend(figure, handles)
            data = its.loc[its["dataset"].isin(shown), ["dataset", "algorithm", "step", "value"]]
            yield Picture(f"{prefix}convergence{suffix}{page}", caption, figure, data)


def examples(grid: Grid, prefix: str) -> list[Picture]:
    """For each data set of images, those of the first algorithm that has any."""
    pictures: dict[str, Picture] = {}
    for dataset, algorithm, setting in grid:
        record = grid.records(setting)[0]
        if record.declared.image_shape and setting.dataset not in pictures:
            rows = record.details["examples"]
            count, first = max(map(len, rows.values())), np.array(next(iter(rows.values())))
            side = min(0.95, WIDTH / count)
            figure, all_axes = panels(len(rows) * count, count, side, side * count)
            for axes in all_axes:
                axes.set(xticks=[], yticks=[], frame_on=False)
            for place, (label, images) in enumerate(rows.items()):
                all_axes[place * count].set_ylabel(wrapped(label, 1.4 * side))
                for axes, pixels in zip(all_axes[place * count :], images, strict=False):
                    image = np.reshape(pixels, record.declared.image_shape)
                    axes.imshow(image, cmap="gray_r", vmin=first.min(), vmax=first.max())
            caption = f"{record.declared.captions.get('examples', 'Examples')}: {algorithm} on {dataset}."
            pictures[setting.dataset] = Picture(prefix + file_name(setting.dataset), caption, figure)
    return list(pictures.values())
