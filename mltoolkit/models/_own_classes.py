"""Classes from outside the toolkit, which a model may hold only if the caller names them as trusted."""

import inspect
import pkgutil
from collections.abc import Iterable
from typing import Any, TypeAlias

from mltoolkit.models.trusted import saved_name

Trusted: TypeAlias = Iterable[type | str]
PREFIX = "trusted:"


class UntrustedError(ValueError):
    """A sound file holds a class that the caller has not named."""


def own_classes(trusted: Trusted) -> dict[str, type]:
    """The caller's classes by their names in files. These are the only names that are ever imported."""
    kinds = map(_resolved, [trusted] if isinstance(trusted, str | type) else trusted)
    return {file_name(kind): kind for kind in kinds}


def _resolved(given: Any) -> type:
    try:
        kind = pkgutil.resolve_name(given) if isinstance(given, str) else given
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import the trusted class {given!r}: {error}") from error
    if not isinstance(kind, type):
        raise ValueError(f"trusted takes classes, or names such as 'module.Class', got {given!r}")
    return kind


def file_name(kind: type) -> str:
    return f"{PREFIX}{kind.__module__}.{saved_name(kind)}"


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


def with_new_defaults(kind: type, attributes: dict[str, Any]) -> dict[str, Any]:
    """Add the parameters that an estimator gained later. Other classes need not store theirs by name."""
    parameters = inspect.signature(kind).parameters.values() if hasattr(kind, "get_params") else ()
    return {each.name: each.default for each in parameters if each.default is not each.empty} | attributes


def is_plain(value: Any) -> bool:
    """Whether all of an object's state is in its `__dict__`: none in slots, in C or in a built-in base."""
    try:
        object.__new__(type(value))
        state = object.__getstate__(value)
    except TypeError:
        return False
    return hasattr(value, "__dict__") and not isinstance(state, tuple)
