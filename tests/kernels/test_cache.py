import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

FITS = """
import sys
import numpy as np
from mltoolkit import LSDM, BinaryRelevance
from tests.problems import make

X, Y = make(300)
wide, labels = make(150, 400, density=0.1)
model = LSDM(random_state=0).fit(X, Y)
np.savez(
    sys.argv[1],
    lsdm=model.decision_function(X),
    gram=BinaryRelevance().fit(wide, labels).decision_function(wide),
)
"""


@pytest.mark.slow
def test_compiled_and_cached_kernels_agree_to_the_last_bit(tmp_path):
    cache, results = tmp_path / "cache", []
    for name in ("compiled.npz", "cached.npz"):
        subprocess.run(
            [sys.executable, "-c", FITS, tmp_path / name],
            cwd=Path(__file__).parents[2],
            env={**os.environ, "NUMBA_CACHE_DIR": str(cache)},
            check=True,
        )
        assert any(cache.rglob("*.nbc"))
        results.append(dict(np.load(tmp_path / name)))
    np.testing.assert_equal(*results)
