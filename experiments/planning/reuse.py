"""Which stored results serve a setting, and why the others are computed again."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from experiments.config.hashing import digest
from experiments.store.entries import Entry
from experiments.store.manifests import Store, read_manifest, sweep_names
from experiments.store.recipes import REAL, Defaults, Tree, comparable
from experiments.store.result_files import DamagedResultError, Record, read_result

_log = logging.getLogger(__name__)
_ACCEPT = "reuse_stale=true accepts the stored results"
_FORMAT_1 = {"given": "unknown"}
"""Its records name a class without its module, and only its manifests say which arguments a factory had."""


def recipe_key(checksum: str, recipe: Tree, defaults: Defaults) -> str:
    """The name of the folder that holds a setting's results, for any split and from any code."""
    return digest([checksum, comparable({key: recipe[key] for key in recipe.keys() - {"split"}}, defaults)])


class StoredResults:
    """An output folder's results. Those of earlier releases are found by their recipes, not their paths."""

    def __init__(self, store: Store) -> None:
        self.folder, known = store.folder, [entry.defaults for entry in store.entries]
        self.defaults = {name: own for each in known for name, own in each.items()}
        self.defaults[REAL] = {name: own for each in known for name, own in each.get(REAL, {}).items()}

    def find(self, entry: Entry, path: Path) -> Path | None:
        """The result that stands for `path`: itself or, with `reuse_stale`, the newest from other code."""
        if not entry.setting["reuse_stale"]:
            return path if (record := _record(path)) and not _unrecorded(entry, record) else None
        variants = [{}, _FORMAT_1] if all(key.endswith("._target_") for key in entry.given) else [{}]
        keys = [recipe_key(entry.data.checksum, entry.recipe | each, self.defaults) for each in variants]
        folders = {path.parents[1], *(folder for key in keys for folder in self._by_recipe[key])}
        stale = _newest_first(each for folder in folders for each in folder.glob(f"*/{path.name}"))
        return next((each for each in dict.fromkeys([path, *stale]) if _record(each)), None)

    def listed(self, entry: Entry) -> list[Path]:
        """The files that any sweep lists for this setting, whatever its code and its data were then."""
        return self._by_identity[entry.identity(self.defaults)]

    def why_redone(self, entry: Entry, path: Path, code: dict[str, str]) -> str | None:
        """How the setting's newest stored result differs from the missing one at `path`, if it does."""
        others = _newest_first([*path.parents[1].glob(f"*/{path.name}"), *self.listed(entry)])
        if not (record := next(filter(None, (_record(each, quiet=True) for each in others)), None)):
            return None
        if record.data_checksum != entry.data.checksum:
            return f"the content of {entry.dataset} has changed"
        if entry.setting["reuse_stale"]:  # the missing splits are new ones
            return None
        if not (then := record.code_parts):
            return f"an earlier release computed them; {_ACCEPT}"
        changed = sorted(name for name in code.keys() & then.keys() if code[name] != then[name])
        if changed := changed or sorted(code.keys() ^ then.keys()):
            more = f" and {len(changed) - 4} more" if len(changed) > 4 else ""
            return f"the code has changed in {', '.join(changed[:4])}{more}; {_ACCEPT}"
        return f"they do not hold {', '.join(lacking)}" if (lacking := _unrecorded(entry, record)) else None

    @cached_property
    def _entries(self) -> list[Entry]:
        entries = []
        for sweep in sweep_names(self.folder):
            with suppress(ValueError):  # another sweep's damage must not stop this one
                entries += read_manifest(self.folder, sweep)
        return entries

    @cached_property
    def _by_identity(self) -> dict[str, list[Path]]:
        index: dict[str, list[Path]] = defaultdict(list)
        for entry in self._entries:
            index[entry.identity(self.defaults)] += [self.folder / path for path in entry.results]
        return index

    @cached_property
    def _by_recipe(self) -> dict[str, set[Path]]:
        index: dict[str, set[Path]] = defaultdict(set)
        for entry in self._entries:
            folders = {(self.folder / path).parents[1] for path in entry.results}
            index[recipe_key(entry.data.checksum, entry.recipe, self.defaults)] |= folders
        for folder in self.folder.glob("results/*"):
            if record := next(filter(None, (_record(p, quiet=True) for p in folder.glob("*/*.npz"))), None):
                recipe = record.recipe | (_FORMAT_1 if record.format == 1 else {})
                index[recipe_key(record.data_checksum, recipe, self.defaults)].add(folder)
        return index


def _record(path: Path, quiet: bool = False) -> Record | None:
    with suppress(FileNotFoundError, NotADirectoryError, *[ValueError, OSError] * quiet):
        try:
            return read_result(path).record
        except DamagedResultError as error:
            _log.log(logging.DEBUG if quiet else logging.WARNING, "%s and will be redone", error)
    return None


def _unrecorded(entry: Entry, record: Record) -> list[str]:
    return sorted(set(entry.setting.values.get("protocol.record") or ()) & set(record.unrecorded))


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(filter(Path.exists, paths), key=lambda each: -each.stat().st_mtime)
