"""Handing a run's seed and threads to the estimators in it."""

import inspect
from typing import Any


def check_seed(seed: int) -> None:
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**32:
        raise ValueError(f"seed must lie between 0 and 2**32 - 1, got {seed!r}")


def supply(holder: Any, seed: int, n_jobs: int | None) -> None:
    """Set each `random_state` that is None, in `holder` and in the estimators that it holds.

    Unless `n_jobs` is None, it goes to those estimators too, and to nested ones that would use all cores.
    """
    for part in (holder, *vars(holder).values()):
        if not hasattr(part, "get_params") or inspect.isclass(part):
            continue
        changes = {}
        for key, value in part.get_params().items():
            if key.split("__")[-1] == "random_state" and value is None:
                changes[key] = seed
            elif n_jobs is not None and (key == "n_jobs" or (key.endswith("__n_jobs") and value == -1)):
                changes[key] = n_jobs
        part.set_params(**changes)
