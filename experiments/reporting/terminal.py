"""The table with which a run ends."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from experiments.reporting.wording import mean_text, title
from experiments.store.table import Results


def console() -> Console:
    """Users' names are never read as markup, and a log file is not wrapped at 80 columns."""
    return Console(markup=False, highlight=False, emoji=False, width=None if Console().is_terminal else 220)


def table(*headings: str) -> Table:
    result = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for text in headings:
        result.add_column(Text(text), overflow="fold")
    return result


def results_table(results: Results) -> Table:
    if len(results.settings) == 1:
        return _one_setting(results)
    shown, labels = table("Data set", "Algorithm", *map(title, results.metrics)), results.labels
    for setting in results.settings:
        done = f" [{len(results.records[setting.id])}/{len(setting.results)} splits]"
        algorithm = labels.algorithm[setting.id] + ("" if results.complete(setting) else done)
        means = (mean_text(results, setting, name) for name in results.metrics)
        shown.add_row(Text(labels.dataset[setting.id]), Text(algorithm), *means)
    return shown


def _one_setting(results: Results) -> Table:
    (setting,) = results.settings
    done = f"{len(results.records[setting.id])} of {len(setting.results)} splits"
    shown = table(results.labels.setting[setting.id], done)
    for name in dict.fromkeys([*results.metrics, *results.measured["metric"]]):
        shown.add_row(
            Text(title(name) if name in results.metrics else name), mean_text(results, setting, name, 4)
        )
    return shown
