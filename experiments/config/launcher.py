"""`hydra/launcher` and its keys. Hydra's launchers lend their configs, and our executors do the work."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf

from experiments.config.groups import CONF

_OF_THE_COMMAND = ("n_jobs", "output_dir", "data_dir", "experiment")
"""The keys that all settings share, and that a launcher's keys may therefore refer to."""
_AS_THE_POOL_DOES = (("batch_size", "1"), ("backend", "loky"))
_ALTERNATIVES = {"mem_gb": ("mem_per_cpu", "mem_per_gpu"), "cpus_per_task": ("cpus_per_gpu",)}
"""Slurm refuses a job that has both a setting and one of its alternatives."""


@dataclass(frozen=True)
class Launcher:
    n_jobs: int = 1
    """The workers on this machine."""
    slurm: dict[str, Any] = field(default_factory=dict)
    """The options for submitit, if the jobs go to Slurm."""


def launcher_of(base: DictConfig, values: dict[str, Any]) -> Launcher:
    """`values` are those of any one setting. `base` lacks what was typed for keys such as `n_jobs`."""
    written: Any = OmegaConf.to_container(base.hydra.launcher)
    kind = written.pop("_target_").rpartition(".")[2]
    if kind == "BasicLauncher":
        return Launcher()
    if kind not in ("JoblibLauncher", "SlurmLauncher"):
        raise ValueError(f"{kind} is not supported; choose hydra/launcher=basic, parallel or slurm")
    defaults = vars(OmegaConf.get_type(base.hydra.launcher)())  # type: ignore[misc]
    # These defaults refer to Hydra's own folder and job.
    hydras = [(key, defaults.get(key)) for key in ("submitit_folder", "name")]
    kept = {key: value for key, value in written.items() if (key, value) not in hydras}
    config = OmegaConf.create({key: values[key] for key in _OF_THE_COMMAND} | {"hydra": {"launcher": kept}})
    given: Any = OmegaConf.to_container(config.hydra.launcher, resolve=True)
    if kind == "SlurmLauncher":
        return Launcher(slurm=_without_conflicts({"name": "mltoolkit"} | given))
    n_jobs = given.pop("n_jobs", -1)
    if not re.fullmatch(r"-?[1-9]\d*", str(n_jobs)):
        raise ValueError(f"hydra.launcher.n_jobs must be a whole number other than 0, got {n_jobs}")
    for key, value in given.items():
        if (key, value) not in [*defaults.items(), *_AS_THE_POOL_DOES]:
            raise ValueError(f"hydra.launcher.{key} would have no effect: this launcher takes only n_jobs")
    return Launcher(int(n_jobs))


def _without_conflicts(options: dict[str, Any]) -> dict[str, Any]:
    """Our defaults give way to the alternatives that the user has set."""
    defaults = yaml.safe_load((CONF / "hydra" / "launcher" / "slurm.yaml").read_bytes())
    extra = {key.replace("-", "_"): value for key, value in options.get("additional_parameters", {}).items()}
    for key, alternatives in _ALTERNATIVES.items():
        given = [name for name in (*alternatives, key) if extra.get(name, options.get(name)) is not None]
        if given[1:] == [key] and options.get(key) == defaults[key]:
            options[key] = None
        elif len(given) > 1:
            raise ValueError(f"Slurm takes only one of hydra.launcher's {' and '.join(given)}")
    return options
