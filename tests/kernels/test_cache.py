import errno
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from mltoolkit.kernels.jit import kernel

FITS = """
import sys
import numpy as np
from mltoolkit import LSDM, BinaryRelevance
from tests.problems import make

X, Y = make(300)
wide, labels = make(150, 400, density=0.1)
thin, tags = make(300, 100, density=0.05)
model = LSDM(random_state=0).fit(X, Y)
np.savez(
    sys.argv[1],
    lsdm=model.decision_function(X),
    gram=BinaryRelevance().fit(wide, labels).decision_function(wide),
    dual=BinaryRelevance().fit(thin, tags).decision_function(thin),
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


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives a kernel that adds `number`, as a new process would find it after importing its file."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def define(number):
        path, source = tmp_path / "adding.py", f"def add(x):\n    return x + {number}\n"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        return kernel(runpy.run_path(str(path), run_name=__name__)["add"])

    return define


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-300] + bytes(200) + b[-100:]]
)
def test_a_damaged_file_is_replaced(fresh, tmp_path, suffix, damage):
    fresh(1)(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    for hits in (0, 1):
        add = fresh(1)
        assert add(1) == 2
        assert add.stats.cache_hits.total() == hits


def test_a_failed_write_never_runs_old_code(fresh, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert fresh(1)(1) == 2
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full_disk)
        assert fresh(1000)(1) == 1001
    assert fresh(1000)(1) == 1001


def test_code_stored_under_the_name_of_another_signature_is_not_run(fresh, tmp_path):
    add = fresh(1)
    add(1), add(0.5)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())
    assert fresh(1)(0.5) == 1.5


def test_an_edit_of_code_that_kernels_share_makes_their_cache_stale(fresh, monkeypatch):
    fresh(1)(1)
    monkeypatch.setattr("mltoolkit.kernels.jit._SHARED", b"edited")
    add = fresh(1)
    assert add(1) == 2
    assert add.stats.cache_hits.total() == 0


def test_the_cache_goes_by_a_files_content_and_not_by_its_time(fresh, tmp_path):
    path = tmp_path / "adding.py"
    for number, time, hits in [(1, 100, 0), (1, 200, 1), (2, 200, 0)]:
        fresh(number)
        os.utime(path, (time, time))
        add = fresh(number)
        assert (add(1), add.stats.cache_hits.total()) == (1 + number, hits)


def test_one_file_imports_from_numbas_private_modules():
    private = re.compile(r"numba\.core(?!\.event| import event$)", re.MULTILINE)  # the events are documented
    files = (Path(__file__).parents[2] / "mltoolkit").rglob("*.py")
    assert [path.name for path in files if private.search(path.read_text("utf-8"))] == ["jit.py"]
