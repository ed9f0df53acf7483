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

from mltoolkit._archives import read_array, unpacked_sizes
from mltoolkit._files import write_atomically
from mltoolkit._shapes import check_shapes
from mltoolkit._types import Array
from mltoolkit.datasets._table import Column
from mltoolkit.learners.trees import FORESTS, is_forest
from mltoolkit.models import _own_classes
from mltoolkit.models._own_classes import Trusted, UntrustedError, own_classes
from mltoolkit.models._upgrading import MIGRATIONS, migrated, with_defaults
from mltoolkit.models.named import NamedModel
from mltoolkit.models.trusted import saved_name, trusted_types

FORMAT = 1 + len(MIGRATIONS)
_TREE = "model.json"
# `save` does not pack arrays, so these only leave room for a file that was zipped again.
_FREE_BYTES, _BYTES_PER_BYTE = 2**26, 20


def save(model: Any, path: str | os.PathLike[str], *, trusted: Trusted = ()) -> None:
    """Write a fitted model to a file that can be loaded without running code.

    The file is replaced atomically, so a failure leaves the old one as it was.

    Parameters
    ----------
    model : estimator, Pipeline or NamedModel
        A fitted model made of the toolkit's estimators and of scikit-learn's `Pipeline`, `StandardScaler`,
        `MinMaxScaler` and `MaxAbsScaler`. The binary `estimator` of a method that fits one for each label
        may be scikit-learn's `RandomForestClassifier` or `ExtraTreesClassifier`.
    path : str or path-like
        The file to write.
    trusted : list of class or str, optional
        Further classes that the model may hold, or their names as ``"module.Class"``. Their
        attributes are saved, and their code is not.

    Raises
    ------
    ValueError
        If the model has any other part that is not `trusted`, or that is more than its attributes.
    sklearn.exceptions.NotFittedError
        If the model is not fitted.

    See Also
    --------
    load_model : Read the file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from mltoolkit import MLkNN, datasets, save
    >>> data = datasets.load("digits")
    >>> with TemporaryDirectory() as folder:
    ...     save(MLkNN().fit(data.X, data.Y), Path(folder, "digits.model"))
    ...     [path.name for path in Path(folder).iterdir()]
    ['digits.model']
    """
    arrays: list[Array] = []
    tree = _encode(model, arrays, own_classes(trusted))
    estimator = model.pipeline if isinstance(model, NamedModel) else model
    if hasattr(estimator, "__sklearn_tags__") or not hasattr(estimator, "fit"):  # a plain class cannot tell
        check_is_fitted(estimator)
    check_shapes(model)  # never write what would not load
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_TREE, json.dumps({"format": FORMAT, "model": tree}), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    write_atomically(Path(path).expanduser(), buffer.getvalue())


def check_savable(estimator: Any, trusted: Trusted = ()) -> None:
    """Refuse, before any fitting, what `save` would."""
    _encode(estimator, [], own_classes(trusted))


def load_model(path: str | os.PathLike[str], *, trusted: Trusted = ()) -> Any:
    """Read a model that `save` or ``experiments.train`` wrote, in this release or an earlier one.

    Nothing that the file names is imported or run. A parameter that an estimator has gained since the
    file was written takes its default.

    Parameters
    ----------
    path : str or path-like
        The model file.
    trusted : list of class or str, optional
        Further classes that the model may hold, or their names as ``"module.Class"``. The file
        sets their attributes, so name them only for a file that you trust too.

    Returns
    -------
    model : estimator, Pipeline or NamedModel
        What was saved, ready to score. ``experiments.train`` saves a `NamedModel`.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, has arrays that do not fit together, would unpack beyond
        its limit, holds a class that is not `trusted`, or has the format of a newer release.

    See Also
    --------
    save : Write the file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from mltoolkit import MLkNN, datasets, load_model, save
    >>> data = datasets.load("digits")
    >>> with TemporaryDirectory() as folder:
    ...     save(MLkNN(k=5).fit(data.X, data.Y), f"{folder}/digits.model")
    ...     model = load_model(f"{folder}/digits.model")
    >>> model
    MLkNN(k=5)
    >>> model.predict(data.X[:3]).shape
    (3, 10)
    """
    types = trusted_types() | own_classes(
        trusted
    )  # outside the try: a clash of names is no fault of the file
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            _check_size(archive, Path(path).expanduser().stat().st_size)
            content = json.loads(archive.read(_TREE))
            if content["format"] < 1:
                raise ValueError(f"there is no format {content['format']}")
            if content["format"] <= FORMAT:
                model = _ModelReader(archive, content["format"], types).decode(content["model"])
                check_shapes(model)
                return model
    except UntrustedError as error:
        raise ValueError(f"cannot load {path}: {error}") from None
    except OSError as error:
        raise ValueError(f"cannot read the model {path}: {error.strerror or error}") from error
    except Exception as error:  # zipfile, json and NumPy each raise their own kinds
        raise ValueError(f"{path} is damaged, or not a model of this toolkit ({error})") from error
    raise ValueError(f"{path} has format {content['format']}, from a newer release; upgrade the toolkit")


def _check_size(archive: zipfile.ZipFile, file_size: int) -> None:
    size = sum(size for name, size in unpacked_sizes(archive).items() if name != _TREE)
    if size > (limit := _FREE_BYTES + _BYTES_PER_BYTE * file_size):
        raise ValueError(f"its arrays unpack to {size:,} bytes, beyond the limit of {limit:,} for its size")


