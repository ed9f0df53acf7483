"""Seeding an estimator and all that it holds."""

import inspect
from typing import Any

import numpy as np


def seed_in_place(holder: Any, seed: int) -> None:
    """Set every `random_state` that is None, at any depth, in scikit-learn's estimators and plain objects."""
    waiting, seen = [holder], {}
    while waiting:
        part = waiting.pop()
        if id(part) in seen or inspect.isclass(part) or inspect.ismodule(part) or inspect.isroutine(part):
            continue
        seen[id(part)] = part  # held, so that no other object gets its id
        if isinstance(part, dict | list | tuple):
            waiting += part.values() if isinstance(part, dict) else part
        elif hasattr(part, "get_params") and hasattr(part, "set_params"):
            params = part.get_params()
            unset = [key for key, value in params.items() if key.endswith("random_state") and value is None]
            part.set_params(**dict.fromkeys(unset, seed))
            waiting += params.values()
        elif hasattr(part, "__dict__"):
            _seed_attributes(part, seed)
            waiting += vars(part).values()


def _seed_attributes(part: Any, seed: int) -> None:
    unshuffled_splitter = hasattr(part, "get_n_splits") and not getattr(part, "shuffle", True)
    if inspect.getattr_static(part, "random_state", seed) is not None or unshuffled_splitter:
        return
    attributes = vars(part)
    attributes["random_state"] = seed
    for name, value in attributes.items():  # the constructor may have made its generator from None already
        if isinstance(value, np.random.Generator):
            attributes[name] = np.random.default_rng(seed)
        elif isinstance(value, np.random.RandomState):
            attributes[name] = np.random.RandomState(seed)
