"""The tables of data sets, settings and results."""

import numpy as np
from scipy.stats import rankdata

from experiments._report import published
from experiments._report.grid import CURVE_MEAN, Grid
from experiments._report.parts import MISSING, Best, Number, Table, number
from experiments._summary import Summary, heading
from mltoolkit import metrics
from mltoolkit._types import Array
from mltoolkit.datasets import CATALOGUE


def higher_is_better(name: str) -> bool:
    return metrics.get(name.removeprefix(CURVE_MEAN)).higher_is_better


def title(name: str) -> str:
    return heading(name.removeprefix(CURVE_MEAN)) + (
        " along the curve" if name.startswith(CURVE_MEAN) else ""
    )


def ranks(grid: Grid, name: str) -> Array:
    """Rows with a gap are NaN throughout."""
    return rankdata(grid.means(name) * (-1 if higher_is_better(name) else 1), axis=1)


def gaps(grid: Grid) -> list[str]:
    """What a partial sweep lacks, in sentences."""
    entries, notes = [summary.entry for summary in grid.cells.values()], []
    for group in ("dataset", "algorithm"):
        declared = dict.fromkeys(
            name for entry in entries for name in entry.config["declared"].get(group, [])
        )
        if absent := [name for name in declared if all(e.config["choices"][group] != name for e in entries)]:
            notes.append(f"In the sweep's config, but not run: {', '.join(absent)}.")
    for (dataset, algorithm), summary in grid.cells.items():
        if not summary.complete:
            cause = f" It failed: {summary.entry.failure.splitlines()[0]}" if summary.entry.failure else ""
            count = f"{len(summary.records)} of {len(summary.entry.results)}"
            notes.append(f"{algorithm} on {dataset} has {count} splits.{cause}")
    return notes


def characteristics(grid: Grid) -> Table:
    rows: dict[str, list[str]] = {}
    for (dataset, _), summary in grid.cells.items():
        data = summary.entry.data
        known = CATALOGUE.get(data["source"]["name_or_path"])
        counts = [number(data[key], "d") for key in ("rows", "features", "labels")]
        density = [number(data["cardinality"] / per, ".3f") for per in (1, data["labels"])]
        sets = [number(data["label_sets"], "d"), number(data["label_sets"] / data["rows"], ".3f")]
        rows[dataset] = [
            dataset,
            *counts,
            *density,
            *sets,
            *([known.domain, known.citation] if known else ["", ""]),
        ]
    header = [
        "Data set",
        "Rows",
        "Features",
        "Labels",
        "Cardinality",
        "Density",
        "Label sets",
        "per row",
        "Domain",
        "Credit",
    ]
    return Table("datasets", "The data sets.", header, list(rows.values()))


def settings(grid: Grid) -> Table:
    rows = {}
    for (_, algorithm), summary in grid.cells.items():
        params = summary.entry.params().items()
        texts = [
            ", ".join(f"{k.partition('.')[2]}={v}" for k, v in params if k.startswith(part))
            for part in ("algorithm", "protocol")
        ]
        rows[algorithm] = [algorithm, *texts]
    return Table(
        "settings", "Every parameter.", ["Algorithm", "Estimator", "Protocol"], list(rows.values()), True
    )


def means(grid: Grid) -> Table:
    rows: list[list[str]] = [
        [
            dataset,
            algorithm,
            name,
            number(each.mean(name), ".6g"),
            number(each.std(name), ".6g"),
            number(len(values), "d"),
        ]
        for dataset, algorithm, each in grid
        for name, values in each.values.items()
    ]
    return Table(
        "means",
        "Every value, for your own analysis.",
        ["dataset", "algorithm", "name", "mean", "std", "splits"],
        rows,
    )


def _cell(summary: Summary | None, name: str, best: bool, counted: bool) -> str:
    if summary is None or not summary.records:
        return Number("failed" if summary and summary.entry.failure else MISSING)
    done, planned = len(summary.records), len(summary.entry.results)
    count = f" ({done} of {planned})" if done < planned else f" ({done})" if counted else ""
    return (Best if best else Number)(summary.text(name, 4) + count)


def results(grid: Grid, name: str, prefix: str) -> Table:
    signed, compares = grid.means(name) * (1 if higher_is_better(name) else -1), len(grid.algorithms) > 1
    counts = {len(summary.records) for *_, summary in grid}
    rows = []
    for dataset, values in zip(grid.datasets, signed, strict=True):
        best = compares & (values == np.fmax.reduce(values))
        summaries = [grid.cells.get((dataset, algorithm)) for algorithm in grid.algorithms]
        rows.append(
            [dataset, *(_cell(s, name, b, len(counts) > 1) for s, b in zip(summaries, best, strict=True))]
        )
    caption = f"{title(name)}: mean ± standard deviation over the splits"
    caption += " (their number in brackets)." if len(counts) > 1 else f" ({max(counts, default=0)})."
    caption = f"{title(name)} on one split." if counts == {1} else caption
    complete = ~np.isnan(signed).any(axis=1)
    if compares and complete.any():
        rows.append(
            ["Mean rank", *(number(rank, ".2f") for rank in ranks(grid, name)[complete].mean(axis=0))]
        )
        caption += left_out(grid, np.flatnonzero(~complete), " The mean rank")
    return Table(prefix + name.replace("/", "_"), caption, ["Data set", *grid.algorithms], rows)


def left_out(grid: Grid, rows: Array, subject: str) -> str:
    names = ", ".join(grid.datasets[row] for row in rows)
    return f"{subject} leaves out the incomplete rows: {names}." if names else ""


def beside(ours: float, theirs: float | None, digits: int = 4) -> Number:
    if theirs is None:
        return number(ours, f".{digits}f")
    return Number(f"{ours:.{digits}f} / {theirs:.{digits}f} / {ours - theirs:+.{digits}f}")


def against_the_paper(grid: Grid, name: str, prefix: str) -> list[Table]:
    cells = {}
    for dataset, algorithm, summary in grid:
        theirs = published.lsdm().get((summary.entry.data["source"]["name_or_path"], algorithm, name))
        if theirs is not None and summary.complete:
            cells[dataset, algorithm] = beside(summary.mean(name), theirs, 3)
    datasets, algorithms = (list(dict.fromkeys(key[part] for key in cells)) for part in (0, 1))
    rows = [
        [dataset, *(cells.get((dataset, each), Number(MISSING)) for each in algorithms)]
        for dataset in datasets
    ]
    caption = f"{title(name)}: ours / Guo et al. 2019, with their settings and splits / the difference."
    return (
        [Table(f"{prefix}{name}_paper", caption, ["Data set", *algorithms], rows, folded=True)]
        if cells
        else []
    )
