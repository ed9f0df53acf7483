"""Bringing an object that an earlier release saved up to today's class."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Attributes: TypeAlias = dict[str, Any]
Migration: TypeAlias = Callable[[str, Attributes], tuple[str, Attributes]]
"""From an object's saved name and attributes in one format to those in the next.

It is given every object of a file, parts before the whole, and returns as they are those that it does not
concern. The attributes are decoded, so the parts among them are already of today's classes.
"""


def _from_format_1(name: str, attributes: Attributes) -> tuple[str, Attributes]:
    """`LSDMPlus` took all labels as exact, `MLkNN` held them dense, and `at_least_one` raised a top score."""
    if name == "Mapping":  # its T was diagonal
        values = attributes.pop("eigenvalues")
        return name, attributes | {"diagonal": values, "couplings": np.zeros_like(values)}
    if name == "MLkNN" and "_Y" in attributes:
        return name, attributes | {"_Y": sparse.csr_array(attributes["_Y"])}
    if name == "LSDMPlus" and "classes_" in attributes:
        exact = {"false_rate_": 0.0, "tick_rate_": 1.0, "_refit": None}
        return name, attributes | exact | {"_axes": None, "_centres_share": 0.4}
    is_raised = name == "Calibrated" and attributes.get("at_least_one")
    return name, attributes | ({"_raises_scores": True} if is_raised else {})


MIGRATIONS: list[Migration] = [_from_format_1]
"""The first leads from format 1 to 2, and so on. Appending one raises the format number."""


def migrated(name: str, attributes: Attributes, file_format: int) -> tuple[str, Attributes]:
    """Apply, in order, the migrations that came after the file's format."""
    for migration in MIGRATIONS[file_format - 1 :]:
        name, attributes = migration(name, attributes)
    return name, attributes


def with_defaults(kind: type, attributes: Attributes, *, complete: bool) -> Attributes:
    """Add the parameters or fields that a class has gained. With `complete`, refuse if one has no default."""
    parameters = inspect.signature(kind).parameters
    defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        if callable(field.default_factory):
            defaults[field.name] = field.default_factory()
    if complete and (absent := [name for name in parameters if name not in defaults | attributes]):
        raise ValueError(f"its {kind.__name__} lacks {absent[0]!r}, which has no default")
    return defaults | attributes
