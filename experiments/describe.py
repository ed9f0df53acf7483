"""Describe a data set, or list the catalogue."""

from dataclasses import dataclass
from typing import Any

from experiments.config.cli import parse_options, run_command

_RARE_BELOW = 10


@dataclass
class Options:
    """python -m experiments.describe [dataset=NAME_OR_FILE] [labels=...] [test_path=FILE] [data_dir=DIR]
    [groups=COLUMN]

    Gives a data set's size, label statistics, rare labels and missing values. Without one, it lists the
    catalogue. The keys dataset.path, dataset.labels and so on of a run work too."""

    dataset: str | None = None
    path: str | None = None
    labels: Any = None
    test_path: str | None = None
    data_dir: str | None = None
    groups: str | None = None


def main(arguments: list[str]) -> None:
    options = parse_options(Options, [word.removeprefix("dataset.") for word in arguments])
    from mltoolkit.datasets import CATALOGUE, load

    if source := options.path or options.dataset:
        facts = _facts(
            load(
                source,
                labels=options.labels,
                test_path=options.test_path,
                data_dir=options.data_dir,
                groups=options.groups,
            )
        )
    else:
        facts = {name: f"{entry.domain:<9}{entry.citation}" for name, entry in CATALOGUE.items()}
    for key, value in facts.items():
        print(f"{key:<{max(map(len, facts)) + 2}}{value}")


def _facts(data: Any) -> dict[str, Any]:
    import numpy as np
    from scipy import sparse

    from experiments.store.settings import DataFacts

    facts, counts = DataFacts.of(data, {}), data.Y.sum(axis=0)
    n, is_sparse = facts.rows, sparse.issparse(data.X)
    gaps = data.X.indices[np.isnan(data.X.data)] if is_sparse else np.isnan(data.X).nonzero()[1]
    missing = np.bincount(gaps, minlength=facts.features)
    return {
        "name": data.name,
        "rows": f"{n}" + (f" ({data.n_train} training, {n - data.n_train} test)" if data.n_train else ""),
        **({} if data.groups is None else {"groups": len(set(data.groups))}),
        "features": f"{facts.features}, {'sparse' if is_sparse else 'dense'}: {_some(data.feature_names)}",
        "labels": f"{facts.labels}: {_some(data.label_names)}",
        "cardinality": f"{facts.cardinality:.3f}",
        "density": f"{facts.cardinality / facts.labels:.3f}",
        "distinct label sets": f"{facts.label_sets} ({facts.label_sets / n:.3f} per row)",
        "rows with no label": int((data.Y.sum(axis=1) == 0).sum()),
        f"labels in under {_RARE_BELOW} rows": _some(
            [
                f"{data.label_names[j]} ({counts[j]})"
                for j in np.argsort(counts, kind="stable")
                if counts[j] < _RARE_BELOW
            ]
        ),
        "missing values": _some([f"{data.feature_names[j]} ({missing[j]})" for j in np.flatnonzero(missing)]),
        "checksum": data.checksum,
    }


def _some(names: list[str]) -> str:
    shown = ", ".join(name if name.isprintable() else repr(name) for name in names[:8])
    return (shown or "none") + (f" and {len(names) - 8} more" if len(names) > 8 else "")


if __name__ == "__main__":
    run_command(main)
