"""Where a setting's results from other code lie, also under the keys that earlier releases gave them."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from experiments.config.hashing import digest
from experiments.store.manifests import read_manifest, sweep_names
from experiments.store.recipes import Defaults, Tree, completed
from experiments.store.result_files import read_result
from experiments.store.settings import StoredSetting

_Known = list[tuple[str, Tree, Path]]
"""The data's checksum, the recipe and the folder of results."""


class EarlierResults:
    def __init__(self, output_dir: Path) -> None:
        self.output_dir = output_dir
        self._indexes: dict[str, dict[str, set[Path]]] = {}
        self._by_identity: dict[str, dict[str, list[Path]]] = {}

    def listed(self, setting: StoredSetting) -> list[Path]:
        """The files that any sweep lists for this setting, whatever its code and its data were then."""
        name = digest([setting.algorithm, setting.defaults])
        if name not in self._by_identity:
            self._by_identity[name] = defaultdict(list)
            for each in self._in_manifests:
                if each.algorithm == setting.algorithm:
                    paths = [self.output_dir / path for path in each.results]
                    self._by_identity[name][each.identity(setting.defaults)] += paths
        return self._by_identity[name].get(setting.identity(setting.defaults), [])

    def folders(self, setting: StoredSetting) -> set[Path]:
        """Those whose recipe is the setting's, once it has the parameters that were added since."""
        name = digest(setting.defaults)
        if name not in self._indexes:
            self._indexes[name] = defaultdict(set)
            for checksum, recipe, folder in self._known:
                self._indexes[name][_key(checksum, recipe, setting.defaults)].add(folder)
        recipes = [setting.recipe]
        if all(key.endswith("._target_") for key in setting.given):
            recipes.append(_without_given(setting.recipe))
        keys = (_key(setting.data.checksum, recipe, setting.defaults) for recipe in recipes)
        return {folder for key in keys for folder in self._indexes[name].get(key, ())}

    @cached_property
    def _known(self) -> _Known:
        """Only a manifest says which arguments a factory had in format 1."""
        known = [
            (each.data.checksum, each.recipe, folder)
            for each in self._in_manifests
            for folder in {(self.output_dir / path).parents[1] for path in each.results}
        ]
        return known + self._in_results()

    @cached_property
    def _in_manifests(self) -> list[StoredSetting]:
        settings = []
        for sweep in sweep_names(self.output_dir):
            with suppress(ValueError):  # another sweep's damage must not stop this one
                settings += read_manifest(self.output_dir, sweep)
        return settings

    def _in_results(self) -> _Known:
        known: _Known = []
        for folder in (self.output_dir / "results").glob("*"):
            for path in folder.glob("*/*.npz"):
                with suppress(ValueError, OSError):
                    record = read_result(path).record
                    recipe = _without_given(record.recipe) if record.format == 1 else record.recipe
                    known.append((record.data_checksum, recipe, folder))
                    break
        return known


def _without_given(recipe: Tree) -> Tree:
    """As format 1 would have it, which named a class without its module."""
    return {**recipe, "given": "unknown"}


def _key(checksum: str, recipe: Tree, defaults: Defaults) -> str:
    return digest([checksum, completed({k: v for k, v in recipe.items() if k != "split"}, defaults)])
