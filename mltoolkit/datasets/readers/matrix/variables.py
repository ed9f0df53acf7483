"""From named matrices to a table: which hold the features and the labels, and which way round."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import listed
from mltoolkit.datasets._matrices import join
from mltoolkit.datasets._table import Source, Table
from mltoolkit.datasets.readers.matrix.table import as_matrix, check_size, matrix_table

# Names of (features, labels), in lower case and without underscores.
_WHOLE = list(product(("x", "data", "features"), ("y", "target", "targets", "labels", "label")))
_TRAIN = [pair for x, y in _WHOLE for pair in (("train" + x, "train" + y), (x + "train", y + "train"))]
_TEST = [pair for x, y in _WHOLE for pair in (("test" + x, "test" + y), (x + "test", y + "test"))]
_TEST.append(("xt", "yt"))
_WEAK = re.compile(r"(train)?(partial|candidate|weak)(labels|target)(train)?")
_LABEL_LIKE = re.compile(r"(?!.*(name|num|count)|n_)(y_|.*(label|target|candidate|_y$))", re.IGNORECASE)
_USUAL = "Name them X and Y or data and target, with Xt and Yt or test_data and test_target for a test part."


def variables_table(source: Source, names: list[str], read: Callable[[str], Any]) -> Table:
    """The table of a file with matrices of these `names`, of which only the chosen ones are `read`."""
    chosen = choose_variables(source, names)
    variables = {name: as_matrix(source, name, read(name)) for name in chosen}
    if len(chosen) == 1:  # without labels
        X, d = variables[chosen[0]], len(source.places or source.like or ())
        return matrix_table(source, X.T if X.shape[0] == d != X.shape[1] else X)
    stored = [variables[name] for name in chosen[: len(chosen) // 2 * 2]]
    turn = _orientation(source, stored, variables)
    Xs, Ys = _turned(stored, turn)
    check_size(source, sum(X.shape[0] for X in Xs), Xs[0].shape[1], Ys[0].shape[1])
    table = matrix_table(source, join(Xs, axis=0), join(Ys, axis=0))
    table.n_train = Xs[0].shape[0] if len(Xs) == 2 else None
    if len(chosen) % 2:
        weak = variables[chosen[-1]]
        table.weak = _weak_table(table, chosen[-1], [weak.T, weak] if turn[1] else [weak, weak.T])
    ignored = [name for name in names if name not in chosen and _LABEL_LIKE.match(name)]
    if ignored and source.labelled and source.reading.weak_labels is None:
        remedy = "`weak_labels` trains on another."
        source.note(f"took {listed(chosen[1::2])} as the labels, and ignored {listed(ignored)}. {remedy}")
    return table


def _weak_table(table: Table, name: str, ways: list[DenseOrSparse]) -> Table:
    source, q = table.source, len(table.labels)
    if not (fitting := [each for each in ways if each.shape in ((table.n_rows, q), (table.n_train, q))]):
        problem = f"{name!r} does not hold {q} labels for each of {table.n_train or table.n_rows} rows"
        raise source.error(f"{problem}. Correct it, or give `weak_labels=false`.")
    if source.reading.weak_labels is None:
        source.note(f"took {name!r} to train on. `weak_labels=false` trains on the true labels.")
    return Table(replace(source), table.columns[-q:], fitting[0], labels=table.labels)


def choose_variables(source: Source, names: list[str]) -> list[str]:
    """The names of the features and the labels, then those of any test part, then any weak labels."""
    whole, train, test = (_pair(source, names, known) for known in (_WHOLE, _TRAIN, _TEST))
    chosen = train + test if train and test else (whole or train) + test
    alone = [name for name in names if any(_plain(name) == x for x, _ in _WHOLE + _TEST)]
    if not source.labelled and not chosen and len(alone) == 1:
        return alone
    if not chosen:
        found = listed(names) or "none"
        raise source.error(f"has no features and labels among its matrices ({found}). {_USUAL}")
    halves = {name for pair in _TRAIN + _TEST for name in pair}
    if unpaired := [name for name in names if _plain(name) in halves and name not in train + test]:
        raise source.error(f"has {listed(unpaired)} without the matching features or labels. {_USUAL}")
    asked = source.reading.weak_labels if source.labelled else False
    weak = [n for n in names if n == asked or (asked in (None, True) and _WEAK.fullmatch(_plain(n)))]
    if len(weak) > 1:
        raise source.error(f"has the weak labels {listed(weak)}. Give one as `weak_labels`, or false.")
    return chosen + [name for name in weak if name not in chosen]


def _pair(source: Source, names: list[str], known: list[tuple[str, str]]) -> list[str]:
    features, labels = ([name for name in names if _plain(name) in side] for side in zip(*known, strict=True))
    if len(pair := features + labels if features and labels else []) > 2:
        raise source.error(f"has several candidates for features or labels: {listed(pair)}. Keep two.")
    return pair


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _turned(stored: list[DenseOrSparse], turn: tuple[bool, ...]) -> list[list[DenseOrSparse]]:
    """The features of each part and the labels of each part, from matrices in which they alternate."""
    return [[each.T if flip else each for each in stored[side::2]] for side, flip in enumerate(turn)]


def _orientation(source: Source, stored: list[DenseOrSparse], variables: dict[str, Any]) -> tuple[bool, ...]:
    """Whether to transpose the features and the labels, so that both have one row per instance."""
    n_rows = {}
    for turn in product((False, True), repeat=2):
        parts = list(zip(*_turned(stored, turn), strict=True))
        widths = {(X.shape[1], Y.shape[1]) for X, Y in parts}
        if len(widths) == 1 and all(X.shape[0] == Y.shape[0] for X, Y in parts):
            n_rows[turn] = parts[0][0].shape[0]
    shapes = ", ".join(f"{name} is {matrix.shape[0]}×{matrix.shape[1]}" for name, matrix in variables.items())
    if not n_rows:
        raise source.error(f"its shapes do not agree ({shapes}). Save one row per instance in each.")
    if len(n_rows) == 1:
        return next(iter(n_rows))
    # By custom, instances are the rows of every variable but `target`.
    custom = (False, "target" in list(variables)[1].lower())
    problem = f"its shapes ({shapes}) fit more than one way round"
    if n_rows.get(custom) != max(n_rows.values()):
        raise source.error(f"{problem}. Save X and Y with one row per instance, or use ARFF.")
    labels = "columns" if custom[1] else "rows"
    source.note(f"{problem}; took the rows of the features and the {labels} of the labels as instances.")
    return custom
