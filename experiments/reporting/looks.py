"""What a report calls the algorithms, which of them it shows, and in which order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import yaml

from experiments.config.cli import unknown
from experiments.config.groups import CONF
from experiments.config.schema import TITLE
from experiments.reporting.grid import Grid
from experiments.store.settings import StoredSetting

_MOST_DECIMALS = 12


@dataclass
class Look:
    """An algorithm is meant by its config's name, its title, or the heading of one of its columns."""

    names: dict[str, str] = field(default_factory=dict)
    order: Sequence[str] = ()
    """Those that come first."""
    algorithms: Sequence[str] = ()
    """The only ones to show, in this order unless `order` says otherwise."""
    decimals: int | None = None

    def __post_init__(self) -> None:
        if self.decimals is not None and not 0 <= self.decimals <= _MOST_DECIMALS:
            raise ValueError(f"decimals must be from 0 to {_MOST_DECIMALS}, got {self.decimals}")

    def applied(self, whole: Grid, grids: dict[str, Grid]) -> tuple[Grid, dict[str, Grid]]:
        """The whole sweep and each of its conditions, as they are to be shown."""
        titles = titles_of(whole.results.settings)
        titled = {key: Grid(replace(grid.results, titles=titles)) for key, grid in grids.items()}
        known = {name for g in titled.values() for each in g.cells.values() for name in aliases(g, each)}
        for option in ("names", "order", "algorithms"):
            for name in getattr(self, option):
                if name not in known:
                    raise unknown(f"algorithm in {option}:", name, known)
        titles = {name: self.names.get(name, self.names.get(its, its)) for name, its in titles.items()}
        shown = {key: arranged for key, grid in titled.items() if (arranged := self._arranged(grid, titles))}
        kept = list(dict.fromkeys(each.algorithm for grid in shown.values() for each in grid.cells.values()))
        settings = [each for name in kept for each in whole.results.settings if each.algorithm == name]
        return Grid(replace(whole.results.only(settings), titles=titles), self.decimals), shown

    def _arranged(self, grid: Grid, titles: dict[str, str]) -> Grid | None:
        before, after = grid.results.labels, replace(grid.results, titles=titles).labels
        headings, places = {}, {}
        for setting in grid.results.settings:
            own = [before.by_config[setting.id], before.algorithm[setting.id]]
            heading = next((self.names[name] for name in own if name in self.names), None)
            headings[setting.id] = own[0], heading or after.algorithm[setting.id]
            meant = aliases(grid, setting) | {headings[setting.id][1]}
            if not self.algorithms or meant & set(self.algorithms):
                places[setting.id] = _place(meant, self.order), _place(meant, self.algorithms)
        for heading, count in Counter(shown for _, shown in {headings[each] for each in places}).items():
            if count > 1:
                raise ValueError(f"names gives {count} columns the heading '{heading}'")
        settings = [each for each in grid.results.settings if each.id in places]
        settings.sort(key=lambda each: (grid.datasets.index(before.dataset[each.id]), places[each.id]))
        if not settings:
            return None
        arranged = Grid(replace(grid.results.only(settings), titles=titles, headings=headings), self.decimals)
        by_heading = {headings[id_][1]: place for id_, place in places.items()}
        arranged.algorithms.sort(key=by_heading.__getitem__)  # the first data set may lack some
        return arranged


def _place(meant: set[str], listed: Sequence[str]) -> int:
    return next((place for place, name in enumerate(listed) if name in meant), len(listed))


def aliases(grid: Grid, setting: StoredSetting) -> set[str]:
    labels, name = grid.results.labels, setting.algorithm
    return {name, grid.title(name), labels.by_config[setting.id], labels.algorithm[setting.id]}


def columns_named(grid: Grid, name: str) -> list[str]:
    """The column with this heading, or else all columns of the algorithm."""
    by_config = grid.results.labels.by_config
    exact = {column for (_, column), setting in grid.cells.items() if name in (column, by_config[setting.id])}
    meant = {column for (_, column), setting in grid.cells.items() if name in aliases(grid, setting)}
    return [each for each in grid.algorithms if each in (exact or meant)]


def titles_of(settings: Sequence[StoredSetting]) -> dict[str, str]:
    """By the config's name. Configs that share a title, or have several, go by their own names."""
    found: dict[str, set[str]] = {}
    for setting in settings:
        found.setdefault(setting.algorithm, set()).add(_title(setting))
    titles = {name: min(its) if len(its) == 1 else name for name, its in found.items()}
    counts = Counter([*titles.values(), *(name for name in titles if titles[name] != name)])
    return {name: title if counts[title] == 1 else name for name, title in titles.items()}


def _title(setting: StoredSetting) -> str:
    """A shipped title names one config and class: a variant or another `_target_` does not inherit it."""
    node, shipped = setting.config.algorithm, _shipped()
    own = node.get(TITLE)
    sources = [name for name, each in shipped.items() if each.get(TITLE) == own]
    if own and not any(
        name == setting.algorithm or shipped[name]["_target_"] == node["_target_"] for name in sources
    ):
        return str(own)
    its = shipped.get(setting.algorithm, {})  # results stored without a title find theirs here
    return its.get(TITLE, setting.algorithm) if its.get("_target_") == node["_target_"] else setting.algorithm


@cache
def _shipped() -> dict[str, dict[str, Any]]:
    files = {path.stem: yaml.safe_load(path.read_bytes()) for path in (CONF / "algorithm").glob("*.yaml")}

    def composed(name: str) -> dict[str, Any]:
        bases = [composed(base) for base in files[name].get("defaults", []) if str(base) in files]
        return {key: value for node in [*bases, files[name]] for key, value in node.items()}

    return {name: composed(name) for name in files}


def config_of(name: str) -> dict[str, Any]:
    """The plainest shipped config that builds the class of this name, if there is one."""
    configs = {key: its for key, its in _shipped().items() if its.get("_target_", "").endswith(f".{name}")}
    return configs[min(configs, key=len)] if configs else {}
