"""The decorator of every kernel: serial, free of the GIL, and cached on disk."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile with IEEE arithmetic.

    There is no `fastmath`. Numba optimises a kernel again inside each caller, and a process that compiles
    may run another of those copies than one that loads the cache. Free to reorder sums, they round apart.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        return numba.njit(**options)(function)
