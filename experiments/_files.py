"""Content hashes, and names in CSV files."""

import hashlib
import json
from typing import Any


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running a name in a CSV file as a formula."""
    return (
        f"'{text}"
        if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
        else text
    )
