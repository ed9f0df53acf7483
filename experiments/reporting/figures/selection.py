"""The selectors' feature curves."""

from collections.abc import Iterator

from experiments.reporting.figures.drawing import chart_height, charts, columns_for, legend, line, pages
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture, file_name
from experiments.reporting.wording import title


def feature_curves(grid: Grid, names: list[str], prefix: str) -> Iterator[Picture]:
    """A figure per metric. The first one's file has the bare name."""
    curves = grid.placed(grid.results.mean_curves)
    names = [name for name in names if (curves["curve"] == f"curve/{name}").any()]
    for name in names:
        its = curves[curves["curve"] == f"curve/{name}"]
        datasets = its["dataset"].unique().tolist()
        columns, suffix = columns_for(len(datasets)), "" if name == names[0] else f"_{file_name(name)}"
        caption = f"{title(name)} of the judging classifier on each selector's top features."
        for page, shown in pages(datasets, columns, chart_height(columns)):
            figure, all_axes = charts(shown, "features kept", title(name), columns)
            handles, reference = {}, {}
            for axes, dataset in zip(all_axes, shown, strict=True):
                for algorithm, curve in its[its["dataset"] == dataset].groupby("algorithm", sort=False):
                    (handles[algorithm],) = axes.plot(
                        curve["step"], curve["value"], **line(grid.algorithms.index(algorithm))
                    )
                    level = grid.mean(grid.cells[dataset, algorithm], f"all_features/{name}")
                    reference["all features, no PCA"] = axes.axhline(
                        level, color="#888888", linestyle=":", linewidth=1, zorder=0
                    )
            legend(figure, handles | reference)
            data = its.loc[its["dataset"].isin(shown), ["dataset", "algorithm", "step", "value"]]
            yield Picture(f"{prefix}curves{suffix}{page}", caption, figure, data)
