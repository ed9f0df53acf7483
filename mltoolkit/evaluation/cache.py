"""The results of costly steps, kept for the next algorithm on the same split."""

import copy
import hashlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache

_Result = TypeVar("_Result")


class StepCache:
    """Results by the content of their inputs. Beyond `most_bytes`, the least recently used are dropped.

    Functions and classes among the inputs count by their names, so a cache must not outlive one sweep.
    """

    def __init__(self, most_bytes: int = 2**28) -> None:
        self.kept: LRUCache[bytes, Any] = LRUCache(most_bytes, _size)

    def get(self, inputs: Any, compute: Callable[[], _Result]) -> _Result:
        """What `compute` gives for these inputs. It is the caller's own copy, which a fit may overwrite."""
        try:
            key = b"".join(hashlib.sha256(piece).digest() for piece in _pickled(inputs))
        except (pickle.PicklingError, AttributeError, TypeError):  # such as a vectorizer with a lambda
            return compute()
        if key in self.kept:
            return copy.deepcopy(self.kept[key])
        result = compute()
        if _size(result) <= self.kept.maxsize:
            self.kept[key] = copy.deepcopy(result)
        return result


def _pickled(value: Any) -> list[memoryview]:
    """The bytes of `value`, with no copy made of its arrays."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return [memoryview(rest), *(each.raw() for each in arrays)]


def _size(value: Any) -> int:
    return sum(piece.nbytes for piece in _pickled(value))
