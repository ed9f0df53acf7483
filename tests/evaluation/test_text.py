import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

from mltoolkit import BinaryRelevance, LDFMPlus, MLkNN, Preprocessor, compare, load_model, save
from mltoolkit.datasets import Dataset
from mltoolkit.encoders.vocabulary import Vocabulary
from mltoolkit.evaluation import Selection
from mltoolkit.evaluation._text import inputs_of
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.steps import fewer_rows
from mltoolkit.models.named import NamedModel

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=(80, 2))
TEXTS = [
    " ".join([*RNG.choice(["the", "some", "Été", "tree"], 4), *["oak"] * a, *["wet"] * b, f"row{i}"])
    for i, (a, b) in enumerate(Y)
]
ONLY_TEXT = Dataset(np.empty((80, 0)), Y, [], ["oak", "wet"], "notes", text={"note": TEXTS})
MIXED = replace(ONLY_TEXT, X=100 * RNG.random((80, 1)), feature_names=["height"])
SPLIT = np.arange(60), np.arange(60, 80)


def test_a_word_found_only_in_test_rows_never_enters_the_vocabulary():
    fold = Fold.of(ONLY_TEXT, SPLIT, "none", 0)
    assert {word for word in fold.feature_names if "row" in word} == {f"row{i}" for i in range(60)}
    assert sum("row" in word for word in fewer_rows(fold, 0.5).feature_names) == 30


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"use_idf": False, "norm": "l1"},
        {"ngram_range": (1, 2), "min_df": 2, "strip_accents": "ascii"},
        {"analyzer": "char_wb", "sublinear_tf": True},
        {"stop_words": "english", "binary": True},
    ],
)
def test_terms_are_scikit_learns_and_only_the_other_features_are_scaled(settings):
    fold = Fold.of(MIXED, SPLIT, "standard", 0, TfidfVectorizer(**settings))
    theirs, height = TfidfVectorizer(**settings).fit(TEXTS[:60]), MIXED.X[:60]
    expected = np.c_[(MIXED.X - height.mean()) / height.std(), theirs.transform(TEXTS).toarray()]
    np.testing.assert_allclose(sparse.vstack([fold.X_train, fold.X_test]).toarray(), expected)
    assert fold.feature_names == ["height", *(f"note:{word}" for word in theirs.get_feature_names_out())]


@pytest.mark.parametrize(
    "vectorizer", [None, HashingVectorizer(n_features=512), make_pipeline(TfidfVectorizer(), TruncatedSVD(8))]
)
def test_any_transformer_finds_the_planted_words(vectorizer):
    table = compare({"BR": BinaryRelevance()}, [ONLY_TEXT], split=2, vectorizer=vectorizer)
    assert table.query("metric == 'macro_auc'")["value"].min() > 0.95


def test_a_vectorizer_without_text_is_refused():
    with pytest.raises(ValueError, match="no data set has text"):
        compare({"BR": BinaryRelevance()}, ["digits"], vectorizer=TfidfVectorizer())


def test_a_ranking_shows_the_words():
    outcome = Selection(MLkNN(), 2).run(LDFMPlus(), Fold.of(ONLY_TEXT, SPLIT, "none", 0), {})
    assert set(outcome.details["ranked_features"][:2]) == {"oak", "wet"}


def test_text_counts_in_the_checksum():
    edited = replace(MIXED, text={"note": ["other", *TEXTS[1:]]})
    assert len({each.checksum for each in (MIXED, edited, replace(MIXED, text={}))}) == 3


@pytest.mark.parametrize("data", [ONLY_TEXT, MIXED], ids=["only text", "mixed"])
def test_a_saved_model_has_its_vocabulary(data, tmp_path):
    vectorizer = TfidfVectorizer(ngram_range=[1, 2])
    pipeline = make_pipeline(Preprocessor("minmax"), BinaryRelevance())
    save(NamedModel.trained(pipeline, data, slice(60), vectorizer), tmp_path / "model")
    fold = Fold.of(data, SPLIT, "minmax", 0, vectorizer)
    loaded = load_model(tmp_path / "model")
    scores = loaded.decision_function(inputs_of(data, SPLIT[1]))
    np.testing.assert_array_equal(scores, fold.fit(BinaryRelevance()).decision_function(fold.X_test))
    assert loaded.feature_names == fold.feature_names
    assert b'"oak wet"' in zipfile.ZipFile(tmp_path / "model").read("model.json")


def test_a_model_encodes_new_text_once(monkeypatch):
    data = Dataset(
        np.empty((4, 0)), np.eye(2)[[0, 1] * 2], [], ["a", "b"], "t", text={"t": ["red", "blue"] * 2}
    )
    model, calls, real = NamedModel.trained(BinaryRelevance(), data, slice(None)), [], Vocabulary.transform
    monkeypatch.setattr(Vocabulary, "transform", lambda *args: calls.append(1) or real(*args))
    assert model.predict(pd.DataFrame({"t": ["blue", "green"]})).tolist() == [[0, 1], [0, 0]]
    assert len(calls) == 1
