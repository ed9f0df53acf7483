"""The look that all figures share."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from experiments.reporting.parts import Picture

Item = TypeVar("Item")

WIDTH = 4.75
"""In inches. The text of LaTeX's `article` is 345 pt wide, so a figure goes in unscaled."""
HEIGHT = 6.0
"""What the panels may take of its page, which leaves room for the legend and a caption."""
POINTS = 7
CHARACTER = 0.06
"""The usual width of one at that size, in inches."""
LINE = 0.125
BAR = 0.65
"""The width of a colour bar with its numbers and its label."""

STYLE: Any = {
    "text.parse_math": False,  # a $ in a name is text
    "text.usetex": False,
    "font.size": POINTS,
    "axes.titlesize": POINTS + 1,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "figure.labelsize": POINTS + 1,
    "text.hinting": "none",  # so that text is as wide in a PNG as in a PDF
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}
# The palette of Okabe and Ito, for colour-blind readers, and two more. Dashes and markers repeat it.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9", "#7B3294", "#8C510A"]
_DASHES = ["-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)), (0, (6, 1))]
_MARKERS = "osD^vPX*"


def line(index: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "linewidth": 1.0,
    }


def point(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def wrapped(text: str, inches: float = WIDTH / 2) -> str:
    return textwrap.fill(text, max(8, int(inches / CHARACTER)))


def extent(texts: Sequence[str]) -> tuple[float, float]:
    """The width and the height, in inches, that any of some texts needs."""
    lines = [text.split("\n") for text in texts]
    return CHARACTER * max(len(row) for rows in lines for row in rows), LINE * max(map(len, lines))


def pages(items: Sequence[Item], columns: int, height: float) -> Iterator[tuple[str, Sequence[Item]]]:
    """Panels that overflow a page continue in another file. Yields its suffix and its panels."""
    size = columns * max(1, int(HEIGHT // height))
    for page, start in enumerate(range(0, len(items), size), start=1):
        yield f"_page{page}" if start else "", items[start : start + size]


def panels(count: int, columns: int, height: float, width: float = WIDTH) -> tuple[Figure, list[Axes]]:
    """`height` is that of a row, and `width` that of the whole."""
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


class _Entries(dict[str, Any]):
    """A legend's handles. A line with no points in one panel leaves the entry of another panel in place."""

    def __setitem__(self, label: str, handle: Any) -> None:
        if label not in self or _is_drawn(handle):
            super().__setitem__(label, handle)


class Charts:
    """A titled panel for each value of the column `by`. `ticks` are names that stand along x."""

    def __init__(
        self, data: pd.DataFrame, x: str, y: str, by: str = "dataset", ticks: Sequence[str] = ()
    ) -> None:
        titles = data[by].unique().tolist()
        self.columns = columns = max(1, min(len(titles), 2 if len(titles) == 4 or by != "dataset" else 3))
        self.width, height = WIDTH / columns - 0.55, {1: 2.6, 2: 1.9}.get(columns, 1.5)
        tall = height + (upright(ticks, self.width) if ticks else 0)
        self.panels: list[tuple[Axes, pd.DataFrame, dict[str, Any]]] = []
        """Each with its rows of the data, and the entries of its page's legend."""
        self._pages = []
        for page, shown in pages(titles, columns, tall):
            (figure, all_axes), entries = panels(len(shown), columns, tall), _Entries()
            self._pages.append((page, figure, data[data[by].isin(shown)], entries))
            for place, (axes, title) in enumerate(zip(all_axes, shown, strict=True)):
                self.panels.append((axes, data[data[by] == title], entries))
                axes.set_title(wrapped(title, 0.7 * WIDTH / columns))
                axes.yaxis.set_major_locator(MaxNLocator(4))
                if place % columns == 0:
                    axes.set_ylabel(wrapped(y, height - 0.3))
                if place >= len(shown) - columns:
                    axes.set_xlabel(wrapped(x, 0.8 * WIDTH / columns))

    def lines(self) -> Iterator[tuple[Axes, str, pd.DataFrame, dict[str, Any]]]:
        """`panels`, with the rows of one algorithm at a time."""
        for axes, rows, entries in self.panels:
            yield from ((axes, name, its, entries) for name, its in rows.groupby("algorithm", sort=False))

    def pictures(self, name: str, caption: str, **fields: Any) -> Iterator[Picture]:
        for page, figure, data, entries in self._pages:
            legend(figure, entries)
            yield Picture(name + page, caption, figure, **{"data": data} | fields)


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """Below the panels, in as many columns as fit. The figure grows by its height."""
    handles = {label: its for label, its in handles.items() if _is_drawn(its)}
    labels = [wrapped(label, WIDTH - 1) for label in handles]
    shown = {"loc": "outside lower center", "handlelength": 2.8, "columnspacing": 1.2, "borderpad": 0.5}
    for columns in range(min(len(labels), 6), 0, -1):
        made = figure.legend(list(handles.values()), labels, ncols=columns, **shown)  # type: ignore[call-overload]
        width, height = made.get_window_extent().size / figure.dpi
        if width < WIDTH - 0.1 or columns == 1:
            figure.set_figheight(figure.get_figheight() + height + 0.08)
            return
        made.remove()


def _is_drawn(handle: Any) -> bool:
    return not isinstance(handle, Line2D) or bool(np.isfinite(np.asarray(handle.get_ydata(), float)).any())


def spans_decades(values: Sequence[float]) -> bool:
    """Whether sorted values are spread more evenly by a log axis. A zero may lead them."""
    positive = np.array([value for value in values if value > 0], float)
    if values[0] < 0 or len(positive) < 3 or positive[-1] < 8 * positive[0]:
        return False
    linear, logarithmic = (np.diff(each).max() / np.ptp(each) for each in (positive, np.log(positive)))
    return bool(logarithmic < linear)


def numeric_x(axes: Axes, values: Sequence[float], inches: float) -> None:
    """The scale that suits sorted values, with ticks at those of them whose numbers do not collide."""
    if spans_decades(values):
        zero = {"value": "symlog", "linthresh": values[1], "linscale": 0.6}
        axes.set_xscale(**(zero if values[0] == 0 else {"value": "log"}))  # type: ignore[arg-type]
    scale = axes.xaxis.get_transform()
    places = scale.transform(np.array(values, float)).ravel()
    span = np.ptp(places) or 1.0
    axes.set_xlim(*scale.inverted().transform(places[[0, -1]] + span * np.array([-0.06, 0.06])).ravel())
    texts = [format(value, ".10g" if value == float(f"{value:.6g}") else ".4g") for value in values]
    places = inches * places / span / 1.12
    ticks: list[int] = []
    for i in [0, *range(len(values) - 1, 0, -1)]:  # the two ends come first
        if all(abs(places[i] - places[j]) > (len(texts[i] + texts[j]) + 1) * CHARACTER / 2 for j in ticks):
            ticks.append(i)
    axes.set_xticks([values[i] for i in sorted(ticks)], [texts[i] for i in sorted(ticks)])
    axes.xaxis.set_minor_locator(NullLocator())


def named_x(axes: Axes, names: Sequence[str], inches: float) -> None:
    """Names stand upright if they do not fit side by side."""
    texts = [wrapped(name, 1.5) for name in names]
    axes.set_xticks(range(len(texts)), texts, rotation=90 if upright(names, inches) else 0)


def upright(names: Sequence[str], inches: float) -> float:
    """The height that `named_x` takes beyond that of one line."""
    width, _ = extent([wrapped(name, 1.5) for name in names])
    return width if (width + 0.02) * len(names) > inches else 0.0


def logarithmic_x(axes: Axes, sparse: bool = False) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    subs: Sequence[int] = (1,) if high > 1000 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    if sparse:
        subs = (1,) if high > 100 * low else (1, 3)
    axes.xaxis.set_major_locator(LogLocator(subs=tuple(subs)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def heat_map(
    axes: Axes, values: Any, rows: list[str], columns: list[str], style: str, inches: float, **scale: Any
) -> Colorbar:
    """Each cell shows its number if that fits in `inches` across. The colour bar takes `BAR` more."""
    image = axes.imshow(values, aspect="auto", **scale)
    texts = [["–" if math.isnan(value) else format(value, style) for value in row] for row in values]
    if extent([text for row in texts for text in row])[0] * len(columns) <= inches:
        for (i, j), value in np.ndenumerate(values):
            red, green, blue, _ = image.cmap(image.norm(value))
            dark = not math.isnan(value) and 0.3 * red + 0.59 * green + 0.11 * blue < 0.5
            axes.text(j, i, texts[i][j], ha="center", va="center", color="white" if dark else "black")
    named_x(axes, columns, inches)
    every = math.ceil(len(columns) * LINE / inches)
    for place, label in enumerate(axes.get_xticklabels()):
        label.set_visible(place % every == 0)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    beside = axes.inset_axes((1 + 0.06 / inches, 0, 0.08 / inches, 1))
    bar = axes.figure.colorbar(image, cax=beside, ticks=MaxNLocator(4))
    beside.spines[:].set_visible(False)
    return bar
