"""The config keys in which settings differ, with their values."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

_PARTS = {"algorithm": ("algorithm", "protocol"), "dataset": ("dataset", "encoder", "seed", "split")}


class Keys:
    """A key *varies* if it tells apart two settings of one algorithm, or of one data set.

    So a value that merely comes with a name, such as a catalogue set's scaling, does not.
    """

    def __init__(self, settings: pd.DataFrame) -> None:
        self.values: dict[str, dict[str, Any]] = settings["parameters"].to_dict()
        """By the setting's id, all its keys."""
        self.by_algorithm, self.by_dataset = (
            {name: _varying(group, parts) for name, group in settings.groupby(column, sort=False)}
            for column, parts in _PARTS.items()
        )
        """The varying keys of each name."""

    def varying(self) -> list[str]:
        groups = [*self.by_algorithm.values(), *self.by_dataset.values()]
        return list(dict.fromkeys(key for group in groups for key in group))

    def axes(self) -> dict[str, dict[str, Any]]:
        """For plotting: each varying key, with its value by the id of the settings that have it.

        A plural key that always holds one number goes by its singular, so `betas` and `beta` share an axis.
        """
        numbers = {setting: with_singulars(values) for setting, values in self.values.items()}
        names = []
        for key in self.varying():
            held = [values for values in self.values.values() if key in values]
            names.append(key[:-1] if all(_has_singular(key, each) for each in held) else key)
        return {name: {id_: each[name] for id_, each in numbers.items() if name in each} for name in names}

    def text(self, setting: str, keys: Iterable[str]) -> str:
        """Equal for settings that agree in `keys`."""
        return _text([self.values[setting].get(key, ...) for key in keys])


def swept_groups(settings: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """By the setting's id, the options of groups such as `beta_grid` of which one algorithm had several."""
    choices = pd.DataFrame(settings["choices"].tolist(), settings.index).drop(columns=["dataset", "split"])
    counts = choices.groupby("algorithm").nunique().max()
    return choices[counts.index[counts > 1]].to_dict()


def with_singulars(values: Mapping[str, Any]) -> dict[str, Any]:
    """A list of one number under a plural key also counts as that number: `betas=[0.1]` adds `beta=0.1`."""
    return {**values, **{key[:-1]: value[0] for key, value in values.items() if _has_singular(key, values)}}


def _has_singular(key: str, values: Mapping[str, Any]) -> bool:
    value = values[key]
    single = isinstance(value, list | tuple) and len(value) == 1 and type(value[0]) in (int, float)
    return single and key.endswith("s") and key[:-1] not in values


def _varying(group: pd.DataFrame, parts: tuple[str, ...]) -> list[str]:
    rows = group["parameters"].tolist()
    order: list[str] = []
    for names in dict.fromkeys(map(tuple, rows)):  # a key that earlier settings lack follows its neighbour
        for before, key in pairwise(["", *names]):
            if key not in order:
                order.insert(order.index(before) + 1 if before else 0, key)
    keys = [key for part in parts for key in order if key.split(".")[0] == part]
    found = [key for key in keys if key != "dataset.checksum" and _differs(key, rows)]
    edited = "dataset" in parts and group.groupby(group["source"].map(_text))["checksum"].nunique().max() > 1
    return [*found, "dataset.checksum"] if edited else found


def _differs(key: str, rows: list[dict[str, Any]]) -> bool:
    """Objects of different classes differ in their `_target_`, and not also in every parameter."""
    path, values = key.split("."), defaultdict(set)
    owners = [".".join([*path[:size], "_target_"]) for size in range(1, len(path) + 1)]
    for row in rows:
        classes = tuple(_class(row.get(owner)) for owner in owners if owner != key)
        values[classes].add(_class(row.get(key)) if key in owners else _text(row.get(key, ...)))
    return any(len(each) > 1 for each in values.values())


def _class(target: str | None) -> str | None:
    """One of our classes is the same, by whichever module a config names it."""
    return target.rpartition(".")[2] if target and target.startswith("mltoolkit.") else target


def _text(value: Any) -> str:
    return json.dumps(value, default=repr)
