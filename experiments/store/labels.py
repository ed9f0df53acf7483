"""Names that tell settings apart. They are for showing; the values themselves are in the table."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from experiments.store.keys import Keys
from experiments.store.settings import StoredSetting


class Labels:
    """Each attribute is by the setting's id."""

    def __init__(self, settings: Sequence[StoredSetting]) -> None:
        self._keys = keys = Keys(settings)
        self._spellings = {key: self._spelling(key) for key in keys.varying()}
        self.algorithm = {s.id: self._label(s, s.algorithm, keys.by_algorithm[s.algorithm]) for s in settings}
        self.dataset = {s.id: self._label(s, s.dataset, keys.by_dataset[s.dataset]) for s in settings}
        self.setting = {s.id: f"{self.algorithm[s.id]} on {self.dataset[s.id]}" for s in settings}

    def condition(self, setting: StoredSetting, keys: list[str]) -> str:
        """The setting's values of some varying keys, in brackets."""
        return self._label(setting, "", keys).strip()

    def _label(self, setting: StoredSetting, name: str, keys: list[str]) -> str:
        values = self._keys.values[setting.id]
        words = [f"{_short(key)}={self._spellings[key][repr(values[key])]}" for key in keys if key in values]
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


def _short(key: str) -> str:
    key = key.removesuffix("._target_")
    part, dot, rest = key.partition(".")
    return rest if dot and part != "split" else key
