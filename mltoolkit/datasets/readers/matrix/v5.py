"""Checking the framing of a version 5 MAT file.

SciPy trusts it: one damaged tag crashes the interpreter, and a packed variable may grow to any size.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import islice

from mltoolkit.datasets._file import File

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}
_COMPRESSED = 15
_STEP = 2**13  # packed bytes, which give at most 8 MiB
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16}
_SPARSE_CLASS, _DENSE_CLASSES, _COMPLEX_FLAG = 5, range(6, 16), 0x800
_OPAQUE_CLASS = 17  # such as a string or a table
_OTHER_CLASSES = {1: "cell", 2: "struct", 3: "object", 4: "char", 16: "function", _OPAQUE_CLASS: "object"}


def matrices_and_others(file: File, content: bytes) -> tuple[bytes, dict[str, str]]:
    """The file with nothing but its matrices, uncompressed, and the class of each other variable.

    Raises ValueError if a matrix is framed wrongly.
    """
    if (order := _BYTE_ORDERS.get(content[_HEADER_BYTES - 4 : _HEADER_BYTES])) is None:
        return content, {}  # not version 5: SciPy reads version 4 in Python, and refuses the rest
    pieces: list[bytes | memoryview] = [content[:_HEADER_BYTES]]
    others, size = {}, 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            kind, body = next(_elements(_unpacked(file, body, size), order))
        size += len(body)
        flags = struct.unpack_from(order + "I", body, 8)[0]
        if flags & 0xFF in _OTHER_CLASSES:  # SciPy cannot even list a file that has an object
            others[_name(body, order, flags & 0xFF)] = _OTHER_CLASSES[flags & 0xFF]
        else:
            _check_matrix(body, order, flags)
            pieces += [struct.pack(order + "II", kind, len(body)), body]
    return b"".join(pieces), others


def _unpacked(file: File, body: memoryview, size_so_far: int) -> memoryview:
    unpacker, content = zlib.decompressobj(), bytearray()
    for start in range(0, len(body), _STEP):
        content += unpacker.decompress(body[start : start + _STEP])
        file.check_bytes(size_so_far + len(content))
        if unpacker.eof:
            break
    return memoryview(content)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the body of each tagged element."""
    start = 0
    while start < len(content):
        kind, size = struct.unpack_from(order + "II", content, start)
        if kind >> 16:  # up to four bytes of data share the tag's eight
            kind, size, body, end = kind & 0xFFFF, kind >> 16, start + 4, start + 8
        else:
            body, end = start + 8, start + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if body + size > min(end, len(content)):
            raise ValueError("a variable is cut short")
        yield kind, content[body : body + size]
        start = end


def _name(body: memoryview, order: str, kind: int) -> str:
    """It follows the flags and the shape, which an opaque object lacks."""
    _, name = next(islice(_elements(body, order), 1 if kind == _OPAQUE_CLASS else 2, None))
    return bytes(name).decode("latin-1")


def _check_matrix(body: memoryview, order: str, flags: int) -> None:
    is_sparse = flags & 0xFF == _SPARSE_CLASS
    if not is_sparse and flags & 0xFF not in _DENSE_CLASSES:
        raise ValueError("a variable is of no known class")
    # Flags, shape, name and values; then two index arrays if sparse, and an imaginary part if complex.
    expected = 4 + 2 * is_sparse + bool(flags & _COMPLEX_FLAG)
    kinds = [kind for kind, _ in _elements(body, order)]
    if len(kinds) != expected or not _PLAIN_TYPES.issuperset(kinds):
        raise ValueError("a matrix is damaged")
