"""A sweep's report: which tables and figures, in which order."""

import logging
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
from experiments.reporting.parts import Section
from experiments.reporting.pooling import pooled
from experiments.reporting.presentation import Presentation, controls
from experiments.reporting.responses import sensitivities, swept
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

_SIDE_BY_SIDE = 3


def build_report(
    output_dir: Path,
    sweeps: list[str],
    metrics: list[str] | None = None,
    control: str | None = None,
    presentation: Presentation | None = None,
    reuse_stale: bool = False,
) -> Path:
    """Write the report of one or more sweeps, and return its page."""
    frames = read_sweeps(output_dir, sweeps, metrics, reuse_stale)
    for notice in (notices := outdated_notices(frames)):
        logging.getLogger(__name__).warning("%s", notice)
    everything, (whole, grids) = Grid.of(frames), (presentation or Presentation()).applied(frames)
    joined, by_condition = Grid.of(pooled(whole.frames)), controls(grids, control)
    opening: list[Section] = []
    sections = [
        Section("What is missing", [*notices, *overview.gaps(everything)]),
        Section("Data and settings", [overview.characteristics(joined), overview.settings(whole)]),
    ]
    with matplotlib.rc_context(STYLE):
        for number, (condition, grid) in enumerate(grids.items(), start=1):
            prefix = f"{number}_" if len(grids) > 1 else ""
            parts = [_answer(grid, control, prefix), *_sections(grid, by_condition[condition], prefix)]
            answer, *others = standing_alone(parts, grid, condition)
            opening, sections = [*opening, answer], sections + others
        shown = list(dict.fromkeys([*_compared(joined), *measures(frames)]))
        # Over all conditions, since a condition's key is an axis too.
        figures = effects(swept(joined, shown), shown, "effect")
        opening += standing_alone([Section("Effects of the swept keys", [*figures])], joined)
        sections.append(Section("Tuning", [*chosen_values(whole)]))
        folder = report_folder(output_dir, sweeps)
        return write_report(" + ".join(sweeps), opening + sections, folder, overview.means(everything))


def _compared(grid: Grid) -> list[Measure]:
    """With curves, selectors are compared along them: at the top 100 they often keep the same features."""
    settings, known = grid.frames.values.groupby("metric")["setting"].nunique(), grid.frames.metrics
    along = [CURVE_MEAN + name for name in known if settings.get(CURVE_MEAN + name) == settings.max()]
    return [measure(name, known) for name in along or known]


def _answer(grid: Grid, control: str | None, prefix: str) -> Section:
    """It also decides whether the columns are ranked, or are steps along a key that all algorithms share."""
    responses = swept(grid, compared := _compared(grid))
    shared = control is None and len(grid.datasets) == len({each.dataset for each in responses})
    along = ranks_by_level(responses, compared, prefix) if shared else []
    grid.ranked = not along
    return Section("What was found", [*(along or findings(grid, compared, prefix))])


def _sections(grid: Grid, control: str, prefix: str) -> list[Section]:
    asked, compared = measures(grid.frames), _compared(grid)
    means = Section("Results", [*overview.pooling(grid)])
    means.parts.append(stacked(grid, compared, prefix, control if grid.ranked else None))
    for each in dict.fromkeys([*compared, *asked]):
        means.parts.append(results(grid, each, prefix, control if grid.ranked else None))
        means.parts += against_the_paper(grid, each, prefix)
    variants, ranking = Section("Ablation"), Section("Significance and ranks")
    if grid.ranked:
        variants.parts += ablation(grid, compared, control, prefix)
        ranking.parts += significance(grid, compared, grid.algorithms.index(control), prefix)
    if grid.ranked and len(grid.algorithms) > 1:
        ranking.parts += on_each_data_set(grid, compared, control, prefix)
        ranks = {each: grid.ranks(each) for each in compared}
        ranking.parts += rank_maps(ranks, grid.datasets, grid.algorithms, prefix)
    few = [*map(measure, published.for_selectors([*grid.frames.metrics]))] or asked[:_SIDE_BY_SIDE]
    selecting = Section("Feature selection", [*feature_curves(grid, few, prefix)])
    selecting.parts += missing_labels(grid, few, prefix)
    behaviour = Section("Behaviour")
    for make in (choices, errors, examples, convergence, run_times):
        behaviour.parts += make(grid, prefix)
    behaviour.parts += accuracy_and_time(grid, compared[0], prefix)
    labels = Section("Frequent and rare labels", [*by_label(grid, prefix)])
    return [variants, sensitivity(grid, prefix), selecting, means, ranking, labels, behaviour]


def sensitivity(grid: Grid, prefix: str) -> Section:
    pictures = effects(sensitivities(grid), measures(grid.frames), f"{prefix}sensitivity")
    for picture in pictures:
        picture.caption += " The values are from the test rows, and nothing was chosen by them."
    if pictures:
        pictures[0].name = f"{prefix}sensitivity"
    return Section("Sensitivity", [*pictures])
