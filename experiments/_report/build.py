"""A sweep's report: which tables and figures, in which order."""

from pathlib import Path

import matplotlib

from experiments._cli import unknown
from experiments._manifest import folder_name
from experiments._report import (
    classifier_figures,
    formats,
    rank_figures,
    selector_figures,
    selector_tables,
    tables,
)
from experiments._report.drawing import STYLE
from experiments._report.grid import CURVE_MEAN, Grid, by_condition, read_summaries
from experiments._report.page import write_report
from experiments._report.parts import Picture, Section
from experiments._report.significance import significance


def build_report(
    output_dir: Path, sweeps: list[str], metrics: list[str] | None = None, control: str | None = None
) -> Path:
    """Write the report of one or more sweeps, and return its page."""
    summaries, metrics = read_summaries(output_dir, sweeps, metrics)
    whole, grids = Grid.of(summaries), by_condition(summaries)
    labels = {label for grid in grids.values() for label in grid.algorithms}
    if control is not None and control not in labels:
        raise unknown("control", control, labels)
    title = " + ".join(sweeps)
    sections = [
        Section("What is missing", [*tables.gaps(whole)]),
        Section("Data and settings", [tables.characteristics(whole), tables.settings(whole)]),
    ]
    with matplotlib.rc_context(STYLE):
        for number, (condition, grid) in enumerate(grids.items(), start=1):
            for section in _sections(grid, metrics, control, f"{number}_" if len(grids) > 1 else ""):
                sections.append(Section(f"{section.title} {condition}".strip(), section.parts))
                for part in section.parts:
                    if condition and not isinstance(part, str):  # a table's file is read without the page
                        part.caption += f" {condition}"
        page = write_report(title, sections, output_dir / "reports" / "+".join(map(folder_name, sweeps)))
    (page.parent / "tables" / "means.csv").write_text(formats.comma_separated(tables.means(whole)), "utf-8")
    return page


def _sections(grid: Grid, metrics: list[str], control: str | None, prefix: str) -> list[Section]:
    # With curves, selectors are compared along them: at the top 100 they often keep the same features.
    along = [
        CURVE_MEAN + name for name in metrics if all(CURVE_MEAN + name in each.values for *_, each in grid)
    ]
    compared = along if along and any(True for _ in grid) else metrics
    results = Section("Results")
    for name in dict.fromkeys([*compared, *metrics]):
        results.parts += [tables.results(grid, name, prefix), *tables.against_the_paper(grid, name, prefix)]
    column = grid.algorithms.index(control) if control in grid.algorithms else 0
    ranking = Section("Significance and ranks", significance(grid, compared, column, prefix))
    if len(grid.algorithms) > 1:
        figure = rank_figures.rank_maps(
            {tables.title(n): tables.ranks(grid, n) for n in compared}, grid.datasets, grid.algorithms
        )
        ranking.parts.append(Picture(f"{prefix}ranks", "The rank on each data set; 1 is best.", figure))
    behaviour = [
        *classifier_figures.chosen_betas(grid, prefix),
        *classifier_figures.accuracy_and_time(grid, compared[0], prefix),
    ]
    selection = Section("Feature selection")
    selection.parts += [
        *selector_figures.feature_curves(grid, metrics, prefix),
        *selector_tables.reconstruction(grid, prefix),
        *selector_figures.digit_images(grid, prefix),
        *selector_tables.missing_labels(grid, selector_figures.papers_metrics(metrics), prefix),
        *selector_figures.sensitivity(grid, metrics[0], prefix),
        *selector_figures.convergence(grid, prefix),
    ]
    return [selection, results, ranking, Section("Behaviour", [*behaviour])]
