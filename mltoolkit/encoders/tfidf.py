"""TF-IDF for text in any script."""

from collections.abc import Callable
from typing import Any

import regex
from sklearn.feature_extraction.text import TfidfVectorizer

from mltoolkit.encoders.tokens import normalised, tokens


class TfIdf(TfidfVectorizer):
    """scikit-learn's ``TfidfVectorizer`` with tokens for every script. It is the default for text.

    Text is normalised to NFKC. A run of letters, digits and combining marks is a token, and so is each emoji
    and punctuation mark. A script without spaces gives each character and each pair of neighbours.

    Parameters
    ----------
    lowercase : bool, default=True
        Whether to fold the case.
    token_pattern : str, optional
        A regular expression whose matches replace the default tokens.
    stop_words : "english" or list of str, optional
        Their tokens are left out.
    sublinear_tf : bool, default=True
        Whether a count c becomes 1 + log c.
    analyzer, ngram_range, strip_accents, preprocessor, tokenizer : optional
        As in ``TfidfVectorizer``; a preprocessor comes before the normalisation.
    min_df, max_df, max_features, vocabulary, binary, norm, use_idf, smooth_idf : optional
        As in ``TfidfVectorizer``.

    Examples
    --------
    >>> from mltoolkit.encoders import TfIdf
    >>> TfIdf().fit(["İade?", "iade 退货"]).get_feature_names_out().tolist()
    ['?', 'iade', '货', '退', '退货']
    """

    def __init__(
        self,
        *,
        lowercase: bool = True,
        token_pattern: str | None = None,
        stop_words: Any = None,
        sublinear_tf: bool = True,
        analyzer: Any = "word",
        ngram_range: tuple[int, int] = (1, 1),
        strip_accents: Any = None,
        preprocessor: Any = None,
        tokenizer: Any = None,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Any = None,
        binary: bool = False,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
    ) -> None:
        given = {key: value for key, value in locals().items() if key not in ("self", "__class__")}
        super().__init__(**given)

    def decode(self, doc: Any) -> str:
        # Never by `input`, by which a model file could have the texts opened as file names.
        if not isinstance(doc, str):
            raise ValueError(f"a text must be a string, got {doc!r}")
        return doc

    def build_preprocessor(self) -> Callable[[str], str]:
        first = self.preprocessor or str
        last = TfidfVectorizer(lowercase=False, strip_accents=self.strip_accents).build_preprocessor()
        return lambda text: last(normalised(first(text), self.lowercase))

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        if self.token_pattern is None:
            return self.tokenizer or tokens
        try:
            pattern = regex.compile(self.token_pattern)
        except regex.error as error:
            raise ValueError(f"token_pattern is no regular expression: {error}") from error
        if pattern.groups > 1:
            raise ValueError("token_pattern may have one capturing group at most")
        return pattern.findall

    def get_stop_words(self) -> frozenset[str]:
        prepare, split = self.build_preprocessor(), self.build_tokenizer()
        return frozenset(token for word in super().get_stop_words() or () for token in split(prepare(word)))

    def build_analyzer(self) -> Callable[[str], list[str]]:
        of_words = ["token_pattern", "tokenizer", "stop_words"]
        of_texts = ["lowercase", "strip_accents", "preprocessor", "ngram_range"]
        overruled = {
            "analyzer": of_words + of_texts * callable(self.analyzer),
            "tokenizer": ["token_pattern"],
            "vocabulary": ["min_df", "max_df", "max_features"],
        }
        defaults = TfIdf().get_params()
        changed = {key for key, value in self.get_params().items() if repr(value) != repr(defaults[key])}
        for key in sorted(changed & overruled.keys()):
            if idle := sorted(changed.intersection(overruled[key])):
                raise ValueError(f"{idle[0]} has no effect with this {key}; leave out one of the two")
        return super().build_analyzer()
