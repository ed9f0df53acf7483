"""A sweep's manifest: the settings that belong to it, and where their results are."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from filelock import FileLock

from experiments._cli import unknown
from mltoolkit._files import write_atomically

FORMAT = 1


@dataclass
class Entry:
    """One setting. Its `id` stays the same when the code or the content of the data changes."""

    id: str
    dataset: str
    algorithm: str
    recipe: dict[str, Any]
    """The resolved algorithm, protocol, scaling, seed and split."""
    data: dict[str, Any]
    """The data set's source, checksum, label names and characteristics."""
    config: dict[str, Any]
    results: list[str]
    """One file per split, relative to `output_dir`; those still to be computed are listed too."""
    failure: str | None = None

    def params(self) -> dict[str, Any]:
        """The recipe with dotted keys."""
        return _flat(self.recipe)


def _flat(node: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in node.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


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
        if manifest["format"] <= FORMAT:
            return [Entry(**entry) for entry in manifest["settings"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(
            f"{path} is damaged; delete it and run the sweep again, which refits nothing"
        ) from error
    raise ValueError(f"{path} has format {manifest['format']}, from a newer release; upgrade the toolkit")


def update_manifest(output_dir: Path, sweep: str, entries: list[Entry]) -> list[Entry]:
    """Add or replace `entries`, and return all: a sweep may be run a few data sets at a time."""
    path = _path(output_dir, sweep)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        known = read_manifest(output_dir, sweep) if path.exists() else []
        merged = list({entry.id: entry for entry in [*known, *entries]}.values())
        content = {"format": FORMAT, "sweep": sweep, "settings": [asdict(entry) for entry in merged]}
        write_atomically(path, json.dumps(content).encode())
    return merged
