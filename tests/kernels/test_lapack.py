import ctypes

import numpy as np
import pytest

from mltoolkit.kernels import lapack


@pytest.mark.parametrize(("written", "expected"), [(ctypes.c_int32, np.int32), (ctypes.c_int64, np.int64)])
def test_the_integers_are_as_wide_as_those_that_lapack_writes(monkeypatch, written, expected):
    def version(*addresses):
        for address, value in zip(addresses, (3, 12, 0), strict=True):
            written.from_address(address).value = value

    monkeypatch.setattr(lapack, "_routine", lambda *_: version)
    assert lapack._integer.__wrapped__() is expected


def test_a_size_beyond_the_integers_is_refused():
    with pytest.raises(ValueError, match="too large for this LAPACK"):
        lapack._call("syevd", "VL", np.eye(2), 2**63)
