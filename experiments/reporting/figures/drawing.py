"""The look that all figures share."""

import math
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

STYLE: Any = {
    "text.parse_math": False,  # a $ in a name is text
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}
# The palette of Okabe and Ito, for colour-blind readers. Dashes and markers repeat what it says.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9"]
_DASHES = ["-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)), (0, (6, 1))]
_MARKERS = "osD^vPX*"


def line(index: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "linewidth": 1.3,
    }


def point(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def wrapped(text: str, width: int = 32) -> str:
    return textwrap.fill(text, width)


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(columns * width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """To the right, outside the panels, however long the names are."""
    labels = [wrapped(label) for label in handles]
    figure.legend(list(handles.values()), labels, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=3)


def logarithmic_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 1000 * low else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def heat_map(axes: Axes, values: Any, rows: list[str], columns: list[str], style: str, **scale: Any) -> None:
    """Each cell shows its number, so the colour only repeats it."""
    image = axes.imshow(values, aspect="auto", **scale)
    for i, row in enumerate(values):
        for j, value in enumerate(row):
            red, green, blue, _ = image.cmap(image.norm(value))
            dark = not math.isnan(value) and 0.3 * red + 0.59 * green + 0.11 * blue < 0.5
            text = "–" if math.isnan(value) else format(value, style)
            axes.text(j, i, text, ha="center", va="center", fontsize=7.5, color="white" if dark else "black")
    slanted: Any = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if max(map(len, columns)) > 4 else {}
    )
    axes.set_xticks(range(len(columns)), columns, **slanted)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
