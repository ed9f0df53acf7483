"""Rows that are copies of each other, which no split may part: a model would be tested on what it has seen.

Equal rows are not always copies, since a table of a few nominal columns repeats itself by chance. So each
distinct row gets the number of other rows that would equal it if the columns and words were independent::

    (n − 1) · Π share of the rows that have its value in the column · Π share of the tokens that are its token

That bounds the chance of a match. Benjamini and Hochberg's rule then takes as many of the repeated rows as
leaves `_BY_CHANCE` of them to chance.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mltoolkit.core.groups import group_numbers
from mltoolkit.core.types import Array, Matrix
from mltoolkit.datasets import Dataset
from mltoolkit.encoders.tokens import tokens

_BY_CHANCE = 0.05
_found: WeakKeyDictionary[Dataset, Array | None] = WeakKeyDictionary()


def copies_of(dataset: Any) -> Array | None:
    """For each row, the first of its copies. None if there are none, or if every row is to stand alone."""
    if not isinstance(dataset, Dataset) or dataset._rows_stand_alone:
        return None
    if dataset not in _found:
        pictures, texts = list(dataset.images.values()), list(dataset.text.values())
        _found[dataset] = _same_pictures(pictures) if pictures else first_copies(dataset.X, texts)
    return _found[dataset]


def _same_pictures(columns: list[Array]) -> Array | None:
    """No two pictures are equal by chance, so their rows are copies whatever else they hold."""
    seen: dict[tuple[Any, ...], int] = {}
    first = np.array([seen.setdefault(each, row) for row, each in enumerate(zip(*columns, strict=True))])
    return first if len(seen) < len(first) else None


def groups_of(dataset: Any) -> Array | None:
    """The number of each row's group. Copies are a group, and join the groups that they lie in."""
    groups, copies = getattr(dataset, "groups", None), copies_of(dataset)
    if groups is None:
        return None if copies is None else group_numbers(copies, len(copies))
    numbers = group_numbers(groups, len(groups))
    if copies is None:
        return numbers
    links = sparse.coo_array((np.ones(len(numbers)), (numbers, numbers[copies])), (numbers.max() + 1,) * 2)
    return group_numbers(connected_components(links, directed=False)[1][numbers], len(numbers))


def first_copies(X: Matrix, texts: list[Array]) -> Array | None:
    """For each row, the first of its copies; None if there are none."""
    X = sparse.csr_array(X, dtype=np.float64, copy=True) if sparse.issparse(X) else np.asarray(X, np.float64)
    seen: dict[bytes, int] = {}
    first = np.array([seen.setdefault(each, row) for row, each in enumerate(_digests(X, texts))])
    rows = np.arange(len(first))
    repeated = np.unique(first[first != rows])
    if not repeated.size:
        return None
    log_chance = _log_chance_of_values(X)[repeated] + sum(_log_chance_of_text(t, repeated) for t in texts)
    matches = (len(rows) - 1) * np.exp(log_chance)
    order = np.argsort(matches, kind="stable")
    rare = np.flatnonzero(matches[order] <= _BY_CHANCE * np.arange(1, len(order) + 1) / len(seen))
    return np.where(np.isin(first, repeated[order[: rare[-1] + 1]]), first, rows) if rare.size else None


def _digests(X: Matrix, texts: list[Array]) -> Iterator[bytes]:
    if sparse.issparse(X):
        X.sum_duplicates()
        X.eliminate_zeros()
    for row in range(X.shape[0]):
        stored = slice(*X.indptr[row : row + 2]) if sparse.issparse(X) else None
        places, values = (b"", X[row]) if stored is None else (X.indices[stored].tobytes(), X.data[stored])
        values = np.where(np.isnan(values), np.nan, values + 0.0)  # NaN and zero each have several forms
        words = ascii([each[row].strip() for each in texts]).encode()
        yield hashlib.blake2b(places + values.tobytes() + words, digest_size=16).digest()


def _log_chance_of_values(X: Matrix) -> Array:
    """For each row. One of nothing but zeros and gaps holds nothing to recognise it by, and gets log 1."""
    n = X.shape[0]
    of_zeros, departures, filled = 0.0, np.zeros(n), np.zeros(n, bool)
    for rows, counts in _variables(X):
        zeros = max(n - len(rows), 1)
        of_zeros += np.log(zeros / n)
        departures[rows] += np.log(counts / zeros)
        filled[rows] = True
    return np.where(filled, of_zeros + departures, 0.0)


def _variables(X: Matrix) -> Iterator[Array]:
    """For each column, its non-zero rows, above the number of rows that share each one's value.

    Adjacent columns that are never non-zero together count as one, since they may code one nominal column.
    """
    block: list[Array] = []
    taken = np.zeros(X.shape[0], bool)
    for rows, values in _columns(X):
        present = np.abs(values) > 0
        rows = rows[present]
        if taken[rows].any():
            yield (variable := np.hstack(block))
            taken[variable[0]], block = False, []
        _, places, counts = np.unique(values[present], return_inverse=True, return_counts=True)
        block.append(np.array([rows, counts[places]]))
        taken[rows] = True
    if block:
        yield np.hstack(block)


def _columns(X: Matrix) -> Iterator[tuple[Array, Array]]:
    if not sparse.issparse(X):
        return ((np.arange(len(X)), column) for column in X.T)
    X = X.tocsc()
    return ((X.indices[a:b], X.data[a:b]) for a, b in pairwise(np.unique(X.indptr)))


def _log_chance_of_text(texts: Array, rows: Array) -> Array:
    counts = Counter(token for text in texts for token in tokens(text))
    total = counts.total()
    return np.array([sum(np.log(counts[token] / total) for token in tokens(texts[row])) for row in rows])
