"""Raw columns, text or pictures, as features: encoded, and joined to the other features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from mltoolkit.core.types import Array, Matrix
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.encoders.choice import encoder_for, kind_taken
from mltoolkit.encoders.pretrained import Pretrained
from mltoolkit.encoders.tokens import is_word
from mltoolkit.encoders.vocabulary import as_kept
from mltoolkit.evaluation.preprocessing import Preprocessor

_NUMBERS_SHARE = 0.5
"""Under `scaling="auto"`, the other features together vary at most this much as the raw columns do."""


def inputs_of(dataset: Any, rows: Array | slice) -> Inputs:
    return Inputs(dataset.X[rows], {name: cells[rows] for name, cells in dataset._raw.items()})


@dataclass
class Terms:
    """The fitted step from `Inputs` to a matrix: the other features, scaled, and then each raw column's."""

    preprocessor: Preprocessor | None
    vocabularies: dict[str, Any]
    """By the name of the column: a `Vocabulary`, a pretrained encoder, or the user's own transformer."""
    weight: float = 1.0
    """The factor of the other features, by which neither they nor the terms drown the other."""

    @classmethod
    def learned(cls, rows: Inputs, encoders: Any, preprocessor: Preprocessor | None) -> tuple[Self, Matrix]:
        """The step, and the matrix of the `rows` that it was learned from.

        `encoders` is None, one or a list. A column that none of them takes gets the default of its kind.
        """
        terms, blocks = cls(preprocessor if rows.X.shape[1] else None, {}), []
        for name, cells in rows.raw.items():
            fitted = _with_tuples(clone(encoder_for(cells, encoders)))
            try:
                blocks.append(fitted.fit_transform(cells))
            except ValueError as error:
                is_frozen = isinstance(fitted, Pretrained)
                what = "cannot encode" if is_frozen else "the vectorizer cannot weight the text"
                raise ValueError(f"{what} {name!r}: {error}") from error
            terms.vocabularies[name] = as_kept(fitted)
        if terms.preprocessor is not None:
            scaled = terms.preprocessor.fit_transform(rows.X)
            if terms.preprocessor.scaling == "auto" and (of_text := sum(map(_variance, blocks))):
                terms.weight = (of_text / max(1, _variance(scaled) / _NUMBERS_SHARE)) ** 0.5
        return terms, terms.joined(rows.X, blocks)

    def transform(self, rows: Inputs) -> Matrix:
        return self.joined(rows.X, self.blocks(rows))

    def blocks(self, rows: Inputs) -> list[Matrix]:
        """The features of each raw column."""
        return [each.transform(rows.raw[name]) for name, each in self.vocabularies.items()]

    def columns(self, kind: str) -> list[str]:
        """The names of the columns of "text", or of "images"."""
        return [name for name, each in self.vocabularies.items() if kind_taken(each) == kind]

    def detach(self) -> None:
        """Leave the caches and the threads of the training behind, as a model must."""
        for each in self.vocabularies.values():
            if isinstance(each, Pretrained):
                each.set_params(cache=False, n_jobs=-1)

    def unknown(self, rows: Inputs, blocks: list[Matrix]) -> Array:
        """For each row, whether it has no picture and no known word. Punctuation is no word."""
        known = np.zeros(rows.X.shape[0])
        for (name, each), block in zip(self.vocabularies.items(), blocks, strict=True):
            if isinstance(each, Pretrained) or kind_taken(each) != "text":
                known += [not isinstance(cell, str) or is_word(cell) for cell in rows.raw[name]]
                continue
            cells = sparse.csr_array(block)
            words, used = _words(each), np.unique(cells.indices)
            known += abs(cells[:, [j for j in used if is_word(words[j])]]).sum(axis=1)
        return known == 0

    def joined(self, X: Matrix, blocks: list[Matrix]) -> Matrix:
        if X.shape[1]:
            others = X if self.preprocessor is None else self.weight * self.preprocessor.transform(X)
            blocks = [others, *blocks]
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks, dtype=np.float64)
        joined = sparse.hstack([sparse.csr_array(block) for block in blocks], "csr", np.float64)
        joined.sort_indices()
        return joined

    def names(self, others: list[str]) -> list[str]:
        """The matrix's columns. A term is `column:word`, or the word alone where there is nothing else."""
        is_alone = len(self.vocabularies) == 1 and not others
        return others + [
            word if is_alone else f"{name}:{word}"
            for name, each in self.vocabularies.items()
            for word in _words(each)
        ]


def _variance(X: Matrix) -> float:
    return float(StandardScaler(with_mean=False).fit(X).var_.sum())


def _words(fitted: Any) -> list[str]:
    try:
        return list(map(str, fitted.get_feature_names_out()))
    except AttributeError:  # its columns have no names, as those of hashed terms
        return [f"term_{j}" for j in range(fitted.transform([""]).shape[1])]


def _with_tuples(vectorizer: Any) -> Any:
    """A config can write only lists, and scikit-learn refuses one for `ngram_range`."""
    for key, value in vectorizer.get_params().items():
        if key.endswith("ngram_range") and isinstance(value, list):
            vectorizer.set_params(**{key: tuple(value)})
    return vectorizer
