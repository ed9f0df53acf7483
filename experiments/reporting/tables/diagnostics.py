"""The errors that estimators declare, and results with missing labels."""

from collections import defaultdict

from experiments.reporting.grid import Grid
from experiments.reporting.papers import published
from experiments.reporting.parts import Table, file_name, number
from experiments.reporting.wording import title


def errors(grid: Grid, prefix: str) -> list[Table]:
    """A table for each group of errors whose names share their first word."""
    whole = [cell for cell in grid if not cell[2].recipe["protocol"].get("missing")]
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    captions: dict[str, str] = {}
    for *_, setting in whole:
        declared = grid.records(setting)[0].declared
        captions |= declared.captions
        for name in declared.errors:
            groups[name.partition("_")[0]][name] = None
    tables = []
    for group, names in groups.items():
        rows: list[list[str]] = []
        shown: list[published.Published | None] = []
        for dataset, algorithm, setting in whole:
            if names.keys() & set(grid.records(setting)[0].declared.errors):
                theirs = {name: published.of(setting, name) for name in names}
                rows.append(
                    [
                        dataset,
                        algorithm,
                        *(published.beside(grid.mean(setting, n), theirs[n], grid.digits(4)) for n in names),
                    ]
                )
                shown += theirs.values()
        caption = f"{captions.get(group, group)}, without PCA{published.legend(shown)}"
        header = ["Data set", "Algorithm", *(name.partition("_")[2] or name for name in names)]
        tables.append(Table(prefix + file_name(group), caption, header, rows))
    return tables


def missing_labels(grid: Grid, names: list[str], prefix: str) -> list[Table]:
    """Selectors against all features."""
    tables = []
    for name in names:
        rows: list[list[str]] = []
        shown: list[published.Published | None] = []
        for dataset, algorithm, setting in grid:
            protocol = setting.recipe["protocol"]
            if protocol.get("missing") and "classifier" in protocol:
                theirs = {key: published.of(setting, key) for key in (f"all_features/{name}", name)}
                cells = [
                    published.beside(grid.mean(setting, key), each, grid.digits(3))
                    for key, each in theirs.items()
                ]
                rows.append(
                    [dataset, algorithm, protocol["meaning"], number(protocol["missing"], ".0%"), *cells]
                )
                shown += theirs.values()
        if rows:
            caption = f"{title(name)} with missing training labels{published.legend(shown)}"
            header = ["Data set", "Algorithm", "Meaning", "Missing", "All features", "Selected features"]
            tables.append(Table(f"{prefix}missing_{name}", caption, header, rows))
    return tables
