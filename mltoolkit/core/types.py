"""Names for the array types in annotations."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A dense array or a CSR array; in public signatures, anything that scikit-learn takes as X."""
