"""Numba's disk cache, made to survive damaged files, failed writes and processes that write at once.

Numba writes its index before the code and reuses file names, so an index can point to code that was compiled
from older source, or for another signature or processor. Here each file of code says what it was compiled
from and carries a checksum. Whatever does not match is compiled again and overwritten.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_CALLED = sorted(
    path for name in ("kernels", "learners") for path in Path(__file__).parents[1].glob(f"{name}/*.py")
)
_SHARED = hashlib.sha256(b"".join(map(Path.read_bytes, _CALLED))).digest()
"""Numba watches only a kernel's own file, but any kernel may call code from these packages."""


class CheckedCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.checked"  # Numba's own cache could not read these files
        stamp = self._impl.locator.get_source_stamp(), _SHARED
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
