"""From a command line to the settings of its sweep.

Hydra composes the groups. The product of the axes is formed by us and not by Hydra's sweeper, so that the
whole sweep is checked, listed and compared with stored results before anything starts.
"""

import re
import sys
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config import hydra_settings, unused
from experiments.config.cli import absolute
from experiments.config.groups import CONF, Groups
from experiments.config.overrides import CommandLine, as_override
from experiments.config.schema import GROUPS, PATHS, Config, check_annotations
from experiments.config.setting import Setting, Tree, lookup, within
from experiments.config.sweep import Sweep
from experiments.config.targets import check_parameters

_CHANGE_RESULTS = (*GROUPS, "seed", "metrics", "data_dir", "experiment")
"""The keys that a setting's own command repeats. The rest say how a sweep is run."""


def compose(arguments: list[str]) -> list[Setting]:
    """Every setting that the arguments of `experiments.run` ask for, in the order of their axes."""
    outer = HydraConfig.instance().cfg  # the caller may be a Hydra application itself
    try:
        with hydra.initialize_config_dir(str(CONF), job_name="run", version_base="1.3"):
            return _settings(CommandLine.of(arguments))
    except OmegaConfBaseException as error:
        raise ValueError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    except (HydraException, yaml.YAMLError) as error:
        if getattr(error, "missing_cfg_file", None) == "hydra/launcher/submitit_slurm":
            remedy = 'run `pip install ".[slurm]"` in your clone of the toolkit'
            raise ValueError(f"the Slurm launcher needs submitit: {remedy}") from error
        raise ValueError(str(error).split("\nConfig search path")[0].strip()) from error
    finally:
        HydraConfig.instance().cfg = outer


def _settings(line: CommandLine) -> list[Setting]:
    import_paths = (str(path) for folder in line.config_dirs for path in (folder, folder.parent))
    sys.path.extend(path for path in import_paths if path not in sys.path)
    groups = Groups(line)
    HydraConfig.instance().set_config(groups.base)  # for ${hydra:…}, which Hydra offers only in its own jobs
    if line.folders or any(not word.startswith("hydra/launcher=") for word in line.hydra):
        hydra_settings.refuse_ignored(groups.base)
    env_set = hydra_settings.set_environment(groups.base)
    sweep = Sweep(line, groups)
    written = sweep.configs()
    configs = [_resolved(each, sweep) for each in written]
    unused.check(sweep, written, configs)
    shared = {
        "sweep": line.presets.get("experiment") or line.presets.get("sweep"),
        "declared": {group: sweep.declared[group] for group in GROUPS if group in sweep.declared},
        "hydra": {"launcher": hydra_settings.launcher_of(groups.base, configs[0]), "env_set": env_set},
    }
    return [Setting.of(config | shared) for config in configs]


def _resolved(written: Tree, sweep: Sweep) -> Tree:
    """The config with every value in place, and checked against the schema and the targets."""
    hydra_settings.set_choices(written["choices"])
    keys = {key: value for key, value in written.items() if key in Config.__annotations__}
    if keys["data_dir"] is None and "${data_dir}" in repr(keys):
        from mltoolkit.datasets.catalogue.download import data_folder

        keys["data_dir"] = str(data_folder(None))
    typed = OmegaConf.merge(OmegaConf.structured(Config), keys)
    config: Any = OmegaConf.to_container(typed, resolve=True, throw_on_missing=True)
    check_parameters(config)
    check_annotations(config["note"], config["tags"])
    data = config["dataset"]
    data["scaling"] = data["scaling"] or ("auto" if data["path"] else "none")
    if not isinstance(data["groups"], bool | None):
        data["groups"] = str(data["groups"])  # a column may be named by a number
    return config | {"choices": written["choices"], "arguments": _arguments(written, config, sweep)}


def _arguments(written: Tree, config: Tree, sweep: Sweep) -> list[str]:
    """The command line that runs one setting alone: the sweep's own, with every axis pinned."""
    line = sweep.line
    words = [word for folder in line.config_dirs for word in ("--config-dir", str(folder))]
    words += [f"hydra.searchpath={as_override(line.search_path)}"] if line.search_path else []
    words += [word for word in line.hydra if not re.match(r"[+~]*hydra[./]launcher", word)]
    words += [f"+{group}={as_override(name)}" for group, name in line.presets.items()]
    pinned = [group for group in GROUPS if group in ("dataset", "algorithm", *sweep.axes)]
    pinned = [group for group in pinned if unused.reads(written, group)]  # any other would be refused
    words += [f"{group}={as_override(written['choices'][group])}" for group in pinned]
    for key, value in ({f"~{key}": None for key in sweep.dropped} | written["overrides"]).items():
        if key.startswith("~"):
            words.append(key)
        elif within(key, *_CHANGE_RESULTS) and unused.reads(written, key):
            text = absolute(lookup(config, key)) if key in PATHS and value else as_override(value)
            words.append(f"{'++' * (key in line.added)}{key}={text}")
    if isinstance(written["protocol"].get("grid"), str) and not config["protocol"]["grid"]:
        words.append("protocol.grid={}")  # alone, an algorithm without a grid would be refused
    return words
