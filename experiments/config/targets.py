"""Which keys a config takes, going by the signatures of its `_target_`s."""

import enum
import inspect
from typing import Any

import hydra
from omegaconf import DictConfig, OmegaConf

from experiments.config.cli import unknown
from experiments.config.schema import BUILT, NOTES, TUNING

_INSTRUCTIONS = {"_target_", "_partial_", "_args_", "_convert_", "_recursive_"}
_GRIDS = {"protocol.grid", f"{TUNING}.grid"}


class Reach(enum.IntEnum):
    NO = 0
    UNNAMED = 1
    """The target may take it: through `**kwargs`, or as an entry of a mapping that the config lacks."""
    NAMED = 2


def target(node: Any, key: str) -> Any:
    if "_target_" not in node:
        raise ValueError(f"the {key} config needs a line `_target_: module.Class`")
    try:
        return hydra.utils.get_object(node["_target_"])
    except Exception as error:
        raise ValueError(
            f"cannot import the {key} {node['_target_']}: {error.__cause__ or error!r}"
        ) from error


def builds_selector(node: Any) -> bool:
    """Whether an algorithm's config builds a selector, or a wrapper that acts as its `estimator` does."""
    kind, inner = target(node, "algorithm"), node.get("estimator")
    if isinstance(kind, type) and isinstance(inner, dict) and hasattr(kind, "decision_function"):
        return hasattr(kind, "get_support") and builds_selector(inner)
    return hasattr(kind, "get_support")


def fitting_protocol(node: dict[str, Any], for_selector: bool) -> dict[str, Any]:
    """A protocol's config. For a classifier, it has the class that `_for_classifiers_` names, if any."""
    twins = node.pop("_for_classifiers_", {})
    twin = twins.get(str(node.get("_target_")).rpartition(".")[2])
    if for_selector or twin is None:
        return node
    names, _ = _parameters({"_target_": twin}, "protocol")
    return {"_target_": twin} | {key: value for key, value in node.items() if key in names}


def _parameters(node: Any, key: str) -> tuple[set[str], bool]:
    """The names that the target takes, and whether it takes any other."""
    built = target(node, key)
    try:
        parameters = inspect.signature(built).parameters.values()
    except (TypeError, ValueError):  # written in C
        return set(), True
    names = {each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)}
    return names, any(each.kind is each.VAR_KEYWORD for each in parameters)


def reach(config: DictConfig, key: str) -> tuple[Reach, set[str]]:
    """Whether `key` can be set, and if not, the keys that can be at the place where it goes astray."""
    node, path, found = config, key.split("."), Reach.NAMED
    grid, _, name = key.rpartition(".")
    if grid in _GRIDS and (names := _tunable(config.algorithm)) and name.partition("__")[0] not in names:
        return Reach.NO, {f"{grid}.{each}" for each in names}
    for depth, name in enumerate(path):
        parent, rest = ".".join(path[:depth]), path[depth + 1 :]
        names = set(map(str, node))
        if "_target_" in names:
            taken, takes_any = _parameters(node, parent)
            names = taken | _INSTRUCTIONS | {each for each in names if takes_any or each.startswith("_")}
            if name not in names and (takes_any or name in NOTES):
                names, found = {name}, Reach.UNNAMED
        elif depth and path[0] in (*BUILT, "tags"):
            names = {name}  # a plain mapping
        if name not in names:
            return Reach.NO, {f"{parent}.{each}".lstrip(".") for each in names - _INSTRUCTIONS}
        child = OmegaConf.select(node, name) if rest else None
        if not rest or rest == ["_target_"] or OmegaConf.is_list(child):
            break
        if not isinstance(child, DictConfig):
            # By scikit-learn's convention such a parameter holds an object, for which a mapping cannot stand.
            if name.endswith("estimator"):
                return Reach.NO, {f"{parent}.{name}._target_"}
            if not depth:
                return Reach.NO, {name}
            return Reach.UNNAMED, set()
        node = child
    return found, set()


def _tunable(algorithm: DictConfig) -> set[str]:
    """The parameters that a grid may name. Empty if only the built estimator can tell."""
    names, takes_any = _parameters(algorithm, "algorithm")
    is_plain = isinstance(target(algorithm, "algorithm"), type) and not takes_any and "steps" not in names
    return names if is_plain else set()


def check_parameters(config: dict[str, Any]) -> None:
    """Refuse a key of a config file that its target does not take."""
    for group in BUILT:
        names, takes_any = _parameters(config[group], group)
        for name in config[group].keys() - names:
            if not takes_any and not name.startswith("_"):
                raise unknown(f"parameter of {config[group]['_target_']}", name, names)
