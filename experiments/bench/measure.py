"""Time and peak memory of a piece of work."""

import ctypes
import re
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Work = Callable[[], Any]

_ENOUGH_SECONDS = 4.0


@dataclass
class Measurement:
    seconds: float
    megabytes: float
    """The rise of the process's resident memory at its peak; NaN where Linux's counters are missing."""
    result: Any
    variant: str = ""


def _resident(field: str) -> float:
    with suppress(OSError):
        return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    return float("nan")


def _seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def once(work: Work) -> Measurement:
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # or memory that earlier work freed would be reused unseen
        Path("/proc/self/clear_refs").write_text("5")
    before, start = _resident("VmRSS"), time.perf_counter()
    result = work()
    return Measurement(time.perf_counter() - start, _resident("VmHWM") - before, result)


def fastest(variants: dict[str, Work], repeats: int) -> Measurement:
    """Try each variant once, which also warms it, then take the median of up to `repeats` runs of the best.

    Work that takes longer than a few seconds is not repeated: warming up is no part of its time.
    """
    trials = {name: once(work) for name, work in variants.items()}
    name = min(trials, key=lambda key: trials[key].seconds)
    best = trials[name]
    if best.seconds < _ENOUGH_SECONDS:
        times: list[float] = []
        while len(times) < repeats and (len(times) < 2 or sum(times) < _ENOUGH_SECONDS):
            times.append(_seconds(variants[name]))
        best.seconds = statistics.median(times)
    best.variant = name
    return best


def warm(work: Work, repeats: int) -> Measurement:
    """Our side: a first run compiles or loads the kernels, and counts for nothing."""
    work()
    return fastest({"": work}, repeats)


def alternating(works: list[Work], repeats: int) -> list[Measurement]:
    """Warm medians of runs that take turns, so that a drift in the machine's speed slows all alike."""
    for work in works:
        work()
    measurements = [once(work) for work in works]
    rounds = [[_seconds(work) for work in works] for _ in range(repeats)]
    for measurement, times in zip(measurements, zip(*rounds, strict=True), strict=True):
        measurement.seconds = statistics.median(times)
    return measurements
