"""Which stored results serve a setting, and why the others are computed again."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from experiments.store.manifests import Entry, Store, pooled_defaults, read_manifest, sweep_names
from experiments.store.recipes import recipe_key
from experiments.store.result_files import Record, read_result, sound_result

_ACCEPT = "reuse_stale=true accepts the stored results"
_FORMAT_1 = {"given": "unknown"}
"""Its records name a class without its module, and only its manifests say which arguments a factory had."""


class StoredResults:
    """An output folder's results. Those of earlier releases are found by their recipes, not their paths."""

    def __init__(self, store: Store) -> None:
        self.folder, self.defaults = store.folder, pooled_defaults(store.entries)

    def find(self, entry: Entry, path: Path) -> Path | None:
        """The result that stands for `path`: itself or, with `reuse_stale`, the newest from other code."""
        if not entry.setting["reuse_stale"]:
            return path if (found := sound_result(path)) and not _shortfall(entry, found.record) else None
        variants = [{}, _FORMAT_1] if all(key.endswith("._target_") for key in entry.given) else [{}]
        keys = [recipe_key(entry.data.checksum, entry.recipe | each, self.defaults) for each in variants]
        folders = {path.parents[1], *(folder for key in keys for folder in self._by_recipe[key])}
        stale = _newest_first(each for folder in folders for each in folder.glob(f"*/{path.name}"))
        return next(filter(sound_result, dict.fromkeys([path, *stale])), None)

    def listed(self, entry: Entry) -> list[Path]:
        """The files that any sweep lists for this setting, whatever its code and its data were then."""
        return self._by_identity[entry.identity(self.defaults)]

    def why_redone(self, entry: Entry, path: Path, code: dict[str, str]) -> str | None:
        """How the setting's newest stored result differs from the missing one at `path`, if it does."""
        others = _newest_first([*path.parents[1].glob(f"*/{path.name}"), *self.listed(entry)])
        if not (record := _first_record(others)):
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
        return _shortfall(entry, record)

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
            if record := _first_record(folder.glob("*/*.npz")):
                recipe = record.recipe | (_FORMAT_1 if record.format == 1 else {})
                index[recipe_key(record.data_checksum, recipe, self.defaults)].add(folder)
        return index


def _first_record(paths: Iterable[Path]) -> Record | None:
    """Damage to these files is not reported, since the sweep does not need them."""
    for path in paths:
        with suppress(ValueError, OSError):
            return read_result(path).record
    return None


def _shortfall(entry: Entry, record: Record) -> str | None:
    """Why a result of the right code and data does not serve the setting, if it does not."""
    if record.debugged and not entry.setting["debug"]:
        return "debug=true computed them"
    lacking = sorted(set(entry.setting.values.get("protocol.record") or ()) & set(record.unrecorded))
    return f"they do not hold {', '.join(lacking)}" if lacking else None


def _newest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(filter(Path.exists, paths), key=lambda each: -each.stat().st_mtime)
