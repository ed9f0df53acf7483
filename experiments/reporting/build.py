"""A sweep's report: which tables and figures, in which order."""

from pathlib import Path

import matplotlib

from experiments.config.cli import unknown
from experiments.reporting import captions, studies
from experiments.reporting.figures import diagnostics, selection
from experiments.reporting.figures.drawing import STYLE
from experiments.reporting.figures.ranks import rank_maps
from experiments.reporting.figures.times import accuracy_and_time
from experiments.reporting.grid import Grid, by_condition
from experiments.reporting.looks import Look, aliases, columns_named
from experiments.reporting.papers import published
from experiments.reporting.parts import Section
from experiments.reporting.pooling import pooled
from experiments.reporting.tables import overview
from experiments.reporting.tables.diagnostics import errors, missing_labels
from experiments.reporting.tables.effects import ablation
from experiments.reporting.tables.findings import findings
from experiments.reporting.tables.results import against_the_paper, ranks, results
from experiments.reporting.tables.significance import on_each_data_set, significance
from experiments.reporting.tables.times import run_times
from experiments.reporting.tables.tuning import chosen_values
from experiments.reporting.writers.page import write_report
from experiments.store.manifests import folder_name
from experiments.store.table import Results
from mltoolkit.evaluation.table import CURVE_MEAN

_SIDE_BY_SIDE = 3


def build_report(
    output_dir: Path,
    sweeps: list[str],
    metrics: list[str] | None = None,
    control: str | None = None,
    look: Look | None = None,
) -> Path:
    """Write the report of one or more sweeps, and return its page."""
    found = Results.of_sweeps(output_dir, sweeps, metrics)
    whole, grids = (look or Look()).applied(Grid(found), by_condition(found))
    controls = _controls(grids, control)
    opening: list[Section] = []
    sections = [
        Section("What is missing", [*overview.gaps(Grid(found))]),
        Section(
            "Data and settings",
            [overview.characteristics(Grid(pooled(whole.results))), overview.settings(whole)],
        ),
    ]
    with matplotlib.rc_context(STYLE):
        for number, (condition, grid) in enumerate(grids.items(), start=1):
            prefix = f"{number}_" if len(grids) > 1 else ""
            along = studies.along_a_key(grid, _compared(grid), prefix) if control is None else []
            grid.ranked = not along
            answer = Section("What was found", [*(along or findings(grid, _compared(grid), prefix))])
            opening.append(_standing_alone(answer, grid, condition))
            for section in _sections(grid, controls[condition], prefix, output_dir):
                sections.append(_standing_alone(section, grid, condition))
        joined = Grid(pooled(whole.results))
        effects = studies.swept_keys(
            joined.results, list(dict.fromkeys([*_compared(joined), *found.metrics]))
        )
        opening.append(_standing_alone(effects, joined, ""))
        sections.append(Section("Tuning", [*chosen_values(whole)]))
        folder = output_dir / "reports" / "+".join(map(folder_name, sweeps))
        return write_report(" + ".join(sweeps), opening + sections, folder, overview.means(Grid(found)))


def _controls(grids: dict[str, Grid], name: str | None) -> dict[str, str]:
    """By condition: the column that `name` means, or else the first."""
    found = {condition: columns_named(grid, name) if name else [] for condition, grid in grids.items()}
    if name is not None and not any(found.values()):
        known = {each for grid in grids.values() for s in grid.cells.values() for each in aliases(grid, s)}
        raise unknown("control", name, known)
    if len(several := max(found.values(), key=len)) > 1:
        raise ValueError(f"control={name} could be any of {', '.join(several)}; name one of these")
    return {condition: (found[condition] or grid.algorithms)[0] for condition, grid in grids.items()}


def _standing_alone(section: Section, grid: Grid, condition: str) -> Section:
    """A table's or a figure's file is read without the page."""
    for part in section.parts:
        if not isinstance(part, str):
            part.caption = f"{part.caption} {condition}".strip()
            captions.complete(part, grid)
    return Section(f"{section.title} {condition}".strip(), section.parts)


def _compared(grid: Grid) -> list[str]:
    """With curves, selectors are compared along them: at the top 100 they often keep the same features."""
    settings = grid.results.measured.groupby("metric")["setting"].nunique()
    along = [CURVE_MEAN + name for name in grid.results.metrics]
    return [name for name in along if settings.get(name) == settings.max()] or grid.results.metrics


def _sections(grid: Grid, control: str | None, prefix: str, output_dir: Path) -> list[Section]:
    metrics, compared = grid.results.metrics, _compared(grid)
    control = control if grid.ranked else None
    means = Section("Results", [*overview.pooling(grid)])
    for name in dict.fromkeys([*compared, *metrics]):
        means.parts += [results(grid, name, prefix, control), *against_the_paper(grid, name, prefix)]
    column = grid.algorithms.index(control) if control in grid.algorithms else 0
    ranking = Section(
        "Significance and ranks", significance(grid, compared, column, prefix) if grid.ranked else []
    )
    if len(grid.algorithms) > 1 and grid.ranked:
        ranking.parts += on_each_data_set(grid, compared, grid.algorithms[column], prefix)
        by_metric = {name: ranks(grid, name) for name in compared}
        ranking.parts += rank_maps(by_metric, grid.datasets, grid.algorithms, prefix)
    variants = Section("Ablation", [*ablation(grid, compared, control, prefix)] if control else [])
    few = published.for_selectors(metrics) or metrics[:_SIDE_BY_SIDE]
    selecting = Section("Feature selection")
    selecting.parts += [
        *selection.feature_curves(grid, few, prefix),
        *missing_labels(grid, few, prefix),
    ]
    behaviour = Section("Behaviour")
    behaviour.parts += [
        *diagnostics.choices(grid, prefix),
        *errors(grid, prefix),
        *diagnostics.examples(grid, prefix),
        *diagnostics.convergence(grid, prefix),
        *run_times(grid, prefix),
        *accuracy_and_time(grid, compared[0], prefix),
    ]
    labels = studies.labels(grid, output_dir, prefix)
    return [variants, studies.sensitivity(grid, prefix), selecting, means, ranking, labels, behaviour]
