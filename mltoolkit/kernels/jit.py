"""The decorators of all compiled code: serial, free of the GIL, and cached on disk.

There is no `fastmath`. Numba optimises a function again inside each caller, and a process that compiles may
run another of those copies than one that loads the cache. Free to reorder sums, they round apart.

Compiled code cannot allocate, so its Python caller does. Numba would compile each of NumPy's functions for
each type, which takes longer than compiling our loops.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.extending import register_jitable

from mltoolkit.kernels.cache import CheckedCache

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder is writable
        compiled._cache = CheckedCache(function)
    return compiled


def inner(function: Callable[..., Any]) -> Any:
    """Let compiled code call a function, which is cached as a part of it. To Python it stays as it is."""
    return register_jitable(**_OPTIONS)(function)
