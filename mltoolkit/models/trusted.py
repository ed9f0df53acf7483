"""The only types that a model file may hold. Their names and attributes are part of the format.

They are the toolkit's estimators and dataclasses, found by looking through its own modules, and a few of
scikit-learn's. Nothing in a file has a say in what is imported.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from functools import cache

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

_TOOLKIT = "mltoolkit"
# Its classes lead to files and downloads, and none is a part of a model.
_LEFT_OUT = "mltoolkit.datasets"
_SCIKIT_LEARN = [Pipeline, StandardScaler, MinMaxScaler, MaxAbsScaler]


def saved_name(kind: type) -> str:
    """What files call a class: its bare name, unless its own body sets `_saved_as`."""
    return vars(kind).get("_saved_as", kind.__name__)


@cache
def trusted_types() -> dict[str, type]:
    """Each class under its saved name. Raises `TypeError` if two have the same."""
    return _by_saved_name([*_SCIKIT_LEARN, *_classes_in(_TOOLKIT)])


def _classes_in(module_name: str) -> Iterator[type]:
    """The estimators and dataclasses that a module defines, or a package and all below it."""
    module = importlib.import_module(module_name)
    for value in list(vars(module).values()):
        is_defined_here = isinstance(value, type) and value.__module__ == module_name
        if is_defined_here and (issubclass(value, BaseEstimator) or is_dataclass(value)):
            yield value
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module_name}."):
        if child.name != _LEFT_OUT and not child.name.endswith(".__main__"):
            yield from _classes_in(child.name)


def _by_saved_name(kinds: Iterable[type]) -> dict[str, type]:
    found: dict[str, type] = {}
    for kind in kinds:
        name = saved_name(kind)
        if (other := found.setdefault(name, kind)) is not kind:
            raise TypeError(
                f"{other.__module__}.{other.__name__} and {kind.__module__}.{kind.__name__} would both be "
                f'called {name!r} in model files. Give the newer class `_saved_as = "AnotherName"`; '
                "the older one must keep its name."
            )
    return found


def __getattr__(name: str) -> dict[str, type]:
    # The search cannot run on import, when the toolkit is only partly loaded.
    if name == "TRUSTED":
        return trusted_types()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
