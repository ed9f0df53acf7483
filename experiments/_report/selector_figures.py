"""The figures of the LDFM paper, for any selector."""

from collections import defaultdict
from typing import Any

import numpy as np

from experiments._report.drawing import heat_map, legend, line, panels, wrapped
from experiments._report.grid import Grid
from experiments._report.parts import Picture
from experiments._report.tables import higher_is_better, title

_PAPERS_METRICS = ("hamming_loss", "average_precision", "micro_f1")


def papers_metrics(names: list[str]) -> list[str]:
    return [name for name in _PAPERS_METRICS if name in names] or names[:3]


def feature_curves(grid: Grid, names: list[str], prefix: str) -> list[Picture]:
    curves = {(dataset, algorithm): summary.curves() for dataset, algorithm, summary in grid}
    names = [
        name for name in papers_metrics(names) if any(f"curve/{name}" in each for each in curves.values())
    ]
    datasets = list(
        dict.fromkeys(key[0] for key, each in curves.items() if any(f"curve/{n}" in each for n in names))
    )
    if not datasets:
        return []
    figure, all_axes = panels(len(datasets) * len(names), len(names), 3.3, 2.4)
    handles, reference = {}, {}
    for axes, (dataset, name) in zip(all_axes, [(d, n) for d in datasets for n in names], strict=True):
        for index, algorithm in enumerate(grid.algorithms):
            if curve := curves.get((dataset, algorithm), {}).get(f"curve/{name}"):
                (handles[algorithm],) = axes.plot(list(curve), list(curve.values()), **line(index))
                level = grid.cells[dataset, algorithm].mean(f"all_features/{name}")
                reference["all features, no PCA"] = axes.axhline(
                    level, color="#888888", linestyle=":", zorder=0
                )
        axes.set(title=wrapped(dataset), xlabel="features kept", ylabel=title(name))
    legend(figure, handles | reference)
    return [Picture(f"{prefix}curves", "The judging classifier on each selector's top features.", figure)]


def sensitivity(grid: Grid, name: str, prefix: str) -> list[Picture]:
    """A map for every grid over two parameters."""
    maps = {}
    for dataset, algorithm, summary in grid:
        cells = defaultdict(list)
        for point in (
            point for record in summary.records for point in record["details"].get("sensitivity", [])
        ):
            if len(point["setting"]) == 2 and name in point["values"]:
                keys = sorted(point["setting"])
                cells[tuple(str(point["setting"][key]) for key in keys)].append(point["values"][name])
        if cells:
            maps[f"{algorithm} on {dataset}"] = keys, cells
    if not maps:
        return []
    figure, all_axes = panels(len(maps), 2, 5.4, 2.3)
    for axes, (label, (keys, cells)) in zip(all_axes, maps.items(), strict=True):
        columns, rows = (list(dict.fromkeys(key[part] for key in cells)) for part in (0, 1))
        values = [[np.mean(cells.get((column, row), np.nan)) for column in columns] for row in rows]
        heat_map(
            axes, values, rows, columns, ".3f", cmap="cividis" if higher_is_better(name) else "cividis_r"
        )
        axes.set(title=wrapped(label, 60), xlabel=keys[0], ylabel=keys[1])
    caption = f"{title(name)} on the test rows at each setting. Each panel has its own colour scale."
    return [Picture(f"{prefix}sensitivity", caption, figure)]


def convergence(grid: Grid, prefix: str) -> list[Picture]:
    """Of the first split: later ones may stop at other iterations, which would bend a mean."""
    curves = {
        (d, a): s.records[0]["curves"]["objective"]
        for d, a, s in grid
        if "objective" in s.records[0]["curves"]
    }
    datasets = list(dict.fromkeys(dataset for dataset, _ in curves))
    if not curves:
        return []
    figure, all_axes = panels(len(datasets), 4, 2.7, 2.4)
    handles = {}
    for (dataset, algorithm), curve in curves.items():
        axes, values = all_axes[datasets.index(dataset)], np.array(curve["values"])
        style: dict[str, Any] = line(grid.algorithms.index(algorithm)) | (
            {"marker": "o"} if len(values) == 1 else {}
        )
        (handles[algorithm],) = axes.plot(curve["steps"], values / (values[0] or 1), **style)
        axes.set(title=wrapped(dataset, 26), xlabel="iteration", ylabel="objective / its first value")
    legend(figure, handles)
    return [Picture(f"{prefix}convergence", "The objective at each iteration, on the first split.", figure)]


def digit_images(grid: Grid, prefix: str) -> list[Picture]:
    for _, algorithm, summary in grid:
        examples = summary.records[0]["details"].get("examples")
        if examples and summary.entry.data["source"]["name_or_path"] == "digits":
            count = len(examples["original"])
            figure, all_axes = panels(2 * count, count, 0.95, 0.95)
            for axes, pixels in zip(all_axes, [*examples["original"], *examples["decoded"]], strict=True):
                axes.imshow(np.reshape(pixels, (8, 8)), cmap="gray_r", vmin=0, vmax=1)
                axes.set(xticks=[], yticks=[], frame_on=False)
            all_axes[0].set_ylabel("test image")
            all_axes[count].set_ylabel("decoded")
            caption = f"Overlaid digits, and what {algorithm} decodes from their numerical labels."
            return [Picture(f"{prefix}digits", caption, figure)]
    return []
