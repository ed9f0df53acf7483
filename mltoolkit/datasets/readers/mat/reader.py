"""The MAT reader: which variables hold the features and labels, and which way round."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._dataset import DenseOrSparse
from mltoolkit.datasets._errors import file_error, listed
from mltoolkit.datasets._matrices import canonical, join
from mltoolkit.datasets._table import Column, FileTable, Hints
from mltoolkit.datasets.readers.mat.variables import read_variables

# Names of (features, labels), in lower case and without underscores.
_WHOLE = list(product(("x", "data", "features"), ("y", "target", "targets", "labels", "label")))
_TRAIN = [pair for x, y in _WHOLE for pair in (("train" + x, "train" + y), (x + "train", y + "train"))]
_TEST = [pair for x, y in _WHOLE for pair in (("test" + x, "test" + y), (x + "test", y + "test"))]
_TEST.append(("xt", "yt"))
_WEAK = re.compile(r"(train)?(partial|candidate|weak)(labels|target)(train)?")
_LABEL_LIKE = re.compile(r"label|target|candidate|^y_|_y$", re.IGNORECASE)
_ABOUT_LABELS = re.compile(r"name|num|count|^n_", re.IGNORECASE)


class _FeaturesAndLabels(NamedTuple):
    X: DenseOrSparse
    Y: DenseOrSparse

    def turned(self, turn: tuple[bool, ...]) -> "_FeaturesAndLabels":
        return _FeaturesAndLabels(
            *(matrix.T if flip else matrix for matrix, flip in zip(self, turn, strict=True))
        )


def read_mat(path: Path, hints: Hints) -> FileTable:
    variables, names = read_variables(path, lambda names: choose_variables(path, names, hints))
    table = variables_table(path, variables, hints)
    table.notices.extend(ignored_labels(names, variables, hints))
    return table


def ignored_labels(names: list[str], chosen: Collection[str], hints: Hints) -> list[str]:
    """A notice if the file has other labels, which `weak_labels` could name."""
    ignored = [name for name in names if name not in chosen and _LABEL_LIKE.search(name)]
    ignored = [name for name in ignored if not _ABOUT_LABELS.search(name)]
    if not ignored or not hints.labelled or hints.reading.weak_labels is not None:
        return []
    used = listed(list(chosen)[1::2])
    return [f"took {used} as the labels, and ignored {listed(ignored)}. `weak_labels` trains on another."]


def variables_table(path: Path, variables: dict[str, DenseOrSparse], hints: Hints) -> FileTable:
    matrices = list(variables.values())
    if len(matrices) == 1:  # without labels
        X = matrices[0]
        d = len(hints.places or hints.like or ())
        X = X.T if X.shape[0] == d != X.shape[1] else X
        _limits.check_rows(path, X.shape[0])
        _limits.check_columns(path, X.shape[1], hints.n_known)
        return FileTable(path, [Column(f"x{j}") for j in range(X.shape[1])], canonical(X), labels_fixed=True)
    weak = list(variables)[-1] if len(matrices) % 2 else None
    stored = [_FeaturesAndLabels(X, Y) for X, Y in zip(matrices[::2], matrices[1::2], strict=False)]
    turn, notices = _orientation(path, stored, variables)
    parts = [part.turned(turn) for part in stored]
    n, d, q = sum(part.X.shape[0] for part in parts), parts[0].X.shape[1], parts[0].Y.shape[1]
    _limits.check_rows(path, n)
    _limits.check_columns(path, d + q, hints.n_known)
    _limits.check_values(path, n * q, "label values")
    X, Y = (join(blocks, axis=0) for blocks in zip(*parts, strict=True))
    columns = [Column(f"x{j}") for j in range(X.shape[1])] + [Column(f"y{j}") for j in range(Y.shape[1])]
    n_train = parts[0].X.shape[0] if len(parts) == 2 else None
    table = FileTable(
        path,
        columns,
        X,
        apart=sparse.csc_array(Y),
        label_count=-q,
        labels_fixed=True,
        n_train=n_train,
        notices=notices,
    )
    if weak is None:
        return table
    ways = [variables[weak].T, variables[weak]] if turn[1] else [variables[weak], variables[weak].T]
    if not (fitting := [each for each in ways if each.shape in ((n, q), (n_train, q))]):
        problem = f"{weak!r} does not hold {q} labels for each of {n_train or n} rows"
        raise file_error(path, f"{problem}. Correct it, or give `weak_labels=false`.")
    if hints.reading.weak_labels is None:
        notices.append(f"took {weak!r} to train on. `weak_labels=false` trains on the true labels.")
    return replace(table, weak=FileTable(path, columns[d:], fitting[0], reading=hints.reading))


def choose_variables(path: Path, names: list[str], hints: Hints) -> list[str]:
    """The names of the features and the labels, then those of any test part, then any weak labels."""
    whole, train, test = (_pair(path, names, known) for known in (_WHOLE, _TRAIN, _TEST))
    chosen = train + test if train and test else (whole or train) + test
    alone = [name for name in names if any(_plain(name) == x for x, _ in _WHOLE + _TEST)]
    if not hints.labelled and not chosen and len(alone) == 1:
        return alone
    usual = (
        "Name them X and Y or data and target, with Xt and Yt or test_data and test_target for a test part."
    )
    if not chosen:
        raise file_error(path, f"has no features and labels among its variables ({listed(names)}). {usual}")
    halves = {name for pair in _TRAIN + _TEST for name in pair}
    if unpaired := [name for name in names if _plain(name) in halves and name not in train + test]:
        raise file_error(path, f"has {listed(unpaired)} without the matching features or labels. {usual}")
    asked = hints.reading.weak_labels if hints.labelled else False
    weak = [n for n in names if n == asked or (asked in (None, True) and _WEAK.fullmatch(_plain(n)))]
    if len(weak) > 1:
        raise file_error(path, f"has the weak labels {listed(weak)}. Give one as `weak_labels`, or false.")
    return chosen + [name for name in weak if name not in chosen]


def _pair(path: Path, names: list[str], known: list[tuple[str, str]]) -> list[str]:
    features, labels = ({pair[side] for pair in known} for side in (0, 1))
    found = [[name for name in names if _plain(name) in side] for side in (features, labels)]
    if not all(found):
        return []
    if len(pair := found[0] + found[1]) > 2:
        raise file_error(path, f"has several candidates for features or labels: {listed(pair)}. Keep two.")
    return pair


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _orientation(
    path: Path, parts: list[_FeaturesAndLabels], variables: dict[str, DenseOrSparse]
) -> tuple[tuple[bool, ...], list[str]]:
    """Whether to transpose the features and the labels, so that both have one row per instance."""
    fitting = [turn for turn in product((False, True), repeat=2) if _fits([p.turned(turn) for p in parts])]
    shapes = ", ".join(f"{name} is {matrix.shape[0]}×{matrix.shape[1]}" for name, matrix in variables.items())
    if not fitting:
        raise file_error(path, f"its shapes do not agree ({shapes}). Save one row per instance in each.")
    if len(fitting) == 1:
        return fitting[0], []
    # By custom, instances are the rows of every variable but `target`.
    custom = (False, "target" in list(variables)[1].lower())
    n_rows = {turn: parts[0].turned(turn).X.shape[0] for turn in fitting}
    problem = f"its shapes ({shapes}) fit more than one way round"
    if n_rows.get(custom) != max(n_rows.values()):
        raise file_error(path, f"{problem}. Save X and Y with one row per instance, or use ARFF.")
    labels = "columns" if custom[1] else "rows"
    return custom, [f"{problem}; took the rows of the features and the {labels} of the labels as instances."]


def _fits(parts: list[_FeaturesAndLabels]) -> bool:
    widths = {(X.shape[1], Y.shape[1]) for X, Y in parts}
    return len(widths) == 1 and all(X.shape[0] == Y.shape[0] for X, Y in parts)
