"""What a user waits for: whole commands, each in a new process, by the wall clock."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from experiments.bench.runner import Bench
from mltoolkit.datasets import load


def _seconds(*words: str, **variables: str) -> float:
    # The runs must not land on the user's MLflow server.
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"}
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *words], env=environment | variables, check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - started


def _run(bench: Bench, folder: Path, *words: str, **variables: str) -> float:
    where = [f"output_dir={folder}", *([f"data_dir={bench.data_dir}"] if bench.data_dir else [])]
    return _seconds("-m", "experiments.run", *words, *where, f"n_jobs={bench.threads}", **variables)


def commands(bench: Bench) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        cache = {"NUMBA_CACHE_DIR": str(Path(scratch, "numba"))}
        one = f"dataset={(bench.only or ['emotions'])[0]}", "algorithm=lsdm"
        for folder, words, state in [
            ("cold", ("+sweep=quickstart",), "empty Numba cache"),
            ("cached", ("+sweep=quickstart",), "kernels cached"),
            ("one", one, "new folder"),
            ("one", one, "nothing left to compute"),
        ]:
            yield f"{' '.join(words)}, {state}: {_run(bench, Path(scratch, folder), *words, **cache):.1f} s"


def settings(bench: Bench) -> Iterator[str]:
    """Fits of a few milliseconds, so that the time is that of planning, storing and tracking."""
    words = "dataset=flags", "algorithm=mlknn", "split=holdout", "split.repeats=1"
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            seconds = _run(bench, Path(scratch), *words, f"algorithm.smoothing=range(1,{count + 1})")
        yield f"a sweep of {count:,} settings: {seconds:.0f} s, or {1000 * seconds / count:.0f} ms for each"


def start(bench: Bench) -> Iterator[str]:
    fit = "import mltoolkit.datasets as d; x = d.load('digits'); mltoolkit.LSDM().fit(x.X, x.Y).predict(x.X)"
    with tempfile.TemporaryDirectory() as cache:
        for what, code in [
            ("a first LSDM fit, empty Numba cache", fit),
            ("the same, cached", fit),
            ("import alone", ""),
        ]:
            seconds = _seconds("-c", f"import mltoolkit; {code}", NUMBA_CACHE_DIR=cache)
            yield f"new process, {what}: {seconds:.1f} s"
    yield f"loading bibtex: {bench.timed(lambda: load('bibtex', data_dir=bench.data_dir)).seconds:.2f} s"
