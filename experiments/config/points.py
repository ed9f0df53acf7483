"""The product of a sweep's axes. At each point, a key reaches only the targets that take it."""

import copy
import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from omegaconf import DictConfig, OmegaConf

from experiments.config.cli import unknown
from experiments.config.groups import ComposedCache
from experiments.config.hydra_settings import set_choices
from experiments.config.overrides import SHORT, Axes, is_file_name
from experiments.config.schema import GROUPS, NOTES, Config, Resolved
from experiments.config.targets import Reach, builds_selector, check_parameters, fitting_protocol, reach
from experiments.config.trees import holder


@dataclass
class Request:
    """What the command line and the sweep's file ask for."""

    axes: Axes
    body: dict[str, Any]
    """The keys in the body of the sweep's file. Hydra has merged them into every config."""
    removed: dict[str, list[Any]]
    """The keys to remove, each with the values that it must have, if any."""
    added: set[str]
    """The keys that go wherever they may be taken, even if another target names them."""
    optional: set[str]
    """The keys of the sweep's file that may reach nothing, as the command line chose other options."""


@dataclass
class Point:
    choices: dict[str, str]
    config: DictConfig
    """Not resolved, so that it shows what refers to what."""
    values: dict[str, Any] = field(default_factory=dict)
    """The axes' values that reached it."""
    removed: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The keys that it might have taken, but does not name."""

    @cached_property
    def resolved(self) -> Resolved:
        set_choices(self.choices)
        plain: Any = OmegaConf.to_container(self.config, resolve=True, throw_on_missing=True)
        check_parameters(plain)
        return Resolved.of({**plain, "choices": self.choices})


class Product:
    def __init__(self, request: Request, composed: ComposedCache) -> None:
        self.request, self.composed = request, composed
        self.added = {*request.added, *request.body}
        self.offered: dict[str, set[str]] = defaultdict(set)
        self.known: dict[str, Point] = {}
        self.last: dict[str, Point] = {}

    def points(self) -> list[Point]:
        axes = self.request.axes
        while True:
            points = [
                self._point(dict(zip(axes, row, strict=True))) for row in itertools.product(*axes.values())
            ]
            taken = {key for point in points for key in point.values}
            unclaimed = {key for point in points for key in point.passed_over} - taken
            if not unclaimed:
                break
            self.added |= unclaimed
            self.known.clear()
        for key in sorted({*axes, *self.request.body} - taken - self.request.optional - set(GROUPS)):
            raise unknown("key", key, self.offered[key] | (set() if "." in key else {"sweep", *SHORT}))
        for key in self.request.removed.keys() - {key for point in points for key in point.removed}:
            if key not in self.request.optional:
                value = "".join(f" with the value {each}" for each in self.request.removed[key])
                raise ValueError(f"cannot remove {key}: no setting has that key{value}; --cfg job shows them")
        return points

    def _point(self, values: dict[str, Any]) -> Point:
        choices = {group: values.pop(group) for group in GROUPS if group in values}
        if is_file_name(choices.get("dataset", "")):
            if "dataset.path" in values:
                raise ValueError("dataset=PATH and dataset.path both name the file; give one of them")
            values["dataset.path"], choices["dataset"] = choices["dataset"], "file"
        config, names = self.composed.get(choices)
        if values.get("dataset.path") and config["dataset"]["name"] and not config["dataset"]["path"]:
            if "dataset" in choices:
                raise ValueError(f"dataset={names['dataset']} takes no dataset.path; write dataset=PATH")
            choices["dataset"] = "file"
            config, names = self.composed.get(choices)
        is_default = "protocol" not in choices and names["protocol"] == "classification"
        if is_default and builds_selector(self._algorithm(config, values)):
            choices["protocol"] = "selection"
        # Points that differ only in keys that do not reach them are the same, and OmegaConf is slow.
        last = self.last.get(repr(choices))
        point = self.known.get(_identity(choices, values, last)) if last else None
        point = self.last[repr(choices)] = point or self._filled(choices, values)
        return self.known.setdefault(_identity(choices, values, point), point)

    def _algorithm(self, config: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
        """As much of the algorithm's config as decides whether it is a selector."""
        node = config["algorithm"]
        if own := values.get("algorithm._target_"):
            node = {**node, "_target_": own}
        if "estimator" in node and isinstance(name := values.get("algorithm.estimator"), str):
            node = {**node, "estimator": self._named(name)}
        return node

    def _named(self, name: str) -> dict[str, Any]:
        """The config of an algorithm, to stand inside another."""
        config, _ = self.composed.get({"algorithm": self.composed.composer.option("algorithm", name)})
        return {key: value for key, value in config["algorithm"].items() if key not in NOTES}

    def _filled(self, choices: dict[str, str], values: dict[str, Any]) -> Point:
        plain, names = copy.deepcopy(self.composed.get(choices))
        set_choices(names)
        for_selector = builds_selector(self._algorithm(plain, values))
        plain["protocol"] = fitting_protocol(plain["protocol"], for_selector)
        removed = [key for key, wanted in self.request.removed.items() if _remove(plain, key, wanted)]
        for key in self.request.body:
            _remove(plain, key, [], with_emptied=True)
        config: Any = OmegaConf.merge(OmegaConf.structured(Config), plain)
        point = Point(names, config, removed=removed)
        given = self.request.body | values
        # What a node takes depends on its target, so that is set first.
        for key in sorted(given, key=lambda key: (key.count("."), not key.endswith("._target_"))):
            self._set(point, key, given[key])
        return point

    def _set(self, point: Point, key: str, value: Any) -> None:
        found, offered = reach(point.config, key)
        self.offered[key] |= offered
        written = value
        if found is Reach.NAMED and isinstance(value, str) and "${" not in value:
            if _is_object(OmegaConf.select(point.config, key, throw_on_resolution_failure=False)):
                value = self._named(value)
            elif key.endswith(".estimator"):  # it takes an object, and of another kind than our algorithms
                self.offered[key].add(f"{key}._target_")
                return
        if found is Reach.NAMED or (found is Reach.UNNAMED and key in self.added):
            parent = key.rpartition(".")[0]
            if OmegaConf.is_list(items := OmegaConf.select(point.config, parent)):
                OmegaConf.update(point.config, parent, list(items), merge=False)  # it may be only a reference
            OmegaConf.update(point.config, key, value, merge=False)
            point.values[key] = written
        elif found is Reach.UNNAMED:
            point.passed_over.append(key)


def _is_object(node: Any) -> bool:
    return isinstance(node, DictConfig) and "_target_" in node


def _identity(choices: dict[str, str], values: dict[str, Any], like: Point) -> str:
    return repr([choices, {key: value for key, value in values.items() if key in like.values}])


def _remove(config: dict[str, Any], key: str, wanted: list[Any], with_emptied: bool = False) -> bool:
    node, name = holder(config, key)
    if not node or (wanted and node[name] not in wanted):
        return False
    del node[name]
    if with_emptied and not node and key.count(".") > 1:
        _remove(config, key.rpartition(".")[0], [], with_emptied)
    return True
