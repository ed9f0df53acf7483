"""Which encoder takes which raw column. An encoder's class names the kind that it `takes`, or takes text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mltoolkit.core.pictures import Picture
from mltoolkit.core.types import Array
from mltoolkit.encoders.pretrained import ImageEncoder, Pretrained
from mltoolkit.encoders.tfidf import TfIdf


class ByVectorizer:
    """What `encoder=tfidf` builds. It leaves the text to the vectorizer, and so has no parameter."""


def kind_taken(encoder: Any) -> str:
    """The attribute of a data set, "text" or "images", that holds the columns for this encoder."""
    return getattr(type(encoder), "takes", "text")


def listed(*given: Any) -> list[Any]:
    """Each of `given` is None, an encoder or a list of them."""
    found = [one for each in given for one in (each if isinstance(each, list) else [each]) if one is not None]
    if len(set(map(kind_taken, found))) < len(found):
        raise ValueError("give one vectorizer or encoder for the text, and one encoder for the pictures")
    return found


def encoder_for(cells: Array, encoders: Any) -> Any:
    default = ImageEncoder() if isinstance(cells[0], Picture) else TfIdf()
    return next((each for each in listed(encoders) if kind_taken(each) == kind_taken(default)), default)


def check_taken(kind: str, datasets: list[Any], what: str) -> None:
    """Refuse `what` unless some data set has columns of that kind."""
    if not any(getattr(data, kind) for data in datasets):
        raise ValueError(f"no data set has {kind} for {what}; name its columns in load({kind}=[...])")


def in_effect(dataset: Any, named: dict[str, Any], cache: Path, n_jobs: int) -> dict[str, Any]:
    """Of the `named` encoders, the last for each kind that the data has. A default has the name ""."""
    offered = {"": ImageEncoder(n_jobs=n_jobs), **named}.items()
    last = {kind_taken(each): (name, each) for name, each in offered if not isinstance(each, ByVectorizer)}
    found = dict(pair for kind, pair in last.items() if getattr(dataset, kind))
    for each in found.values():
        if isinstance(each, Pretrained) and each.cache is True:
            each.cache = str(cache)
    return found


def revisions(encoders: Iterable[Any]) -> dict[str, str]:
    """What each pretrained encoder's name and revision stand for now."""
    frozen = (each for each in encoders if isinstance(each, Pretrained))
    return {f"the encoder {each.model} {each.revision or ''}".strip(): each._pin()[1] for each in frozen}


def pinned(encoders: Iterable[Any]) -> list[Any]:
    """With the revisions filled in, so that no step's cached result outlives a change of the weights."""
    return [replace(one, revision=one._pin()[1]) if isinstance(one, Pretrained) else one for one in encoders]


def encode_ahead(columns: dict[str, Array], encoders: Any, progress: bool = True) -> None:
    """Fill the caches of the frozen encoders with all rows, so that each split only looks its own up."""
    for cells in columns.values():
        if isinstance(encoder := encoder_for(cells, encoders), Pretrained) and encoder.cache:
            encoder._encoded(cells, progress)
