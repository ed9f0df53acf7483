"""Pretrained encoders, on tiny networks that are built here."""

import base64
import json
import shutil
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from experiments import load_results, predict, train
from experiments.config.compose import compose
from experiments.naming.names import Names
from experiments.planning.jobs import fill_caches, missing
from experiments.store.frames import settings_frame
from experiments.store.manifests import Store
from mltoolkit import BinaryRelevance, compare, load_model, save
from mltoolkit.datasets import load
from mltoolkit.encoders import ImageEncoder, TextEncoder, pretrained, vectors
from mltoolkit.models import serving
from mltoolkit.models.named import NamedModel
from tests.lab import compute, plan

WORDS = ["red", "blue", "a", "very", "old", "boat"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder with the networks `text` and `vision`, and a sheet of a number, a text and a picture."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder, rng = tmp_path_factory.mktemp("tiny"), np.random.default_rng(0)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer({word: j for j, word in enumerate(tokens)}).save_pretrained(folder / "text")
    config = transformers.BertConfig(vocab_size=11, intermediate_size=16, max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained(folder / "text")
    config = transformers.Dinov2Config(image_size=28, **sizes)
    transformers.Dinov2Model(config).save_pretrained(folder / "vision")
    rows = []
    for row in range(24):
        colour, shade = WORDS[row % 2], ["dark", "light"][row // 2 % 2]
        pixels = rng.integers(0, 40, (9, 12, 3), np.uint8) + np.uint8(200 * (shade == "light"))
        Image.fromarray(pixels).save(folder / f"{row}.png")
        body = f"a very old {colour} boat {row}"
        rows.append({"size": rng.random(), "body": body, "file": f"{row}.png", "tags": f"{colour};{shade}"})
    pd.DataFrame(rows).to_csv(folder / "all.csv", index=False)
    return folder


@pytest.fixture
def encoded(monkeypatch):
    """Every item that goes through a network, starting from a new process's memory."""
    seen = []
    for kind in (TextEncoder, ImageEncoder):

        def spy(self, batch, *rest, real=kind._encode):
            seen.extend(batch)
            return real(self, batch, *rest)

        monkeypatch.setattr(kind, "_encode", spy)
    pretrained._shared.cache_clear()
    return seen


def both(tiny, **options):
    return [TextEncoder(tiny / "text", **options), ImageEncoder(tiny / "vision", **options)]


def test_a_vector_does_not_depend_on_its_batch(tiny):
    texts, paths = ["red", "", "a very old boat " * 50, "red"], sorted(tiny.glob("*.png"))[:3]
    for encoder, items in zip(both(tiny, cache=False), [texts, paths], strict=True):
        together = encoder.transform(items)
        np.testing.assert_allclose(together, [encoder.transform([each])[0] for each in items], atol=1e-6)
        np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-6)
        assert not np.allclose(together[0], together[1])


def test_encoding_goes_on_after_a_stop_and_mends_a_damaged_file(tiny, tmp_path, encoded, monkeypatch):
    monkeypatch.setattr(vectors, "_SECONDS_PER_FILE", -1)
    paths = [Path(shutil.copy(each, tmp_path)) for each in sorted(tiny.glob("*.png"))]
    encoder, found = ImageEncoder(tiny / "vision", cache=tmp_path / "cache"), pretrained.pictures(paths)
    paths[-1].unlink()
    with pytest.raises(ValueError, match="is missing"):
        encoder.transform(found)

    def afresh():
        pretrained._shared.cache_clear()
        encoded.clear()
        return encoder.transform(sorted(tiny.glob("*.png"))), len(encoded)

    whole, count = afresh()
    assert (count, afresh()[1]) == (8, 0)
    max(tmp_path.glob("cache/*/*.npz"), key=lambda each: each.stat().st_size).write_bytes(b"PK\x03\x04")
    again, count = afresh()
    assert count == 16
    np.testing.assert_allclose(again, whole, atol=1e-6)


def test_workers_that_share_a_folder_encode_each_item_once(tmp_path):
    seen, items = [], {str(number): number for number in range(40)}

    def encode(batch):
        seen.extend(batch)
        time.sleep(0.01)
        return np.array(batch, float)[:, None]

    workers = [vectors.Vectors(tmp_path / "cache") for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda each: each.complete(items, encode, None), workers))
    assert seen == list(range(40))
    assert all({key: vector[0] for key, vector in each.known.items()} == items for each in workers)


def test_compare_encodes_each_row_once_and_learns_from_both_kinds(tiny, encoded):
    methods = {"a": BinaryRelevance(C=100), "b": BinaryRelevance(C=1000)}
    table = compare(methods, [tiny / "all.csv"], split=2, encoder=both(tiny))
    assert len(encoded) == 24 + 24
    assert table.query("metric == 'average_precision'")["value"].min() > 0.95
    with pytest.raises(ValueError, match="no data set has images"):
        compare(methods, ["digits"], encoder=ImageEncoder())


def test_a_sweep_of_encoders_shares_the_cache_and_follows_the_folder(tiny, tmp_path, encoded):
    folder = Path(shutil.copytree(tiny / "text", tmp_path / "text"))
    words = [
        f"dataset={tiny}/all.csv",
        "dataset.drop=file",
        "algorithm=br",
        "algorithm.C=1,9",
        "split.folds=2",
    ]
    words += ["encoder=tfidf,minilm", f"encoder.model={folder}"]
    fill_caches(missing(compose([*words, f"output_dir={tmp_path}"]), store := Store(tmp_path, "s")))
    assert len(encoded) == 24
    names = set(Names(settings_frame(store.entries)).dataset.values())
    assert names == {"all (vectorizer=TfIdf)", "all (encoder=TextEncoder)"}
    pretrained._shared.cache_clear()
    assert (compute(tmp_path, words), compute(tmp_path, words), len(encoded)) == (8, 0, 24)
    assert set(load_results("s", tmp_path)["encoder"]) == {"tfidf", "minilm"}
    (folder / "config.json").write_text((folder / "config.json").read_text().replace('"gelu"', '"relu"'))
    assert (compute(tmp_path, words), len(encoded)) == (4, 48)


@pytest.mark.parametrize("word", ["encoder=tfidf", "encoder=minilm", "encoder=dinov2", "encoder.model=x"])
def test_an_encoder_with_nothing_to_encode_is_refused(word, tmp_path):
    with pytest.raises(ValueError, match="no data set has"):
        plan(compose(["dataset=digits", word]), tmp_path)


def test_without_the_extra_the_message_has_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[pretrained\]"'):
        TextEncoder().transform(["a boat"])


def test_a_saved_model_takes_raw_rows_and_a_served_one_opens_no_path(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny)
    folder = Path(shutil.copytree(tiny / "vision", tmp_path / "vision"))
    encoders = [TextEncoder(tiny / "text"), ImageEncoder(folder, cache=tmp_path / "cache")]
    data, path = load("all.csv"), tmp_path / "m"
    save(NamedModel.trained(BinaryRelevance(C=1000), data, slice(16), encoder=encoders), path)
    model, frame = load_model(path), pd.read_csv("all.csv").drop(columns="tags")
    assert model.feature_names[:2] + model.feature_names[-1:] == ["size", "body:dim_0", "file:dim_31"]
    np.testing.assert_array_equal(model.predict("all.csv"), data.Y)
    served = serving._load_pyfunc(path)
    inline = frame.assign(file=[base64.b64encode(Path(each).read_bytes()).decode() for each in frame["file"]])
    np.testing.assert_allclose(served.predict(inline), model.decision_function(frame))
    for request in (frame, "all.csv"):
        with pytest.raises(ValueError, match="served model opens no path"):
            served.predict(request)
    with zipfile.ZipFile(path) as archive:
        assert str(tmp_path / "cache") not in archive.read("model.json").decode()
    (folder / "preprocessor_config.json").write_text("{}")
    with pytest.raises(ValueError, match="has changed"):
        model.predict(frame)


@pytest.mark.slow
def test_train_and_predict(tiny, tmp_path):
    model, output = f"model={tmp_path}/m", tmp_path / "out.csv"
    words = [f"dataset={tiny}/all.csv", f"encoder.model={tiny}/vision", "algorithm=br", "algorithm.C=100"]
    train.main([*words, model, f"output_dir={tmp_path}"])
    predict.main([model, f"input={tiny}/all.csv", f"output={output}", "id=file"])
    assert pd.read_csv(output)["labels"][:4].tolist() == ["dark;red", "blue;dark", "light;red", "blue;light"]
    assert pd.read_csv(output)["file"][1] == "1.png"
    assert list(tmp_path.glob("cache/images-*/*.npz"))


@pytest.mark.parametrize(
    ("config", "removed", "message"),
    [
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "", "own code is never run"),
        ({}, "model.safetensors", "has no model.safetensors"),
        ({}, "tokenizer.json", "has no tokenizer"),
        ({"num_hidden_layers": 2}, "", "would be random"),
    ],
)
def test_a_folder_that_is_unsafe_or_incomplete_is_refused(tiny, tmp_path, config, removed, message):
    folder = Path(shutil.copytree(tiny / "text", tmp_path / "text"))
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    if removed:
        (folder / removed).rename(folder / "pytorch_model.bin")
    with pytest.raises(ValueError, match=message):
        TextEncoder(folder).transform(["red"])
    assert not (tmp_path / "ran").exists()


def test_a_network_of_the_other_kind_is_refused(tiny):
    with pytest.raises(ValueError, match="takes pixel_values"):
        TextEncoder(tiny / "vision").transform(["red"])


@pytest.mark.network
def test_the_real_encoders_put_like_near_like(tiny):
    texts = ["I want my money back", "Please refund my order", "The keeper saved a penalty"]
    for encoder, items, width in [
        (TextEncoder(), texts, 384),
        (ImageEncoder(), [tiny / f"{row}.png" for row in (0, 1, 2)], 768),
    ]:
        first, like, unlike = encoder.fit_transform(items)
        assert first @ like > first @ unlike
        assert (encoder.width, len(encoder.revision)) == (width, 40)
