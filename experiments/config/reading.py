"""The options that say how to read a file, for the commands that take no Hydra config."""

from dataclasses import dataclass, fields
from typing import Any

from experiments.config.literals import literal_or_text

_AS_TYPED = {"groups", "tag_separator", "separator", "decimal", "encoding"}


@dataclass(kw_only=True)
class ReadingOptions:
    text: str | None = None
    images: str | None = None
    drop: str | None = None
    groups: str | None = None
    tag_separator: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def reading(self) -> dict[str, Any]:
        """Those that were given, as `load` takes them. `null` is None."""
        given = {field.name: getattr(self, field.name) for field in fields(ReadingOptions)}
        return {
            name: text if name in _AS_TYPED and text != "null" else literal_or_text(text)
            for name, text in given.items()
            if text is not None
        }
