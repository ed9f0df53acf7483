"""The Python warnings of a split, which are kept with its result."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib.parallel import BACKENDS, LokyBackend, register_parallel_backend

_MOST_STORED, _LONGEST = 10, 500
_MORE = "Further warnings are in the logs only."
_FOR_PROGRAMMERS = (FutureWarning, ImportWarning, ResourceWarning)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """List the distinct warnings that pass Python's filters. They are still printed as usual."""
    found: list[str] = []

    def keep(line: str) -> None:
        if line not in found:
            found[_MOST_STORED:] = [line if len(found) < _MOST_STORED else _MORE]

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        show(message, category, *place, **more)
        if not _is_noise(category):
            keep(_line(category, str(message)))

    with warnings.catch_warnings():  # which also forgets what earlier splits have shown
        show, warnings.showwarning = warnings.showwarning, collect
        # Choosing a backend with parallel_config would overrule estimators that prefer threads.
        usual = BACKENDS["loky"]
        register_parallel_backend("loky", partial(_RelayingBackend, keep))
        try:
            yield found
        finally:
            register_parallel_backend("loky", usual)


class _RelayingBackend(LokyBackend):
    """Brings back the warnings from the processes that scikit-learn starts for `n_jobs`."""

    def __init__(self, keep: Callable[[str], None], **options: Any) -> None:
        super().__init__(**options)
        self._keep = keep

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        return super().submit(partial(_with_warnings, func), callback)

    def retrieve_result_callback(self, future: Any) -> Any:
        result, lines = super().retrieve_result_callback(future)
        for line in lines:
            self._keep(line)
        return result


def _with_warnings(task: Callable[[], Any]) -> tuple[Any, list[str]]:
    with collected_warnings() as found:
        return task(), found


def _is_noise(category: type[Warning]) -> bool:
    # By name, since NumPy's and Numba's deprecation warnings need not derive from Python's.
    deprecation = any("Deprecat" in kind.__name__ for kind in category.__mro__)
    return deprecation or issubclass(category, _FOR_PROGRAMMERS)


def _line(category: type[Warning], text: str) -> str:
    line = " ".join(f"{category.__name__}: {text}".split())
    shown = "".join(letter if letter.isprintable() else "?" for letter in line[:_LONGEST])
    return shown if len(line) <= _LONGEST else f"{shown[:-3]}..."
