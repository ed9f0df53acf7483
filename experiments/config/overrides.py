"""A command line as sweep axes, in Hydra's override grammar."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Transformer
from hydra.errors import HydraException

from experiments.config.cli import absolute, unquoted

_PATHS = {"output_dir", "data_dir", "dataset.path", "dataset.test_path"}
"""Taken as typed: the grammar would split them at commas and refuse accents."""

Axes = dict[str, list[Any]]


@dataclass
class CommandLine:
    config_dir: Path | None = None
    fixed: list[str] = field(default_factory=list)
    """Overrides that Hydra applies as they stand: its own settings, and deletions."""
    values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, arguments: list[str]) -> Self:
        line, words = cls(), iter(arguments)
        for word in words:
            key, equals, text = word.partition("=")
            if key in ("--config-dir", "-cd"):
                line.config_dir = absolute(text if equals else next(words, ""))
                if not line.config_dir.is_dir():
                    raise ValueError(f"--config-dir: there is no folder {line.config_dir}")
            elif word in ("-m", "--multirun"):
                continue  # every command line may sweep
            elif re.match(r"\+*hydra[./]|~", key):
                line.fixed.append(word)
            elif equals and not key.startswith("-"):
                line.values[key.lstrip("+")] = text
            else:
                raise ValueError(f"cannot read '{word}': write KEY=VALUE, or see --help")
        return line


def axis_values(key: str, text: str, parser: OverridesParser) -> list[Any]:
    """The values that `key=text` stands for: one, or those of `a,b`, `range(…)` or `glob(…)`."""
    if key in _PATHS:
        return [None if text == "null" else unquoted(text).replace("${", r"\${")]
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
        return yaml.safe_load(f"[{text}]")
    except yaml.YAMLError:
        raise ValueError(f"cannot read {key}={text}: {str(cause).splitlines()[0]}") from None
