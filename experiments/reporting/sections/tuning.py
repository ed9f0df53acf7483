"""What tuning chose."""

import math
from typing import Any

from experiments.reporting.grid import Grid
from experiments.reporting.parts import MISSING, Name, Number, Table, number, symbols
from mltoolkit.evaluation.tuning import TUNING_SECONDS


def chosen_values(grid: Grid) -> list[Table]:
    tuned = [
        (cell, split, details["tuned"])
        for cell in grid
        for split, details in grid.details[cell.Index]["details"].items()
        if details.get("tuned")
    ]
    if not tuned:
        return []
    keys, rows = list(dict.fromkeys(key for *_, chosen in tuned for key in chosen)), []
    values = grid.frames.values.set_index(["setting", "split", "metric"])["value"]
    for cell, split, chosen in tuned:
        place = cell.row, cell.column, number(cell.seed, "d"), number(split, "d")
        times = (values.get((cell.Index, split, name), math.nan) for name in (TUNING_SECONDS, "fit_seconds"))
        texts = (_text(chosen.get(key, MISSING)) for key in keys)
        rows.append([*place, *texts, *(number(each, ".3f") for each in times)])
    shown = (Name.of(symbols(key), key) for key in keys)
    header = ["Data set", "Algorithm", "Seed", "Split", *shown, "Tuning, s", "Last fit, s"]
    caption = "The values that tuning chose on each split's training rows."
    return [Table("tuned", caption, header, rows, keys=4)]


def _text(value: Any) -> str:
    return Number(value) if isinstance(value, int | float) else str(value)
