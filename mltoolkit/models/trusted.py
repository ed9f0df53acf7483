"""The only types that a model file may hold. Their names and attributes are part of the format.

They are the estimators that the toolkit exports, its dataclasses that declare their shapes, the classes
listed here, and those that the caller names as trusted. Nothing in a file has a say in what is imported.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeAlias, cast

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from mltoolkit.classifiers.base import MultiLabelClassifier
from mltoolkit.evaluation._dense import Densifier
from mltoolkit.evaluation._text import Terms
from mltoolkit.evaluation.splits import Auto, HoldOut, KFold
from mltoolkit.evaluation.stratification import IterativeStratification
from mltoolkit.learners.models import Constant, Foreign
from mltoolkit.models.named import NamedModel
from mltoolkit.selectors.base import Selector

Trusted: TypeAlias = Iterable[type | str]
PREFIX = "trusted:"
_SCIKIT_LEARN = [Pipeline, StandardScaler, MinMaxScaler, MaxAbsScaler]
_WITHOUT_ARRAYS = [NamedModel, Terms, Densifier, Constant, Foreign]
_INNER_SPLITS = [Auto, HoldOut, KFold, IterativeStratification]


class UntrustedError(ValueError):
    """A sound file holds a class that the caller has not named."""


def saved_name(kind: type) -> str:
    """What files call a class: its bare name, unless its own body sets `_saved_as`."""
    return vars(kind).get("_saved_as", kind.__name__)


@cache
def trusted_types() -> dict[str, type]:
    """Each class under its saved name. Raises `TypeError` if two have the same."""
    toolkit = importlib.import_module("mltoolkit")
    exported = (getattr(toolkit, name) for name in toolkit.__all__)
    classes = (kind for kind in exported if isinstance(kind, type) and issubclass(kind, BaseEstimator))
    estimators = (kind for kind in classes if kind not in (MultiLabelClassifier, Selector))
    found: dict[str, type] = {}
    for kind in [*_SCIKIT_LEARN, *_WITHOUT_ARRAYS, *_INNER_SPLITS, *estimators, *_parts_in("mltoolkit")]:
        name = saved_name(kind)
        if (other := found.setdefault(name, kind)) is not kind:
            raise TypeError(
                f"{other.__module__}.{other.__name__} and {kind.__module__}.{kind.__name__} would both be "
                f'called {name!r} in model files. Give the newer class `_saved_as = "AnotherName"`; '
                "the older one must keep its name."
            )
    return found


def _parts_in(module_name: str) -> Iterator[type]:
    """The dataclasses with a `_declare` that a module defines, or a package and all below it."""
    module = importlib.import_module(module_name)
    for value in list(vars(module).values()):
        is_defined_here = isinstance(value, type) and value.__module__ == module_name
        if is_defined_here and is_dataclass(value) and hasattr(value, "_declare"):
            yield cast(type, value)
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module_name}."):
        if child.name != "mltoolkit.datasets" and not child.name.endswith(".__main__"):  # no readers needed
            yield from _parts_in(child.name)


def own_classes(trusted: Trusted) -> dict[str, type]:
    """The caller's classes by their names in files. These are the only names that are ever imported."""
    kinds = map(_resolved, [trusted] if isinstance(trusted, str | type) else trusted)
    return {f"{PREFIX}{kind.__module__}.{saved_name(kind)}": kind for kind in kinds}


def _resolved(given: Any) -> type:
    try:
        kind = pkgutil.resolve_name(given) if isinstance(given, str) else given
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import the trusted class {given!r}: {error}") from error
    if not isinstance(kind, type):
        raise ValueError(f"trusted takes classes, or names such as 'module.Class', got {given!r}")
    return kind


def class_named(name: str, own: dict[str, type]) -> type:
    """The class of that name, or the only one that it can be after a move, such as out of `__main__`."""
    if name in own:
        return own[name]
    moved = [kind for kind in own.values() if saved_name(kind) == name.rpartition(".")[2]]
    if len(moved) == 1:
        return moved[0]
    raise UntrustedError(
        f"the model holds the class {name.removeprefix(PREFIX)!r}, which is not the toolkit's. If you trust "
        "that class and the file, name it: load_model(..., trusted=[CLASS]), trusted=MODULE.CLASS for "
        "experiments.predict, or MLTOOLKIT_TRUSTED=MODULE.CLASS in the environment where MLflow loads it"
    )
