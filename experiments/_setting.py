"""One resolved config, built into its data, estimator, protocol and splits, and the keys of its results."""

import dataclasses
import hashlib
import inspect
import json
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import hydra
import numpy as np

from experiments._cli import absolute
from experiments._code import code_hash
from experiments._files import digest
from mltoolkit import datasets, metrics
from mltoolkit._validation import check_choice
from mltoolkit.evaluation.preprocessing import SCALINGS
from mltoolkit.evaluation.protocol import Fold
from mltoolkit.evaluation.splits import Auto, Split

_WITHOUT_EFFECT = {"n_jobs", "verbose"}


class Setting:
    def __init__(self, config: dict[str, Any]) -> None:
        self.config, self.seed = config, config["seed"]
        if not 0 <= self.seed < 2**32:
            raise ValueError(f"seed must lie between 0 and 2**32 - 1, got {self.seed}")
        check_choice("dataset.scaling", config["dataset"]["scaling"], SCALINGS)
        for name in config["metrics"]:
            metrics.get(name)
        self.estimator, self.protocol = self._build("algorithm"), self._build("protocol")
        if not self.protocol.accepts(self.estimator):
            names = config["choices"]
            raise ValueError(f"protocol={names['protocol']} does not apply to algorithm={names['algorithm']}")
        self._modules = {Fold.__module__}
        self.recipe = {
            "algorithm": _describe(self.estimator, self._modules),
            "protocol": _describe(self.protocol, self._modules),
            "scaling": config["dataset"]["scaling"],
            "seed": self.seed,
        }

    def _build(self, group: str) -> Any:
        node = {key: value for key, value in self.config[group].items() if key != "_tuning_"}
        try:
            built = hydra.utils.instantiate(_literal(node), _convert_="all")
        except hydra.errors.InstantiationException as error:
            raise ValueError(f"cannot build the {group}: {error.__cause__ or error}") from error
        for part in (built, *vars(built).values()):
            self._supply(part, node)
        return built

    def _supply(self, part: Any, node: dict[str, Any]) -> None:
        """Hand the run's seed and threads to an estimator that takes them and was given none."""
        if hasattr(part, "get_params") and not inspect.isclass(part):
            params = part.get_params()
            unseeded = [
                key for key in params if key.split("__")[-1] == "random_state" and params[key] is None
            ]
            part.set_params(**dict.fromkeys(unseeded, self.seed))
            if "n_jobs" not in node:
                threads = [
                    k for k, v in params.items() if k == "n_jobs" or (k.endswith("__n_jobs") and v == -1)
                ]
                part.set_params(**dict.fromkeys(threads, self.config["n_jobs"]))

    @cached_property
    def source(self) -> dict[str, Any]:
        """The arguments of `load`, with absolute paths."""
        data = self.config["dataset"]
        if not (data["path"] or data["name"]):
            raise ValueError("give dataset.path=FILE, or a dataset.name from the catalogue")
        return {
            "name_or_path": str(absolute(data["path"])) if data["path"] else data["name"],
            "test_path": data["test_path"] and str(absolute(data["test_path"])),
            "labels": data["labels"],
        }

    @property
    def dataset(self) -> datasets.Dataset:
        return _load(json.dumps({**self.source, "data_dir": self.config["data_dir"]}))

    @property
    def dataset_name(self) -> str:
        data, choice = self.config["dataset"], self.config["choices"]["dataset"]
        return choice if choice != "file" else data["name"] or Path(data["path"]).name.partition(".")[0]

    @cached_property
    def splitter(self) -> Any:
        splitter = self._build("split")
        if not isinstance(splitter, Auto):
            return splitter
        wanted = self.protocol.prefers_own_split or bool(self.source["test_path"])
        return splitter.choose(len(self.dataset.Y), wanted and self.dataset.n_train is not None)

    def splits(self) -> list[Split]:
        return self.splitter(self.dataset.Y, self.dataset.n_train, self.seed)

    def split_description(self) -> dict[str, Any]:
        """Without `repeats`: more of them extend a setting, and do not make another."""
        return {key: value for key, value in _describe(self.splitter, set()).items() if key != "repeats"}

    def metrics_of_protocol(self) -> dict[str, Any]:
        return {name: metrics.get(name) for name in self.protocol.metrics}

    def code(self) -> str:
        functions = (metric.function for metric in self.metrics_of_protocol().values())
        used = {getattr(function, "func", function).__module__ for function in functions}
        targets = _function_modules([self.config["algorithm"], self.config["protocol"]])
        return code_hash(self._modules | used | targets)

    def result_folder(self) -> str:
        return digest([self.dataset.checksum, self.recipe])


def split_key(split: Split) -> str:
    content = b"|".join(np.asarray(rows, "<i8").tobytes() for rows in split)
    return hashlib.sha256(content).hexdigest()[:16]


@lru_cache(maxsize=1)
def _load(arguments: str) -> datasets.Dataset:
    return datasets.load(**json.loads(arguments))


def _literal(node: Any) -> Any:
    """Keep text that is already resolved from being interpolated again."""
    if isinstance(node, dict):
        return {key: _literal(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_literal(value) for value in node]
    return node.replace("${", r"\${") if isinstance(node, str) else node


def _function_modules(node: Any) -> set[str]:
    """The modules of the targets that are factory functions, which leave no trace in what they build."""
    if not isinstance(node, dict | list):
        return set()
    found = set().union(*map(_function_modules, node.values() if isinstance(node, dict) else node))
    target = (
        hydra.utils.get_object(node["_target_"]) if isinstance(node, dict) and "_target_" in node else None
    )
    return found | {target.__module__} if inspect.isfunction(target) else found


def _describe(value: Any, modules: set[str]) -> Any:
    """An object as JSON, with every parameter, defaults included. Adds the modules it meets to `modules`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_describe(item, modules) for item in value]
    if isinstance(value, dict):
        return {str(key): _describe(item, modules) for key, item in value.items()}
    if inspect.isclass(value) or inspect.isroutine(value):
        modules.add(value.__module__ or "builtins")
        return f"{value.__module__}.{value.__qualname__}"
    modules.add(type(value).__module__)
    params = {key: item for key, item in _parameters(value).items() if key not in _WITHOUT_EFFECT}
    return {"class": type(value).__name__, **_describe(params, modules)}


def _parameters(value: Any) -> dict[str, Any]:
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return getattr(value, "__dict__", None) or {"repr": re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))}
