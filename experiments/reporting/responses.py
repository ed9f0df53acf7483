"""How metrics depend on swept keys, whether a sweep varied them or the `sensitivity` protocol did."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from experiments.naming.keys import with_singulars
from experiments.naming.names import Names
from experiments.reporting.grid import OF_CONTENT, Grid
from experiments.reporting.measures import Measure
from experiments.reporting.pooling import redraws

Level = float | str
"""A key's value: a finite number, or else text."""
_GAP = np.nan, np.nan


@dataclass
class Response:
    """One algorithm on one data set, at each combination of the keys that vary for it there."""

    dataset: str
    algorithm: str
    keys: tuple[str, ...]
    points: dict[tuple[Level, ...], dict[str, tuple[float, float]]]
    """By metric, the mean and the standard deviation over the splits. Both are NaN if splits are missing."""

    def levels(self, key: str) -> list[Level]:
        return ordered(point[self.keys.index(key)] for point in self.points)

    def along(self, key: str, metric: str) -> dict[Level, tuple[float, float]]:
        """Other keys are averaged over those combinations that have a result at every level of `key`."""
        place, levels = self.keys.index(key), self.levels(key)
        lines: dict[tuple[Level, ...], dict[Level, tuple[float, float]]] = defaultdict(dict)
        for point, values in self.points.items():
            lines[point[:place] + point[place + 1 :]][point[place]] = values[metric]
        full = np.array([[its[x] for x in levels] for its in lines.values() if len(its) == len(levels)])
        if len(self.keys) > 1 and len(full):
            full = full[~np.isnan(full[:, :, 0]).any(axis=1)]
        return dict(zip(levels, map(tuple, full.mean(axis=0)), strict=True)) if len(full) else {}


Errors = dict[Measure, list[Response]]
"""For each group of declared errors, a response for each of its kinds, as if that were an algorithm."""


def ordered(levels: Iterable[Level]) -> list[Level]:
    """Numbers ascend, and texts follow in the order of the sweep."""
    return sorted(dict.fromkeys(levels), key=lambda level: math.inf if isinstance(level, str) else level)


def numeric(levels: Iterable[Level]) -> bool:
    return not any(isinstance(level, str) for level in levels)


def swept(grid: Grid, metrics: list[str]) -> list[Response]:
    """Of a grid whose seeds are pooled. Nothing, if no key varies."""
    names, groups = Names(grid.cells), defaultdict(list)
    axes = {key: values for key, values in names.keys.axes().items() if not _names_rows(key)}
    found = {key: (mean, std) for key, mean, std in grid.frames.summary[["mean", "std"]].itertuples()}
    for id_, dataset, title, complete in grid.cells[["dataset", "title", "complete"]].itertuples():
        rows = names.bracket(id_, [key for key in names.keys.by_dataset[dataset] if _names_rows(key)])
        values = {name: found.get((id_, name), _GAP) if complete else _GAP for name in metrics}
        point = {key: its.get(id_, ...) for key, its in axes.items()}
        groups[f"{dataset} {rows}".strip(), title].append((point, values))
    responses = [_response(*place, points) for place, points in groups.items()]
    return responses if any(response.keys for response in responses) else []


def swept_errors(grid: Grid) -> Errors:
    found: Errors = {}
    for group, names in grid.errors().items():
        varied = [each for each in swept(grid, names) if each.keys]
        varied = [
            each for each in varied if not np.isnan([its[names[0]][0] for its in each.points.values()]).all()
        ]
        is_shared, lines = len({each.algorithm for each in varied}) > 1, []
        for each, name in product(varied, names):
            label = f"{each.algorithm}, " * is_shared + (name.partition("_")[2] or name)
            points = {at: {group.name: its[name]} for at, its in each.points.items()}
            lines.append(Response(each.dataset, label, each.keys, points))
        found[group] = lines
    return found


def sensitivities(grid: Grid) -> list[Response]:
    """The points of the `sensitivity` protocol, for the settings that have finished."""
    responses = []
    for cell in (each for each in grid if each.complete):
        trials = [each for its in grid.details[cell.Index]["details"] for each in its.get("sensitivity", [])]
        values = pd.DataFrame([each["values"] for each in trials], dtype=float)
        places, points = np.array([json.dumps(each["setting"]) for each in trials]), []
        for text, table in values.reindex(columns=[*grid.frames.metrics]).groupby(places, sort=False):
            given, spread = json.loads(text), table.std().mask(table.count() == 1, 0.0)
            # A singular comes first, so that it is the one kept of two keys that change together.
            singulars = {key: value for key, value in with_singulars(given).items() if key not in given}
            point = {f"algorithm.{key}": value for key, value in (singulars | given).items()}
            points.append((point, {name: (table[name].mean(), spread[name]) for name in table}))
        responses.append(_response(cell.row, cell.column, points))
    return [response for response in responses if response.keys]


def _names_rows(key: str) -> bool:
    return redraws(key) or key in OF_CONTENT


def _response(dataset: str, algorithm: str, points: list[tuple[dict[str, Any], Any]]) -> Response:
    """Of keys that only ever change together, the first stands for all."""
    names = dict.fromkeys(key for point, _ in points for key in point)
    columns = {key: [_level(point.get(key, ...)) for point, _ in points] for key in names}
    kept: dict[tuple[int, ...], str] = {}
    for key, levels in columns.items():
        pattern = tuple(pd.factorize(pd.Series(levels, dtype=object))[0])
        if any(pattern) and pattern not in kept:
            kept[pattern] = key
    keys = tuple(kept.values())
    found = {tuple(columns[key][i] for key in keys): values for i, (_, values) in enumerate(points)}
    return Response(dataset, algorithm, keys, found)


def _level(value: Any) -> Level:
    if type(value) in (int, float) and math.isfinite(value):
        return value  # type: ignore[no-any-return]
    return "not set" if value is ... else str(value)


def shared_key(responses: list[Response]) -> str | None:
    """The one numeric key along which all of several algorithms were swept, if there is no other key."""
    keys = {response.keys for response in responses}
    if len(keys) > 1 or len({response.algorithm for response in responses}) < 2 or len(min(keys)) != 1:
        return None
    (key,) = min(keys)
    levels = {tuple(response.levels(key)) for response in responses}
    return key if len(levels) == 1 and numeric(min(levels)) else None


def ranks_along(responses: list[Response], measure: Measure) -> Iterator[tuple[Level, pd.DataFrame]]:
    """At each level of the shared key: the ranks, as complete data sets × algorithms."""
    for level in responses[0].levels(responses[0].keys[0]):
        means = pd.Series({(r.dataset, r.algorithm): r.points[level,][measure.name][0] for r in responses})
        table = means.unstack().dropna().round(12)
        yield level, table.rank(axis=1, ascending=not measure.higher_is_better)
