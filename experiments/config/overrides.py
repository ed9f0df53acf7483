"""A command line as sweep axes, in Hydra's override grammar."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString, Transformer
from hydra.errors import HydraException

from experiments.config.cli import absolute, unquoted, words
from experiments.config.literals import read_literal
from experiments.config.schema import GROUPS, PATHS, Config

_AS_TYPED = {*PATHS, "dataset.separator", "dataset.decimal", "dataset.tag_separator", "note"}
"""The grammar would split these at commas and refuse accents."""

SHORT = {"learner": "algorithm.learner"}
"""Keys that stand for longer ones."""

_PLAIN_DOLLAR = re.compile(rf"\$\{{(?!(hydra|now|oc\.\w+):|({'|'.join(Config.__annotations__)})[.}}])")
"""In a path, `${` is text unless a resolver or a key of the config follows."""


@dataclass
class CommandLine:
    """`hydra` holds the overrides of Hydra's own settings, and `added` the keys of `values` with a `+`."""

    config_dirs: list[Path] = field(default_factory=list)
    hydra: list[str] = field(default_factory=list)
    search_path: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    removed: dict[str, list[Any]] = field(default_factory=dict)
    """`~key`, and `~key=value` with its values."""
    presets: dict[str, str] = field(default_factory=dict)
    """The files of overrides: `+sweep=NAME` and `+experiment=NAME`."""

    @classmethod
    def of(cls, arguments: list[str]) -> Self:
        line, rest = cls(), iter(arguments)
        for word in rest:
            key, equals, text = word.partition("=")
            if key in ("--config-dir", "-cd"):
                line.config_dirs.append(absolute(text if equals else next(rest, "")))
                if not line.config_dirs[-1].is_dir():
                    raise ValueError(f"--config-dir: there is no folder {line.config_dirs[-1]}")
            elif word in ("-m", "--multirun"):
                continue  # every command line may sweep
            elif key.lstrip("+") == "hydra.searchpath":
                entries = axis_values("hydra.searchpath", text)[0]
                line.search_path = entries if isinstance(entries, list) else [entries]
            elif re.match(r"[+~]*hydra[./]", key):
                line.hydra.append(word)
            elif key.startswith("~") and key[1:] in GROUPS:
                raise ValueError(f"the group {key[1:]} cannot be removed; choose another option")
            elif key.startswith("~"):
                line.removed[full_key(key[1:])] = axis_values(key[1:], text) if equals else []
            elif equals and (key.lstrip("+") == "sweep" or key == "+experiment"):
                if line.presets.setdefault(key.lstrip("+"), unquoted(text)) != unquoted(text):
                    raise ValueError(f"{key} is given twice, but a command takes one")
            elif equals and not key.startswith("-"):
                line.values[full_key(key)] = text
                line.added |= {full_key(key)} if key.startswith("+") else set()
            else:
                raise ValueError(f"cannot read '{word}': write KEY=VALUE, or see --help")
        return line

    @property
    def folders(self) -> list[str]:
        """Where the user's own configs are, as Hydra's search path."""
        return [*(f"file://{folder}" for folder in self.config_dirs), *self.search_path]

    def for_hydra(self) -> list[str]:
        """The overrides that Hydra takes as they are, and that all settings share."""
        path = [f"hydra.searchpath={as_override(self.folders)}"] if self.folders else []
        return [*self.hydra, *path, *(f"+{group}='{name}'" for group, name in self.presets.items())]


def full_key(key: str) -> str:
    return SHORT.get(key.lstrip("+"), key.lstrip("+"))


def is_file_name(text: str) -> bool:
    """Whether a value of `dataset=` is a path. A config's name has neither a folder nor a file's suffix."""
    return bool(re.search(r"[/\\]|\.[a-z]\w*$", text, re.IGNORECASE))


def data_files(text: str) -> list[str]:
    """The values of `dataset=text` if any is a path. A comma parts them, unless it is in a file's name."""
    is_one = unquoted(text) != text and text[0] not in unquoted(text)
    items = [unquoted(text)] if is_one or os.path.isfile(text) else [unquoted(w) for w in words(text)]  # noqa: PTH113
    return [_PLAIN_DOLLAR.sub(r"\\${", each) for each in items] if any(map(is_file_name, items)) else []


def axis_values(key: str, text: str, options: Iterable[str] = ()) -> list[Any]:
    """The values that `key=text` stands for: one, or those of `a,b`, `range(…)` or `glob(…)`."""
    if key in _AS_TYPED or key.startswith("tags."):
        return [None if text == "null" else _PLAIN_DOLLAR.sub(r"\\${", unquoted(text))]
    parse = OverridesParser.create().parse_overrides
    try:
        (override,) = parse([f"{key}={text}"])
        if isinstance(value := override.value(), Glob):
            return value.filter(sorted(options))
        if not override.is_sweep_override():
            return [value]
        return [parse([f"{key}={each}"])[0].value() for each in override.sweep_iterator(Transformer.str)]
    except HydraException as error:
        if not re.match(r"\w+\(", text):  # names with accents or brackets are beyond Hydra's grammar
            with suppress(yaml.YAMLError):
                return read_literal(f"[{text}]")
        raise ValueError(f"cannot read {key}={text}: {str(error).splitlines()[0]}") from None


def as_override(value: Any) -> str:
    """`value` in Hydra's grammar. A plain word needs no quotes."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{as_override(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_override, value)) + "]"
    if isinstance(value, str) and not re.fullmatch(r"(?ai)(?!(null|true|false|inf|nan)$)[a-z_][\w.]*", value):
        return QuotedString(value, Quote.single).with_quotes()
    return "null" if value is None else str(value)
