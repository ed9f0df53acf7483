"""The papers' own figures."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from experiments.reporting.parts import Number, number

_PAPERS = {
    "guo_2019.csv": "Guo et al. 2019",
    "braytee_liu.csv": "Braytee and Liu",
    "feng_2019.csv": "Feng et al. 2019",
    "zhang_2020.csv": "Zhang et al. 2020",
}


class Published(NamedTuple):
    value: float
    paper: str


@cache
def figures() -> dict[tuple[str, str, str, float], Published]:
    """By data set, algorithm, metric and the share of missing labels."""
    found = {}
    for file, paper in _PAPERS.items():
        for row in csv.DictReader(Path(__file__).with_name(file).read_text("utf-8").splitlines()):
            key = row["dataset"], row["algorithm"], row["metric"], float(row.get("missing", 0))
            found[key] = Published(float(row["mean"]), paper)
    return found


def value(dataset: str, algorithm: str, metric: str) -> float | None:
    found = figures().get((dataset, algorithm, metric, 0.0))
    return found.value if found else None


def of(cell: Any, metric: str) -> Published | None:
    missing = cell.recipe.get("protocol.missing") or 0.0
    return figures().get((cell.source["name_or_path"], cell.algorithm, metric, missing))


def for_selectors(metrics: list[str]) -> list[str]:
    """Those of `metrics` by which a paper judges selectors, in its order."""
    judged = dict.fromkeys(key[2].partition("all_features/")[2] for key in figures())
    return [name for name in judged if name in metrics]


def beside(ours: float, theirs: Published | float | None, digits: int = 4) -> Number:
    if theirs is None:
        return number(ours, f".{digits}f")
    printed = theirs.value if isinstance(theirs, Published) else theirs
    return Number(f"{ours:.{digits}f} / {printed:.{digits}f} / {ours - printed:+.{digits}f}")


def legend(cells: list[Any], names: Iterable[str]) -> str:
    """How a caption ends if `beside` shows these values of these cells."""
    shown = filter(None, (of(cell, name) for cell in cells for name in names))
    papers = " or ".join(dict.fromkeys(each.paper for each in shown))
    return f": ours / {papers}, with their settings and splits / the difference." if papers else "."
