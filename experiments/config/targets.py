"""Which keys a config takes, going by the signatures of its `_target_`s."""

import inspect
from typing import Any, Literal

import hydra

from experiments.config.cli import unknown
from experiments.config.schema import BUILT, NOTES, TUNING
from experiments.config.setting import Tree

_INSTRUCTIONS = {"_target_", "_partial_", "_args_", "_convert_", "_recursive_"}
Reach = Literal["named", "unnamed", "no"]
"""A target may take an unnamed key: through `**kwargs`, or as an entry of a mapping that the config lacks."""


def _target(node: Tree, key: str) -> Any:
    if "_target_" not in node:
        raise ValueError(f"the {key} config needs a line `_target_: module.Class`")
    try:
        return hydra.utils.get_object(node["_target_"])
    except Exception as error:
        cause = error.__cause__ or repr(error)
        raise ValueError(f"cannot import the {key} {node['_target_']}: {cause}") from error


def _parameters(target: Any) -> tuple[set[str], bool]:
    """The names that a target takes, and whether it takes any other."""
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):  # written in C
        return set(), True
    names = {each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)}
    return names, any(each.kind is each.VAR_KEYWORD for each in parameters)


def builds_selector(node: Tree) -> bool:
    """Whether an algorithm's config builds a selector, or a wrapper that acts as its `estimator` does."""
    kind, inner = _target(node, "algorithm"), node.get("estimator")
    if isinstance(kind, type) and isinstance(inner, dict) and hasattr(kind, "decision_function"):
        return hasattr(kind, "get_support") and builds_selector(inner)
    return hasattr(own if hasattr(own := getattr(kind, "estimator", None), "fit") else kind, "get_support")


def fitting_protocol(node: Tree, for_selector: bool) -> Tree:
    """A protocol's config. For a classifier, it has the class that `_for_classifiers_` names, if any."""
    twin = node.pop("_for_classifiers_", {}).get(str(node.get("_target_")).rpartition(".")[2])
    if for_selector or twin is None:
        return node
    names, _ = _parameters(_target({"_target_": twin}, "protocol"))
    return {"_target_": twin} | {key: value for key, value in node.items() if key in names}


def reach(config: Tree, key: str) -> tuple[Reach, set[str]]:
    """Whether `key` can be set, and if not, the keys that can be at the place where it goes astray."""
    node: Any = config
    path, is_named = key.split("."), True
    if (grid := key.rpartition(".")[0]) in ("protocol.grid", f"{TUNING}.grid"):
        names, takes_any = _parameters(kind := _target(config["algorithm"], "algorithm"))
        is_plain = isinstance(kind, type) and not takes_any and "steps" not in names  # else only it can tell
        if is_plain and names and path[-1].partition("__")[0] not in names:
            return "no", {f"{grid}.{each}" for each in names}
    for depth, name in enumerate(path):
        parent, rest, names = ".".join(path[:depth]), path[depth + 1 :], set(map(str, node)) - {"choices"}
        if "_target_" in names:
            taken, takes_any = _parameters(_target(node, parent))
            names = taken | _INSTRUCTIONS | {each for each in names if takes_any or each.startswith("_")}
            if name not in names and (takes_any or name in NOTES):
                names, is_named = {name}, False
        elif depth and path[0] in (*BUILT, "tags"):
            names = {name}  # a plain mapping
        if name not in names:
            return "no", {f"{parent}.{each}".lstrip(".") for each in names - _INSTRUCTIONS}
        node = node.get(name)
        if rest in ([], ["_target_"]) or isinstance(node, list) or str(node).startswith("${"):
            break
        if not isinstance(node, dict):
            # By scikit-learn's convention such a parameter holds an object, for which a mapping cannot stand.
            if name.endswith("estimator"):
                return "no", {f"{parent}.{name}._target_"}
            return ("unnamed", set()) if depth else ("no", {name})
    return "named" if is_named else "unnamed", set()


def check_parameters(config: Tree) -> None:
    """Refuse a key of a config file that its target does not take."""
    for group in BUILT:
        names, takes_any = _parameters(_target(config[group], group))
        for name in config[group].keys() - names:
            if not takes_any and not name.startswith("_"):
                raise unknown(f"parameter of {config[group]['_target_']}", name, names)
