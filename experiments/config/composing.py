"""From a command line to the resolved config of every setting in its sweep.

Hydra composes the groups. The product of the axes is formed by us and not by Hydra's sweeper, so that the
whole sweep is checked, listed and compared with stored results before anything starts.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config import effects
from experiments.config.cli import absolute
from experiments.config.groups import CONF, ComposedCache, Composer
from experiments.config.hydra_settings import apply_settings, hydra_resolver
from experiments.config.launcher import Launcher, launcher_of
from experiments.config.overrides import (
    Axes,
    CommandLine,
    as_override,
    axis_values,
    data_files,
    full_key,
    is_file_name,
)
from experiments.config.points import Product, Request
from experiments.config.repeating import arguments_of
from experiments.config.schema import GROUPS, Config, Resolved
from experiments.config.trees import within

__all__ = ["CONF", "GROUPS", "Sweep", "compose_sweep"]


@dataclass
class Sweep:
    name: str
    configs: list[Resolved]
    launcher: Launcher
    first_overrides: list[str] = field(default_factory=list)
    """The first setting as a command line that Hydra alone can compose."""


def compose_sweep(arguments: list[str]) -> Sweep:
    with _plain_errors(), hydra.initialize_config_dir(str(CONF), job_name="run", version_base="1.3"):
        line = CommandLine.of(arguments)
        import_paths = [str(line.config_dir), str(line.config_dir.parent)] if line.config_dir else []
        sys.path.extend(path for path in import_paths if path not in sys.path)
        composer = Composer(line)
        base = composer.compose({})
        with hydra_resolver(base):
            if composer.has_own_configs or any(not word.startswith("hydra/launcher=") for word in line.fixed):
                apply_settings(base)
            configs, first = _settings(line, composer, base)
            launcher = launcher_of(base, vars(configs[0]))
    name = configs[0].experiment or composer.sweep or "adhoc"
    return Sweep(name, configs, launcher, first)


def _settings(line: CommandLine, composer: Composer, base: DictConfig) -> tuple[list[Resolved], list[str]]:
    params = base.hydra.sweeper.params or {}
    declared, typed = _axes(params, composer), _axes(line.values, composer)
    added = line.added | {key.lstrip("+") for key in params if key.startswith("+")}
    request = _request(declared, typed, added, line, composer)
    composed = ComposedCache(composer, _output_dir(base, request.axes))
    points = Product(request, composed).points()
    configs = [point.resolved for point in points]
    of_the_sweep = {*declared, *request.body, *request.optional.difference(GROUPS)}
    for point, config in zip(points, configs, strict=True):
        config.arguments = arguments_of(point, line, composer.sweep, of_the_sweep)
        config.declared = {group: declared[group] for group in GROUPS if group in declared}
    effects.check_grids(points, configs, part_of_a_sweep="protocol" in request.optional)
    effects.report_passed_over(points)
    chosen = dict.fromkeys([*composer.changed_groups(points[0].choices), *request.body, *request.axes])
    effects.refuse_unread(chosen.keys() - (request.optional - typed.keys()), points, composer)
    effects.refuse_replaced(chosen if composer.has_own_configs else typed, configs)
    composed.save()
    values = [f"++{key}={as_override(value)}" for key, value in points[0].values.items()]
    return configs, [
        *composer.overrides(points[0].choices),
        *(f"~{key}" for key in points[0].removed),
        *values,
    ]


def _request(declared: Axes, typed: Axes, added: set[str], line: CommandLine, composer: Composer) -> Request:
    parser, body = OverridesParser.create(), composer.body()
    removed = {
        key: [] if text is None else axis_values(key, text, parser) for key, text in line.removed.items()
    }
    dropped = {key for key in [*declared, *body] if within(key, *removed)}
    # With other algorithms, say, some of the sweep's parameters may reach nothing.
    optional = (
        {*declared, *body, *GROUPS} - typed.keys() if composer.sweep and typed.keys() & set(GROUPS) else set()
    )
    axes = {key: values for key, values in declared.items() if key not in dropped} | typed
    body = {
        key: value
        for key, value in body.items()
        if key not in dropped and not within(key, *axes.keys() - GROUPS)
    }
    return Request(axes, body, removed, added, (optional - removed.keys()) | (dropped - typed.keys()))


def _axes(texts: dict[Any, Any], composer: Composer) -> Axes:
    parser, axes = OverridesParser.create(GlobalHydra.instance().config_loader()), {}
    for written, text in texts.items():
        key = full_key(written.lstrip("+"))
        text = "null" if text is None else str(text)
        files = data_files(text) if key == "dataset" else []
        values = files or axis_values(key, text, parser)
        if key in GROUPS:
            values = [each if files and is_file_name(each) else composer.option(key, each) for each in values]
        elif len(values) > 1 and key in {*Config.__annotations__} - {"seed"}:
            raise ValueError(f"{key} cannot be swept; write a list as [a,b]")
        if not values:
            raise ValueError(f"{key} has no values to sweep")
        axes[key] = values
    return axes


def _output_dir(base: DictConfig, axes: Axes) -> Path:
    plain = {key: values[0] for key, values in axes.items() if key in base and key not in GROUPS}
    config: Any = OmegaConf.to_container(base)
    return absolute(str(OmegaConf.create(config | plain).output_dir))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OmegaConfBaseException as error:
        raise ValueError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    except (HydraException, yaml.YAMLError) as error:
        raise ValueError(str(error).split("\nConfig search path")[0].strip()) from error
