"""What tuning chose."""

from typing import Any

from experiments.reporting.grid import Grid
from experiments.reporting.parts import MISSING, Number, Table, number
from mltoolkit.evaluation.tuning import TUNING_SECONDS

_SHOWN_ROWS = 40


def chosen_values(grid: Grid) -> list[Table]:
    tuned = [
        ([dataset, algorithm, number(setting.recipe["seed"], "d"), number(split, "d")], record)
        for dataset, algorithm, setting in grid
        for split, record in grid.results.records[setting.id].items()
        if record.details.get("tuned")
    ]
    if not tuned:
        return []
    keys = list(dict.fromkeys(key for _, record in tuned for key in record.details["tuned"]))
    rows = [
        [
            *place,
            *(_text(record.details["tuned"].get(key, MISSING)) for key in keys),
            number(record.values.get(TUNING_SECONDS, float("nan")), ".3f"),
            number(record.values["fit_seconds"], ".3f"),
        ]
        for place, record in tuned
    ]
    header = ["Data set", "Algorithm", "Seed", "Split", *keys, "Tuning, s", "Last fit, s"]
    caption = "The values that tuning chose on each split's training rows."
    return [Table("tuned", caption, header, rows, folded=len(rows) > _SHOWN_ROWS, keys=4)]


def _text(value: Any) -> str:
    return Number(value) if isinstance(value, int | float) else str(value)
