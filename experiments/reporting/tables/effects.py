"""What named variants change, and how algorithms rank along a key that they share."""

from typing import Any

import pandas as pd

from experiments.reporting.effects import Response, ranks_along
from experiments.reporting.figures.ablation import differences
from experiments.reporting.figures.effects import key_name, level_text
from experiments.reporting.grid import Grid
from experiments.reporting.parts import MISSING, Number, Picture, Table, file_name, number
from experiments.reporting.verdicts import ALPHA, verdicts
from experiments.reporting.wording import higher_is_better, title


def variants_of(grid: Grid, control: str) -> list[str]:
    """The algorithms of another name that extend the control's name, or are made of the same classes."""
    settings = {algorithm: setting for (_, algorithm), setting in grid.cells.items()}
    base = settings[control]
    return [
        algorithm
        for algorithm, setting in settings.items()
        if setting.algorithm.startswith(f"{base.algorithm}_")
        or (
            setting.algorithm != base.algorithm
            and _classes(setting.recipe["algorithm"]) == _classes(base.recipe["algorithm"])
        )
    ]


def _classes(node: Any) -> list[str]:
    """A wrapper alone, such as `Tuned`, does not make two algorithms alike."""
    if isinstance(node, dict):
        return [
            name for key, value in node.items() for name in ([value] if key == "class" else _classes(value))
        ]
    return [name for item in node for name in _classes(item)] if isinstance(node, list) else []


def ablation(grid: Grid, names: list[str], control: str, prefix: str) -> list[Table | Picture]:
    variants, originals = variants_of(grid, control), {grid.datasets[row] for row in grid.originals()}
    found = {}
    for name in names if variants else []:
        rows = [
            (dataset, algorithm, verdict.test.difference, verdict.p_value, verdict.outcome)
            for (dataset, algorithm), verdict in verdicts(grid, name, control).items()
            if algorithm in variants and dataset in originals and verdict.test.n_splits
        ]
        if rows:
            found[name] = pd.DataFrame(rows, columns=["dataset", "algorithm", "difference", "p", "outcome"])
    if not found:
        return []
    cells = [
        [each, *(_change(data[data["algorithm"] == each], grid.digits(4)) for data in found.values())]
        for each in variants
    ]
    caption = (
        f"Each variant minus {control} on the same splits, as the mean over the data sets on which both have "
        "finished. Brackets count the data sets on which it is better / no different / worse, by the "
        f"corrected resampled t-test at α = {ALPHA} with Holm's correction. One split gives no test."
    )
    table = Table(f"{prefix}ablation", caption, ["Variant", *map(title, found)], cells)
    return [table, *(differences(data, name, control, prefix) for name, data in found.items())]


def _change(rows: pd.DataFrame, digits: int) -> str:
    if rows.empty:
        return Number(MISSING)
    counts = [int((rows["outcome"] == outcome).sum()) for outcome in ("better", "tie", "worse")]
    tested = f" ({'/'.join(map(str, counts))})" if any(counts) else ""
    return Number(f"{rows['difference'].mean():+.{digits}f}{tested}")


def ranks_by_level(responses: list[Response], key: str, names: list[str], prefix: str) -> list[Table | str]:
    """Algorithms are ranked against each other at each value, and never against their own other settings."""
    algorithms, rows = list(dict.fromkeys(response.algorithm for response in responses)), []
    for name in names:
        for level, ranks in ranks_along(responses, name, -1 if higher_is_better(name) else 1):
            means = [number(mean, ".2f") for mean in ranks.mean()[algorithms]]
            rows.append(
                [f"{title(name)}, {key_name(key)} = {level_text(level)}", number(len(ranks), "d"), *means]
            )
    caption = (
        f"The mean rank of the algorithms at each value of {key_name(key)}, over the data sets on which all "
        "have finished; 1 is best."
    )
    return [
        *_leaders(responses, key, names[0]),
        f"Every algorithm ran at the same values of {key_name(key)}, so they are ranked at each value. "
        "To test all settings against one of them, name it with control=.",
        Table(f"{prefix}ranks_{file_name(key)}", caption, ["Metric, value", "Data sets", *algorithms], rows),
    ]


def _leaders(responses: list[Response], key: str, name: str) -> list[str]:
    values: dict[str, list[str]] = {}
    for level, ranks in ranks_along(responses, name, -1 if higher_is_better(name) else 1):
        means = ranks.mean()
        if len(ranks):
            values.setdefault(" and ".join(means.index[means == means.min()]), []).append(level_text(level))
    leads = "; ".join(f"{who} at {key_name(key)} = {', '.join(levels)}" for who, levels in values.items())
    return [f"The best mean rank by {title(name)}: {leads}. These leads are not tested."] if values else []
