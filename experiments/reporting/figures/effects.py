"""The effect of swept keys: lines along one key, and heat maps over two."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.reporting.figures import drawing
from experiments.reporting.figures.drawing import WIDTH, extent, line, pages, point, upright, wrapped
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Picture, Section, file_name, symbols
from experiments.reporting.responses import Errors, Level, Response, numeric, ordered

_BANDS = 4
"""With more lines than this, bands hide each other, and the spread is drawn as thin bars."""


def effects(
    responses: list[Response], measures: list[Measure], stem: str, errors: Errors | None = None
) -> list[Section]:
    """A section of heat maps for two keys, and one of lines for every key that those do not cover."""
    pairs: dict[frozenset[str], list[Response]] = {}
    for response in responses:
        if len(response.keys) == 2:
            pairs.setdefault(frozenset(response.keys), []).append(response)
    drawn: dict[tuple[str, ...], list[Picture]] = {}
    for its in pairs.values():
        drawn[its[0].keys] = [picture for each in measures for picture in _maps(its, each, stem)]
    for key in dict.fromkeys(key for response in responses for key in response.keys):
        kinds = {frozenset(response.keys) for response in responses if key in response.keys}
        is_mapped = len(kinds) == 1 and kinds <= pairs.keys()
        lined = dict.fromkeys([] if is_mapped else measures, responses)
        if errors and key.startswith("algorithm."):
            lined |= errors
        drawn[key,] = [picture for each, its in lined.items() for picture in _lines(its, key, each, stem)]
    titles = {keys: f"Effect of {' and '.join(map(key_name, keys))}" for keys in drawn}
    return [Section(titles[keys], [*pictures], "figure") for keys, pictures in drawn.items() if pictures]


def key_name(key: str) -> str:
    return symbols(key.removesuffix("._target_").removeprefix("algorithm.").removeprefix("protocol."))


def level_text(level: Level) -> str:
    return level if isinstance(level, str) else format(level, ".10g")


def _lines(responses: list[Response], key: str, measure: Measure, stem: str) -> Iterator[Picture]:
    varied = [response for response in responses if key in response.keys]
    name = measure.name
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
    caption = f"{measure.title} against {key_name(key)}"
    spread = f": the mean over the splits, with a {'band' if bands else 'bar'} of ± one standard deviation"
    caption += f"{spread}." if (data["std"] > 0).any() else "."
    if others := dict.fromkeys(key_name(each) for r in varied for each in r.keys if each != key):
        caption += f" A line averages the values of {' and '.join(others)} that ran all along it."
    caption += f" {measure.meaning}." if measure.meaning else ""
    caption += " A level line is the mean of an algorithm that was run at one setting." if flat else ""
    caption += " Unfinished or undefined settings leave a gap." if data["mean"].isna().any() else ""
    ticks = [] if numeric(levels) else [*map(level_text, levels)]
    charts = drawing.Charts(data[data["dataset"].isin(datasets)], key_name(key), measure.title, ticks=ticks)
    for axes, algorithm, its, entries in charts.lines():
        shift = 0.5 * ((algorithms.index(algorithm) + 0.5) / len(algorithms) - 0.5)
        entries[algorithm] = _line(axes, its, levels, algorithms.index(algorithm), bands, shift)
    for axes, *_ in charts.panels:
        if ticks:
            drawing.named_x(axes, ticks, charts.width)
            axes.set_xlim(-0.5, len(levels) - 0.5)
        else:
            drawing.numeric_x(axes, levels, charts.width)  # type: ignore[arg-type]
    yield from charts.pictures(f"{stem}_{file_name(key)}_{file_name(name)}", caption, tab=measure.title)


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


def _maps(responses: list[Response], measure: Measure, stem: str) -> Iterator[Picture]:
    keys = responses[0].keys
    levels = {key: ordered(x for response in responses for x in response.levels(key)) for key in keys}
    across, down = sorted(keys, key=lambda key: len(levels[key]))  # rows need less room than columns
    tables = []
    for response in responses:
        points = [(*at, *values[measure.name]) for at, values in response.points.items()]
        data = pd.DataFrame(points, columns=[*response.keys, "mean", "std"], dtype=object)
        table = np.full((len(levels[down]), len(levels[across])), np.nan)
        table[data[down].map(levels[down].index), data[across].map(levels[across].index)] = data["mean"]
        data = data.assign(dataset=response.dataset, algorithm=response.algorithm).infer_objects()
        tables += [] if np.isnan(table).all() else [(response, table, data)]
    rows, heads = [wrapped(level_text(x), 1.5) for x in levels[down]], [*map(level_text, levels[across])]
    left = extent(rows)[0] + 0.35 + drawing.BAR
    columns = max(1, min(len(tables), int(WIDTH // (left + 0.37 * len(heads)))))
    inches = WIDTH / columns - left
    tall = max(0.9, (extent(rows)[1] + 0.04) * len(rows))
    height = min(drawing.HEIGHT, 0.7 + tall + upright(heads, inches))
    colours = "cividis" if measure.higher_is_better else "cividis_r"
    caption = f"{measure.title} against {key_name(across)} and {key_name(down)}: the mean over the splits."
    caption += " Lighter is better, and each panel has its own colour scale."
    for page, shown in pages(tables, columns, height):
        figure, all_axes = drawing.panels(len(shown), columns, height)
        for axes, (response, table, _) in zip(all_axes, shown, strict=True):
            bar = drawing.heat_map(axes, table, rows, heads, ".3f", inches, cmap=colours)
            bar.set_label(wrapped(measure.title, tall + 0.3))
            axes.set_title(wrapped(f"{response.algorithm} on {response.dataset}", 0.9 * inches))
            axes.set(xlabel=wrapped(key_name(across), inches), ylabel=wrapped(key_name(down), height))
        data = pd.concat(its for *_, its in shown)[["dataset", "algorithm", *keys, "mean", "std"]]
        name = "_".join([stem, *map(file_name, [*keys, measure.name])]) + page
        yield Picture(name, caption, figure, data, tab=measure.title)
