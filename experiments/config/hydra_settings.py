"""Hydra's own settings, `hydra.*`: each is honoured or refused."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, read_write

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
_replaced: dict[str, str | None] = {}


@contextmanager
def resolver(base: DictConfig) -> Iterator[None]:
    """Make `${hydra:…}` work, which Hydra does only inside a job of its own."""
    holder = HydraConfig.instance()
    before = holder.cfg
    holder.set_config(base)
    try:
        yield
    finally:
        holder.cfg = before


def set_choices(choices: dict[str, str]) -> None:
    """Let `${hydra:runtime.choices.…}` give the options of one setting."""
    node: Any = HydraConfig.get().runtime.choices
    with read_write(node):
        node.update(choices)


def refuse_ignored(base: DictConfig) -> None:
    """Go through all that differs from Hydra's defaults."""
    both: list[Any] = [base.hydra, hydra.compose("config", return_hydra_config=True).hydra]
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
    written: Any = OmegaConf.to_container(base.hydra.job.env_set)
    for name, text in written.items():
        if _VARYING.search(str(text)):
            raise ValueError(f"hydra.job.env_set.{name} is set once for all jobs, so it cannot be {text}")
    variables = {str(name): str(value) for name, value in base.hydra.job.env_set.items()}
    _replaced.update({name: os.environ.get(name) for name in variables})
    os.environ.update(variables)
    return variables
