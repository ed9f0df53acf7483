"""A sweep's report: which tables and figures, in which order."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import matplotlib

from experiments.naming.names import outdated_notices
from experiments.reporting.captions import standing_alone
from experiments.reporting.figures.diagnostics import choices, convergence, examples, feature_curves
from experiments.reporting.figures.drawing import STYLE
from experiments.reporting.figures.effects import effects
from experiments.reporting.figures.ranks import rank_maps
from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure, measure, measures
from experiments.reporting.papers import published
from experiments.reporting.parts import Picture, Section
from experiments.reporting.pooling import pooled
from experiments.reporting.presentation import Presentation, controls
from experiments.reporting.responses import sensitivities, swept, swept_errors
from experiments.reporting.sections import overview
from experiments.reporting.sections.ablation import ablation
from experiments.reporting.sections.beside_papers import against_the_paper, errors, missing_labels
from experiments.reporting.sections.findings import findings
from experiments.reporting.sections.per_label import by_label
from experiments.reporting.sections.ranks_by_level import ranks_by_level
from experiments.reporting.sections.results import results, stacked
from experiments.reporting.sections.significance import on_each_data_set, significance
from experiments.reporting.sections.times import accuracy_and_time, run_times
from experiments.reporting.sections.tuning import chosen_values
from experiments.reporting.writers.page import write_report
from experiments.store.frames import read_sweeps, report_folder
from mltoolkit.evaluation.table import CURVE_MEAN

_FEW = 3
"""How many metrics get feature curves, if none is among those by which the papers judge selectors."""


def build_report(
    output_dir: Path,
    sweeps: list[str],
    metrics: list[str] | None = None,
    control: str | None = None,
    presentation: Presentation | None = None,
    reuse_stale: bool = False,
    *,
    only: Collection[str] | None = None,
    command: str = "",
    all_files: bool = False,
) -> Path:
    """Write the report of some sweeps, or `only` of one command's settings in them, and return its page."""
    frames = read_sweeps(output_dir, sweeps, metrics, reuse_stale, only)
    for notice in outdated_notices(frames):
        logging.getLogger(__name__).warning("%s", notice)
    presentation = presentation or Presentation()
    everything, (whole, grids) = Grid.of(frames), presentation.applied(frames)
    joined, by_condition = Grid.of(pooled(whole.frames)), controls(grids, control)
    scope = ""
    if presentation.algorithms:
        among = ", ".join(dict.fromkeys(column for grid in grids.values() for column in grid.algorithms))
        scope = f"A filtered report: the best, the ranks and the tests are among {among} alone."
    elif only is not None:
        scope = "This report has one unnamed command's settings. With experiment=NAME, commands add up."
    with matplotlib.rc_context(STYLE):
        # Over all conditions, since a condition's key is an axis too.
        shown = list(dict.fromkeys([*_compared(joined), *measures(frames)]))
        responses = swept(joined, [each.name for each in shown])
        sections = standing_alone(effects(responses, shown, "effect", swept_errors(joined)), joined)
        for number, (condition, grid) in enumerate(grids.items(), start=1):
            prefix = f"{number}_" if len(grids) > 1 else ""
            own = _sections(grid, _answer(grid, control, prefix), by_condition[condition], prefix)
            sections += standing_alone(own, grid, condition)
        sections += [
            Section("Tuning", [*chosen_values(whole)]),
            Section("Data and settings", [overview.characteristics(joined), overview.settings(whole)]),
            *overview.notices(whole, everything),
            overview.origin(whole, command),
        ]
        folder, means = report_folder(output_dir, sweeps, presentation.algorithms), overview.means(everything)
        return write_report(" + ".join(sweeps), sections, folder, means, scope, all_files)


def _compared(grid: Grid) -> list[Measure]:
    """With curves, selectors are compared along them: at the top 100 they often keep the same features."""
    settings, known = grid.frames.values.groupby("metric")["setting"].nunique(), grid.frames.metrics
    along = [CURVE_MEAN + name for name in known if settings.get(CURVE_MEAN + name) == settings.max()]
    return [measure(name, known) for name in along or known]


def _answer(grid: Grid, control: str | None, prefix: str) -> Section:
    """It also decides whether the columns are ranked, or are steps along a key that all algorithms share."""
    compared = _compared(grid)
    responses = swept(grid, [each.name for each in compared])
    shared = control is None and len(grid.datasets) == len({each.dataset for each in responses})
    along = ranks_by_level(responses, compared, prefix) if shared else None
    grid.ranked = not along
    return along or findings(grid, compared, prefix)


def _sections(grid: Grid, answer: Section, control: str, prefix: str) -> list[Section]:
    asked, compared, marked = measures(grid.frames), _compared(grid), control if grid.ranked else None
    shown = dict.fromkeys([*compared, *asked])
    apart = [
        replace(results(grid, each, prefix, marked), tab=each.title, files=("tex", "csv")) for each in shown
    ]
    # The main table is the one that fits on a screen. The answer's own table explains it, and is folded.
    together = [stacked(grid, compared, prefix, marked)]
    main, other = (together, apart) if len(grid.datasets) == 1 else (apart, together)
    ranking = Section("Significance and ranks", [*answer.parts])
    papers = [table for each in shown for table in against_the_paper(grid, each, prefix)]
    variants = ablation(grid, compared, control, prefix) if grid.ranked else []
    if grid.ranked and len(grid.algorithms) > 1:
        ranking.parts += significance(grid, compared, grid.algorithms.index(control), prefix)
        ranking.parts += on_each_data_set(grid, compared, control, prefix)
        ranks = {each: grid.ranks(each) for each in compared}
        ranking.parts += rank_maps(ranks, grid.datasets, grid.algorithms, prefix)
    few = [*map(measure, published.for_selectors([*grid.frames.metrics]))] or asked[:_FEW]
    behaviour = [part for make in (choices, errors, examples, convergence) for part in make(grid, prefix)]
    return [
        replace(answer, parts=[*main, *overview.pooling(grid)]),
        *sensitivity(grid, prefix),
        Section("Feature curves", [*feature_curves(grid, few, prefix)], "figure"),
        Section("Each metric's table" if main is together else "All metrics in one table", [*other]),
        ranking,
        Section("Beside the papers' figures", [*papers]),
        Section("Ablation", [*variants]),
        Section("Selectors with missing labels", [*missing_labels(grid, few, prefix)]),
        Section("Frequent and rare labels", [*by_label(grid, prefix)]),
        Section("Behaviour of the fits", [*behaviour]),
        Section("Run times", [*run_times(grid, prefix), *accuracy_and_time(grid, compared[0], prefix)]),
    ]


def sensitivity(grid: Grid, prefix: str) -> list[Section]:
    sections = effects(sensitivities(grid), measures(grid.frames), f"{prefix}sensitivity")
    pictures = [part for section in sections for part in section.parts if isinstance(part, Picture)]
    for picture in pictures:
        picture.caption += " The values are from the test rows, and nothing was chosen by them."
    if pictures:
        pictures[0].name = f"{prefix}sensitivity"
    return [replace(each, title=each.title.replace("Effect of", "Sensitivity to")) for each in sections]
