"""What a report calls the algorithms, which of them it shows, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from experiments.config.cli import unknown
from experiments.reporting import mathematics
from experiments.reporting.grid import Grid, by_condition
from experiments.reporting.parts import Name, symbols
from experiments.reporting.titles import titles_of
from experiments.store.frames import Frames

_MOST_DECIMALS = 12


@dataclass
class Presentation:
    """An algorithm is meant by its config's name, its title, or the heading of one of its columns."""

    names: dict[str, str] = field(default_factory=dict)
    """New names. One of the form `math(…)` may hold formulas between dollar signs."""
    order: Sequence[str] = ()
    """Those that come first."""
    algorithms: Sequence[str] = ()
    """The only ones to show, in this order unless `order` says otherwise."""
    decimals: int | None = None

    def __post_init__(self) -> None:
        if self.decimals is not None and not 0 <= self.decimals <= _MOST_DECIMALS:
            raise ValueError(f"decimals must be from 0 to {_MOST_DECIMALS}, got {self.decimals}")
        self.names = {_heading(old): mathematics.marked(new) for old, new in self.names.items()}
        self.order, self.algorithms = [*map(_heading, self.order)], [*map(_heading, self.algorithms)]

    def applied(self, frames: Frames) -> tuple[Grid, dict[str, Grid]]:
        """The whole sweep and each of its conditions, as they are to be shown."""
        titles, conditions = titles_of(frames.settings), by_condition(frames)
        grids = {key: Grid.of(_titled(its, titles)) for key, its in conditions.items()}
        known = set[str]().union(*(each for grid in grids.values() for each in _aliases(grid.cells)))
        for option in ("names", "order", "algorithms"):
            for name in sorted(set(getattr(self, option)) - known):
                raise unknown(f"algorithm in {option}:", name, known)
        titles = {name: self.names.get(name, self.names.get(its, its)) for name, its in titles.items()}
        grids = {key: its for key, grid in grids.items() if (its := self._arranged(grid, titles)).algorithms}
        kept = pd.concat(grid.cells["algorithm"] for grid in grids.values()).unique()
        ids = [id_ for name in kept for id_ in frames.settings.index[frames.settings["algorithm"] == name]]
        return Grid.of(_titled(frames.only(ids), titles), self.decimals), grids

    def _arranged(self, grid: Grid, titles: dict[str, str]) -> Grid:
        frames = _titled(grid.frames, titles)
        cells = Grid.of(frames).cells
        columns = [
            Name.of(self.names.get(_heading(old.by_config)) or self.names.get(old, new), old.by_config)
            for old, new in zip(grid.cells["column"], cells["column"], strict=True)
        ]
        cells["column"] = pd.Series(columns, cells.index, dtype=object)
        meant = [its | {column} for its, column in zip(_aliases(grid.cells), columns, strict=True)]
        cells["place"] = [(_place(its, self.order), _place(its, self.algorithms)) for its in meant]
        cells = cells[[not self.algorithms or not its.isdisjoint(self.algorithms) for its in meant]]
        headings = pd.Series({column.by_config: column for column in cells["column"]}).value_counts()
        for heading, count in headings[headings > 1].items():
            raise ValueError(f"names gives {count} columns the heading '{mathematics.written(heading)}'")
        cells = cells.assign(down=cells["row"].map(grid.datasets.index)).sort_values(["down", "place"])
        algorithms = list(dict.fromkeys(cells.sort_values("place", kind="stable")["column"]))
        return Grid(frames.only(cells.index), cells, list(cells["row"].unique()), algorithms, self.decimals)


def _heading(text: str) -> str:
    """An option may spell `LIFT (β=0.1)` as `LIFT (beta=0.1)`."""
    return symbols(text, "=")


def _titled(frames: Frames, titles: dict[str, str]) -> Frames:
    return replace(frames, settings=frames.settings.assign(title=frames.settings["algorithm"].map(titles)))


def _place(meant: set[str], listed: Sequence[str]) -> int:
    return next((place for place, name in enumerate(listed) if name in meant), len(listed))


def _aliases(cells: pd.DataFrame) -> list[set[str]]:
    names = ((cell.algorithm, cell.title, cell.column, cell.column.by_config) for cell in cells.itertuples())
    return [set(map(_heading, its)) for its in names]


def controls(grids: dict[str, Grid], name: str | None) -> dict[str, str]:
    """By condition: the column with the heading `name`, else that of the algorithm `name`, else the first."""
    found, known, name = {}, set[str](), name and _heading(name)
    for condition, grid in grids.items():
        aliases = dict(zip(grid.cells["column"], _aliases(grid.cells), strict=True))
        exact = [column for column in aliases if name in (_heading(column), _heading(column.by_config))]
        found[condition] = exact or [column for column in grid.algorithms if name in aliases[column]]
        known.update(*aliases.values())
    if name is not None and name not in known:
        raise unknown("control", name, known)
    if len(several := max(found.values(), key=len)) > 1:
        raise ValueError(f"control={name} could be any of {', '.join(several)}; name one of these")
    return {condition: (found[condition] or grid.algorithms)[0] for condition, grid in grids.items()}
