"""A random order that belongs to its caller. Threads would share C's `rand`."""

from mltoolkit.core.types import Array
from mltoolkit.kernels.jit import inner


@inner
def shuffle(order: Array, state: int) -> int:
    """Shuffle in place with Lehmer's generator, and return its next state. The first one may be 1."""
    for k in range(len(order)):
        state = state * 48271 % 2147483647
        other = k + (state * (len(order) - k) >> 31)
        order[k], order[other] = order[other], order[k]
    return state
