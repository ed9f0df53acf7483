"""Zip archives of arrays. They are read without trusting the sizes that they state."""

import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from mltoolkit.core.files import open_atomically


def write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """An .npz file in which the boolean arrays are deflated. Floats would take long and hardly shrink."""
    with open_atomically(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in arrays.items():
            archive.compression = zipfile.ZIP_DEFLATED if array.dtype == bool else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)


def unpacked_sizes(archive: zipfile.ZipFile) -> dict[str, int]:
    """The size of each member. `zipfile` stops at that size only with the two usual methods."""
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{member.filename!r} is packed by another method than deflate")
    return {member.filename: member.file_size for member in archive.infolist()}


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        return read_npy(member, archive.getinfo(name).file_size, repr(name))


def read_npy(stream: IO[bytes], size: int, name: str = "it") -> np.ndarray:
    """An array in NumPy's format, of `size` bytes. NumPy would allocate whatever its header asks for."""
    is_short = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(stream)
    if math.prod(shape) * max(dtype.itemsize, 1) > size:
        raise ValueError(f"{name} states the shape {shape}, but holds fewer values")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
