"""What a sweep consists of, what it still lacks, and how it was made."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

import pandas as pd

from experiments.naming.names import outdated_notices
from experiments.reporting.captions import counted
from experiments.reporting.grid import Grid
from experiments.reporting.parts import Command, Section, Table, number
from experiments.reporting.terminal import warning_lines
from mltoolkit import __version__
from mltoolkit.datasets import CATALOGUE

_MEANS = ["dataset", "algorithm", "metric", "mean", "std", "splits"]


def notices(shown: Grid, everything: Grid) -> list[Section]:
    """What a reader should know before using the numbers."""
    cells = shown.cells
    names = {cell.Index: f"{cell.column} on {cell.row}" for cell in cells.itertuples()}
    decisions = (f"{cell.dataset}: {notice}" for cell in cells.itertuples() for notice in cell.notices)
    return [
        Section("Left out or missing", [*outdated_notices(everything.frames), *gaps(everything)], "notice"),
        Section("Warnings of the fits", [*warning_lines(cells, names)], "notice"),
        Section("Decisions about the data", [*dict.fromkeys(decisions)], "notice"),
    ]


def origin(grid: Grid, command: str) -> Section:
    """When, by which commands and with which versions the report and its results were made."""
    made = f"This report was made on {_when(datetime.now(UTC).timestamp())} with mltoolkit {__version__}"
    parts = [f"{made}, by this command:", Command(command)] if command else [f"{made}."]
    if commands := [Command(each) for each in grid.cells["command"].unique() if each not in ("", command)]:
        parts += ["Its settings were run by:", *commands]
    times = defaultdict(list)
    for splits in grid.details.values():
        for versions, created in zip(splits["versions"], splits["created"], strict=True):
            times[", ".join(map(" ".join, versions.items()))].append(created)
    for versions, its in times.items():
        parts.append(f"It has {counted(len(its), 'split')}, computed by {_when(max(its))} with {versions}.")
    return Section("How this was made", [*parts], "origin")


def _when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def gaps(grid: Grid) -> Iterator[str]:
    """What a partial sweep lacks, in sentences."""
    settings = pd.concat([grid.cells, grid.frames.outdated])
    for group in ("dataset", "algorithm"):
        declared = dict.fromkeys(
            name for its in settings["config"] for name in its["declared"].get(group, [])
        )
        run = {choices[group] for choices in settings["choices"]}
        if absent := [name for name in declared if name not in run]:
            yield f"In the sweep's config, but not run: {', '.join(absent)}."
    for cell in grid.cells[~grid.cells["complete"]].itertuples():
        cause = f" It failed: {cell.failure.splitlines()[0]}" if cell.failure else ""
        yield f"{cell.column} on {cell.row} has {cell.finished} of {cell.splits} splits.{cause}"


def pooling(grid: Grid) -> Iterator[str]:
    """Which seeds the rows of `grid` pool, and which splits they do without."""
    pooled: dict[str, list[str]] = {}
    for dataset, cells in grid.cells[grid.cells["finished"] > 0].groupby("row", sort=False):
        if len(seeds := sorted({seed for id_ in cells.index for seed in grid.details[id_]["seed"]})) > 1:
            pooled.setdefault(", ".join(map(str, seeds)), []).append(dataset)
    for listed, datasets in pooled.items():
        yield f"The splits of the seeds {listed} are pooled for {', '.join(datasets)}."
    for cell in grid.cells[grid.cells["unshared"] > 0].itertuples():
        splits = counted(cell.unshared, "split")
        yield f"{cell.column} on {cell.row} leaves out {splits} that not every algorithm has."


def characteristics(grid: Grid) -> Table:
    rows, has_gaps = {}, bool((grid.cells["known"] < 1).any())
    for data in grid.cells.itertuples():
        known = CATALOGUE.get(data.source["name_or_path"])
        counts = [number(count, "d") for count in (data.rows, data.features, data.labels)]
        density = [number(data.cardinality / per, ".3f") for per in (1, data.labels)]
        sets = [number(data.label_sets, "d"), number(data.label_sets / data.rows, ".3f")]
        share = [number(data.known, ".3f")] * has_gaps
        credit = [known.domain, known.citation] if known else ["", ""]
        rows[data.row] = [data.row, *counts, *density, *sets, *share, *credit]
    header = ["Data set", "Rows", "Features", "Labels", "Cardinality", "Density", "Label sets", "per row"]
    notes = (
        "Cardinality is the mean number of labels per row, and density that divided by the number of labels. "
        "Label sets counts the distinct combinations of labels, in all and per row."
    )
    if has_gaps:
        header.append("Known")
        notes += " Known is the share of known label cells; the other columns count known positives."
    return Table("datasets", "The data sets.", [*header, "Domain", "Credit"], [*rows.values()], notes=notes)


def settings(grid: Grid) -> Table:
    rows = []
    for column, recipe in dict(zip(grid.cells["column"], grid.cells["recipe"], strict=True)).items():
        texts = (
            ", ".join(f"{key.partition('.')[2]}={recipe[key]}" for key in recipe if key.startswith(part))
            for part in ("algorithm", "protocol")
        )
        rows.append([column, *texts])
    return Table("settings", "Every parameter.", ["Algorithm", "Estimator", "Protocol"], rows)


def means(grid: Grid) -> Table:
    rows = [
        [*place, number(mean, ".6g"), number(std, ".6g"), number(splits, "d")]
        for *place, mean, std, splits in grid.placed(grid.frames.summary.reset_index())[_MEANS].to_numpy()
    ]
    return Table("means", "Every value.", ["dataset", "algorithm", "name", *_MEANS[3:]], rows)
