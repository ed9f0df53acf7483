"""The table and the warnings with which a run ends."""

from collections.abc import Mapping

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from experiments.naming.names import Names
from experiments.reporting.measures import mean_text, measures
from experiments.store.frames import Frames

_MOST_SHOWN, _MOST_NAMED = 20, 5


def console() -> Console:
    """Users' names are never read as markup, and a log file is not wrapped at 80 columns."""
    return Console(markup=False, highlight=False, emoji=False, width=None if Console().is_terminal else 220)


def table(*headings: str) -> Table:
    result = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for text in headings:
        result.add_column(Text(text), overflow="fold")
    return result


def results_table(frames: Frames) -> Table:
    """A row per setting, or for a single setting a row per value."""
    names, titles = Names(frames.settings), {each.name: each.title for each in measures(frames)}
    shown = table("Data set", "Algorithm", *titles.values())
    for id_, done, planned in frames.settings[["finished", "splits"]].itertuples():
        if len(frames.settings) == 1:
            shown = table(names.setting[id_], f"{done} of {planned} splits")
            for name in dict.fromkeys([*titles, *frames.values["metric"]]):
                shown.add_row(Text(titles.get(name, name)), mean_text(frames, id_, name, 4))
        else:
            algorithm = names.algorithm[id_] + f" [{done}/{planned} splits]" * (done < planned)
            means = (mean_text(frames, id_, name) for name in titles)
            shown.add_row(Text(names.dataset[id_]), Text(algorithm), *means)
    return shown


def warning_lines(settings: pd.DataFrame, names: Mapping[str, str]) -> list[str]:
    """Each distinct warning of the fits once, with the settings that raised it."""
    places: dict[str, list[str]] = {}
    for id_, counts, finished in settings[["warnings", "finished"]].itertuples():
        for line, count in counts.items():
            places.setdefault(line, []).append(f"{names[id_]}, {count} of {finished} splits")
    # The first of each category leads, so that many variants of one warning do not crowd out another.
    ranks = pd.Series(0, list(places)).groupby(lambda line: line.partition(":")[0]).cumcount()
    lines = []
    for line in ranks.sort_values(kind="stable").index[:_MOST_SHOWN]:
        more = f"; and {rest} more" if (rest := len(places[line]) - _MOST_NAMED) > 0 else ""
        lines.append(f"{line}\n  in {'; '.join(places[line][:_MOST_NAMED])}{more}")
    rest = len(places) - _MOST_SHOWN
    return [*lines, f"{rest} more warning(s) are in the result files."] if rest > 0 else lines
