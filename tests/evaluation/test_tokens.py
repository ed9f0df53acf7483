import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from mltoolkit import LIFT, BinaryRelevance, KernelRidgeClassifier, MLkNN, Preprocessor, load_model, save
from mltoolkit.datasets import Dataset
from mltoolkit.datasets._dataset import Inputs
from mltoolkit.encoders import TfIdf
from mltoolkit.evaluation._text import Terms, inputs_of
from mltoolkit.evaluation.fold import Fold
from mltoolkit.models.named import NamedModel


def texts(*items):
    return Inputs(np.empty((len(items), 0)), {"body": np.array(items, object)})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A b_2, why?", "a b _ 2 , why ?"),
        ("A b_2, why? é", "a b _ 2 , why ? é"),
        ("मुझे किताब चाहिए।", "मुझे किताब चाहिए ।"),
        ("İade IADE iade IŞIK ışık", "iade iade iade işik işik"),
        ("Straße STRASSE cafe\u0301 ＡＢ ex\u00adtra", "strasse strasse café ab extra"),
        ("买iPhone手机。", "买 iphone 手 机 。 手机"),
        ("ｺｰﾋｰ", "コ ー ヒ ー コー ーヒ ヒー"),
        ("ที่นี่", "ที่ นี่ ที่นี่"),
        ("환불 요청", "환불 요청"),
        ("ok👍🏽❤\ufe0fyes🇫🇷", "ok 👍 🏽 ❤ yes 🇫🇷"),
    ],
)
def test_tokens(text, expected):
    assert TfIdf().build_analyzer()(text) == expected.split()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["!", "the", "été", "किताब"]),
        ({"min_df": 2}, ["किताब"]),
        ({"ngram_range": [2, 2]}, ["the été", "été किताब", "किताब !"]),
        ({"stop_words": "english"}, ["!", "été", "किताब"]),
        ({"stop_words": ["ÉTÉ", "किताब!"]}, ["the"]),
        ({"lowercase": False}, ["!", "The", "Été", "किताब"]),
        ({"strip_accents": "unicode"}, ["!", "ete", "the", "किताब"]),
        ({"token_pattern": r"\w{4,}"}, ["किताब"]),
        ({"analyzer": "char", "min_df": 2}, sorted("किताब")),
    ],
)
def test_each_key_takes_effect_and_is_saved(settings, expected, tmp_path):
    rows = texts("The Été किताब", "किताब!")
    terms, X = Terms.learned(rows, TfIdf(**settings), None)
    assert terms.names([]) == expected
    data = Dataset(rows.X, np.eye(2, dtype=int), [], ["a", "b"], "notes", text=rows.raw)
    model = NamedModel.trained(make_pipeline(BinaryRelevance()), data, slice(None), TfIdf(**settings))
    save(model, tmp_path / "model")
    np.testing.assert_allclose(load_model(tmp_path / "model").terms.transform(rows).toarray(), X.toarray())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"analyzer": "char", "stop_words": "english"}, "stop_words has no effect with this analyzer"),
        ({"analyzer": "char_wb", "token_pattern": "a"}, "token_pattern has no effect"),
        ({"vocabulary": ["a"], "min_df": 2}, "min_df has no effect with this vocabulary"),
        ({"token_pattern": "("}, "no regular expression"),
    ],
)
@pytest.mark.filterwarnings("ignore:The parameter")
def test_a_key_that_cannot_take_effect_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Terms.learned(texts("a b", "a c"), TfIdf(**settings), None)


@pytest.mark.parametrize(
    ("words", "space"), [("退货 发票 快递 价格 质量", ""), ("की का के को कि", " "), ("😀 😡 ? ! 🎉", "")]
)
def test_the_default_learns_any_script(words, space):
    Y = np.random.default_rng(0).integers(2, size=(90, 5))
    column = [space.join(np.array(words.split())[y > 0]) for y in Y]
    data = Dataset(np.empty((90, 0)), Y, [], list("abcde"), "notes", text={"note": column})
    fold = Fold.of(data, (np.arange(60), np.arange(60, 90)), "auto", 0)
    assert roc_auc_score(fold.Y_test, fold.fit(BinaryRelevance()).decision_function(fold.X_test)) > 0.98


def test_rows_without_a_known_word():
    def unknown(terms, rows):
        return terms.unknown(rows, terms.blocks(rows))

    new = texts("my REFUND", "qqq zzz.", "", "?!", "👍")
    terms, _ = Terms.learned(texts("refund, please.", "fine?! 👍"), None, None)
    assert unknown(terms, new).tolist() == [False, True, True, True, False]
    assert unknown(terms, texts("qqq")).tolist() == [True]
    hashed, _ = Terms.learned(texts("refund"), HashingVectorizer(n_features=64), None)
    assert unknown(hashed, texts("refund", "?")).tolist() == [False, True]


@pytest.mark.parametrize("d", [1, 50])
@pytest.mark.parametrize(
    ("model", "least"),
    [(BinaryRelevance(), 0.9), (LIFT(random_state=0), 0.9), (KernelRidgeClassifier(), 0.9), (MLkNN(), 0.8)],
    ids=repr,
)
def test_neither_text_nor_numbers_drown_the_other(model, least, d):
    rng = np.random.default_rng(0)
    size, said = rng.normal(size=450), rng.random(450) < 0.4
    X = 1000 * (size[:, None] / 2 + rng.normal(size=(450, d)))
    column = [
        " ".join([*(f"w{i}" for i in rng.integers(100, size=8)), *["refund"] * 2 * int(y)]) for y in said
    ]
    Y = np.c_[said, X.sum(axis=1) > 0].astype(int)
    data = Dataset(X, Y, [f"x{j}" for j in range(d)], ["said", "large"], "notes", text={"note": column})
    fold = Fold.of(data, (np.arange(300), np.arange(300, 450)), "auto", 0)
    scores = fold.fit(model).decision_function(fold.X_test)
    assert roc_auc_score(fold.Y_test, scores, average=None).min() > least
    terms, _ = Terms.learned(inputs_of(data, slice(300)), None, Preprocessor("auto"))
    assert (terms.transform(inputs_of(data, slice(300, None))) != fold.X_test).nnz == 0
