"""Built objects as a recipe."""

import dataclasses
import inspect
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from experiments.store.recipes import WITHOUT_EFFECT, Defaults, Tree


@dataclass
class Describer:
    """Turns objects into JSON, with every parameter, and notes what it meets on the way."""

    defaults: Defaults = field(default_factory=dict)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        if isinstance(value, set | frozenset):  # their order differs from process to process
            return sorted((self(item) for item in value), key=repr)
        if isinstance(value, dict):
            return {str(key): self(item) for key, item in value.items()}
        if inspect.isclass(value) or inspect.isroutine(value):
            return f"{value.__module__}.{value.__qualname__}"
        kind, outside = type(value), outside_the_key(value)
        params = {key: item for key, item in _parameters(value).items() if key not in outside}
        if kind.__name__ not in self.defaults:
            self.defaults[kind.__name__] = {}  # a default may hold an object of this class
            defaults = {key: item for key, item in _defaults(kind).items() if key in params}
            self.defaults[kind.__name__] = Describer(defaults=dict(self.defaults))(defaults)
        return {"class": kind.__name__, **self(params)}


def outside_the_key(value: Any) -> set[str]:
    """The parameters that change no score."""
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return WITHOUT_EFFECT | {each.name for each in fields if not each.metadata.get("in_key", True)}


def _parameters(value: Any) -> Tree:
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return getattr(value, "__dict__", None) or {"repr": re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))}


def _defaults(kind: type) -> Tree:
    try:
        parameters = inspect.signature(kind).parameters.values()
    except (TypeError, ValueError):  # a class written in C
        return {}
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return defaults | {each.name: each.default_factory() for each in fields if callable(each.default_factory)}
