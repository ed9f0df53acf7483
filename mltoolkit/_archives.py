"""Reading zip archives of arrays without trusting the sizes that they state."""

import math
import zipfile

import numpy as np
from numpy.lib import format as npy


def unpacked_sizes(archive: zipfile.ZipFile) -> dict[str, int]:
    """The size of each member. `zipfile` stops at that size only with the two usual methods."""
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{member.filename!r} is packed by another method than deflate")
    return {member.filename: member.file_size for member in archive.infolist()}


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """A member in NumPy's format. NumPy alone would allocate whatever its header asks for."""
    with archive.open(name) as member:
        is_short = npy.read_magic(member) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(member)
        if math.prod(shape) * max(dtype.itemsize, 1) > archive.getinfo(name).file_size:
            raise ValueError(f"{name!r} states the shape {shape}, but holds fewer values")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)
