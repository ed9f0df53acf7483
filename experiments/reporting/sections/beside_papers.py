"""The tables that set our means beside the papers': metrics, declared errors and missing labels."""

from collections.abc import Iterator
from typing import Any

from experiments.reporting.grid import Grid
from experiments.reporting.measures import Measure
from experiments.reporting.papers import published
from experiments.reporting.parts import MISSING, Number, Table, file_name, number


def errors(grid: Grid, prefix: str) -> Iterator[Table]:
    """A table for each group of errors whose names share their first word."""
    whole = [cell for cell in grid if not cell.recipe.get("protocol.missing")]
    for group, its in grid.errors().items():
        cells = [cell for cell in whole if set(its) & set(grid.details[cell.Index]["errors"].iloc[0])]
        rows = [[cell.row, cell.column, *(_beside(grid, cell, name, 4) for name in its)] for cell in cells]
        caption = f"{group.title}, without PCA{published.legend(cells, its)}"
        caption += f" {group.meaning}." if group.meaning else ""
        header = ["Data set", "Algorithm", *(name.partition("_")[2] or name for name in its)]
        if rows:
            yield Table(prefix + file_name(group.name), caption, header, rows)


def missing_labels(grid: Grid, measures: list[Measure], prefix: str) -> Iterator[Table]:
    """Selectors against all features."""
    cells = [cell for cell in grid if cell.recipe.get("protocol.missing")]
    cells = [cell for cell in cells if "protocol.classifier.class" in cell.recipe]
    header = ["Data set", "Algorithm", "Meaning", "Missing", "All features", "Selected features"]
    for name, title, *_ in measures if cells else []:
        names, rows = [f"all_features/{name}", name], []
        for cell in cells:
            hidden = cell.recipe["protocol.meaning"], number(cell.recipe["protocol.missing"], ".0%")
            rows.append([cell.row, cell.column, *hidden, *(_beside(grid, cell, each, 3) for each in names)])
        caption = f"{title} with missing training labels{published.legend(cells, names)}"
        yield Table(f"{prefix}missing_{name}", caption, header, rows, tab=title)


def against_the_paper(grid: Grid, measure: Measure, prefix: str) -> Iterator[Table]:
    """For an algorithm that was run as it ships. Missing labels have tables of their own."""
    plain = (cell for cell in grid if cell.column.by_config == cell.algorithm and cell.complete)
    whole = (cell for cell in plain if not cell.recipe.get("protocol.missing"))
    cells = [cell for cell in whole if published.of(cell, measure.name)]
    if texts := {(cell.row, cell.column): _beside(grid, cell, measure.name, 3) for cell in cells}:
        datasets, algorithms = (list(dict.fromkeys(part)) for part in zip(*texts, strict=True))
        rows = [[row, *(texts.get((row, each), Number(MISSING)) for each in algorithms)] for row in datasets]
        caption = measure.title + published.legend(cells, [measure.name])
        yield Table(
            f"{prefix}{measure.name}_paper", caption, ["Data set", *algorithms], rows, tab=measure.title
        )


def _beside(grid: Grid, cell: Any, name: str, digits: int) -> Number:
    return published.beside(grid.mean(cell.Index, name), published.of(cell, name), grid.digits(digits))
