"""The run times."""

import numpy as np

from experiments.reporting.figures.times import STAGES, timed
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Number, Table, number


def run_times(grid: Grid, prefix: str) -> list[Table]:
    means = {stage: grid.means(name) for stage, name in STAGES.items()}
    rows: list[list[str]] = [
        [f"{dataset}, {stage}", *map(_seconds, values[row])]
        for row, dataset in enumerate(grid.datasets)
        for stage, values in means.items()
        if not np.isnan(values[row]).all()
    ]
    caption = f"Seconds per split by the wall clock, as the mean over the splits. {timed(grid)}"
    header = ["Data set, stage", *grid.algorithms]
    return [Table(f"{prefix}times", caption, header, rows, corner="Algorithm")] if rows else []


def _seconds(value: float) -> Number:
    """Three significant digits, down to a tenth of a millisecond."""
    return number(value, f".{int(np.clip(2 - np.floor(np.log10(value)), 0, 4)) if value > 0 else 0}f")
