"""Raw text as weighted terms, learned from training rows and joined to the other features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from mltoolkit._shapes import Shapes
from mltoolkit._types import Array, Matrix
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.evaluation.preprocessing import Preprocessor


def inputs_of(dataset: Any, rows: Array | slice) -> Inputs:
    return Inputs(dataset.X[rows], {name: texts[rows] for name, texts in dataset.text.items()})


@dataclass
class Vocabulary:
    """What a TfidfVectorizer has learned, in a form that a model file holds for any scikit-learn."""

    settings: dict[str, Any]
    terms: list[str]
    idf: Array

    @classmethod
    def of(cls, fitted: TfidfVectorizer) -> Self:
        terms = fitted.get_feature_names_out().tolist()
        return cls(_settings(fitted), terms, fitted.idf_ if fitted.use_idf else np.ones(len(terms)))

    def transform(self, texts: Array) -> Matrix:
        vectorizer = TfidfVectorizer(vocabulary=self.terms, **self.settings)
        vectorizer.idf_ = self.idf
        return vectorizer.transform(texts)

    def get_feature_names_out(self) -> list[str]:
        return self.terms

    def _declare(self, has: Shapes) -> None:
        has.lists(terms="terms")
        has.floats(idf="terms")
        has.that(set(self.settings) <= _FOR_NEW_TEXTS, "a setting is unknown")


# Not `input`, by which a model file could have the texts opened as file names.
_FOR_NEW_TEXTS = {
    *("analyzer", "binary", "lowercase", "ngram_range", "norm", "preprocessor"),
    *("stop_words", "strip_accents", "sublinear_tf", "token_pattern", "tokenizer"),
}


def _settings(vectorizer: TfidfVectorizer) -> dict[str, Any]:
    settings = {key: value for key, value in vectorizer.get_params().items() if key in _FOR_NEW_TEXTS}
    if isinstance(settings["stop_words"], set | frozenset):
        settings["stop_words"] = sorted(settings["stop_words"])
    return settings


def as_kept(vectorizer: Any) -> Any:
    """What a model would keep of a vectorizer, as far as that is known before it is fitted."""
    return _settings(vectorizer) if type(vectorizer) is TfidfVectorizer else vectorizer


@dataclass
class Terms:
    """The fitted step from `Inputs` to a matrix: the other features, scaled, and then each column's terms."""

    preprocessor: Preprocessor | None
    vocabularies: dict[str, Any]
    """By the name of the column: a `Vocabulary`, or the user's own fitted transformer."""

    @classmethod
    def learned(cls, rows: Inputs, vectorizer: Any, preprocessor: Preprocessor | None) -> tuple[Self, Matrix]:
        """The step, and the matrix of the `rows` that it was learned from."""
        terms, blocks = cls(preprocessor if rows.X.shape[1] else None, {}), []
        for name, texts in rows.text.items():
            fitted = TfidfVectorizer() if vectorizer is None else _with_tuples(clone(vectorizer))
            try:
                blocks.append(fitted.fit_transform(texts))
            except ValueError as error:
                raise ValueError(f"the vectorizer cannot weight the text {name!r}: {error}") from error
            terms.vocabularies[name] = Vocabulary.of(fitted) if type(fitted) is TfidfVectorizer else fitted
        if terms.preprocessor is not None:
            terms.preprocessor.fit(rows.X)
        return terms, terms._joined(rows.X, blocks)

    def transform(self, rows: Inputs) -> Matrix:
        blocks = [each.transform(rows.text[name]) for name, each in self.vocabularies.items()]
        return self._joined(rows.X, blocks)

    def _joined(self, X: Matrix, blocks: list[Matrix]) -> Matrix:
        if X.shape[1]:
            blocks = [X if self.preprocessor is None else self.preprocessor.transform(X), *blocks]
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
