"""Hydra's composition of the config groups, and its cache."""

import inspect
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from experiments.config.cli import absolute, unknown
from experiments.config.hashing import digest
from experiments.config.overrides import CommandLine, as_override
from experiments.config.schema import GROUPS, Config
from experiments.config.trees import leaves

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").exists() else _PACKAGE.parent / "conf"

ConfigStore.instance().store("schema", Config)


class Composer:
    def __init__(self, line: CommandLine) -> None:
        search_path = [*([f"file://{line.config_dir}"] if line.config_dir else []), *line.search_path]
        own = [absolute(each.removeprefix("file://")) for each in search_path if not each.startswith("pkg:")]
        for folder in own:
            _refuse_shadowed(folder)
        self.folders, self.has_own_configs = [CONF, *own], bool(search_path)
        self.fixed = list(line.fixed)
        if search_path:
            self.fixed.append(f"hydra.searchpath={as_override(search_path)}")
        self.sweep = line.values.pop("sweep", None)
        if self.sweep is not None:
            self.fixed.append(f"+sweep={self.option('sweep', self.sweep)}")

    def files(self, group: str) -> list[Path]:
        return sorted(path for folder in self.folders for path in (folder / group).glob("*.yaml"))

    def option(self, group: str, name: Any) -> str:
        options = {path.stem for path in self.files(group)}
        if str(name) not in options:
            raise unknown(group, str(name), options)
        return str(name)

    def changed_groups(self, choices: dict[str, str]) -> list[str]:
        """Those whose option is not the default, whoever chose it."""
        defaults = yaml.safe_load((CONF / "config.yaml").read_bytes())["defaults"]
        return [group for group in GROUPS if {group: choices[group]} not in defaults]

    def overrides(self, choices: dict[str, str]) -> list[str]:
        return [*self.fixed, *(f"{group}='{name}'" for group, name in choices.items())]

    def compose(self, choices: dict[str, str]) -> DictConfig:
        return hydra.compose("config", self.overrides(choices), return_hydra_config=True)

    def body(self) -> dict[str, Any]:
        """What a user's sweep file sets in the groups, outside its axes: all that is left without them."""
        if self.sweep is None or not self.has_own_configs:
            return {}
        without = [f"~{group}" for group in GROUPS]
        left: Any = OmegaConf.to_container(hydra.compose("config", [*self.fixed, *without]))
        empty: Any = OmegaConf.to_container(OmegaConf.structured(Config))
        found, unset = (leaves({group: tree[group] for group in GROUPS}) for tree in (left, empty))
        return {key: value for key, value in found.items() if (key, value) not in unset.items()}


class ComposedCache:
    """Hydra takes a tenth of a second per job, which would be most of the time of a finished sweep."""

    def __init__(self, composer: Composer, output_dir: Path) -> None:
        files = sorted(
            path for folder in composer.folders for path in folder.rglob("*.yaml") if _is_config(path)
        )
        sources = [
            (str(path), path.read_text("utf-8", "replace"))
            for path in [*files, Path(inspect.getfile(Config))]
        ]
        self.composer = composer
        self.path = output_dir / "cache" / f"{digest([composer.fixed, sources])}.json"
        self.entries: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self.entries = json.loads(self.path.read_bytes())
        self.stored = len(self.entries)

    def get(self, choices: dict[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
        """The config, not yet resolved, and the option of every group."""
        key = json.dumps(choices, sort_keys=True)
        if key not in self.entries:
            config = self.composer.compose(choices)
            names = {group: config.hydra.runtime.choices[group] for group in GROUPS}
            plain: Any = OmegaConf.to_container(config)
            del plain["hydra"]
            self.entries[key] = [plain, names]
        return self.entries[key]

    def save(self) -> None:
        if len(self.entries) > max(self.stored, 4):
            from mltoolkit.core.files import write_atomically  # --help does without the numerical stack

            with suppress(OSError):
                write_atomically(self.path, json.dumps(self.entries).encode())


def _is_config(path: Path) -> bool:
    """A user's config folder may hold their `output_dir` too, whose YAML files change with every run."""
    return not {"logs", "mlartifacts"} & set(path.parts[-6:-1]) or path.parent.name in (*GROUPS, "sweep")


def _refuse_shadowed(folder: Path) -> None:
    """Hydra would silently prefer the shipped file."""
    for shipped in CONF.glob("*/*.yaml"):
        own = folder / shipped.relative_to(CONF)
        if own.exists() and own.read_bytes() != shipped.read_bytes():
            raise ValueError(f"{own} is named like a config that comes with the toolkit; rename it")
