"""The config keys in which settings differ, with their values."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from experiments.store.recipes import Defaults, Tree, flat
from experiments.store.settings import StoredSetting, known_defaults

OF_ALGORITHM = ("algorithm", "protocol")
OF_DATASET = ("dataset", "seed", "split")


class Keys:
    """A key *varies* if it tells apart two settings of one algorithm, or of one data set.

    So a value that merely comes with a name, such as a catalogue set's scaling, does not.
    """

    def __init__(self, settings: Sequence[StoredSetting]) -> None:
        defaults = known_defaults(settings)
        self.settings = settings
        self._trees = {each.id: _tree(each, defaults[each.algorithm]) for each in settings}
        self.values = {each.id: _values(each, self._trees[each.id]) for each in settings}
        """By the setting's id, all its keys."""
        self.by_algorithm = {
            name: self._varying(group, OF_ALGORITHM) for name, group in _by(settings, "algorithm")
        }
        self.by_dataset = {name: self._varying(group, OF_DATASET) for name, group in _by(settings, "dataset")}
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
            names.append(key[:-1] if held and all(_has_singular(key, each) for each in held) else key)
        return {name: {id_: each[name] for id_, each in numbers.items() if name in each} for name in names}

    def _varying(self, group: list[StoredSetting], parts: tuple[str, ...]) -> list[str]:
        keys = [key for part in parts for key in _differing([self._trees[s.id][part] for s in group], part)]
        given = dict.fromkeys(key for each in group for key in each.given if key.partition(".")[0] in parts)
        keys += [key for key in given if _differ([self.values[each.id].get(key, ...) for each in group])]
        sources = {json.dumps(each.data.source) for each in group}
        if "dataset" in parts and len({(json.dumps(s.data.source), s.data.checksum) for s in group}) > len(
            sources
        ):
            keys.append("dataset.checksum")  # a file was edited between two runs
        return list(dict.fromkeys(keys))


def with_singulars(values: Tree) -> Tree:
    """A list of one number under a plural key also counts as that number: `betas=[0.1]` adds `beta=0.1`."""
    return values | {key[:-1]: value[0] for key, value in values.items() if _has_singular(key, values)}


def _has_singular(key: str, values: Tree) -> bool:
    value = values[key]
    single = isinstance(value, list | tuple) and len(value) == 1 and type(value[0]) in (int, float)
    return single and key.endswith("s") and key[:-1] not in values


def _by(settings: Sequence[StoredSetting], name: str) -> list[tuple[str, list[StoredSetting]]]:
    groups = defaultdict(list)
    for setting in settings:
        groups[getattr(setting, name)].append(setting)
    return list(groups.items())


def _tree(setting: StoredSetting, defaults: Defaults) -> Tree:
    """The setting's parameters, arranged and named as in a config."""
    recipe, source = setting.parameters(defaults), dict(setting.data.source)
    dataset = {"path": source.pop("name_or_path"), **source, "scaling": recipe["scaling"]}
    if "dataset.vectorizer" in recipe:
        dataset["vectorizer"] = _as_config(recipe["dataset.vectorizer"])
    parts = {part: _as_config(recipe[part]) for part in ("algorithm", "protocol", "split")}
    return {**parts, "dataset": dataset, "seed": recipe["seed"]}


def _as_config(node: Any) -> Any:
    if isinstance(node, dict):
        return {"_target_" if key == "class" else key: _as_config(value) for key, value in node.items()}
    if isinstance(node, list):  # one that holds objects, such as a pipeline's steps, has a key for each place
        items = [_as_config(item) for item in node]
        return (
            {str(i): item for i, item in enumerate(items)}
            if any(isinstance(i, dict) for i in items)
            else items
        )
    return node


def _values(setting: StoredSetting, tree: Tree) -> Tree:
    written = flat({part: _as_config(getattr(setting.config, part)) for part in OF_ALGORITHM})
    targets = {key: value for key, value in written.items() if key.endswith("._target_")}
    return flat(tree) | targets | setting.given | {"dataset.checksum": setting.data.checksum[:8]}


def _differ(values: Sequence[Any]) -> bool:
    return len({json.dumps(value, default=repr) for value in values}) > 1


def _differing(nodes: list[Any], path: str) -> Iterator[str]:
    """Objects of different classes differ in their `_target_`, and not also in every parameter."""
    leaves = [node for node in nodes if not isinstance(node, dict)]
    kinds = defaultdict(list)
    for node in nodes:
        if isinstance(node, dict):
            kinds[node.get("_target_")].append(node)
    if leaves and None in kinds:
        kinds[None].append({})
    if len(kinds) + bool(leaves and None not in kinds) > 1:
        yield f"{path}._target_"
    if _differ(leaves):
        yield path
    for group in kinds.values():
        for key in dict.fromkeys(key for node in group for key in node if key != "_target_"):
            yield from _differing([node.get(key, ...) for node in group], f"{path}.{key}")
