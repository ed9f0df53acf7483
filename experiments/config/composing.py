"""From a command line to the resolved config of every setting in its sweep.

Hydra composes the groups. The product of the axes is formed here and not by Hydra's sweeper, so that the
whole sweep is checked, listed and compared with stored results before anything starts.
"""

import inspect
import itertools
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config.cli import absolute, unknown
from experiments.config.hashing import digest
from experiments.config.overrides import Axes, CommandLine, axis_values
from experiments.config.schema import Config, Resolved

_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf" / "config.yaml").exists() else _PACKAGE.parent / "conf"
GROUPS = ("dataset", "algorithm", "protocol", "split", "beta_grid", "lambda_grid")
_BUILT = ("algorithm", "protocol", "split")

ConfigStore.instance().store("schema", Config)


@dataclass
class Sweep:
    name: str
    configs: list[Resolved]
    launcher: dict[str, Any] | None
    """The config of Hydra's launcher; None for its basic one."""
    import_paths: list[str]


def compose_sweep(arguments: list[str]) -> Sweep:
    line = CommandLine.of(arguments)
    import_paths = [str(line.config_dir), str(line.config_dir.parent)] if line.config_dir else []
    sys.path.extend(path for path in import_paths if path not in sys.path)
    with _plain_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        composer = _Composer(line)
        base = composer.compose({})
        declared = composer.axes(base.hydra.sweeper.params or {})
        typed = composer.axes(line.values)
        axes = declared | typed
        # With other algorithms, say, some of the sweep's parameters may reach nothing.
        optional = declared.keys() - typed.keys() if typed.keys() & set(GROUPS) else set()
        configs = composer.configs(axes, optional, str(axes.get("output_dir", [base.output_dir])[0]))
    for config in configs:
        config.declared = {group: declared[group] for group in GROUPS if group in declared}
    basic = base.hydra.runtime.choices["hydra/launcher"] == "basic"
    launcher: Any = None if basic else OmegaConf.to_container(base.hydra.launcher)
    return Sweep(configs[0].experiment or composer.sweep or "adhoc", configs, launcher, import_paths)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OmegaConfBaseException as error:
        raise ValueError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    except (HydraException, yaml.YAMLError) as error:
        raise ValueError(str(error).split("\nConfig search path")[0].strip()) from error


class _Composer:
    def __init__(self, line: CommandLine) -> None:
        self.folders = [CONF, *([line.config_dir] if line.config_dir else [])]
        self.fixed = list(line.fixed)
        if line.config_dir:
            _refuse_shadowed(line.config_dir)
            quoted = str(line.config_dir).replace("'", r"\'")
            self.fixed.append(f"hydra.searchpath=['file://{quoted}']")
        self.sweep = line.values.pop("sweep", None)
        if self.sweep is not None:
            self.fixed.append(f"+sweep={self._option('sweep', self.sweep)}")

    def _option(self, group: str, name: Any) -> str:
        options = {path.stem for folder in self.folders for path in (folder / group).glob("*.yaml")}
        if str(name) not in options:
            raise unknown(group, str(name), options)
        return str(name)

    def compose(self, choices: dict[str, str]) -> DictConfig:
        overrides = [*self.fixed, *(f"{group}='{name}'" for group, name in choices.items())]
        return hydra.compose("config", overrides, return_hydra_config=True)

    def axes(self, texts: dict[Any, Any]) -> Axes:
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        axes = {
            key.lstrip("+"): axis_values(key.lstrip("+"), str(text), parser) for key, text in texts.items()
        }
        for key, values in axes.items():
            if key in GROUPS:
                axes[key] = [self._option(key, name) for name in values]
            elif len(values) > 1 and "." not in key and key in {*Config.__annotations__} - {"seed"}:
                raise ValueError(f"{key} cannot be swept; write a list as [a,b]")
            if not values:
                raise ValueError(f"{key} has no values to sweep")
        return axes

    def configs(self, axes: Axes, optional: set[str], output_dir: str) -> list[Resolved]:
        """One config per point of the product. A parameter reaches only the targets that take it."""
        composed = _ComposedCache(self, absolute(output_dir))
        configs = []
        taken: set[str] = set()
        offered: set[str] = set()
        for point in itertools.product(*axes.values()):
            values = dict(zip(axes, point, strict=True))
            choices = {group: values.pop(group) for group in GROUPS if group in values}
            config, names = composed.get(choices)
            if "protocol" not in choices and names["protocol"] == "classification" and _selects(config):
                config, names = composed.get({**choices, "protocol": "selection"})
            keys = _keys(config)
            values = {key: value for key, value in values.items() if ".".join(key.split(".")[:2]) in keys}
            configs.append(Resolved.of({**_resolved(config, values), "choices": names}))
            taken, offered = taken | set(values), offered | keys
        for key in axes.keys() - taken - optional - set(GROUPS):
            related = {name for name in offered if name.split(".")[0] == key.split(".")[0]}
            raise unknown("key", key, related or offered | {"sweep"})
        composed.save()
        return configs


class _ComposedCache:
    """Hydra takes a tenth of a second per job, which would be most of the time of a finished sweep."""

    def __init__(self, composer: _Composer, output_dir: Path) -> None:
        files = sorted(
            path for folder in composer.folders for path in folder.rglob("*.yaml") if _is_config(path)
        )
        sources = [
            (str(path), path.read_text("utf-8", "replace"))
            for path in [*files, Path(inspect.getfile(Config))]
        ]
        self.composer, self.path = (
            composer,
            output_dir / "cache" / f"{digest([composer.fixed, sources])}.json",
        )
        self.entries: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self.entries = json.loads(self.path.read_bytes())
        self.stored = len(self.entries)

    def get(self, choices: dict[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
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
            from mltoolkit._files import write_atomically  # --help does without the numerical stack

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


def _target(config: dict[str, Any], group: str) -> Any:
    if "_target_" not in config[group]:
        raise ValueError(f"the {group} config needs a line `_target_: module.Class`")
    try:
        return hydra.utils.get_object(config[group]["_target_"])
    except Exception as error:
        cause = error.__cause__ or error
        raise ValueError(f"cannot import the {group} {config[group]['_target_']}: {cause!r}") from error


def _selects(config: dict[str, Any]) -> bool:
    return hasattr(_target(config, "algorithm"), "get_support")


def _keys(config: dict[str, Any]) -> set[str]:
    """Every key that may be set, two levels deep."""
    keys = set(config) | {
        f"{k}.{name}" for k, node in config.items() if isinstance(node, dict) for name in node
    }
    for group in _BUILT:
        parameters = inspect.signature(_target(config, group)).parameters
        keys |= {f"{group}.{name}" for name in parameters}
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            for name in config[group].keys() - parameters.keys():
                if not name.startswith("_"):
                    raise unknown(f"parameter of {config[group]['_target_']}", name, parameters)
    return keys


def _resolved(config: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    checked = OmegaConf.merge(OmegaConf.structured(Config), config)
    for key, value in values.items():
        OmegaConf.update(checked, key, value, merge=False)
    resolved: Any = OmegaConf.to_container(checked, resolve=True, throw_on_missing=True)
    return resolved
