"""What a sweep consists of, and what it still lacks."""

from collections import defaultdict

from experiments.reporting.grid import Grid
from experiments.reporting.parts import Table, number
from mltoolkit.datasets import CATALOGUE


def gaps(grid: Grid) -> list[str]:
    """What a partial sweep lacks, in sentences."""
    configs, notes = [setting.config for setting in grid.results.settings], []
    for group in ("dataset", "algorithm"):
        declared = dict.fromkeys(name for config in configs for name in config.declared.get(group, []))
        run = {config.choices[group] for config in configs}
        if absent := [name for name in declared if name not in run]:
            notes.append(f"In the sweep's config, but not run: {', '.join(absent)}.")
    for (dataset, algorithm), setting in grid.cells.items():
        if not grid.results.complete(setting):
            cause = f" It failed: {setting.failure.splitlines()[0]}" if setting.failure else ""
            count = f"{len(grid.records(setting))} of {len(setting.results)}"
            notes.append(f"{algorithm} on {dataset} has {count} splits.{cause}")
    return notes


def pooling(grid: Grid) -> list[str]:
    """Which seeds the rows of `grid` pool, and which splits they do without."""
    notes, by_seeds = [], defaultdict(list)
    for dataset in grid.datasets:
        records = [each for row, _, setting in grid if row == dataset for each in grid.records(setting)]
        if len(seeds := sorted({record.recipe["seed"] for record in records})) > 1:
            by_seeds[", ".join(map(str, seeds))].append(dataset)
    for listed, datasets in by_seeds.items():
        notes.append(f"The splits of the seeds {listed} are pooled for {', '.join(datasets)}.")
    for (dataset, algorithm), setting in grid.cells.items():
        if count := grid.results.unshared.get(setting.id):
            notes.append(
                f"{algorithm} on {dataset} leaves out {count} split(s) that not every algorithm has."
            )
    return notes


def characteristics(grid: Grid) -> Table:
    rows: dict[str, list[str]] = {}
    for (dataset, _), setting in grid.cells.items():
        data = setting.data
        known = CATALOGUE.get(data.source["name_or_path"])
        counts = [number(count, "d") for count in (data.rows, data.features, data.labels)]
        density = [number(data.cardinality / per, ".3f") for per in (1, data.labels)]
        sets = [number(data.label_sets, "d"), number(data.label_sets / data.rows, ".3f")]
        credit = [known.domain, known.citation] if known else ["", ""]
        rows[dataset] = [dataset, *counts, *density, *sets, *credit]
    header = ["Data set", "Rows", "Features", "Labels", "Cardinality", "Density", "Label sets", "per row"]
    return Table(
        "datasets",
        "The data sets. Cardinality is the mean number of labels per row, and density that divided by the "
        "number of labels. Label sets counts the distinct combinations of labels, in all and per row.",
        [*header, "Domain", "Credit"],
        list(rows.values()),
    )


def settings(grid: Grid) -> Table:
    rows = {}
    for (_, algorithm), setting in grid.cells.items():
        params = setting.params().items()
        texts = [
            ", ".join(f"{key.partition('.')[2]}={value}" for key, value in params if key.startswith(part))
            for part in ("algorithm", "protocol")
        ]
        rows[algorithm] = [algorithm, *texts]
    header = ["Algorithm", "Estimator", "Protocol"]
    return Table("settings", "Every parameter.", header, list(rows.values()), folded=True)


def means(grid: Grid) -> Table:
    rows: list[list[str]] = [
        [
            row.dataset,
            row.algorithm,
            row.metric,
            number(row.mean, ".6g"),
            number(row.std, ".6g"),
            number(row.splits, "d"),
        ]
        for row in grid.placed(grid.results.summary.reset_index()).itertuples()
    ]
    header = ["dataset", "algorithm", "name", "mean", "std", "splits"]
    return Table("means", "Every value, for your own analysis.", header, rows)
