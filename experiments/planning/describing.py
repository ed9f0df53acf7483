"""Built objects as a recipe."""

import dataclasses
import inspect
import re
from contextlib import suppress
from typing import Any

import numpy as np

from experiments.store.recipes import REAL, WITHOUT_EFFECT, Defaults, Tree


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
