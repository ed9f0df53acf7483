"""The figures of the selectors' protocols: feature curves, and sensitivity to two parameters."""

import pandas as pd

from experiments.reporting.figures.drawing import heat_map, legend, line, panels, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture
from experiments.reporting.wording import higher_is_better, title


def feature_curves(grid: Grid, names: list[str], prefix: str) -> list[Picture]:
    curves = grid.placed(grid.results.mean_curves)
    names = [name for name in names if (curves["curve"] == f"curve/{name}").any()]
    curves = curves[curves["curve"].isin([f"curve/{name}" for name in names])]
    if curves.empty:
        return []
    places = [(dataset, name) for dataset in curves["dataset"].unique() for name in names]
    figure, all_axes = panels(len(places), len(names), 3.3, 2.4)
    handles, reference = {}, {}
    for axes, (dataset, name) in zip(all_axes, places, strict=True):
        rows = curves[(curves["dataset"] == dataset) & (curves["curve"] == f"curve/{name}")]
        for algorithm, curve in rows.groupby("algorithm", sort=False):
            (handles[algorithm],) = axes.plot(
                curve["step"], curve["value"], **line(grid.algorithms.index(algorithm))
            )
            level = grid.mean(grid.cells[dataset, algorithm], f"all_features/{name}")
            reference["all features, no PCA"] = axes.axhline(level, color="#888888", linestyle=":", zorder=0)
        axes.set(title=wrapped(dataset), xlabel="features kept", ylabel=title(name))
    legend(figure, handles | reference)
    return [Picture(f"{prefix}curves", "The judging classifier on each selector's top features.", figure)]


def sensitivity(grid: Grid, name: str, prefix: str) -> list[Picture]:
    """A map for every grid over two parameters."""
    maps = {}
    for dataset, algorithm, setting in grid:
        points = [
            point for record in grid.records(setting) for point in record.details.get("sensitivity", [])
        ]
        if points and len(points[0]["setting"]) == 2 and name in points[0]["values"]:
            across, down = sorted(points[0]["setting"])
            places = [[str(point["setting"][key]) for point in points] for key in (down, across)]
            values = pd.Series([point["values"][name] for point in points], pd.MultiIndex.from_arrays(places))
            means = values.groupby(level=[0, 1]).mean().unstack()
            table = means.reindex(index=[*dict.fromkeys(places[0])], columns=[*dict.fromkeys(places[1])])
            maps[f"{algorithm} on {dataset}"] = table.rename_axis(index=down, columns=across)
    if not maps:
        return []
    figure, all_axes = panels(len(maps), 2, 5.4, 2.3)
    colours = "cividis" if higher_is_better(name) else "cividis_r"
    for axes, (label, table) in zip(all_axes, maps.items(), strict=True):
        heat_map(axes, table.to_numpy(), list(table.index), list(table.columns), ".3f", cmap=colours)
        axes.set(title=wrapped(label, 60), xlabel=table.columns.name, ylabel=table.index.name)
    caption = f"{title(name)} on the test rows at each setting. Each panel has its own colour scale."
    return [Picture(f"{prefix}sensitivity", caption, figure)]
