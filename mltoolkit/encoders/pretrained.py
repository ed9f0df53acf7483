"""Frozen pretrained networks as encoders of text and of pictures."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize

from mltoolkit.core.pictures import pictures
from mltoolkit.core.shapes import Shapes
from mltoolkit.core.types import Array
from mltoolkit.encoders import networks
from mltoolkit.encoders.vectors import Vectors
from mltoolkit.kernels.threads import thread_count

_RECIPE = 1
"""Raise it when a vector would come out differently, so that no cached one is used."""
_MOST_TOKENS, _SIZE = 256, 224
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@dataclass(eq=False, repr=False)
class Pretrained(BaseEstimator):
    """What the two encoders share. They learn nothing, so a row's vector serves every split."""

    takes: ClassVar[str]
    model: str
    revision: str | None = None
    cache: Any = field(default=True, metadata={"in_key": False})
    n_jobs: int = -1
    width: int = field(default=0, init=False)

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Pin the model's revision, and encode the rows as `transform` does."""
        self.model, self.revision = self._pin()
        vectors = self.transform(X)
        self.width = vectors.shape[1]
        return vectors

    def transform(self, X: Any) -> Array:
        """Give a vector of unit length for each item of the sequence `X`."""
        keys, known = self._encoded(X)
        return np.array([known[key] for key in keys], np.float64) if keys else np.empty((0, self.width))

    def get_feature_names_out(self, input_features: Any = None) -> list[str]:
        """Name the vectors' places ``dim_0``, ``dim_1`` and so on."""
        return [f"dim_{j}" for j in range(self.width)]

    def _pin(self) -> tuple[str, str]:
        return networks.pin(str(self.model), self.revision)

    def _encoded(self, X: Any, progress: bool = True) -> tuple[list[str], dict[str, Array]]:
        """Each item's key, and the vectors by their keys."""
        (model, revision), (keys, items) = self._pin(), self._keyed(X)
        name = f"{self.takes}-{_RECIPE}-{revision.rpartition(':')[2][:40]}"
        folder = (
            None if isinstance(self.cache, bool | None) else Path(self.cache).expanduser().absolute() / name
        )
        vectors = _shared(name, folder) if self.cache else Vectors()

        def encode(batch: list[Any]) -> Array:
            import torch

            torch.set_num_threads(thread_count(self.n_jobs))
            with torch.inference_mode():
                return normalize(self._encode(batch, model, revision).cpu().numpy())

        vectors.complete(items, encode, f"Encoding with {Path(model).name}" if progress else None)
        return keys, vectors.known

    def _keyed(self, X: Any) -> tuple[list[str], dict[str, Any]]:
        """The digest of each item, and the distinct items by their digests."""
        raise NotImplementedError

    def _encode(self, batch: list[Any], model: str, revision: str) -> Any:
        raise NotImplementedError

    def _declare(self, has: Shapes) -> None:
        has.that(isinstance(self.revision, str), "the revision must be pinned")
        has.that(self.cache is False, "cache must be False")  # or a file could say where to write


@lru_cache(maxsize=2)
def _shared(_name: str, folder: Path | None) -> Vectors:
    return Vectors(folder)


@dataclass(eq=False, repr=False)
class TextEncoder(Pretrained):
    """A text as the mean of a frozen transformer's states over its first 256 tokens, at unit length.

    It needs the extra ``pretrained``.

    Parameters
    ----------
    model : str or path-like, default="sentence-transformers/all-MiniLM-L6-v2"
        A name on the Hugging Face hub, or a folder, with weights in safetensors. Its own code is never run.
    revision : str, optional
        A commit, tag or branch. The default model has a pinned commit, and another takes its latest one.
        The revision of a folder is a hash of its content.
    cache : path-like or bool, default=True
        A folder in which the vectors are kept for later runs. True keeps them in memory, and False nowhere.
    n_jobs : int, default=-1
        The number of torch's threads; -1 is all cores. A GPU is used if torch sees one.

    Examples
    --------
    >>> from mltoolkit.encoders import TextEncoder
    >>> TextEncoder("intfloat/e5-small-v2", cache="outputs/cache")
    TextEncoder(cache='outputs/cache', model='intfloat/e5-small-v2')
    """

    takes = "text"
    model: str = networks.MINILM

    def _keyed(self, X: Any) -> tuple[list[str], dict[str, Any]]:
        if isinstance(X, str) or not all(isinstance(text, str) for text in X):
            raise ValueError("give a sequence of texts, each of them a string")
        texts = [text.encode(errors="replace") for text in X]
        keys = [hashlib.sha256(text).hexdigest() for text in texts]
        by_length = sorted(zip(keys, texts, strict=True), key=lambda pair: len(pair[1]))  # for less padding
        return keys, {key: text.decode() for key, text in by_length}

    def _encode(self, batch: list[Any], model: str, revision: str) -> Any:
        network, folder = networks.load(model, revision, "input_ids")
        tokenizer = networks.tokenizer(folder, revision)
        most = min(_MOST_TOKENS, tokenizer.model_max_length)
        most = min(most, getattr(network.config, "max_position_embeddings", most))
        tokens = tokenizer(batch, padding=True, truncation=True, max_length=most, return_tensors="pt")
        ids, mask = (tokens[name].to(network.device) for name in ("input_ids", "attention_mask"))
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network
        return (encoder(input_ids=ids, attention_mask=mask).last_hidden_state * mask[..., None]).sum(1)


@dataclass(eq=False, repr=False)
class ImageEncoder(Pretrained):
    """A picture as a frozen network's class token and the mean of its patches, at unit length.

    It takes a ``Path`` or a file's bytes. A picture is turned as its EXIF says, put on white, and stretched
    to the network's square without cropping. It is the default for pictures, and needs the extra
    ``pretrained``.

    Parameters
    ----------
    model : str or path-like, default="facebook/dinov2-small"
        A name on the Hugging Face hub, or a folder. A convolutional network gives the mean of its last maps.
    revision, cache, n_jobs : optional
        As in `TextEncoder`.

    Examples
    --------
    >>> from mltoolkit.encoders import ImageEncoder
    >>> ImageEncoder().model
    'facebook/dinov2-small'
    """

    takes = "images"
    model: str = networks.DINOV2

    def _keyed(self, X: Any) -> tuple[list[str], dict[str, Any]]:
        if any(isinstance(each, str) for each in X):  # as a request to a served model could hold
            raise ValueError("give each picture as a pathlib.Path or as bytes; a string is never opened")
        found = pictures(X)
        return [each.digest for each in found], {each.digest: each for each in found}

    def _encode(self, batch: list[Any], model: str, revision: str) -> Any:
        import torch

        network, folder = networks.load(model, revision, "pixel_values")
        file = folder / "preprocessor_config.json"
        stated = _IMAGENET | (json.loads(file.read_bytes()) if file.exists() else {})
        size = stated.get("crop_size") or stated.get("size")
        size = size or min(getattr(network.config, "image_size", _SIZE), _SIZE)
        size = min(size.values()) if isinstance(size, dict) else size
        pixels = np.array([each.pixels(size) for each in batch]) / 255
        pixels = ((pixels - stated["image_mean"]) / stated["image_std"]).astype(np.float32)
        states = network(torch.from_numpy(pixels).permute(0, 3, 1, 2).to(network.device)).last_hidden_state
        return (
            states.mean((2, 3)) if states.ndim == 4 else torch.cat([states[:, 0], states[:, 1:].mean(1)], 1)
        )
