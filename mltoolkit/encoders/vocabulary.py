"""What a model file keeps of TF-IDF."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array, Matrix
from mltoolkit.encoders.tfidf import TfIdf


@dataclass
class Vocabulary:
    """What a TfidfVectorizer has learned, in a form that a model file holds for any scikit-learn."""

    settings: dict[str, Any]
    terms: list[str]
    idf: Array
    any_script: bool = False
    """Whether the tokens are those of `TfIdf`, and not scikit-learn's."""

    @classmethod
    def of(cls, fitted: TfidfVectorizer) -> Self:
        terms = fitted.get_feature_names_out().tolist()
        idf = fitted.idf_ if fitted.use_idf else np.ones(len(terms))
        return cls(_settings(fitted), terms, idf, isinstance(fitted, TfIdf))

    def transform(self, texts: Array) -> Matrix:
        vectorizer = (TfIdf if self.any_script else TfidfVectorizer)(vocabulary=self.terms, **self.settings)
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
    """What a model keeps of a vectorizer; before it is fitted, as far as that is known."""
    if type(vectorizer) not in (TfIdf, TfidfVectorizer):
        return vectorizer
    return Vocabulary.of(vectorizer) if hasattr(vectorizer, "vocabulary_") else _settings(vectorizer)
