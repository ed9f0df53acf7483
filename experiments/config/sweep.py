"""The product of a sweep's axes. At each point, a key reaches only the targets that take it."""

import copy
import itertools
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from omegaconf import OmegaConf

from experiments.config.cli import unknown
from experiments.config.groups import Groups
from experiments.config.overrides import SHORT, CommandLine, full_key, is_file_name
from experiments.config.schema import GROUPS, NOTES, Config
from experiments.config.setting import Tree, assign, lookup, within
from experiments.config.targets import builds_selector, fitting_protocol, reach


class Sweep:
    """What the command line and its `+sweep=` or `+experiment=` file ask for.

    Attributes
    ----------
    axes : the values of each key. A key in a file's body is an axis of one value, as if typed with a `+`.
    optional : the file's keys that may reach nothing, as the command line chose other options.
    passed_over : by key, the options that might have taken it, but do not name it.
    """

    def __init__(self, line: CommandLine, groups: Groups) -> None:
        self.line, self.groups, self.body = line, groups, groups.preset_keys()
        params = groups.base.hydra.sweeper.params or {}
        texts = {full_key(str(key)): "null" if text is None else str(text) for key, text in params.items()}
        self.declared = {key: groups.axis(key, text) for key, text in texts.items()}
        typed = {key: groups.axis(key, text) for key, text in line.values.items()}
        swept = {*self.declared, *typed} - set(GROUPS)
        of_file = {key: [value] for key, value in self.body.items() if not within(key, *swept)}
        of_file |= self.declared
        self.dropped = {key for key in [*self.body, *self.declared] if within(key, *line.removed)}
        self.axes = {key: values for key, values in of_file.items() if key not in self.dropped} | typed
        self.added = {*line.added, *self.body, *(full_key(str(key)) for key in params if str(key)[0] == "+")}
        has_other_options = line.presets and typed.keys() & set(GROUPS)
        self.optional = {*of_file, *GROUPS} - typed.keys() if has_other_options else set()
        self.passed_over: dict[str, dict[str, None]] = defaultdict(dict)
        self._offered: dict[str, set[str]] = defaultdict(set)

    def configs(self) -> list[Tree]:
        """Each distinct config, unresolved. Its `overrides` are each `key` and `~key` that reached it."""
        rows = itertools.product(*self.axes.values())
        configs = [self._config(dict(zip(self.axes, row, strict=True))) for row in rows]
        taken = {key for config in configs for key in config["overrides"]}
        if unclaimed := self.passed_over.keys() - taken:  # no target names them, so **kwargs get them
            self.added |= unclaimed
            self.passed_over.clear()
            return self.configs()
        for key in sorted(self.axes.keys() - taken - self.optional - set(GROUPS)):
            raise unknown("key", key, self._offered[key] | (set() if "." in key else {"sweep", *SHORT}))
        for key, wanted in self.line.removed.items():
            if f"~{key}" not in taken and key not in self.dropped:
                value = "".join(f" with the value {each}" for each in wanted)
                raise ValueError(f"cannot remove {key}: no setting has that key{value}; --cfg job shows them")
        return list({repr(config): config for config in configs}.values())

    def _config(self, values: Tree) -> Tree:
        choices = {group: values.pop(group) for group in GROUPS if group in values}
        if is_file_name(choices.get("dataset", "")):
            if "dataset.path" in values:
                raise ValueError("dataset=PATH and dataset.path both name the file; give one of them")
            values["dataset.path"], choices["dataset"] = choices["dataset"], "file"
        config = self.groups.config(choices)
        if values.get("dataset.path") and config["dataset"]["name"] and not config["dataset"]["path"]:
            if "dataset" in choices:
                raise ValueError(f"dataset={choices['dataset']} takes no dataset.path; write dataset=PATH")
            config = self.groups.config(choices := choices | {"dataset": "file"})
        # The protocol depends on what the algorithm turns out to be.
        overrides = self._override(config, values, ["algorithm"])
        is_selector = builds_selector(config["algorithm"])
        if is_selector and "protocol" not in choices and config["choices"]["protocol"] == "classification":
            selection = self.groups.config(choices | {"protocol": "selection"})
            config = selection | {"algorithm": config["algorithm"]}
        config["protocol"] = fitting_protocol(config["protocol"], is_selector)
        others = {key.partition(".")[0] for key in [*values, *self.body, *self.line.removed]} - {"algorithm"}
        return config | {"overrides": overrides | self._override(config, values, list(others))}

    def _override(self, config: Tree, values: Tree, parts: list[str]) -> Tree:
        """Apply the keys that lie within `parts`, and return those that took effect."""
        done: Tree = {}
        for key, wanted in self.line.removed.items():
            if within(key, *parts) and _remove(config, key, wanted):
                done[f"~{key}"] = None
        for key in (key for key in self.body if within(key, *parts)):  # Hydra has put it in every config
            while _remove(config, key, []) and key.count(".") > 1:
                if lookup(config, key := key.rpartition(".")[0]):
                    break
        config |= {k: v | config.get(k, {}) for k, v in asdict(Config()).items() if isinstance(v, dict)}
        # What a node takes depends on its target, so that is set first.
        for key in sorted(values, key=lambda key: (key.count("."), not key.endswith("._target_"))):
            if within(key, *parts):
                done |= self._set(config, key, values[key])
        return done

    def _set(self, config: Tree, key: str, written: Any) -> Tree:
        (found, offered), value = reach(config, key), copy.deepcopy(written)
        if found == "named" and isinstance(value, str) and "${" not in value:
            if lookup(config, f"{key}._target_"):  # an algorithm's name stands for an inner estimator
                node = self.groups.config({"algorithm": self.groups.option("algorithm", value)})["algorithm"]
                value = {name: item for name, item in node.items() if name not in NOTES}
            elif key.endswith(".estimator"):  # it takes an object, and of another kind than our algorithms
                found, offered = "no", {f"{key}._target_"}
        self._offered[key] |= offered
        if found == "no":
            return {}
        if found == "unnamed" and key not in self.added:
            self.passed_over[key][config["choices"][key.partition(".")[0]]] = None
            # Without the other settings, the file's key would be forced on this one.
            return {f"~{key}": None} if key in self.declared else {}
        parent, _, name = key.rpartition(".")
        if name.isdigit() and isinstance(lookup(config, parent), str):  # a reference to a list
            assign(config, parent, list(OmegaConf.select(OmegaConf.create(config), parent)))
        assign(config, key, value)
        return {key: written}


def _remove(config: Tree, key: str, wanted: list[Any]) -> bool:
    parent, _, name = key.rpartition(".")
    node = lookup(config, parent) if parent else config
    if not isinstance(node, dict) or name not in node or (wanted and node[name] not in wanted):
        return False
    del node[name]
    return True
