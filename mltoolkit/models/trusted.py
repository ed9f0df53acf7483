"""The only types that a model file may hold. Their names and attributes are part of the format.

They are the estimators that the toolkit exports, its dataclasses that declare their shapes, and the shared
classes listed here. Nothing in a file has a say in what is imported.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from functools import cache
from typing import cast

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

_TOOLKIT = "mltoolkit"
_SCIKIT_LEARN = [Pipeline, StandardScaler, MinMaxScaler, MaxAbsScaler]
_WITHOUT_ARRAYS = [NamedModel, Terms, Densifier, Constant, Foreign]
_INNER_SPLITS = [Auto, HoldOut, KFold, IterativeStratification]
_BASES = MultiLabelClassifier, Selector


def saved_name(kind: type) -> str:
    """What files call a class: its bare name, unless its own body sets `_saved_as`."""
    return vars(kind).get("_saved_as", kind.__name__)


@cache
def trusted_types() -> dict[str, type]:
    """Each class under its saved name. Raises `TypeError` if two have the same."""
    toolkit = importlib.import_module(_TOOLKIT)
    exported = (getattr(toolkit, name) for name in toolkit.__all__)
    classes = (each for each in exported if isinstance(each, type) and each not in _BASES)
    estimators = (kind for kind in classes if issubclass(kind, BaseEstimator))
    return _by_saved_name(
        [*_SCIKIT_LEARN, *_WITHOUT_ARRAYS, *_INNER_SPLITS, *estimators, *_parts_in(_TOOLKIT)]
    )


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
