"""The decorators of every kernel: serial, free of the GIL, and cached on disk."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any], fastmath: set[str] | bool = False) -> Any:
    """Compile with IEEE arithmetic, for code where ties or NaN decide the answer."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        return numba.njit(**options)(function)


def summing_kernel(function: Callable[..., Any]) -> Any:
    """Compile with freedom to reorder sums, which vectorises them."""
    return kernel(function, {"reassoc", "contract", "nsz"})
