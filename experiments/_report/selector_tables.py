"""The tables of the LDFM paper, for any selector."""

from experiments._report import published
from experiments._report.grid import Grid
from experiments._report.parts import Table, number
from experiments._report.tables import beside, title

_ERRORS = {
    "logical": "Logical labels",
    "predicted": "Predicted labels",
    "test": "Test labels",
    "mean": "Predicting the mean",
}


def reconstruction(grid: Grid, prefix: str) -> list[Table]:
    rows = []
    for dataset, algorithm, summary in grid:
        if "reconstruction_logical" in summary.values and not summary.entry.recipe["protocol"].get("missing"):
            source = summary.entry.data["source"]["name_or_path"] if summary.entry.algorithm == "ldfm" else ""
            names = [f"reconstruction_{kind}" for kind in _ERRORS]
            rows.append(
                [
                    dataset,
                    algorithm,
                    *(
                        beside(summary.mean(n), published.ldfm_reconstruction().get((source, n)))
                        for n in names
                    ),
                ]
            )
    caption = "Mean squared reconstruction error ↓, without PCA: ours / Braytee and Liu / the difference."
    return (
        [Table(f"{prefix}reconstruction", caption, ["Data set", "Algorithm", *_ERRORS.values()], rows)]
        if rows
        else []
    )


def missing_labels(grid: Grid, names: list[str], prefix: str) -> list[Table]:
    tables = []
    for name in names:
        rows = []
        for dataset, algorithm, summary in grid:
            protocol, entry = summary.entry.recipe["protocol"], summary.entry
            if share := protocol.get("missing"):
                source = entry.data["source"]["name_or_path"]
                sides = {"base": f"all_features/{name}", entry.algorithm: name}
                cells = [
                    beside(summary.mean(key), published.ldfm_missing().get((source, side, share, name)), 3)
                    for side, key in sides.items()
                ]
                rows.append([dataset, algorithm, protocol["meaning"], number(share, ".0%"), *cells])
        if rows:
            caption = f"{title(name)} with missing training labels: ours / Braytee and Liu / the difference."
            header = ["Data set", "Algorithm", "Meaning", "Missing", "All features", "Selected features"]
            tables.append(Table(f"{prefix}missing_{name}", caption, header, rows))
    return tables
