"""The model file: a zip of one JSON tree and its arrays. docs/models.md gives the format."""

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from mltoolkit._files import write_atomically
from mltoolkit._types import Array
from mltoolkit.datasets._table import Column
from mltoolkit.models.named import NamedModel
from mltoolkit.models.trusted import TRUSTED

FORMAT = 1
_TREE = "model.json"


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator, or a `Pipeline` of them, atomically.

    A part from outside the toolkit, other than scikit-learn's three plain scalers, raises `ValueError`:
    loading it would take running its code.
    """
    arrays: list[Array] = []
    tree = _encode(model, arrays)
    check_is_fitted(model.pipeline if isinstance(model, NamedModel) else model)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_TREE, json.dumps({"format": FORMAT, "model": tree}), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    write_atomically(Path(path).expanduser(), buffer.getvalue())


def check_savable(estimator: Any) -> None:
    """Refuse, before any fitting, what `save` would."""
    _encode(estimator, [])


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read what `save` or `experiments.train` wrote. No code in the file is run or imported."""
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            content = json.loads(archive.read(_TREE))
            if content["format"] <= FORMAT:
                return _decode(content["model"], archive)
    except OSError as error:
        raise ValueError(f"cannot read the model {path}: {error.strerror or error}") from error
    except Exception as error:  # zipfile, json and NumPy each raise their own kinds
        raise ValueError(f"{path} is damaged, or not a model of this toolkit ({error})") from error
    raise ValueError(f"{path} has format {content['format']}, from a newer release; upgrade the toolkit")


def _encode(value: Any, arrays: list[Array]) -> Any:
    def each(items: Any) -> list[Any]:
        return [_encode(item, arrays) for item in items]

    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | range):
        return each(value)
    if isinstance(value, tuple):
        return {"column" if isinstance(value, Column) else "tuple": each(value)}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": each(value)}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, sparse.csr_array):
        return {"csr": each([value.data, value.indices, value.indptr, value.shape])}
    if isinstance(value, np.random.RandomState):
        return {"random_state": each(value.get_state())}
    if TRUSTED.get(type(value).__name__) is type(value):
        state = vars(value)
        return {"object": [type(value).__name__, dict(zip(state, each(state.values()), strict=True))]}
    name = f"{type(value).__module__}.{type(value).__qualname__}"
    raise ValueError(
        f"a model with a {name} cannot be saved: model files hold only the toolkit's own types, "
        "so that loading one runs no code. Use joblib.dump for it, and load that only if you trust it"
    )


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(node, list):
        return [_decode(item, archive) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, content),) = node.items()
    if kind == "array":
        return np.load(io.BytesIO(archive.read(f"{content}.npy")), allow_pickle=False)
    if kind == "object":
        if content[0] not in TRUSTED:
            raise ValueError(f"it names the unknown type {content[0]!r}")
        built: Any = object.__new__(TRUSTED[content[0]])
        vars(built).update({key: _decode(item, archive) for key, item in content[1].items()})
        return built
    return _BUILDERS[kind](_decode(content, archive))


def _csr(parts: list[Any]) -> sparse.csr_array:
    matrix = sparse.csr_array(tuple(parts[:3]), shape=parts[3])
    matrix.check_format(full_check=True)
    return matrix


def _random_state(state: list[Any]) -> np.random.RandomState:
    generator = np.random.RandomState()
    generator.set_state(tuple(state))
    return generator


_BUILDERS: dict[str, Any] = {
    "tuple": tuple,
    "column": lambda fields: Column(*fields),
    "objects": lambda items: np.array(items, object),
    "csr": _csr,
    "random_state": _random_state,
}
