"""A user's working folder, with an estimator of their own, in which tests run the real commands."""

import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache
from urllib.request import urlopen

import numpy as np

from experiments.config.compose import compose
from experiments.execution.worker import evaluate
from experiments.planning.components import Components
from experiments.planning.jobs import missing
from experiments.store.manifests import Store
from experiments.store.result_files import write_result
from experiments.tracking.database import import_mlflow, tracking_uri

ESTIMATOR = '''
import json, os, signal, time
from pathlib import Path

from sklearn.base import BaseEstimator

from my_helper import SHIFT


class Mine(BaseEstimator):
    """Scores by the class means. The file `orders` can make its nth fit misbehave."""

    def __init__(self, power=1):
        self.power = power

    def fit(self, X, Y):
        number = 1
        while True:
            try:
                Path(f"fit-{number}").touch(exist_ok=False)
                break
            except FileExistsError:
                number += 1
        action, first, last = json.loads(Path("orders").read_text())
        if first <= number <= last:
            if action == "raise":
                raise RuntimeError("no luck [bold]today")
            if action == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if action == "hang":
                Path("hanging").write_text(str(os.getpid()))
                time.sleep(120)
        self.weights_ = (X - X.mean(axis=0)).T @ Y / len(Y)
        return self

    def decision_function(self, X):
        return (X @ self.weights_) ** self.power + SHIFT
'''


class Lab:
    def __init__(self, folder, store=None):
        self.folder, self.out, self.env = folder, folder / "outputs", {}
        (folder / "my conf" / "algorithm").mkdir(parents=True)
        (folder / "my conf" / "algorithm" / "mine.yaml").write_text("_target_: my_method.Mine\n")
        (folder / "my_method.py").write_text(ESTIMATOR)
        (folder / "my_helper.py").write_text("SHIFT = -0.1\n")
        self.order(None)
        if store:  # creating one takes seconds
            self.out.mkdir()
            shutil.copy(store, self.out)

    def order(self, action, at_fit=1, until=None):
        (self.folder / "orders").write_text(json.dumps([action, at_fit, until or at_fit]))

    def fits(self):
        return len(list(self.folder.glob("fit-*")))

    def _call(self, command, arguments):
        own = ["--config-dir", "my conf"] if command in ("run", "train") else []
        env = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_TRACKING")}
        return ["-m", f"experiments.{command}", *own, *arguments], env | self.env

    def start(self, *arguments, command="run", **options):
        """Start the command in a new interpreter."""
        words, env = self._call(command, arguments)
        return subprocess.Popen(
            [sys.executable, *words],
            cwd=self.folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, command="run", code=0):
        """Run the command in a forked process. What depends on a new interpreter needs `start`."""
        words, env = self._call(command, arguments)
        return _checked(*forked(words, self.folder, env), code)

    def scores(self):
        """The test rows and scores of every stored result, by its path."""
        found = {}
        for path in self.out.glob("results/*/*/*.npz"):
            with np.load(path) as result:
                found[path.relative_to(self.out)] = result["test_rows"].tobytes(), result["scores"].tobytes()
        return found

    def client(self, uri=None):
        return import_mlflow().MlflowClient(uri or tracking_uri(self.out))

    def runs(self, experiment="adhoc", uri=None, deleted=False):
        client = self.client(uri)
        key = client.get_experiment_by_name(experiment).experiment_id
        return client.search_runs([key], run_view_type=2 if deleted else 1)

    def states(self, **where):
        states = defaultdict(list)
        for run in self.runs(**where):
            states[run.data.params.get("algorithm")].append(run.info.status)
        return states


@cache
def _server():
    words = [sys.executable, "-m", "tests.forking"]
    server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(server.communicate)
    return server


def forked(words, folder, env):
    """The exit code and the output of `python *words`."""
    with tempfile.NamedTemporaryFile("r") as log:
        order = {"words": words, "folder": str(folder), "env": env, "log": log.name}
        print(json.dumps(order), file=_server().stdin, flush=True)
        return int(_server().stdout.readline()), log.read()


def plan(settings, folder):
    """The manifest's entries for these settings."""
    missing(settings, store := Store(folder, "s"))
    return store.entries


def compute(folder, arguments, skip=lambda setting, split: False, sweep="s"):
    """What a run stores, made in this process. Returns the number of splits that were missing."""
    jobs = missing(compose([*arguments, f"output_dir={folder}"]), store := Store(folder, sweep))
    store.save()
    for job in jobs:
        built = Components(job.entry.setting)
        for number, (split, path) in enumerate(zip(built.splits(), job.entry.results, strict=True)):
            if folder / path in job.missing and not skip(job.entry, number):
                write_result(folder / path, evaluate(built, split, job.code))
    return sum(len(job.missing) for job in jobs)


def finish(process, code=0):
    try:
        output = process.communicate(timeout=240)[0]
    finally:
        process.kill()
    return _checked(process.returncode, output, code)


def _checked(code, output, expected):
    assert code == expected, output
    assert "Traceback" not in output, output
    return output


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_up(address):
    try:
        return urlopen(f"{address}/health", timeout=2).status == 200
    except OSError:
        return False
