"""What named variants change: their paired differences from the control."""

from typing import Any

import pandas as pd

from experiments.reporting.figures.drawing import extent, legend, panels, point, wrapped
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import MISSING, Number, Picture, Table, file_name
from experiments.reporting.verdicts import ALPHA, verdicts


def variants_of(grid: Grid, control: str) -> list[str]:
    """The algorithms of another name that extend the control's name, or are made of the same classes."""
    cells = {cell.column: cell for cell in grid.cells.itertuples()}
    name, classes = cells[control].algorithm, _classes(cells[control])
    return [
        column
        for column, cell in cells.items()
        if cell.algorithm.startswith(f"{name}_") or (cell.algorithm != name and _classes(cell) == classes)
    ]


def _classes(cell: Any) -> list[str]:
    """A wrapper alone, such as `Tuned`, does not make two algorithms alike."""
    own = [key for key in cell.parameters if key.startswith("algorithm.") and key.endswith("._target_")]
    return [cell.recipe.get(key.replace("_target_", "class"), cell.parameters[key]) for key in own]


def ablation(grid: Grid, measures: list[Measure], control: str, prefix: str) -> list[Table | Picture]:
    variants, originals = variants_of(grid, control), {grid.datasets[row] for row in grid.originals()}
    found = {}
    for measure in measures if variants else []:
        rows = [
            (dataset, algorithm, verdict.test.difference, verdict.p_value, verdict.outcome)
            for (dataset, algorithm), verdict in verdicts(grid, measure, control).items()
            if algorithm in variants and dataset in originals and verdict.test.n_splits
        ]
        if rows:
            found[measure] = pd.DataFrame(
                rows, columns=["dataset", "algorithm", "difference", "p", "outcome"]
            )
    if not found:
        return []
    cells = [
        [each, *(_change(data[data["algorithm"] == each], grid.digits(4)) for data in found.values())]
        for each in variants
    ]
    caption = (
        f"Each variant minus {control} on the same splits, as the mean over the data sets on which both have "
        "finished. Brackets count the data sets on which it is better / no different / worse, by the "
        f"corrected resampled t-test at α = {ALPHA} with Holm's correction. One split gives no test."
    )
    table = Table(f"{prefix}ablation", caption, ["Variant", *(each.title for each in found)], cells)
    return [table, *(differences(data, each, control, prefix) for each, data in found.items())]


def _change(rows: pd.DataFrame, digits: int) -> str:
    if rows.empty:
        return Number(MISSING)
    counts = [int((rows["outcome"] == outcome).sum()) for outcome in ("better", "tie", "worse")]
    tested = f" ({'/'.join(map(str, counts))})" if any(counts) else ""
    return Number(f"{rows['difference'].mean():+.{digits}f}{tested}")


def differences(data: pd.DataFrame, measure: Measure, control: str, prefix: str) -> Picture:
    """`data` has the `difference` and the `outcome` of each `algorithm` on each `dataset`."""
    variants = data["algorithm"].unique().tolist()
    names = [wrapped(variant, 1.8) for variant in variants]
    figure, (axes,) = panels(1, 1, 0.7 + (extent(names)[1] + 0.1) * len(names))
    rows, count = data["algorithm"].map(variants.index), data["dataset"].nunique()
    heights = rows + 0.5 * ((pd.factorize(data["dataset"])[0] + 0.5) / count - 0.5)
    significant = data["outcome"].isin(["better", "worse"])
    handles: dict[str, object] = {}
    colour = point(0)["color"]
    for label, which, fill in (("", significant, colour), ("not ", ~significant, "none")):
        if which.any():
            style = {"s": 12, "facecolors": fill, "edgecolors": colour, "linewidths": 0.7}
            dots = axes.scatter(data["difference"][which], heights[which], **style)
            handles[f"a data set, {label}significant"] = dots
    means = data.groupby("algorithm", sort=False)["difference"].mean()
    (handles["mean"],) = axes.plot(means, range(len(names)), "|", color="black", markersize=11, gid="mean")
    axes.axvline(0, color="#888888", linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.locator_params(axis="x", nbins=5)
    axes.set(
        ylim=(len(names) - 0.5, -0.5), xlabel=wrapped(f"{measure.title}, difference from {control}", 2.8)
    )
    legend(figure, handles)
    caption = (
        f"{measure.title} of each variant minus that of {control}, over the same splits. A dot is a "
        f"data set. It is filled if the corrected resampled t-test finds a difference at α = {ALPHA}, after "
        f"Holm's correction over all comparisons with {control} on that data set."
    )
    return Picture(f"{prefix}ablation_{file_name(measure.name)}", caption, figure, data, tab=measure.title)
