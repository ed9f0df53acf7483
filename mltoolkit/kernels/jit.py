"""The decorator of every kernel: serial, free of the GIL, and cached on disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from mltoolkit.kernels.cache import CheckedCache


def kernel(function: Callable[..., Any]) -> Any:
    """Compile with IEEE arithmetic.

    There is no `fastmath`. Numba optimises a kernel again inside each caller, and a process that compiles
    may run another of those copies than one that loads the cache. Free to reorder sums, they round apart.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder is writable
        compiled._cache = CheckedCache(function)
    return compiled
