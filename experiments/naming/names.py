"""Names that tell settings apart. They are for showing; the values themselves are in the frames."""

import json
import re
from collections import defaultdict
from typing import Any

import pandas as pd

from experiments.naming.keys import Keys
from experiments.store.frames import Frames


class Names:
    """`algorithm`, `dataset` and `setting` hold a name by the setting's id."""

    def __init__(self, settings: pd.DataFrame) -> None:
        self.keys = keys = Keys(settings)
        self._protocols = {id_: choices["protocol"] for id_, choices in settings["choices"].items()}
        self._spellings = {key: self._spelling(key) for key in keys.varying()}
        self._of_protocol = {key for key in keys.varying() if self._follows_protocol(key, settings)}
        self.algorithm, self.dataset = (
            {id_: f"{name} {self.bracket(id_, by[name])}".rstrip() for id_, name in settings[column].items()}
            for column, by in (("algorithm", keys.by_algorithm), ("dataset", keys.by_dataset))
        )
        self.setting = {id_: f"{self.algorithm[id_]} on {self.dataset[id_]}" for id_ in self.dataset}

    def bracket(self, setting: str, keys: list[str]) -> str:
        """The setting's values of some varying keys, in brackets."""
        values, words = self.keys.values[setting], []
        if len(self._of_protocol.intersection(keys)) > 1:  # its name is shorter than all that it changes
            keys = [key for key in keys if key not in self._of_protocol]
            words = [f"protocol={self._protocols[setting]}"]
        names = _names(keys, values)
        words += [f"{names[key]}={self._spellings[key][repr(values[key])]}" for key in keys if key in values]
        return f"({', '.join(words)})" if words else ""

    def _spelling(self, key: str) -> dict[str, str]:
        """By a value's repr: its short text, or its exact one if another value of the key has the same."""
        alike: dict[str, dict[str, Any]] = defaultdict(dict)
        for value in (values[key] for values in self.keys.values.values() if key in values):
            text = str(value).rpartition(".")[2] if key.endswith("._target_") else str(value)
            alike[text][repr(value)] = value
        return {
            exact: text if len(group) == 1 else json.dumps(value, ensure_ascii=False).replace('"', "'")
            for text, group in alike.items()
            for exact, value in group.items()
        }

    def _follows_protocol(self, key: str, settings: pd.DataFrame) -> bool:
        """Whether the choice of algorithm and protocol alone decides a key."""
        values = settings["parameters"].map(lambda each: repr(each.get(key)))
        counts = values.groupby([settings["algorithm"], self._protocols]).nunique()
        return key.startswith("protocol.") and counts.max() == 1


def outdated_notices(frames: Frames) -> list[str]:
    """A sentence that names the settings of older code, if any were left out."""
    if frames.outdated.empty:
        return []
    names = Names(pd.concat([frames.settings, frames.outdated])).setting
    which = "; ".join(names[each] for each in frames.outdated.index)
    return [
        f"Left out, since other settings ran with newer code: {which}. "
        "Run them again, or show them with reuse_stale=true."
    ]


def _names(keys: list[str], values: dict[str, Any]) -> dict[str, str]:
    """An algorithm's key is cut to its shortest end that no other of `keys` has."""
    paths = {key: _short(_with_step_names(key, values)).split(".") for key in keys}
    names = {}
    for key, path in paths.items():
        others = [other for each, other in paths.items() if each != key]
        ends = [path[-size:] for size in range(1, len(path))] if key.startswith("algorithm.") else []
        apart = (e for e in ends if not e[0].isdigit() and all(other[-len(e) :] != e for other in others))
        names[key] = ".".join(next(apart, path))
    return names


def _with_step_names(key: str, values: dict[str, Any]) -> str:
    """A pipeline's `steps.0.1` is the object whose name is `steps.0.0`."""

    def named(step: re.Match[str]) -> str:
        name = values.get(f"{key[: step.end() - 1]}0")
        return name if isinstance(name, str) else step[0]

    return re.sub(r"(?<=\.)steps\.\d+\.1(?=\.)", named, key)


def _short(key: str) -> str:
    key = key.removesuffix("._target_")
    part, dot, rest = key.partition(".")
    return rest if dot and part != "split" else key
