"""The hash by which everything stored is keyed."""

import hashlib
import json
from typing import Any


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
