"""Which notes and tags a user may give a run. They are checked before it, as MLflow sees them only after."""

import re
from typing import Any

MAX_TEXT = 4000
"""Half of MLflow's limit, which leaves room for escapes."""


def is_logged(tag: str) -> bool:
    """Whether MLflow or the toolkit sets this tag."""
    return tag.startswith(("mlflow.", "mltoolkit.", "version.")) or tag in (
        "code",
        "data_checksum",
        "failure",
    )


def check_annotations(note: str | None, tags: dict[str, Any]) -> None:
    for name, value in tags.items():
        if is_logged(name) or name == "note":
            raise ValueError(f"the tag '{name}' is set by the toolkit or by MLflow; choose another name")
        if not re.fullmatch(r"\w[\w\-. ]{0,199}", name):
            raise ValueError(f"a tag's name has up to 200 letters, digits, spaces and _ - . but got {name!r}")
        if isinstance(value, dict | list):
            raise ValueError(f"tags.{name} must be one text or number, got {value!r}")
    for key, text in {"note": note, **{f"tags.{name}": value for name, value in tags.items()}}.items():
        if len(str(text)) > MAX_TEXT:
            raise ValueError(f"{key} has {len(str(text)):,} characters, but may have {MAX_TEXT:,}")
