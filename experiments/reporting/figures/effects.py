"""The effect of swept keys: lines along one key, and heat maps over two."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.reporting.effects import Level, Response, numeric, ordered
from experiments.reporting.figures import drawing
from experiments.reporting.figures.drawing import WIDTH, extent, line, pages, point, upright, wrapped
from experiments.reporting.parts import Picture, file_name
from experiments.reporting.wording import higher_is_better, title

_BANDS = 4
"""With more lines than this, bands hide each other, and the spread is drawn as thin bars."""


def effects(responses: list[Response], metrics: list[str], stem: str) -> list[Picture]:
    """A heat map for two keys, and lines for every key that one kind of heat map does not cover."""
    pairs: dict[frozenset[str], list[Response]] = {}
    for response in responses:
        if len(response.keys) == 2:
            pairs.setdefault(frozenset(response.keys), []).append(response)
    pictures: list[Picture] = []
    for its in pairs.values():
        pictures += [picture for name in metrics for picture in _maps(its, name, stem)]
    for key in dict.fromkeys(key for response in responses for key in response.keys):
        kinds = {frozenset(response.keys) for response in responses if key in response.keys}
        if len(kinds) > 1 or not kinds <= pairs.keys():
            pictures += [picture for name in metrics for picture in _lines(responses, key, name, stem)]
    return pictures


def key_name(key: str) -> str:
    key = key.removesuffix("._target_")
    return drawing.symbol(key.removeprefix("algorithm.").removeprefix("protocol."))


def level_text(level: Level) -> str:
    return level if isinstance(level, str) else format(level, ".10g")


def _lines(responses: list[Response], key: str, name: str, stem: str) -> Iterator[Picture]:
    varied = [response for response in responses if key in response.keys]
    rows = [(r.dataset, r.algorithm, x, *its) for r in varied for x, its in r.along(key, name).items()]
    datasets = list(dict.fromkeys(dataset for dataset, *_, mean, _ in rows if not np.isnan(mean)))
    flat = [response for response in responses if not response.keys and response.dataset in datasets]
    if not datasets:
        return
    rows += [(r.dataset, r.algorithm, None, *r.points[()][name]) for r in flat]  # type: ignore[misc]
    data = pd.DataFrame(rows, columns=["dataset", "algorithm", key, "mean", "std"], dtype=object)
    data = data.astype({"mean": float, "std": float})
    levels = ordered(level for response in varied for level in response.levels(key))
    algorithms = list(dict.fromkeys(response.algorithm for response in responses))
    bands = numeric(levels) and data["algorithm"].nunique() <= _BANDS
    caption = f"{title(name)} against {key_name(key)}"
    if (data["std"] > 0).any():
        caption += (
            f": the mean over the splits, with {'a band' if bands else 'a bar'} of ± one standard deviation"
        )
    caption += "."
    if others := dict.fromkeys(key_name(each) for r in varied for each in r.keys if each != key):
        caption += f" Values are averaged over {' and '.join(others)}, wherever that varies too."
    caption += " A level line without markers is an algorithm that was run at one setting." if flat else ""
    caption += " Unfinished or undefined settings leave a gap." if data["mean"].isna().any() else ""
    columns = drawing.columns_for(len(datasets))
    across = WIDTH / columns - 0.55
    extra = 0.0 if numeric(levels) else upright([*map(level_text, levels)], across)
    for page, shown in pages(datasets, columns, drawing.chart_height(columns) + extra):
        figure, all_axes = drawing.charts(shown, key_name(key), title(name), columns)
        figure.set_figheight(figure.get_figheight() * (1 + extra / drawing.chart_height(columns)))
        handles = {}
        for axes, dataset in zip(all_axes, shown, strict=True):
            for algorithm, its in data[data["dataset"] == dataset].groupby("algorithm", sort=False):
                shift = 0.5 * ((algorithms.index(algorithm) + 0.5) / len(algorithms) - 0.5)
                handles[algorithm] = _line(axes, its, levels, algorithms.index(algorithm), bands, shift)
            if numeric(levels):
                drawing.numeric_x(axes, levels, across)  # type: ignore[arg-type]
            else:
                drawing.named_x(axes, [*map(level_text, levels)], across)
                axes.set_xlim(-0.5, len(levels) - 0.5)
        drawing.legend(figure, handles)
        file = f"{stem}_{file_name(key)}_{file_name(name)}{page}"
        yield Picture(file, caption, figure, data[data["dataset"].isin(shown)])


def _line(
    axes: Axes, rows: pd.DataFrame, levels: list[Level], index: int, band: bool, shift: float
) -> object:
    """Texts have no order, so their points are not joined, and are shifted apart."""
    x, mean, std = rows.iloc[:, 2].tolist(), rows["mean"].to_numpy(), rows["std"].to_numpy()
    style = line(index) | {"gid": rows["algorithm"].iloc[0]}
    if x == [None]:
        return axes.axhline(mean[0], **style)
    if not numeric(levels):
        x, style = [levels.index(level) + shift for level in x], style | {"linestyle": "none"}
    if band:
        axes.fill_between(x, mean - std, mean + std, color=style["color"], alpha=0.15, linewidth=0)
    else:
        axes.vlines(x, mean - std, mean + std, color=style["color"], alpha=0.6, linewidth=0.6)
    return axes.plot(x, mean, markersize=3, **style | point(index))[0]


def _maps(responses: list[Response], name: str, stem: str) -> Iterator[Picture]:
    keys = responses[0].keys
    levels = {key: ordered(x for response in responses for x in response.levels(key)) for key in keys}
    across, down = sorted(keys, key=lambda key: len(levels[key]))  # rows need less room than columns
    tables = []
    for response in responses:
        table = np.full((len(levels[down]), len(levels[across])), np.nan)
        for place, values in response.points.items():
            at = dict(zip(response.keys, place, strict=True))
            table[levels[down].index(at[down]), levels[across].index(at[across])] = values[name][0]
        tables += [] if np.isnan(table).all() else [(response, table)]
    rows, heads = [wrapped(level_text(x), 1.5) for x in levels[down]], [*map(level_text, levels[across])]
    left = extent(rows)[0] + 0.35
    columns = max(1, min(len(tables), int(WIDTH // (left + 0.37 * len(heads)))))
    inches = WIDTH / columns - left
    height = min(drawing.HEIGHT, 0.7 + (extent(rows)[1] + 0.04) * len(rows) + upright(heads, inches))
    colours = "cividis" if higher_is_better(name) else "cividis_r"
    caption = f"{title(name)} against {key_name(across)} and {key_name(down)}: the mean over the splits."
    caption += " Lighter is better, and each panel has its own colour scale."
    for page, shown in pages(tables, columns, height):
        figure, all_axes = drawing.panels(len(shown), columns, height)
        data = []
        for axes, (response, table) in zip(all_axes, shown, strict=True):
            drawing.heat_map(axes, table, rows, heads, ".3f", inches, cmap=colours)
            label = wrapped(f"{response.algorithm} on {response.dataset}", 0.9 * inches)
            axes.set(
                title=label, xlabel=wrapped(key_name(across), inches), ylabel=wrapped(key_name(down), height)
            )
            data += [
                (response.dataset, response.algorithm, *at, *its[name])
                for at, its in _in_order(response, keys)
            ]
        file = "_".join([stem, *map(file_name, [*keys, name])]) + page
        yield Picture(
            file, caption, figure, pd.DataFrame(data, columns=["dataset", "algorithm", *keys, "mean", "std"])
        )


def _in_order(response: Response, keys: tuple[str, ...]) -> Iterator[tuple[tuple[Level, ...], Any]]:
    step = 1 if response.keys == keys else -1
    return ((place[::step], values) for place, values in response.points.items())
