"""The selectors' feature curves, and the curves by iteration that estimators declare."""

from collections.abc import Iterator

from experiments.reporting.figures.diagnostics import declared_caption
from experiments.reporting.figures.drawing import Charts, line
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.parts import Picture, file_name

_DRAWN = ["dataset", "algorithm", "step", "value"]


def feature_curves(grid: Grid, measures: list[Measure], prefix: str) -> Iterator[Picture]:
    """A figure per metric. The first one's file has the bare name."""
    curves = dict(list(grid.placed(grid.frames.mean_curves).groupby("curve")))
    for number, (name, title, _) in enumerate(each for each in measures if f"curve/{each.name}" in curves):
        rows = curves[f"curve/{name}"]
        charts = Charts(rows[_DRAWN], "features kept", title)
        for axes, algorithm, its, entries in charts.lines():
            style = line(grid.algorithms.index(algorithm))
            (entries[algorithm],) = axes.plot(its["step"], its["value"], **style)
        for axes, _, its, entries in charts.lines():
            level = grid.mean(rows.at[its.index[0], "setting"], f"all_features/{name}")
            entries["all features, no PCA"] = axes.axhline(level, color="#888888", ls=":", lw=1, zorder=0)
        caption = f"{title} of the judging classifier on each selector's top features."
        yield from charts.pictures(f"{prefix}curves" + f"_{file_name(name)}" * bool(number), caption)


def convergence(grid: Grid, prefix: str) -> Iterator[Picture]:
    """Of the first split: later ones may stop at other iterations, which would bend a mean."""
    names = dict.fromkeys(name for splits in grid.details.values() for name in splits["own_curves"].iloc[0])
    curves = grid.placed(grid.frames.curves)
    curves = curves[curves["split"] == curves.groupby("setting")["split"].transform("min")]
    for number, name in enumerate(names):
        charts = Charts(curves.loc[curves["curve"] == name, _DRAWN], "iteration", f"{name} / its first value")
        for axes, algorithm, its, entries in charts.lines():
            style = line(grid.algorithms.index(algorithm)) | {"marker": "o" * (len(its) == 1)}
            (entries[algorithm],) = axes.plot(
                its["step"], its["value"] / (its["value"].iloc[0] or 1), **style
            )
        caption = f"{declared_caption(grid, name, f'The {name}')} at each iteration, on the first split."
        yield from charts.pictures(f"{prefix}convergence" + f"_{file_name(name)}" * bool(number), caption)
