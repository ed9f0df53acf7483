"""A model as a tree of JSON nodes, and back. docs/architecture.md lists the kinds of node."""

import zipfile
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse

from mltoolkit.core.archives import read_array
from mltoolkit.core.types import Array
from mltoolkit.datasets._table import Column
from mltoolkit.learners.trees import FORESTS, is_forest
from mltoolkit.models._upgrading import migrated, with_defaults
from mltoolkit.models.trusted import PREFIX, UntrustedError, class_named, saved_name, trusted_types


def encode(value: Any, arrays: list[Array], own: dict[str, type], pickle: bool) -> Any:
    """The node of `value`. Its arrays are appended to `arrays`, and the node holds their numbers.

    With `pickle`, only the parts that no other node can hold are pickled, so the rest can still be migrated.
    """

    def each(items: Any) -> list[Any]:
        return [encode(item, arrays, own, pickle) for item in items]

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
    if isinstance(value, np.ndarray) and not np.ma.isMaskedArray(value):
        if value.dtype == object:
            return {"objects": each(value)}
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, sparse.csr_array):
        return {"csr": each([value.data, value.indices, value.indptr, value.shape])}
    if isinstance(value, np.random.RandomState):
        return {"random_state": each(value.get_state())}
    try:
        name = _type_name(value, own)
    except ValueError as refusal:
        if not pickle:
            consent = "Any model is saved with pickle=True, or with pickle=true for experiments.train"
            raise ValueError(f"{refusal}. {consent}") from None
        arrays.append(_pickled(value))
        return {"pickle": len(arrays) - 1}
    state = value._saved_attributes() if hasattr(value, "_saved_attributes") else vars(value)
    nodes = {
        key: {"forest": each([type(item).__name__, item.get_params()])}
        if key == "estimator" and getattr(value, "_unpacks_forests", False) and is_forest(item)
        else encode(item, arrays, own, pickle)
        for key, item in state.items()
    }
    return {"object": [name, nodes]}


def _pickled(value: Any) -> Array:
    try:
        return np.frombuffer(cloudpickle.dumps(value), np.uint8)
    except Exception as error:  # an object may refuse in any way
        raise ValueError(f"a model with a {type(value).__name__} cannot be pickled: {error}") from error


def _type_name(value: Any, own: dict[str, type]) -> str:
    if np.ma.isMaskedArray(value):
        raise ValueError("a model with a masked array cannot be saved: the file would lose the mask")
    kind = type(value)
    if trusted_types().get(saved_name(kind)) is kind:
        return saved_name(kind)
    name = f"{kind.__module__}.{kind.__qualname__}"
    if _is_ours(value):
        raise ValueError(
            f"a model with a {name} cannot be saved: of the toolkit's classes, model files hold only "
            "the exported estimators, and dataclasses with a `_declare`"
        )
    if not _is_plain(value):
        raise ValueError(
            f"a model with a {name} cannot be saved, even as trusted: model files hold only objects that "
            "are no more than their attributes"
        )
    if kind not in own.values():
        raise ValueError(
            f"a model with a {name} cannot be saved unless you name that class as trusted: "
            f"save(..., trusted=[{kind.__name__}]), or trusted={name} for experiments.train"
        )
    return next(key for key in own if own[key] is kind)


def _is_plain(value: Any) -> bool:
    """Whether all of an object's state is in its `__dict__`: none in slots, in C or in a built-in base."""
    try:
        object.__new__(type(value))
        state = object.__getstate__(value)
    except TypeError:
        return False
    return hasattr(value, "__dict__") and not isinstance(state, tuple)


def _is_ours(value: Any) -> bool:
    return type(value).__module__.startswith("mltoolkit.")


@dataclass
class TreeReader:
    archive: zipfile.ZipFile
    file_format: int
    own: dict[str, type]
    pickle: bool
    used: set[str] = field(default_factory=set)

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
        if kind == "pickle":
            return self._unpickled(f"{content}.npy")
        if not isinstance(content, list):
            raise ValueError(f"a {kind!r} node holds no list")
        return _BUILDERS[kind](self.decode(content))

    def _array(self, name: str) -> Array:
        if name in self.used:  # each use would be another copy
            raise ValueError(f"it uses {name} more than once")
        self.used.add(name)
        return read_array(self.archive, name)

    def _unpickled(self, name: str) -> Any:
        if not self.pickle:
            raise UntrustedError(
                "the model holds a pickle, which can run any code. If you trust the file, say so: "
                "load_model(..., pickle=True), pickle=true for experiments.predict, or "
                "MLTOOLKIT_PICKLE=true in the environment where MLflow loads it"
            )
        return cloudpickle.loads(self._array(name).tobytes())

    def _object(self, name: str, nodes: dict[str, Any]) -> Any:
        attributes = {key: self.decode(node) for key, node in nodes.items()}
        if name.startswith(PREFIX):
            kind = class_named(name, self.own)
            if hasattr(kind, "get_params"):  # other classes need not store their parameters by name
                attributes = with_defaults(kind, attributes, complete=False)
        else:
            name, attributes = migrated(name, attributes, self.file_format)
            if name not in trusted_types():
                raise ValueError(f"it names the unknown type {name!r}, which a newer release may have")
            kind = trusted_types()[name]
            attributes = with_defaults(kind, attributes, complete=True)
        built: Any = object.__new__(kind)
        vars(built).update(attributes)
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
