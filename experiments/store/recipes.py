"""A recipe: every parameter of a setting, as a JSON tree in which an object is a node with a "class".

Its parts are "algorithm", "protocol", "scaling" and "seed"; with raw columns also "dataset.vectorizer" or
"encoder", and in a manifest also "split". "given" holds, by dotted key, what the config says and the built
objects do not show, such as the arguments of a factory.
"""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from experiments.config.hashing import digest
from experiments.config.schema import NOTES
from experiments.config.setting import Tree, lookup

Defaults: TypeAlias = dict[str, Tree]
"""The constructors' defaults by the name of the class, and under `REAL` the real parameters of each class."""

REAL = "_real_"

WITHOUT_EFFECT = {"n_jobs", "verbose"}
_INSTRUCTIONS = {*NOTES, "_convert_", "_recursive_"}


def describe(value: Any, defaults: Defaults) -> Any:
    """`value` as JSON, with every parameter. The defaults of the classes that it meets go into `defaults`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        items = [describe(item, defaults) for item in value]
        return items if isinstance(value, list | tuple) else sorted(items, key=repr)  # a set's order varies
    if isinstance(value, dict):
        return {str(key): describe(item, defaults) for key, item in value.items()}
    if inspect.isclass(value) or inspect.isroutine(value):
        return f"{value.__module__}.{value.__qualname__}"
    kind, outside = type(value), outside_the_key(value)
    params = {key: item for key, item in _parameters(value).items() if key not in outside}
    if kind.__name__ not in defaults:
        defaults[kind.__name__] = {}  # a default may hold an object of this class
        with suppress(TypeError, ValueError):  # a class written in C has no signature
            declared = [each for each in inspect.signature(kind).parameters.values() if each.name in params]
            own = {each.name: each.default for each in declared if each.default is not each.empty}
            own |= {f.name: f.default_factory() for f in _fields(kind) if callable(f.default_factory)}
            defaults[kind.__name__] = describe({k: own[k] for k in own if k in params}, dict(defaults))
            defaults.setdefault(REAL, {})[kind.__name__] = _reals(kind, declared)
    return {"class": kind.__name__, **describe(params, defaults)}


def outside_the_key(value: Any) -> set[str]:
    """The parameters that change no score."""
    return WITHOUT_EFFECT | {each.name for each in _fields(value) if not each.metadata.get("in_key", True)}


def _fields(value: Any) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()


def _parameters(value: Any) -> Tree:
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in _fields(value)}
    return getattr(value, "__dict__", None) or {"repr": re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))}


def _reals(kind: type, parameters: list[inspect.Parameter]) -> dict[str, bool]:
    """Those whose type is float and not int: True if an annotation or numpydoc says so, not a default."""
    found = {}
    for each in parameters:
        stated = [str(each.annotation)] * (each.annotation is not each.empty)
        stated += re.findall(rf"^\s*{each.name} : (.*)", kind.__doc__ or "", re.MULTILINE)
        words = re.findall(r"\w+", stated[0] if stated else type(each.default).__name__)
        if "float" in words and "int" not in words:
            found[each.name] = bool(stated)
    return found


def completed(node: Any, defaults: Defaults) -> Any:
    """`node` with the parameters that its classes have gained since it was written."""
    if isinstance(node, list):
        return [completed(item, defaults) for item in node]
    if not isinstance(node, dict):
        return node
    gained = defaults.get(str(node.get("class")), {})
    whole = node | {key: value for key, value in gained.items() if key not in node}
    return {key: completed(value, defaults) for key, value in whole.items()}


def comparable(recipe: Tree, defaults: Defaults) -> Tree:
    """The completed recipe, in which 3 is 3.0 for a real parameter, also in the grid.

    To many estimators 1 is a count and 1.0 a share, so those are alike only if the class states the type.
    """

    def stated(node: Any, name: str) -> bool | None:
        """None if the parameter is not real."""
        *outer, own = name.split("__")
        kind = lookup(node, ".".join([*outer, "class"]))
        return defaults.get(REAL, {}).get(str(kind), {}).get(own)

    def visit(node: Any, is_stated: bool | None = None) -> Any:
        if isinstance(node, dict):
            owner = whole["algorithm"] if node is whole["protocol"].get("grid") else node
            return {key: visit(item, stated(owner, key)) for key, item in node.items()}
        if isinstance(node, list):
            return [visit(item, is_stated) for item in node]
        is_real = type(node) is int and is_stated is not None and (is_stated or node != 1)
        return float(node) if is_real else node

    return visit(whole := completed(recipe, defaults))


def recipe_key(checksum: str, recipe: Tree, defaults: Defaults) -> str:
    """The name of the folder that holds a setting's results, for any split and from any code."""
    return digest([checksum, comparable({key: recipe[key] for key in recipe.keys() - {"split"}}, defaults)])


def with_given(recipe: Tree, nodes: Tree) -> Tree:
    """`recipe` with what the config `nodes`, by the name of their part, say beyond it."""
    given = {key: value for part, node in nodes.items() for key, value in _unshown(node, recipe[part], part)}
    return {**recipe, "given": given} if given else recipe


def _unshown(node: Any, described: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        described = described if isinstance(described, dict) else {}
        for key, value in node.items():
            if key == "_target_":
                # The bare name of a class says enough only if it is ours.
                if not (value.startswith("mltoolkit.") and value.endswith(f".{described.get('class')}")):
                    yield f"{path}.{key}", value
            elif key not in WITHOUT_EFFECT | _INSTRUCTIONS and (key, value) != ("random_state", None):
                yield from _unshown(value, described.get(str(key), ...), f"{path}.{key}")
    elif isinstance(node, list) and isinstance(described, list) and len(node) == len(described):
        for place, (item, its) in enumerate(zip(node, described, strict=True)):
            yield from _unshown(item, its, f"{path}.{place}")
    elif node != described:
        yield path, node
