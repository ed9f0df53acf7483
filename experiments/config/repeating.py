"""The command line that runs one setting of a sweep again: the sweep's own, with every axis pinned."""

import re
from pathlib import Path
from typing import Any

from experiments.config.cli import absolute
from experiments.config.overrides import PATHS, CommandLine, as_override
from experiments.config.points import Point
from experiments.config.schema import GROUPS
from experiments.config.trees import holder, within

_HOW_IT_RAN = (
    "output_dir",
    "n_jobs",
    "report",
    "dry_run",
    "force",
    "reuse_stale",
    "split_jobs",
    "debug",
    "note",
    "tags",
)
"""The keys that change no result."""


def arguments_of(point: Point, line: CommandLine, sweep: str | None, of_the_sweep: set[str]) -> list[str]:
    """`of_the_sweep` are the keys that the sweep's file sets."""
    words = ["--config-dir", str(line.config_dir)] if line.config_dir else []
    words += [f"hydra.searchpath={as_override(line.search_path)}"] if line.search_path else []
    words += [word for word in line.fixed if not re.match(r"[+~]*hydra[./]launcher", word)]
    words += [f"+sweep={_text(sweep)}"] if sweep else []
    given = {"dataset", "algorithm", *line.values, *of_the_sweep}
    words += [f"{group}={_text(point.choices[group])}" for group in GROUPS if group in given]
    # Without the other settings, a key that they took would be forced on this one.
    words += [f"~{key}" for key in point.passed_over if key in of_the_sweep]
    for key in line.removed:
        if key in point.removed or any(within(each, key) for each in of_the_sweep):
            words.append(f"~{key}")
    for key, value in point.values.items():
        if not within(key, *_HOW_IT_RAN):
            text = _path(point, key) if key in PATHS and value else _text(value)
            words.append(f"{'+' if key in line.added else ''}{key}={text}")
    return words


def _text(value: Any) -> str:
    plain = isinstance(value, str) and re.fullmatch(
        r"(?!(null|true|false|inf|nan)$)[a-z_][\w.]*", value, re.A | re.I
    )
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return value if plain else as_override(value)


def _path(point: Point, key: str) -> Path:
    node, name = holder({**vars(point.resolved), "dataset": vars(point.resolved.dataset)}, key)
    return absolute(node[name])
