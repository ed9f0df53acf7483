"""Describe a data set, or list the catalogue."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from experiments.config.cli import parse_options, run_command
from experiments.config.reading import ReadingOptions

_RARE_BELOW = 10
_MOST_LISTED = 30
_ROLES = {
    "left out": "left out",
    "text": "text, weighted by its terms",
    "images": "pictures, for an encoder",
    "group": "the groups",
    "nominal": "nominal, {} features of 0/1",
    "feature": "a feature",
    "label": "a label",
}


@dataclass
class Options(ReadingOptions):
    """python -m experiments.describe [dataset=NAME_OR_FILE] [labels=...] [test_path=FILE] [data_dir=DIR]
    [all=true]

    Gives a data set's size, label statistics and missing values, each label's number of rows, and what became
    of each column and why. Long lists are cut, unless all=true. Without a data set, it lists the catalogue.
    text, images, drop, groups, tag_separator, separator, decimal, header, sheet, encoding, unknown, blank and
    weak_labels say how to read a file. The keys dataset.path, dataset.labels and so on of a run
    work too."""

    dataset: str | None = None
    path: str | None = None
    labels: Any = None
    unknown: Any = None
    blank: str | None = None
    weak_labels: Any = None
    test_path: str | None = None
    data_dir: str | None = None
    all: bool = False


def main(arguments: list[str]) -> None:
    options = parse_options(Options, [word.removeprefix("dataset.") for word in arguments])
    from mltoolkit.datasets import CATALOGUE, load

    of_labels = {name: getattr(options, name) for name in ("unknown", "blank", "weak_labels")}
    reading = options.reading() | {name: value for name, value in of_labels.items() if value is not None}
    if source := options.path or options.dataset:
        where = {"labels": options.labels, "test_path": options.test_path, "data_dir": options.data_dir}
        data = load(source, **where, **reading)
        most = None if options.all else _MOST_LISTED
        _print(_facts(data))
        _print_list("Rows with each label", _label_counts(data), most)
        _print_list("What became of each column", _fates(data), most)
    elif reading:
        raise ValueError(f"{next(iter(reading))} says how to read a file; give dataset=FILE too")
    else:
        _print({name: f"{entry.domain:<9}{entry.citation}" for name, entry in CATALOGUE.items()})


def _print(facts: dict[str, Any], indent: str = "") -> None:
    width = max(map(len, facts)) + 2
    for key, value in facts.items():
        print(f"{indent}{key:<{width}}{value}")


def _print_list(title: str, items: dict[str, Any], most: int | None) -> None:
    print(f"\n{title}")
    _print({_printable(name): value for name, value in islice(items.items(), most)}, "  ")
    if most is not None and len(items) > most:
        print(f"  and {len(items) - most} more; all=true lists them")


def _label_counts(data: Any) -> dict[str, str]:
    marks = data.label_rows()
    counts, known = (marks == 1).sum(axis=0), marks.shape[0] - (marks != marks).sum(axis=0)
    form = "{}" if (known == marks.shape[0]).all() else "{} of {} known"
    return {data.label_names[j]: form.format(counts[j], known[j]) for j in (-counts).argsort(kind="stable")}


def _fates(data: Any) -> dict[str, str]:
    """The unusual ones come first, since a long list is cut."""
    from mltoolkit.datasets._dataset import Decision
    from mltoolkit.datasets.columns.features import feature_names

    origin = data._origin
    decisions = origin.decisions or dict.fromkeys(data.feature_names, Decision("feature", "it is generated"))
    labels = Decision("label", "in the file of labels" if origin.decisions else "it is generated")
    decisions = decisions | {name: labels for name in data.label_names if name not in decisions}
    widths = {column.name: len(feature_names([column])) for column in data._columns if column.levels}
    fates = {origin.tags: f"tags: {len(data.label_names)} labels"} if origin.tags else {}
    for name in sorted(decisions, key=lambda name: list(_ROLES).index(decisions[name].role)):
        role, reason, _ = decisions[name]
        if role != "label" or not origin.tags:
            what = _ROLES["nominal" if widths.get(name, 1) > 1 else role].format(widths.get(name))
            fates[name or "(no name)"] = f"{what}: {reason}"
    return fates


def _facts(data: Any) -> dict[str, Any]:
    import numpy as np
    from scipy import sparse

    from experiments.store.manifests import DataFacts

    facts, marks, weak = DataFacts.of(data, {}), data.label_rows(), data.weak_labels
    counts = (marks == 1).sum(axis=0)
    n, is_sparse = facts.rows, sparse.issparse(data.X)
    gaps = data.X.indices[np.isnan(data.X.data)] if is_sparse else np.isnan(data.X).nonzero()[1]
    missing = np.bincount(gaps, minlength=facts.features)
    return {
        "name": data.name,
        "rows": f"{n}" + (f" ({data.n_train} training, {n - data.n_train} test)" if data.n_train else ""),
        **({} if data.groups is None else {"groups": len(set(data.groups))}),
        "features": f"{facts.features}, {'sparse' if is_sparse else 'dense'}: {_some(data.feature_names)}",
        **{kind: _some(list(each)) for kind, each in (("text", data.text), ("images", data.images)) if each},
        "labels": f"{facts.labels}: {_some(data.label_names)}",
        "known labels": f"{facts.known:.1%} of the cells",
        **({} if weak is None else {"weak labels": f"{np.nansum(weak) / n:.3f} per row; training uses them"}),
        "cardinality": f"{facts.cardinality:.3f}",
        "density": f"{facts.cardinality / facts.labels / (facts.known or 1):.3f}",
        "distinct label sets": f"{facts.label_sets} ({facts.label_sets / n:.3f} per row)",
        "rows with no label": int(((marks == 1).sum(axis=1) == 0).sum()),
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


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _some(names: list[str]) -> str:
    shown = ", ".join(map(_printable, names[:8]))
    return (shown or "none") + (f" and {len(names) - 8} more" if len(names) > 8 else "")


if __name__ == "__main__":
    run_command(main)
