"""A sweep's manifest: the settings that belong to it, and where their results are."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote

import numpy as np
from filelock import FileLock

from experiments.config.cli import unknown
from experiments.config.hashing import digest
from experiments.config.setting import Setting, leaves
from experiments.store import migrations
from experiments.store.recipes import Defaults, Tree, comparable, completed
from experiments.store.result_files import set_aside
from mltoolkit.core.files import check_writable, write_atomically
from mltoolkit.datasets import Dataset


@dataclass
class DataFacts:
    source: Tree
    """The arguments of `load`."""
    checksum: str
    label_names: list[str]
    rows: int
    features: int
    labels: int
    cardinality: float
    label_sets: int
    known: float = 1.0
    """The share of the labels' cells that is known."""
    has_weak_labels: bool = False

    @classmethod
    def of(cls, dataset: Dataset, source: Tree) -> Self:
        marks, (n, q) = dataset.label_rows(), dataset.label_shape
        positives = marks == 1
        return cls(
            source=source,
            checksum=dataset.checksum,
            label_names=list(dataset.label_names),
            rows=dataset.X.shape[0],
            features=dataset.X.shape[1],
            labels=q,
            cardinality=positives.nnz / n,
            label_sets=len({row.tobytes() for row in np.split(positives.indices, positives.indptr[1:-1])}),
            known=(n * q - marks.nnz + positives.nnz) / (n * q),
            has_weak_labels=dataset.weak_labels is not None,
        )


@dataclass
class Entry:
    """A setting with what it built and where its results are. docs/results.md explains the fields."""

    setting: Setting
    dataset: str
    algorithm: str
    recipe: Tree
    defaults: Defaults
    data: DataFacts
    results: list[str]
    failure: str | None = None
    planned: float = 0.0
    own_metrics: dict[str, Tree] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    command: str = ""

    @property
    def id(self) -> str:
        return self.setting.id

    @property
    def given(self) -> Tree:
        return self.recipe.get("given", {})

    def parameters(self, defaults: Defaults) -> Tree:
        """The recipe as settings are compared: complete, and with None for a seed that follows the run's."""
        recipe, seed = completed(self.recipe, defaults), self.recipe["seed"]
        parts = recipe.keys() & {"algorithm", "protocol", "dataset.vectorizer", "encoder"}
        return recipe | {part: _unseeded(recipe[part], self.setting[part], seed) for part in parts}

    def identity(self, defaults: Defaults) -> str:
        source = {key: value for key, value in self.data.source.items() if value is not None}
        return digest([self.dataset, self.algorithm, source, comparable(self.parameters(defaults), defaults)])


def _unseeded(described: Any, node: Any, seed: int) -> Any:
    if isinstance(described, list):
        nodes = node if isinstance(node, list) and len(node) == len(described) else [None] * len(described)
        return [_unseeded(item, its, seed) for item, its in zip(described, nodes, strict=True)]
    if not isinstance(described, dict):
        return described
    node = node if isinstance(node, dict) else {}
    follows = described.get("random_state") == seed and node.get("random_state") is None
    children = {key: _unseeded(value, node.get(key), seed) for key, value in described.items()}
    return children | {"random_state": None} if follows else children


def pooled_defaults(entries: Iterable[Entry]) -> Defaults:
    """A setting stored before its class gained a parameter learns the default from the rest."""
    pooled: Defaults = {}
    for entry in entries:
        pooled |= {name: pooled.get(name, {}) | own for name, own in entry.defaults.items()}
    return pooled


def known_defaults(entries: Sequence[Entry]) -> dict[str, Defaults]:
    """By algorithm, as the classes of two may have the same name."""
    algorithms = {entry.algorithm for entry in entries}
    return {name: pooled_defaults(e for e in entries if e.algorithm == name) for name in algorithms}


def merged(entries: Sequence[Entry]) -> list[Entry]:
    """Each setting once, however it was spelt and whichever release stored it.

    The last of the same ones takes the place and the id of the first, by which MLflow knows it. It keeps the
    earlier note and tags, unless it has its own.
    """
    defaults, unique, ids = known_defaults(entries), dict[str, Entry](), set[str]()
    for entry in entries:
        identity, now = entry.identity(defaults[entry.algorithm]), entry.setting
        if identity in unique:
            before = unique[identity].setting
            note = before["note"] if now["note"] is None else now["note"]
            entry.setting = now.changed(before.id, note=note, tags=before["tags"] | now["tags"])
        elif now.id in ids:  # the same words built something else, as after a constructor's default changed
            entry.setting = replace(now, id=identity)
        unique[identity] = entry
        ids.add(entry.id)
    return list(unique.values())


def folder_name(sweep: str) -> str:
    """A sweep's name as one harmless part of a path."""
    return quote(sweep, safe="").replace(".", "%2E")


def _path(output_dir: Path, sweep: str) -> Path:
    return output_dir / "sweeps" / f"{folder_name(sweep)}.json"


def sweep_names(output_dir: Path) -> list[str]:
    return sorted(unquote(path.stem) for path in (output_dir / "sweeps").glob("*.json"))


def read_manifest(output_dir: Path, sweep: str) -> list[Entry]:
    path = _path(output_dir, sweep)
    if not path.exists():
        raise unknown(f"sweep in {output_dir}:", sweep, sweep_names(output_dir))
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] <= migrations.FORMAT:
            return [_entry(stored, manifest["format"]) for stored in manifest["settings"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is damaged; delete it and run the sweep again, which refits nothing"
        ) from error
    raise ValueError(f"{path} has format {manifest['format']}, from a newer release; upgrade the toolkit")


def _entry(stored: Tree, version: int) -> Entry:
    stored = migrations.setting_from_1(stored) if version == 1 else stored
    setting = Setting(leaves(stored.pop("config")), stored.pop("id"))
    return Entry(setting, data=DataFacts(**stored.pop("data")), **stored)


def _stored(entry: Entry) -> Tree:
    fields = {key: value for key, value in vars(entry).items() if key != "setting"}
    return {"id": entry.id, **fields, "data": vars(entry.data), "config": entry.setting.config}


@dataclass
class Store:
    """An output folder, and the entries that one command adds to a sweep in it."""

    folder: Path
    sweep: str
    entries: list[Entry] = field(default_factory=list)
    replaced: set[Path] = field(default_factory=set)
    """With `force`, the results to set aside first, so that a run that fails leaves none among the new."""

    def save(self) -> list[Entry]:
        """Add the entries to the manifest, and return all that it has: a sweep may be run in parts."""
        check_writable(self.folder)
        while self.replaced:
            set_aside(self.replaced.pop())
        path = _path(self.folder, self.sweep)
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            whole = merged((read_manifest(self.folder, self.sweep) if path.exists() else []) + self.entries)
            content = {"format": migrations.FORMAT, "sweep": self.sweep, "settings": [*map(_stored, whole)]}
            write_atomically(path, json.dumps(content).encode())
        return whole
