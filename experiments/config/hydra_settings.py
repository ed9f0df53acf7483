"""Hydra's own settings, `hydra.*`: each is honoured or refused.

Hydra's launchers lend their configs, and our executors do the work.
"""

import os
import re
from dataclasses import dataclass, field
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, read_write

from experiments.config.groups import CONF
from experiments.config.setting import leaves, within

_HONOURED = ("sweeper.params", "searchpath", "job.env_set", "job.env_copy", "help", "hydra_help")
_FILLED_BY_HYDRA = ("runtime", "overrides", "job.override_dirname")
_AS_WE_DO = {"mode": RunMode.MULTIRUN, "job.chdir": False, "output_subdir": None}
_FOLDERS = "output_dir=DIR says where results and logs go"
_LOGS = "each job's output is in <output_dir>/logs"
_INSTEAD = {
    "run": _FOLDERS,
    "sweep": _FOLDERS,
    "output_subdir": _FOLDERS,
    "job.chdir": f"jobs run in the working folder, and {_FOLDERS}",
    "job.name": "experiment=NAME names the sweep",
    "callbacks": "read the results with experiments.load_results once the command has ended",
    "job_logging": _LOGS,
    "hydra_logging": _LOGS,
    "verbose": _LOGS,
    "mode": "every command line may sweep, and dry_run=true lists its jobs",
    "launcher": "choose hydra/launcher=parallel or slurm first",
    "sweeper": "hydra.launcher.* says how many jobs run at a time",
}
_VARYING = re.compile(r"\$\{(?!oc\.env:|now:|hydra[:.]runtime\.cwd)")
_OF_THE_COMMAND = ("n_jobs", "output_dir", "data_dir", "experiment")
"""The keys that all settings share, and that a launcher's keys may therefore refer to."""
_AS_THE_POOL_DOES = (("batch_size", "1"), ("backend", "loky"))
_ALTERNATIVES = {"mem_gb": ("mem_per_cpu", "mem_per_gpu"), "cpus_per_task": ("cpus_per_gpu",)}
"""Slurm refuses a job that has both a setting and one of its alternatives."""
_replaced: dict[str, str | None] = {}


def set_choices(choices: dict[str, str]) -> None:
    """Let `${hydra:runtime.choices.…}` give the options of one setting."""
    node: Any = HydraConfig.get().runtime.choices
    with read_write(node):
        node.update(choices)


def refuse_ignored(base: DictConfig) -> None:
    """Go through all that differs from Hydra's defaults."""
    both = base.hydra, hydra.compose("config", return_hydra_config=True).hydra
    given, defaults = (leaves(OmegaConf.to_container(each)) for each in both)  # type: ignore[arg-type]
    if given.get("sweeper._target_") != defaults["sweeper._target_"]:
        raise ValueError(
            f"the sweeper {given.get('sweeper._target_')} would not be used, as every point of the axes "
            "is run. List the values, as in seed=0,1, or let protocol=tuning choose on the training rows"
        )
    has_launcher = base.hydra.runtime.choices["hydra/launcher"] != "basic"
    changed = [
        key
        for key, value in given.items()
        if (key, value) not in [*defaults.items(), *_AS_WE_DO.items()]
        and not within(key, *_HONOURED, *_FILLED_BY_HYDRA, *["launcher"] * has_launcher)
    ]
    for key in changed:
        name = next((name for name in _INSTEAD if within(key, name)), key)
        alone = sum(within(each, name) for each in changed) == 1
        instead = _INSTEAD.get(name, "only the launcher, the axes and job.env_set are taken from hydra.*")
        raise ValueError(f"hydra.{key if alone else name} would have no effect: {instead}")


def set_environment(base: DictConfig) -> dict[str, str]:
    """Apply and return `job.env_set`. Workers inherit it, and so have it before they import anything."""
    while _replaced:  # in a notebook, an earlier command's variables would act on this one's results
        name, before = _replaced.popitem()
        os.environ.pop(name, None)
        os.environ.update({} if before is None else {name: before})
    for name, text in base.hydra.job.env_set.items_ex(resolve=False):
        if _VARYING.search(str(text)):
            raise ValueError(f"hydra.job.env_set.{name} is set once for all jobs, so it cannot be {text}")
    variables = {str(name): str(value) for name, value in base.hydra.job.env_set.items()}
    _replaced.update({name: os.environ.get(name) for name in variables})
    os.environ.update(variables)
    return variables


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
