"""The sections that answer a sweep's own question: what a key, a variant or a label's frequency does."""

from pathlib import Path

from experiments.reporting.effects import sensitivities, shared_key, swept
from experiments.reporting.figures.effects import effects
from experiments.reporting.figures.labels import by_frequency
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Picture, Section, Table
from experiments.reporting.per_label import per_label
from experiments.reporting.tables.effects import ranks_by_level
from experiments.reporting.tables.labels import frequent_and_rare
from experiments.store.table import Results


def swept_keys(results: Results, names: list[str]) -> Section:
    """Of pooled results over all conditions, since a condition's key is an axis too."""
    return Section("Effects of the swept keys", [*effects(swept(results, names), names, "effect")])


def sensitivity(grid: Grid, prefix: str) -> Section:
    names = grid.results.metrics
    pictures: list[Picture] = effects(sensitivities(grid, names), names, f"{prefix}sensitivity")
    for picture in pictures:
        picture.caption += " The values are from the test rows, and nothing was chosen by them."
    if pictures:
        pictures[0].name = f"{prefix}sensitivity"
    return Section("Sensitivity", [*pictures])


def along_a_key(grid: Grid, names: list[str], prefix: str) -> list[Table | str]:
    """What was found, if the columns are several algorithms at the same values of one numeric key."""
    responses = swept(grid.results, names)
    key = shared_key(responses) if responses else None
    if key is None or len(grid.datasets) != len({response.dataset for response in responses}):
        return []
    return ranks_by_level(responses, key, names, prefix)


def labels(grid: Grid, output_dir: Path, prefix: str) -> Section:
    found = per_label(grid, output_dir)
    tables = frequent_and_rare(found, grid, prefix)
    return Section("Frequent and rare labels", [*tables, *by_frequency(found, grid.algorithms, prefix)])
