"""Seeds and repeats of one setting, joined into one setting with more splits."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import pandas as pd

from experiments.store.keys import Keys
from experiments.store.result_files import Record
from experiments.store.settings import StoredSetting
from experiments.store.table import Results


class _Draw(NamedTuple):
    seed: int
    rows: str


class _Source(NamedTuple):
    setting: StoredSetting
    split: int


class _Cell(NamedTuple):
    setting: StoredSetting
    sources: list[_Source]
    unshared: int


def split_rows(setting: StoredSetting, split: int) -> str:
    """The hash of a split's training and test rows, after which its result file is named."""
    return PurePath(setting.results[split]).stem


def redraws(key: str) -> bool:
    """Whether other values of a key only give further samples of the same experiment."""
    part, last = key.partition(".")[0], key.rpartition(".")[2]
    return key == "seed" or (part == "split" and last in ("repeats", "n_repeats", "random_state"))


def grouped(
    settings: Iterable[StoredSetting], by: Callable[[StoredSetting], Hashable]
) -> list[list[StoredSetting]]:
    groups = defaultdict(list)
    for setting in settings:
        groups[by(setting)].append(setting)
    return list(groups.values())


def values_of(keys: Keys, setting: StoredSetting, names: Iterable[str]) -> str:
    """Equal for settings that agree in the named keys."""
    return json.dumps([keys.values[setting.id].get(name, ...) for name in names], default=repr)


def pooled(results: Results) -> Results:
    """One setting per cell, over the seeds and repeats that all algorithms on its data set share.

    Where they share no seed, the seeds stay apart.
    """
    keys = Keys(results.settings)

    def row(setting: StoredSetting) -> Hashable:
        names = [key for key in keys.by_dataset[setting.dataset] if not redraws(key)]
        return setting.dataset, values_of(keys, setting, names)

    def column(setting: StoredSetting) -> Hashable:
        return setting.algorithm, values_of(keys, setting, keys.by_algorithm[setting.algorithm])

    cells: list[_Cell] = []
    for members in grouped(results.settings, row):
        columns = grouped(members, column)
        if seeds := set.intersection(*({each.recipe["seed"] for each in its} for its in columns)):
            cells += _joined(columns, seeds)
        else:
            for alike in grouped(members, lambda setting: setting.recipe["seed"]):
                cells += _joined(grouped(alike, column), {alike[0].recipe["seed"]})
    return _renumbered(results, cells)


def _joined(columns: list[list[StoredSetting]], seeds: set[int]) -> Iterator[_Cell]:
    """The cells of one row. They all take one description of the split, so that they get one label."""
    draws = [_draws(its) for its in columns]
    # Under `split=auto`, a selector and a classifier may share seeds and yet no split.
    shared = set.intersection(*map(set, draws)) or {
        draw for its in draws for draw in its if draw.seed in seeds
    }
    for settings, its in zip(columns, draws, strict=True):
        sources = [source for draw, found in its.items() if draw in shared for source in found]
        first = next(each for each in settings if each.recipe["seed"] == min(seeds))
        given = {key: value for key, value in first.given.items() if not redraws(key)}
        joined = replace(
            first,
            recipe=first.recipe | {"split": columns[0][0].recipe["split"], "given": given},
            results=[setting.results[split] for setting, split in sources],
            failure=next((setting.failure for setting, _ in sources if setting.failure), None),
        )
        yield _Cell(joined, sources, sum(map(len, its.values())) - len(sources))


def _draws(settings: list[StoredSetting]) -> dict[_Draw, list[_Source]]:
    """More repeats begin with the splits of fewer, and those count once."""
    draws: dict[_Draw, list[_Source]] = {}
    for setting in settings:
        own = defaultdict(list)
        for split in range(len(setting.results)):
            own[_Draw(setting.recipe["seed"], split_rows(setting, split))].append(_Source(setting, split))
        draws |= own
    return draws


def _renumbered(results: Results, cells: list[_Cell]) -> Results:
    moves = [
        (old.id, split, setting.id, place)
        for setting, sources, _ in cells
        for place, (old, split) in enumerate(sources)
        if split in results.records[old.id]
    ]
    records: dict[str, dict[int, Record]] = {cell.setting.id: {} for cell in cells}
    for old, split, new, place in moves:
        records[new][place] = results.records[old][split]
    places = pd.DataFrame(moves, columns=["setting", "split", "pool", "place"])
    measured = results.measured.merge(places.astype(results.measured.dtypes[["setting", "split"]]))
    measured = measured.assign(setting=measured.pop("pool"), split=measured.pop("place"))
    settings, unshared = [cell.setting for cell in cells], {cell.setting.id: cell.unshared for cell in cells}
    return replace(results, settings=settings, records=records, measured=measured, unshared=unshared)
