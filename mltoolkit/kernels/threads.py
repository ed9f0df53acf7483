"""The one owner of parallelism.

Serial kernels run on a pool of Python threads while BLAS is held at one thread. The pieces of work never
depend on the number of threads, so neither do the results. Numba's own `prange` is not used: none of its
threading layers that users can be assumed to have survives both concurrent callers and `fork`.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from numbers import Integral
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (loads the BLAS that Numba calls, so that the controller sees it)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MEMORY_MB = 2048
"""The default of every `memory_mb`."""

_cores = cache(joblib.cpu_count)
_lock = threading.Lock()
_blas_before: list[int] = []
_blas_users = 0


def thread_count(n_jobs: int | None) -> int:
    """Resolve `n_jobs` as scikit-learn does. In a joblib worker, -1 means that worker's share."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a whole number other than 0, got {n_jobs!r}")
    cores = int(os.environ.get("NUMBA_NUM_THREADS") or _cores())
    return int(n_jobs) if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def threads_within(n_jobs: int | None, budget: float, bytes_each: float) -> int:
    """As many of the `n_jobs` threads as fit in `budget` bytes, and at least one."""
    return max(1, min(thread_count(n_jobs), int(budget // max(bytes_each, 1))))


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_blas_threads(counts: Iterable[int]) -> None:
    for library, count in zip(_blas_libraries(), counts, strict=False):
        if library.get_num_threads() != count:
            # threadpoolctl 3.8 ignores all threads but the first to set a limit, and ours take turns.
            release = getattr(library, "clear_controlling_thread", lambda force: None)
            release(force=True)
            library.set_num_threads(count)
            release(force=True)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS at one thread. The setting is process-wide, so the last user to leave restores it."""
    global _blas_users
    with _lock:
        if _blas_users == 0:
            _blas_before[:] = [library.get_num_threads() for library in _blas_libraries()]
            _set_blas_threads(repeat(1))
        _blas_users += 1
    try:
        yield
    finally:
        with _lock:
            _blas_users -= 1
            if _blas_users == 0:
                _set_blas_threads(_blas_before)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """`[function(item) for item in items]`, started in order on up to `n_jobs` threads."""
    items = list(items)
    threads = min(thread_count(n_jobs), len(items))
    with serial_blas():
        if threads <= 1:
            return [function(item) for item in items]
        pool = ThreadPoolExecutor(
            threads, initializer=_set_blas_threads, initargs=(repeat(1),)
        )  # MKL's is per thread
        try:
            futures = [pool.submit(function, item) for item in items]
            # Waiting for the last one first spares this thread a wake-up, and the GIL, for every item.
            return [future.result() for future in reversed(futures)][::-1]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def map_within(
    function: Callable[[int], Result], sizes: Sequence[float], budget: float, n_jobs: int | None
) -> list[Result]:
    """`function(i)` for each of `sizes`, with as many at once as fit in `budget`, and always at least one.

    Of those that fit, every other thread takes the largest and the rest the smallest. Small pieces spend most
    of their time in Python, so they would wait for each other's turn with the GIL.
    """
    waiting, running = sorted(range(len(sizes)), key=lambda i: -sizes[i]), set[int]()
    turn, results = threading.Condition(), dict[int, Result]()

    def first_that_fits(thread: int) -> int | None:
        room, order = budget - sum(sizes[i] for i in running), reversed(waiting) if thread % 2 else waiting
        return next((i for i in order if sizes[i] <= room or not running), None)

    def work(thread: int) -> None:
        while True:
            with turn:
                while (item := first_that_fits(thread)) is None:
                    if not waiting:
                        return
                    turn.wait()
                waiting.remove(item)
                running.add(item)
            try:
                results[item] = function(item)
            finally:
                with turn:
                    running.remove(item)
                    if item not in results:
                        waiting.clear()
                    turn.notify_all()

    try:
        parallel_map(work, range(min(thread_count(n_jobs), len(sizes))), n_jobs)
    finally:
        with turn:  # after an interrupt, start no more
            waiting.clear()
    return [results[item] for item in range(len(sizes))]


def blocks(length: int, size: float) -> list[slice]:
    """Cut `range(length)` into slices of at most `size`, and at least one, items."""
    step = max(1, int(size))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
