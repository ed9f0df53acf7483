"""A setting: one point of a sweep, as dotted keys with their values."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any, Self

from experiments.config.cli import absolute
from experiments.config.hashing import digest
from experiments.config.schema import BUILT, NOTES, PATHS, Config

Tree = dict[str, Any]
UNNAMED = "adhoc"
"""The sweep of commands that name none."""


def leaves(tree: Mapping[Any, Any], prefix: str = "", *, every_key: bool = False) -> Tree:
    """`tree` with dotted keys. Unless `every_key`, a mapping such as `{0: 1, 1: 5}` or `{}` is one value."""
    found: Tree = {}
    for name, value in tree.items():
        named = isinstance(value, dict) and all(isinstance(n, str) and n.isidentifier() for n in value)
        key, opens = f"{prefix}{name}", isinstance(value, dict) if every_key else named and value
        found |= leaves(value, f"{key}.", every_key=every_key) if opens else {key: value}
    return found


def within(key: str, *parents: str) -> bool:
    """Whether `key` is one of `parents`, or lies below one."""
    return any(f"{key}.".startswith(f"{parent}.") for parent in parents)


def lookup(node: Any, key: str, default: Any = None) -> Any:
    for name in key.split("."):
        if not isinstance(node, dict) or name not in node:
            return default
        node = node[name]
    return node


def assign(node: Any, key: str, value: Any) -> None:
    """Set a dotted key. A number in it is a place in a list, and a mapping that it lacks is made."""
    name, _, rest = key.partition(".")
    is_list = isinstance(node, list)
    if is_list and not (name.isdigit() and int(name) < len(node)):
        raise ValueError(f"a list of {len(node)} has no item '{name}'")
    place = int(name) if is_list else name
    if rest:
        child = node[place] if is_list else node.get(name)
        child = child if isinstance(child, dict | list) else {}
        assign(child, rest, value)
    node[place] = child if rest else value


DEFAULTS = leaves(asdict(Config()))


@dataclass(frozen=True)
class Setting:
    """`setting["algorithm.C"]` is a value, and `setting["algorithm"]` all that lies below that key.

    Beside the keys of `Config`, a setting has:

    - `choices.<group>`, the option of each config group, and `sweep`, that of `+experiment=` or `+sweep=`;
    - `declared.<group>`, the options that the sweep's file lists;
    - `arguments`, those of `experiments.run` that run this setting alone;
    - `hydra.launcher` and `hydra.env_set`, which are never stored.
    """

    values: Mapping[str, Any]
    id: str
    """It does not depend on the code, the data's content or how the sweep is run. See `manifests.merged`."""

    @classmethod
    def of(cls, config: Tree) -> Self:
        """A key at the schema's default is no part of the id, so that a new one changes none."""
        values = leaves(config)
        deciding = {
            key: str(absolute(value)) if key in PATHS else value
            for key, value in values.items()
            if within(key, "choices.dataset", "choices.algorithm", "dataset", "seed", *BUILT)
            and NOTES.isdisjoint(key.split("."))
            and (key, value) not in DEFAULTS.items()
        }
        return cls(values, digest({key: repr(value) for key, value in deciding.items()}))

    @cached_property
    def _tree(self) -> Tree:
        tree: Tree = {}
        for key, value in self.values.items():
            assign(tree, key, value)
        return tree

    def __getitem__(self, key: str) -> Any:
        return copy.deepcopy(reduce(getitem, key.split("."), self._tree))

    def changed(self, id: str, **parts: Any) -> Self:
        return type(self)(leaves(self._tree | parts), id)

    @property
    def config(self) -> Tree:
        """What is stored and logged, as a nested config. Hydra's part may hold secrets."""
        return {key: self[key] for key in self._tree if key != "hydra"}

    @property
    def sweep_name(self) -> str:
        return self["experiment"] or self["sweep"] or UNNAMED

    @property
    def dataset_name(self) -> str:
        choice, stem = self["choices.dataset"], Path(self["dataset.path"] or "").name.partition(".")[0]
        return choice if choice != "file" else self["dataset.name"] or stem
