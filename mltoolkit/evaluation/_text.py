"""Raw text as weighted terms, learned from training rows and joined to the other features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from mltoolkit.core.types import Array, Matrix
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.encoders.tfidf import TfIdf
from mltoolkit.encoders.tokens import is_word
from mltoolkit.encoders.vocabulary import as_kept
from mltoolkit.evaluation.preprocessing import Preprocessor

_NUMBERS_SHARE = 0.5
"""Under `scaling="auto"`, the other features together vary at most this much as the text does."""


def inputs_of(dataset: Any, rows: Array | slice) -> Inputs:
    return Inputs(dataset.X[rows], {name: texts[rows] for name, texts in dataset.text.items()})


@dataclass
class Terms:
    """The fitted step from `Inputs` to a matrix: the other features, scaled, and then each column's terms."""

    preprocessor: Preprocessor | None
    vocabularies: dict[str, Any]
    """By the name of the column: a `Vocabulary`, or the user's own fitted transformer."""
    weight: float = 1.0
    """The factor of the other features, by which neither they nor the terms drown the other."""

    @classmethod
    def learned(cls, rows: Inputs, vectorizer: Any, preprocessor: Preprocessor | None) -> tuple[Self, Matrix]:
        """The step, and the matrix of the `rows` that it was learned from."""
        terms, blocks = cls(preprocessor if rows.X.shape[1] else None, {}), []
        for name, texts in rows.text.items():
            fitted = TfIdf() if vectorizer is None else _with_tuples(clone(vectorizer))
            try:
                blocks.append(fitted.fit_transform(texts))
            except ValueError as error:
                raise ValueError(f"the vectorizer cannot weight the text {name!r}: {error}") from error
            terms.vocabularies[name] = as_kept(fitted)
        if terms.preprocessor is not None:
            scaled = terms.preprocessor.fit_transform(rows.X)
            if terms.preprocessor.scaling == "auto" and (of_text := sum(map(_variance, blocks))):
                terms.weight = (of_text / max(1, _variance(scaled) / _NUMBERS_SHARE)) ** 0.5
        return terms, terms._joined(rows.X, blocks)

    def transform(self, rows: Inputs) -> Matrix:
        blocks = [each.transform(rows.text[name]) for name, each in self.vocabularies.items()]
        return self._joined(rows.X, blocks)

    def unknown(self, rows: Inputs) -> Array:
        """For each row, whether none of its texts has a known word. Punctuation is no word."""
        known = np.zeros(rows.X.shape[0])
        for name, each in self.vocabularies.items():
            cells = sparse.csr_array(each.transform(rows.text[name]))
            words, used = _words(each), np.unique(cells.indices)
            known += abs(cells[:, [j for j in used if is_word(words[j])]]).sum(axis=1)
        return known == 0

    def _joined(self, X: Matrix, blocks: list[Matrix]) -> Matrix:
        if X.shape[1]:
            blocks = [
                X if self.preprocessor is None else self.weight * self.preprocessor.transform(X),
                *blocks,
            ]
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
    ranges = {key: value for key, value in vectorizer.get_params().items() if key.endswith("ngram_range")}
    return vectorizer.set_params(
        **{key: tuple(value) for key, value in ranges.items() if isinstance(value, list)}
    )
