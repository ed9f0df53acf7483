"""The decorators of all compiled code: serial, free of the GIL, and cached on disk.

There is no `fastmath`. Numba optimises a function again inside each caller, and a process that compiles may
run another of those copies than one that loads the cache. Free to reorder sums, they round apart.

Only an `allocating` kernel may make arrays, and only by `np.empty` and `np.zeros`: Numba compiles each of
NumPy's functions for each type, which takes longer than compiling our loops.

No other file imports from Numba's private modules. pyproject.toml admits only the versions that were tested.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

__all__ = ["allocating", "cgutils", "inner", "kernel"]

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_CALLED = sorted(
    path
    for name in ("kernels", "learners", "features")
    for path in Path(__file__).parents[1].glob(f"{name}/*.py")
)
_SHARED = hashlib.sha256(b"".join(map(Path.read_bytes, _CALLED))).digest()
"""Numba watches only a kernel's own file, but any kernel may call code from these packages."""


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that Python calls."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS | options)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder is writable
        compiled._cache = _CheckedCache(function)
    return compiled


def allocating(function: Callable[..., Any]) -> Any:
    """A kernel that makes its own arrays. It counts references to slices, so hot loops belong in `inner`."""
    return kernel(function, _nrt=True)


def inner(function: Callable[..., Any]) -> Any:
    """Let compiled code call a function, which is cached as a part of it. To Python it stays as it is."""
    return register_jitable(**_OPTIONS)(function)


class _CheckedCache(FunctionCache):
    """Numba's disk cache, made to survive damaged files, failed writes and processes that write at once.

    Numba writes its index before the code and reuses file names, so an index can point to code that was
    compiled from older source, or for another signature or processor. Here each file of code says what it was
    compiled from and carries a checksum. Whatever does not match is compiled again and overwritten.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.checked"  # Numba's own cache could not read these files
        # Numba goes by the file's time, which a checkout or a copy changes and a quick edit may not.
        stamp = hashlib.sha256(Path(function.__code__.co_filename).read_bytes()).digest(), _SHARED
        self._cache_file = _CheckedFiles(self.cache_path, name, stamp)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the next process a compilation, and no more
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    def save(self, key: Any, data: Any) -> None:
        content = self._dump((self._version, self._source_stamp, key, data))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            checksum, content = super().load(key)
            if hashlib.sha256(content).digest() == checksum:
                *origin, data = pickle.loads(content)
                if origin == [self._version, self._source_stamp, key]:
                    return data
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}
