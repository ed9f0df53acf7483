"""Names that tell settings apart. They are for showing; the values themselves are in the table."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from experiments.store.keys import Keys
from experiments.store.settings import StoredSetting


class Labels:
    """Each attribute is by the setting's id. `Results` says what `titles` and `headings` are."""

    def __init__(
        self,
        settings: Sequence[StoredSetting],
        titles: Mapping[str, str] = {},
        headings: Mapping[str, tuple[str, str]] = {},
    ) -> None:
        self._keys = keys = Keys(settings)
        self._spellings = {key: self._spelling(key) for key in keys.varying()}
        self._of_protocol = _following_the_protocol(keys)
        self.algorithm: dict[str, str] = {}
        self.by_config: dict[str, str] = {}
        """`algorithm`, with the config's name in place of a title."""
        for s in settings:
            names = s.algorithm, titles.get(s.algorithm, s.algorithm)
            own = [self._label(s, name, keys.by_algorithm[s.algorithm]) for name in names]
            self.by_config[s.id], self.algorithm[s.id] = headings.get(s.id, own)
        self.dataset = {s.id: self._label(s, s.dataset, keys.by_dataset[s.dataset]) for s in settings}
        self.setting = {s.id: f"{self.algorithm[s.id]} on {self.dataset[s.id]}" for s in settings}

    def condition(self, setting: StoredSetting, keys: list[str]) -> str:
        """The setting's values of some varying keys, in brackets."""
        return self._label(setting, "", keys).strip()

    def _label(self, setting: StoredSetting, name: str, keys: list[str]) -> str:
        values = self._keys.values[setting.id]
        words = []
        if len(self._of_protocol.intersection(keys)) > 1:  # its name is shorter than all that it changes
            keys = [key for key in keys if key not in self._of_protocol]
            words = [f"protocol={setting.config.choices['protocol']}"]
        names = _names(keys, values)
        words += [f"{names[key]}={self._spellings[key][repr(values[key])]}" for key in keys if key in values]
        return f"{name} ({', '.join(words)})" if words else name

    def _spelling(self, key: str) -> dict[str, str]:
        """By a value's repr: its short text, or its exact one if another value of the key has the same."""
        alike: dict[str, dict[str, Any]] = defaultdict(dict)
        for values in self._keys.values.values():
            if key in values:
                text = str(values[key])
                alike[text.rpartition(".")[2] if key.endswith("._target_") else text][repr(values[key])] = (
                    values[key]
                )
        return {
            exact: text if len(group) == 1 else json.dumps(value, ensure_ascii=False).replace('"', "'")
            for text, group in alike.items()
            for exact, value in group.items()
        }


def _following_the_protocol(keys: Keys) -> set[str]:
    """The varying keys that the choice of algorithm and protocol alone decides."""
    following = {key for key in keys.varying() if key.startswith("protocol.")}
    seen: dict[tuple[str, str, str], str] = {}
    for setting in keys.settings:
        for key in list(following):
            value = repr(keys.values[setting.id].get(key))
            if seen.setdefault((key, setting.algorithm, setting.config.choices["protocol"]), value) != value:
                following.remove(key)
    return following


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
