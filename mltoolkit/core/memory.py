"""Refusing work that cannot fit in the machine, whatever the budget."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def machine_bytes() -> float:
    """The memory of the machine, or the limit of this process or its container. Infinite if unknown."""
    limits = [math.inf]
    with suppress(ImportError):  # Windows has neither
        import resource

        limits += [resource.getrlimit(resource.RLIMIT_AS)[0]]
        limits += [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # "max" stands for no limit
            limits.append(int(Path(path).read_bytes()))
    return min(limit for limit in limits if limit > 0)


def check_machine_memory(what: str, size: float, remedy: str) -> None:
    """Refuse at once what would take `size` bytes that are not there."""
    if size > 2**27 and size > (limit := machine_bytes()):  # small fits are spared the look-up
        raise ValueError(
            f"{what} takes about {size / 2**30:,.1f} GB of memory, "
            f"and there are {limit / 2**30:,.1f} GB; {remedy}"
        )