def _encode(value: Any, arrays: list[Array], own: dict[str, type]) -> Any:
    def each(items: Any) -> list[Any]:
        return [_encode(item, arrays, own) for item in items]

    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | range):
        return each(value)
    if isinstance(value, Column):
        return {"column": each(value)}
    if isinstance(value, tuple) and not _is_ours(value):  # a NamedTuple part would lose its field names
        return {"tuple": each(value)}
    if type(value) is dict:  # as pairs, since JSON's keys can only be strings
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, np.ma.MaskedArray):
        raise ValueError("a model with a masked array cannot be saved: the file would lose the mask")
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": each(value)}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, sparse.csr_array):
        return {"csr": each([value.data, value.indices, value.indptr, value.shape])}
    if isinstance(value, np.random.RandomState):
        return {"random_state": each(value.get_state())}
    name, state = _type_name(value, own), vars(value)
    nodes = {
        key: {"forest": each([type(item).__name__, item.get_params()])}
        if key == "estimator" and getattr(value, "_unpacks_forests", False) and is_forest(item)
        else _encode(item, arrays, own)
        for key, item in state.items()
    }
    return {"object": [name, nodes]}


def _type_name(value: Any, own: dict[str, type]) -> str:
    kind = type(value)
    if trusted_types().get(saved_name(kind)) is kind:
        return saved_name(kind)
    name = f"{kind.__module__}.{kind.__qualname__}"
    if _is_ours(value):
        raise ValueError(
            f"a model with a {name} cannot be saved: of the toolkit's classes, model files hold only "
            "estimators and dataclasses"
        )
    if not _own_classes.is_plain(value):
        raise ValueError(
            f"a model with a {name} cannot be saved, even as trusted: model files hold only objects that "
            "are no more than their attributes. Use joblib.dump for it, and load that only if you trust it"
        )
    if kind not in own.values():
        raise ValueError(
            f"a model with a {name} cannot be saved unless you name that class as trusted: "
            f"save(..., trusted=[{kind.__name__}]), or trusted={name} for experiments.train. "
            "Or use joblib.dump for it, and load that only if you trust it"
        )
    return _own_classes.file_name(kind)


def _is_ours(value: Any) -> bool:
    return type(value).__module__.startswith("mltoolkit.")


class _ModelReader:
    def __init__(self, archive: zipfile.ZipFile, file_format: int, types: dict[str, type]) -> None:
        self.archive = archive
        self.file_format = file_format
        self.types = types
        self.used: set[str] = set()

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        if kind == "array":
            return self._array(f"{content}.npy")
        if kind == "object":
            return self._object(*content)
        if not isinstance(content, list):
            raise ValueError(f"a {kind!r} node holds no list")
        return _BUILDERS[kind](self.decode(content))

    def _array(self, name: str) -> Array:
        if name in self.used:  # each use would be another copy
            raise ValueError(f"it uses {name} more than once")
        self.used.add(name)
        return read_array(self.archive, name)

    def _object(self, name: str, nodes: dict[str, Any]) -> Any:
        attributes = {key: self.decode(node) for key, node in nodes.items()}
        if name.startswith(_own_classes.PREFIX):
            own = {key: kind for key, kind in self.types.items() if key.startswith(_own_classes.PREFIX)}
            theirs: Any = object.__new__(_own_classes.class_named(name, own))
            vars(theirs).update(_own_classes.with_new_defaults(type(theirs), attributes))
            return theirs
        name, attributes = migrated(name, attributes, self.file_format)
        if name not in self.types:
            raise ValueError(f"it names the unknown type {name!r}, which a newer release may have")
        built: Any = object.__new__(self.types[name])
        vars(built).update(with_defaults(self.types[name], attributes))
        return built


def _objects(items: list[Any]) -> Array:
    """Only arrays of objects are rows of a larger one. NumPy would take tuples and lists for rows too."""
    if all(isinstance(item, np.ndarray) and item.dtype == object for item in items):
        return np.array(items, object)
    return np.fromiter(items, object, len(items))


def _csr(parts: list[Any]) -> sparse.csr_array:
    data, indices, indptr, shape = parts
    if indices.dtype.kind != "i" or indptr.dtype.kind != "i":
        raise ValueError("the indices of a sparse matrix are not integers")
    matrix = sparse.csr_array((data, indices, indptr), shape=shape)
    matrix.check_format(full_check=True)
    if matrix.nnz != len(data) or (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # SciPy lets these pass
        raise ValueError("the rows of a sparse matrix do not match its values")
    return matrix


def _random_state(state: list[Any]) -> np.random.RandomState:
    if np.shape(state[1]) != (624,) or not 0 <= state[2] <= 624:  # NumPy would read past the end
        raise ValueError("a random state is damaged")
    generator = np.random.RandomState()
    generator.set_state(tuple(state))
    return generator


def _unfitted_forest(parts: list[Any]) -> Any:
    """Only a refit needs it, so a parameter that scikit-learn has dropped since does not stop the loading."""
    from sklearn import ensemble

    name, parameters = parts
    if name not in FORESTS:
        raise ValueError(f"{name!r} is no forest")
    forest = getattr(ensemble, name)()
    return forest.set_params(**{key: parameters[key] for key in forest.get_params().keys() & parameters})


_BUILDERS: dict[str, Any] = {
    "forest": _unfitted_forest,
    "tuple": tuple,
    "column": lambda fields: Column(*fields),
    "dict": dict,
    "objects": _objects,
    "csr": _csr,
    "random_state": _random_state,
}
