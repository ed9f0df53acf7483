"""Handing a run's seed and threads to the estimators in it."""

import inspect
from typing import Any

from mltoolkit.core.seeds import seed_in_place


def check_seed(seed: int) -> None:
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**32:
        raise ValueError(f"seed must lie between 0 and 2**32 - 1, got {seed!r}")


def supply(holder: Any, seed: int, n_jobs: int | None) -> None:
    """Set each `random_state` that is None, in `holder` and in the estimators that it holds.

    Unless `n_jobs` is None, it goes to those estimators too, and to nested ones that would use all cores.
    """
    seed_in_place(holder, seed)
    for part in (holder, *vars(holder).values()):
        if n_jobs is not None and hasattr(part, "get_params") and not inspect.isclass(part):
            params = part.get_params().items()
            keys = [
                key for key, value in params if key == "n_jobs" or (key.endswith("__n_jobs") and value == -1)
            ]
            part.set_params(**dict.fromkeys(keys, n_jobs))
