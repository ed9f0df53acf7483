"""A sweep's manifest: the settings that belong to it, and where their results are."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from experiments.config.cli import unknown
from experiments.config.setting import Setting, leaves
from experiments.store import migrations
from experiments.store.entries import DataFacts, Entry, merged
from experiments.store.recipes import Tree
from experiments.store.result_files import set_aside
from mltoolkit.core.files import check_writable, write_atomically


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
    stored = migrations.upgraded(stored, version, migrations.SETTING)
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
            whole = merged(
                [*(read_manifest(self.folder, self.sweep) if path.exists() else []), *self.entries]
            )
            content = {
                "format": migrations.FORMAT,
                "sweep": self.sweep,
                "settings": list(map(_stored, whole)),
            }
            write_atomically(path, json.dumps(content).encode())
        return whole
