"""Hydra's composition of the config groups."""

import copy
import re
from functools import cache
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from experiments.config.cli import absolute, unknown
from experiments.config.overrides import CommandLine, axis_values, data_files, is_file_name
from experiments.config.schema import GROUPS, TUNING, Config
from experiments.config.setting import DEFAULTS, Tree, leaves, lookup

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").exists() else _PACKAGE.parent / "conf"

ConfigStore.instance().store("schema", Config)


class Groups:
    """The options that a command line can choose from, and the config of any choice among them."""

    def __init__(self, line: CommandLine) -> None:
        own = [absolute(each.removeprefix("file://")) for each in line.folders if not each.startswith("pkg:")]
        self.line, self.folders = line, [CONF, *own]
        for shipped in CONF.glob("*/*.yaml"):
            for twin in (folder / shipped.relative_to(CONF) for folder in own):
                if twin.exists() and twin.read_bytes() != shipped.read_bytes():  # Hydra would ignore it
                    raise ValueError(f"{twin} is named like a config that comes with the toolkit; rename it")
        name = line.values.get("experiment")
        if name in self.files("experiment") and not {"experiment"} & {*line.added, *line.presets}:
            raise ValueError(f"write +experiment={name} to use that file, or ++experiment={name} for a name")
        for path in (self.files(group)[self.option(group, name)] for group, name in line.presets.items()):
            keys = set(yaml.safe_load(text := path.read_bytes()) or ()) - {"defaults"}
            if keys and not re.search(rb"#\s*@package\W+_global_", text):
                raise ValueError(f"{path} must begin with the line `# @package _global_`")
        typed = {group: self.axis(group, line.values[group])[0] for group in GROUPS if group in line.values}
        self._first = {group: "file" if is_file_name(name) else name for group, name in typed.items()}
        self._config = cache(self._plain)
        self.base = self._compose({})

    def files(self, group: str) -> dict[str, Path]:
        return {
            path.relative_to(folder / group).with_suffix("").as_posix(): path
            for folder in self.folders
            for path in (folder / group).glob("*.yaml" if group in GROUPS else "**/*.yaml")
        }

    def option(self, group: str, name: Any) -> str:
        if str(name) not in self.files(group):
            hint = " experiment=NAME, without the +, names the sweep." * (group == "experiment")
            raise ValueError(f"{unknown(group, str(name), self.files(group))}{hint}")
        return str(name)

    def axis(self, key: str, text: str) -> list[Any]:
        """The values of `key=text`. Those of a group are its options, or the paths of data sets."""
        files = data_files(text) if key == "dataset" else []
        values = files or axis_values(key, text, self.files(key) if key in GROUPS else ())
        if not values:
            raise ValueError(f"{key} has no values to sweep")
        if key in GROUPS:
            return [each if files and is_file_name(each) else self.option(key, each) for each in values]
        if len(values) > 1 and key in {*Config.__annotations__} - {"seed"}:
            raise ValueError(f"{key} cannot be swept; write a list as [a,b]")
        return values

    def config(self, choices: dict[str, str]) -> Tree:
        """Not yet resolved, and with the option of every group as `choices`.

        Hydra takes a tenth of a second per config, so it composes each option once and not each combination,
        unless an option's file reaches beyond its group.
        """
        base = self._config()
        changed = {group: name for group, name in choices.items() if name != base["choices"][group]}
        alone = {group: self._config(**{group: name}) for group, name in changed.items()}
        if any(alone[group][key] != base[key] for group in alone for key in base.keys() - {group, "choices"}):
            return copy.deepcopy(self._config(**choices))
        parts = {group: config[group] for group, config in alone.items()}
        return copy.deepcopy(base | parts | {"choices": base["choices"] | changed})

    def preset_keys(self) -> Tree:
        """What a user's `+sweep=` or `+experiment=` sets in the groups: all that is left without them."""
        if not (self.line.folders and self.line.presets):
            return {}
        without = [*self.line.for_hydra(), *(f"~{group}" for group in GROUPS)]
        left: Any = OmegaConf.to_container(hydra.compose("config", without))
        found = leaves({group: left[group] for group in GROUPS})
        return {key: value for key, value in found.items() if (key, value) not in DEFAULTS.items()}

    def _compose(self, choices: dict[str, str]) -> DictConfig:
        words = [f"{group}='{name}'" for group, name in (self._first | choices).items()]
        return hydra.compose("config", self.line.for_hydra() + words, return_hydra_config=True)

    def _plain(self, **choices: str) -> Tree:
        config: Any = OmegaConf.to_container(self._compose(choices) if choices else self.base)
        options = config.pop("hydra")["runtime"]["choices"]
        if isinstance(grid := lookup(config, f"{TUNING}.grid"), dict):
            for name in self._fixed(f"algorithm/{options['algorithm']}", set()):
                grid.pop(name, None)
        return config | {"choices": {group: options[group] for group in GROUPS}}

    def _fixed(self, name: str, before: set[str]) -> set[str]:
        """The parameters that an algorithm's files set, unless the same file or a later one tunes them."""
        paths = [folder / f"{name.removesuffix('.yaml')}.yaml" for folder in self.folders]
        body = next((yaml.safe_load(path.read_bytes()) for path in paths if path.exists()), None) or {}
        for parent in (each.partition("@")[0] for each in body.get("defaults", ()) if isinstance(each, str)):
            before = self._fixed((Path("/", name).parent / parent).as_posix().lstrip("/"), before)
        own = {key.removeprefix("algorithm.") for key in leaves(body)}  # the package may be _global_
        tuned = {key.removeprefix("_tuning_.grid.") for key in own if key.startswith("_tuning_.grid.")}
        return (before | {key.replace(".", "__") for key in own}) - tuned
