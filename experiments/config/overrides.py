"""A command line as sweep axes, in Hydra's override grammar."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString, Transformer
from hydra.errors import HydraException

from experiments.config.cli import absolute, unquoted, words
from experiments.config.literals import read_literal
from experiments.config.schema import GROUPS, Config

PATHS = {"output_dir", "data_dir", "dataset.path", "dataset.test_path"}
"""Taken as typed: the grammar would split them at commas and refuse accents."""
_MARKS = {"dataset.separator", "dataset.decimal", "dataset.tag_separator"}
"""Taken as typed too: a comma is the value, and no sweep."""

SHORT = {"learner": "algorithm.learner"}
"""Keys that stand for longer ones."""

_PLAIN_DOLLAR = re.compile(rf"\$\{{(?!(hydra|now|oc\.\w+):|({'|'.join(Config.__annotations__)})[.}}])")
"""In a path, `${` is text unless a resolver or a key of the config follows."""

Axes = dict[str, list[Any]]


@dataclass
class CommandLine:
    config_dir: Path | None = None
    fixed: list[str] = field(default_factory=list)
    """Overrides that Hydra applies as they stand: its own settings."""
    search_path: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    """The keys of `values` that were written with a `+`."""
    removed: dict[str, str | None] = field(default_factory=dict)
    """`~key`, and `~key=value` with its value."""

    @classmethod
    def of(cls, arguments: list[str]) -> Self:
        line, rest = cls(), iter(arguments)
        for word in rest:
            key, equals, text = word.partition("=")
            if key in ("--config-dir", "-cd"):
                line.config_dir = absolute(text if equals else next(rest, ""))
                if not line.config_dir.is_dir():
                    raise ValueError(f"--config-dir: there is no folder {line.config_dir}")
            elif word in ("-m", "--multirun"):
                continue  # every command line may sweep
            elif key.lstrip("+") == "hydra.searchpath":
                entries = axis_values("hydra.searchpath", text, OverridesParser.create())[0]
                line.search_path = entries if isinstance(entries, list) else [entries]
            elif re.match(r"[+~]*hydra[./]", key):
                line.fixed.append(word)
            elif key.startswith("~") and key[1:] in GROUPS:
                raise ValueError(f"the group {key[1:]} cannot be removed; choose another option")
            elif key.startswith("~"):
                line.removed[full_key(key[1:])] = text if equals else None
            elif equals and not key.startswith("-"):
                name = full_key(key.lstrip("+"))
                line.values[name] = text
                if key.startswith("+"):
                    line.added.add(name)
            else:
                raise ValueError(f"cannot read '{word}': write KEY=VALUE, or see --help")
        return line


def full_key(key: str) -> str:
    return SHORT.get(key, key)


def is_file_name(text: str) -> bool:
    """Whether a value of `dataset=` is a path. A config's name has neither a folder nor a file's suffix."""
    return bool(re.search(r"[/\\]|\.[a-z]\w*$", text, re.IGNORECASE))


def data_files(text: str) -> list[str]:
    """The values of `dataset=text` if any is a path. A comma parts them, unless it is in a file's name."""
    is_one = unquoted(text) != text and text[0] not in unquoted(text)
    items = [unquoted(text)] if is_one or os.path.isfile(text) else [unquoted(w) for w in words(text)]  # noqa: PTH113
    return [_PLAIN_DOLLAR.sub(r"\\${", each) for each in items] if any(map(is_file_name, items)) else []


def axis_values(key: str, text: str, parser: OverridesParser) -> list[Any]:
    """The values that `key=text` stands for: one, or those of `a,b`, `range(…)` or `glob(…)`."""
    if key in PATHS | _MARKS or key == "note" or key.startswith("tags."):
        return [None if text == "null" else _PLAIN_DOLLAR.sub(r"\\${", unquoted(text))]
    try:
        override = parser.parse_overrides([f"{key}={text}"])[0]
        if not override.is_sweep_override():
            return [override.value()]
        values = override.sweep_iterator(Transformer.str)
        return [parser.parse_overrides([f"{key}={value}"])[0].value() for value in list(values)]
    except HydraException as error:
        return _read_as_yaml(key, text, error)


def _read_as_yaml(key: str, text: str, cause: Exception) -> list[Any]:
    """Names with accents or brackets are beyond Hydra's grammar."""
    try:
        if re.match(r"\w+\(", text):
            raise yaml.YAMLError
        return read_literal(f"[{text}]")
    except yaml.YAMLError:
        raise ValueError(f"cannot read {key}={text}: {str(cause).splitlines()[0]}") from None


def as_override(value: Any) -> str:
    """`value` in Hydra's grammar."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{as_override(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_override, value)) + "]"
    if isinstance(value, str):
        return QuotedString(value, Quote.single).with_quotes()
    return "null" if value is None else str(value)
