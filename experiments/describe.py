"""Describe a data set, or list the catalogue."""

from dataclasses import dataclass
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
        data, most = load(source, **where, **reading), None if options.all else _MOST_LISTED
        facts, label_counts = _facts(data)
        _print(facts)
        _print(label_counts, "Rows with each label", most)
        _print(_fates(data), "What became of each column", most)
    elif reading:
        raise ValueError(f"{next(iter(reading))} says how to read a file; give dataset=FILE too")
    else:
        _print({name: f"{entry.domain:<9}{entry.citation}" for name, entry in CATALOGUE.items()})


def _print(items: dict[str, Any], title: str = "", most: int | None = None) -> None:
    shown = {_printable(name): items[name] for name in list(items)[:most]}
    width, indent = max(map(len, shown)) + 2, "  " if title else ""
    if title:
        print(f"\n{title}")
    for name, value in shown.items():
        print(f"{indent}{name:<{width}}{value}")
    if most and len(items) > most:
        print(f"  and {len(items) - most} more; all=true lists them")


def _fates(data: Any) -> dict[str, str]:
    """The unusual ones come first, since a long list is cut."""
    from mltoolkit.datasets.columns.features import feature_names

    origin, widths = data._origin, {c.name: len(feature_names([c])) for c in data._columns if c.levels}
    decisions = dict(origin.decisions or dict.fromkeys(data.feature_names, ("feature", "it is generated")))
    label = ("label", "in the file of labels" if origin.decisions else "it is generated")
    decisions |= {name: label for name in data.label_names if name not in decisions}
    fates = {origin.tags: f"tags: {len(data.label_names)} labels"} if origin.tags else {}
    for name in sorted(decisions, key=lambda name: list(_ROLES).index(decisions[name][0])):
        role, reason = decisions[name][:2]
        if role != "label" or not origin.tags:
            what = _ROLES["nominal" if widths.get(name, 1) > 1 else role].format(widths.get(name))
            fates[name or "(no name)"] = f"{what}: {reason}"
    return fates


def _facts(data: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """Those of the whole data set, and each label's number of rows."""
    import numpy as np

    from experiments.store.manifests import DataFacts

    facts, marks, weak, names = DataFacts.of(data, {}), data.label_rows(), data.weak_labels, data.label_names
    n, is_dense = facts.rows, isinstance(data.X, np.ndarray)
    counts, known = (marks == 1).sum(axis=0), n - (marks != marks).sum(axis=0)
    rare = [f"{names[j]} ({counts[j]})" for j in counts.argsort(kind="stable") if counts[j] < _RARE_BELOW]
    missing = (data.X != data.X).sum(axis=0)
    form = "{}" if (known == n).all() else "{} of {} known"
    of_labels = {names[j]: form.format(counts[j], known[j]) for j in (-counts).argsort(kind="stable")}
    of_all = {
        "name": data.name,
        "rows": f"{n}" + (f" ({data.n_train} training, {n - data.n_train} test)" if data.n_train else ""),
        **({} if data.groups is None else {"groups": len(set(data.groups))}),
        "features": f"{facts.features}, {'dense' if is_dense else 'sparse'}: {_some(data.feature_names)}",
        **{kind: _some(list(each)) for kind, each in (("text", data.text), ("images", data.images)) if each},
        "labels": f"{facts.labels}: {_some(names)}",
        "known labels": f"{facts.known:.1%} of the cells",
        **({} if weak is None else {"weak labels": f"{np.nansum(weak) / n:.3f} per row; training uses them"}),
        "cardinality": f"{facts.cardinality:.3f}",
        "density": f"{facts.cardinality / facts.labels / (facts.known or 1):.3f}",
        "distinct label sets": f"{facts.label_sets} ({facts.label_sets / n:.3f} per row)",
        "rows with no label": int(((marks == 1).sum(axis=1) == 0).sum()),
        f"labels in under {_RARE_BELOW} rows": _some(rare),
        "missing values": _some([f"{data.feature_names[j]} ({missing[j]})" for j in np.flatnonzero(missing)]),
        "checksum": data.checksum,
    }
    return of_all, of_labels


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _some(names: list[str]) -> str:
    shown = ", ".join(map(_printable, names[:8]))
    return (shown or "none") + (f" and {len(names) - 8} more" if len(names) > 8 else "")


if __name__ == "__main__":
    run_command(main)
