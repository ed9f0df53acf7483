"""A sweep's manifest: the settings that belong to it, and where their results are."""

import json
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from experiments.config.cli import unknown
from experiments.config.schema import Resolved
from experiments.store import migrations
from experiments.store.recipes import Tree
from experiments.store.settings import DataFacts, StoredSetting, merged
from mltoolkit.core.files import write_atomically


def folder_name(sweep: str) -> str:
    """A sweep's name as one harmless part of a path."""
    return quote(sweep, safe="").replace(".", "%2E")


def _path(output_dir: Path, sweep: str) -> Path:
    return output_dir / "sweeps" / f"{folder_name(sweep)}.json"


def sweep_names(output_dir: Path) -> list[str]:
    return sorted(unquote(path.stem) for path in (output_dir / "sweeps").glob("*.json"))


def read_manifest(output_dir: Path, sweep: str) -> list[StoredSetting]:
    path = _path(output_dir, sweep)
    if not path.exists():
        raise unknown(f"sweep in {output_dir}:", sweep, sweep_names(output_dir))
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] <= migrations.FORMAT:
            return [_setting(stored, manifest["format"]) for stored in manifest["settings"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is damaged; delete it and run the sweep again, which refits nothing"
        ) from error
    raise ValueError(f"{path} has format {manifest['format']}, from a newer release; upgrade the toolkit")


def _setting(stored: Tree, version: int) -> StoredSetting:
    stored = migrations.upgraded(stored, version, migrations.SETTING)
    parts: Tree = {"data": DataFacts(**stored["data"]), "config": Resolved.of(stored["config"])}
    return StoredSetting(**stored | parts)


def update_manifest(output_dir: Path, sweep: str, settings: list[StoredSetting]) -> list[StoredSetting]:
    """Add or replace `settings`, and return all: a sweep may be run a few data sets at a time.

    One that replaces another is given its `id`, by which MLflow knows it.
    """
    path = _path(output_dir, sweep)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        whole = merged([*(read_manifest(output_dir, sweep) if path.exists() else []), *settings])
        content = {"format": migrations.FORMAT, "sweep": sweep, "settings": [asdict(each) for each in whole]}
        write_atomically(path, json.dumps(content).encode())
    return whole
