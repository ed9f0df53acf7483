"""A clock that stands still while Numba loads or compiles code, which a process does only once.

Both happen under Numba's compiler lock. Several threads may wait for that lock at once, and a thread takes it
again for each kernel that its kernel calls, so the clock stops with the first request and starts with the
last release. Compiling in another process is not seen.
"""

import threading
import time
from typing import Any

from numba.core import event


class _Clock(event.Listener):
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._requests = 0
        self._lost = 0.0
        self._stopped_at = 0.0

    def read(self) -> float:
        with self._lock:
            return self._stopped_at if self._requests else time.perf_counter() - self._lost

    def on_start(self, _: Any) -> None:
        with self._lock:
            self._stopped_at = self.read()
            self._requests += 1

    def on_end(self, _: Any) -> None:
        with self._lock:
            if self._requests:  # the lock may have been taken before this module was imported
                self._requests -= 1
                self._lost = time.perf_counter() - self._stopped_at


_CLOCK = _Clock()
event.register("numba:compiler_lock", _CLOCK)


def working_seconds() -> float:
    """Like `time.perf_counter`, only the difference of two readings has a meaning."""
    return _CLOCK.read()
