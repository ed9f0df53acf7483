"""The papers' own figures."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from experiments.reporting.parts import Number, number
from experiments.store.settings import StoredSetting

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


def of(setting: StoredSetting, metric: str) -> Published | None:
    missing = setting.recipe["protocol"].get("missing") or 0.0
    return figures().get((setting.data.source["name_or_path"], setting.algorithm, metric, missing))


def for_selectors(metrics: list[str]) -> list[str]:
    """Those of `metrics` by which a paper judges selectors, in its order."""
    judged = dict.fromkeys(key[2].partition("all_features/")[2] for key in figures())
    return [name for name in judged if name in metrics]


def beside(ours: float, theirs: Published | float | None, digits: int = 4) -> Number:
    if theirs is None:
        return number(ours, f".{digits}f")
    printed = theirs.value if isinstance(theirs, Published) else theirs
    return Number(f"{ours:.{digits}f} / {printed:.{digits}f} / {ours - printed:+.{digits}f}")


def legend(shown: list[Published | None]) -> str:
    """How a caption ends if `beside` shows any of these."""
    papers = " or ".join(dict.fromkeys(each.paper for each in shown if each))
    return f": ours / {papers}, with their settings and splits / the difference." if papers else "."
