"""MLflow: whose runs a sync touches, what it keeps of them, and the served model."""

import itertools
import json
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pytest

from experiments import sync, train, ui
from experiments.config.compose import compose
from experiments.store.frames import read_sweeps
from experiments.tracking import content
from experiments.tracking.database import import_mlflow, tracking_uri
from experiments.tracking.tags import users_tags
from experiments.tracking.tracker import Tracker
from experiments.tracking.uploads import attach_report
from mltoolkit import load_model
from tests.lab import compute, free_port, is_up, wait_until
from tests.problems import make

NOTE, OWNER, RETIRED = "mlflow.note.content", "mltoolkit.owner", "mltoolkit.retired"


@cache
def composed(*arguments):
    return compose(list(arguments))


@pytest.fixture(autouse=True)
def composed_once(monkeypatch):
    """Most of these tests compute one setting again and again. The last argument is the folder."""
    monkeypatch.setattr("tests.lab.compose", lambda arguments: composed(*arguments[:-1]))


@contextmanager
def serving(folder, *command):
    import_mlflow()  # the server inherits its settings
    port = free_port()
    server = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "mlflow",
            *command,
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--workers",
            "1",
        ],
        cwd=folder,
        env=os.environ
        | {
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),  # noqa: PTH120
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        },
        start_new_session=True,
    )
    try:
        wait_until(lambda: is_up(f"http://127.0.0.1:{port}") or server.poll() is not None)
        yield f"http://127.0.0.1:{port}"
    finally:
        os.killpg(server.pid, 15)
        server.wait(60)


@pytest.fixture(scope="module")
def database(tmp_path_factory, store):
    return f"sqlite:///{shutil.copy(store, tmp_path_factory.mktemp('shared'))}"


@pytest.fixture(scope="module")
def server(tmp_path_factory, database):
    with serving(tmp_path_factory.mktemp("server"), "server", "--backend-store-uri", database) as address:
        yield address


class Sweep:
    """A sweep of one setting, which any number of folders compute and sync."""

    def __init__(self, name, uri):
        self.name, self.client, self._found = name, import_mlflow().MlflowClient(uri), None

    def renew(self, folder, *more):
        shutil.rmtree(folder / "results", ignore_errors=True)
        compute(folder, ["algorithm=mlknn", "split.folds=2", "metrics=[coverage]", *more], sweep=self.name)
        return self.sync(folder)

    def sync(self, folder):
        """Returns the run that this added, if any."""
        before = self.live()
        sync.main([f"output_dir={folder}"])
        return next(iter(self.live() - before), None)

    @property
    def id(self):
        self._found = self._found or self.client.get_experiment_by_name(self.name)
        return self._found and self._found.experiment_id

    def live(self):
        """The runs that the views show."""
        runs = self.client.search_runs([self.id], f"tags.`{RETIRED}` IS NULL") if self.id else []
        return {run.info.run_id for run in runs}

    def tags(self, run):
        return users_tags(self.client.get_run(run).data.tags)

    def report(self, folder):
        before = self.live()
        attach_report(folder, self.name, folder / "sweeps", "report")
        return (self.live() - before).pop()


@pytest.fixture
def shared(request, tmp_path, monkeypatch):
    uri = request.getfixturevalue(getattr(request, "param", "database"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    return Sweep(tmp_path.name, uri)


also_on_a_server = pytest.mark.parametrize(
    "shared", ["database", pytest.param("server", marks=pytest.mark.slow)], indirect=True
)


@pytest.fixture
def own(lab):
    return Sweep("s", tracking_uri(lab.out))


@also_on_a_server
def test_two_folders_keep_their_own_runs_and_reports(shared, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    hers = {shared.renew(a), shared.report(a)}
    for _ in range(2):
        his = {shared.renew(b), shared.report(b)}
        assert shared.sync(a) is None
        assert shared.live() == hers | his
        assert len(hers | his) == 4


@also_on_a_server
def test_a_shared_store_loses_no_run_and_later_notes_on_a_superseded_one_pass_on(shared, tmp_path):
    old, report = shared.renew(tmp_path), shared.report(tmp_path)
    shared.client.set_tag(old, "paper", "yes")
    new, _ = shared.renew(tmp_path), shared.report(tmp_path)
    assert shared.client.search_runs([shared.id], run_view_type=2) == []
    assert [RETIRED in shared.tags(run) for run in (old, report, new)] == [True, True, False]
    owner = json.loads((tmp_path / "mlflow-owner.json").read_text())["id"]
    assert shared.tags(old)[OWNER] == shared.tags(new)[OWNER] == owner
    shared.client.set_tag(new, "paper", "no")
    shared.sync(tmp_path)
    assert "paper.earlier1" not in shared.tags(new)
    shared.client.set_tag(old, "paper", "maybe")
    shared.sync(tmp_path)
    assert (shared.tags(new)["paper"], shared.tags(new)["paper.earlier1"]) == ("no", "maybe")


@pytest.fixture
def gateway(server, monkeypatch):
    """Stands before the server, and answers 503 to each request whose path it `refuses`."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            body, status, answer = self.rfile.read(int(self.headers.get("Content-Length", 0))), 503, b""
            if not gateway.refuses(self.path):
                with closing(HTTPConnection(server.removeprefix("http://"))) as connection:
                    connection.request(self.command, self.path, body, dict(self.headers))
                    response = connection.getresponse()
                    status, answer = response.status, response.read()
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        do_GET = do_POST = do_PUT = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as gateway:
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{gateway.server_port}")
        yield gateway
        gateway.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "times"), [("experiments/create", 1), ("runs/create", 1), ("details.json", 1), ("log-batch", 4)]
)
def test_a_503_does_not_end_the_tracking_of_a_sweep(gateway, server, tmp_path, path, times):
    sweep, requests = Sweep(tmp_path.name, server), itertools.count()
    compute(tmp_path, ["algorithm=mlknn", "algorithm.k=3,4", "split.folds=2"], sweep=sweep.name)
    frames = read_sweeps(tmp_path, [sweep.name])
    tracker = Tracker(tmp_path, sweep.name, frames.settings)
    gateway.refuses = lambda asked: asked.endswith(path) and next(requests) < times
    for key in frames.settings.index:
        tracker.update(frames.only([key]))
        assert bool(tracker.error) == (times > 1)  # a longer outage is made up for at the end
    tracker.finish(frames)
    assert tracker.error is None
    assert next(requests) > times
    runs = [sweep.client.get_run(run) for run in sweep.live()]
    assert sorted((run.data.params["algorithm.k"], run.info.status) for run in runs) == [
        ("3", "FINISHED"),
        ("4", "FINISHED"),
    ]
    for run in runs:
        with open(sweep.client.download_artifacts(run.info.run_id, "details.json", str(tmp_path))) as file:  # noqa: PTH123
            assert len(json.load(file)["splits"]) == 2


def test_a_run_that_is_being_logged_is_ended_only_by_its_own_folder(shared, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    first = shared.renew(a)
    logging = shared.client.create_run(shared.id, tags=shared.tags(first)).info.run_id
    his = shared.renew(b)
    assert shared.live() == {first, logging, his}
    assert shared.client.get_run(logging).info.status == "RUNNING"
    shared.client.update_run(first, "RUNNING")  # as `mlflow.start_run(first)` does
    shared.sync(a)
    assert shared.live() == {first, his}


@pytest.mark.parametrize("other_disk", [False, True])
def test_a_moved_folder_keeps_its_runs(shared, tmp_path, other_disk):
    a, b = tmp_path / "a", tmp_path / "b"
    shared.renew(a)
    if other_disk:
        shutil.copytree(a, b)
        shutil.rmtree(a)
    else:
        a.rename(b)
    assert shared.sync(b) is None
    assert {shared.renew(b)} == shared.live()


@pytest.mark.parametrize("other_machine", [False, True])
def test_a_copy_neither_doubles_nor_deletes_the_originals_runs(shared, tmp_path, monkeypatch, other_machine):
    a, b = tmp_path / "a", tmp_path / "b"
    original = shared.renew(a)
    shutil.copytree(a, b)
    if other_machine:
        a = a.rename(tmp_path / "out of sight")
        monkeypatch.setattr(platform, "node", lambda: "elsewhere")
    assert shared.sync(b) is None
    copied = shared.renew(b)
    assert shared.live() == {original, copied}
    assert {shared.renew(a), copied} == shared.live()


def test_unmarked_runs_in_a_shared_store_are_neither_doubled_nor_deleted(shared, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    unmarked = shared.renew(a)
    shared.client.delete_tag(unmarked, OWNER)
    logging = shared.client.create_run(shared.id, tags=shared.tags(unmarked)).info.run_id
    assert shared.sync(a) is None
    assert {shared.renew(b), unmarked, logging} == shared.live()


@also_on_a_server
def test_restoring_an_experiment_revives_nobodys_superseded_runs(shared, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    for folder in (a, b, a, b):
        shared.renew(folder)
        shared.report(folder)
    before = shared.live()
    shared.client.delete_experiment(shared.id)
    shared.sync(a)
    assert shared.live() == before
    assert len(before) == 4


def test_a_copied_store_is_the_copys_own_also_when_named_by_uri(own, lab, monkeypatch):
    first = own.renew(lab.out)
    folder = shutil.copytree(lab.out, lab.folder / "copy")
    copy = Sweep("s", tracking_uri(folder))
    assert {copy.renew(folder)} == copy.live()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri(folder))
    assert {copy.renew(folder)} == copy.live()
    assert own.live() == {first}


@pytest.mark.parametrize("add", [Sweep.renew, Sweep.report])
def test_notes_and_tags_pass_to_the_next_run_once(own, lab, add):
    if add is Sweep.report:  # it needs a sweep
        own.renew(lab.out)
    first = add(own, lab.out)
    own.client.set_tag(first, NOTE, "for table 2")
    own.client.set_tag(first, "paper", "yes")
    second = add(own, lab.out)
    assert (own.tags(second)[NOTE], own.tags(second)["paper"]) == ("for table 2", "yes")

    own.client.set_tag(second, NOTE, "for table 3")
    before = own.live()
    own.client.delete_experiment(own.id)
    own.client.restore_experiment(own.id)
    own.sync(lab.out)
    assert (own.live(), own.tags(second)[NOTE]) == (before, "for table 3")

    own.client.restore_run(first)
    own.client.set_tag(first, NOTE, "an afterthought")
    own.sync(lab.out)
    assert (own.live(), own.tags(second)[NOTE]) == (before, "for table 3\n\nan afterthought")

    own.client.restore_run(first)
    own.client.set_tag(first, NOTE, "x" * 8000)
    own.sync(lab.out)
    assert own.tags(add(own, lab.out))["note.earlier1"] == "x" * 8000


def test_typed_tags_and_names_pass_on_even_where_they_look_like_ours(own, lab):
    first = own.renew(lab.out)
    own.client.set_tag(first, "version.paper", "2")
    own.client.set_tag(first, "code", "see the notebook")
    own.client.delete_tag(first, "mltoolkit.name")  # the first release had none
    own.client.update_run(first, name="my favourite")
    tags = own.tags(own.renew(lab.out))
    assert (tags["version.paper"], tags["code.earlier1"]) == ("2", "see the notebook")
    assert tags["mlflow.runName"] == "my favourite"
    assert [run.info.run_id for run in lab.runs("s", deleted=True)] == [first]


def cost(Y, scores):
    return -float(np.mean((scores > 0.5) != Y))


def test_a_users_metric_is_logged_and_charted_like_any_other(own, lab):
    name = f"{__name__}.cost"
    compute(lab.out, ["algorithm=mlknn", "split.folds=2", f"metrics=[{name}]"])
    run, frames = own.client.get_run(own.sync(lab.out)), read_sweeps(lab.out, ["s"])
    values = [cost(each.labels, each.scores) for each in frames.scores(frames.settings.index[0])]
    assert [each.value for each in own.client.get_metric_history(run.info.run_id, f"split/{name}")] == values
    assert run.data.metrics[name] == run.data.metrics[f"Mean/{name}"] == pytest.approx(np.mean(values))
    assert json.loads(run.data.tags["mltoolkit.shown"])["metrics"] == [name]


@pytest.mark.parametrize("command", [sync, ui])
def test_a_store_of_another_mlflow_version_gets_the_step(lab, command):
    compute(lab.out, ["algorithm=mlknn", "split.folds=2"])
    with closing(sqlite3.connect(lab.out / "mlflow.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'of_a_later_one'")
    with pytest.raises(OSError, match=r"pip install --upgrade mlflow.*mlflow db upgrade sqlite:///"):
        command.main([f"output_dir={lab.out}", *([f"port={free_port()}"] if command is ui else [])])


@pytest.mark.parametrize("named", [False, True])
def test_a_registered_model_survives_a_move(logged, lab, monkeypatch, named):
    (run,), client = lab.runs("models"), lab.client()
    client.create_registered_model("mine")
    client.create_model_version("mine", f"{run.info.artifact_uri}/model", run.info.run_id)
    moved = lab.out.rename(lab.folder.parent / "moved")
    uri = f"sqlite:///{moved / 'mlflow.db'}"
    if named:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    sync.main([f"output_dir={moved}"])
    location = lab.client(uri).get_model_version_download_uri("mine", "1")
    assert location == lab.client(uri).get_model_version("mine", "1").source
    assert import_mlflow().pyfunc.load_model(location).predict(np.zeros((2, 6))).shape == (2, 3)


def test_every_name_gets_a_key_of_its_own_that_mlflow_accepts():
    import_mlflow()
    from mlflow.utils.validation import _validate_metric, _validate_param

    short = ["".join(each) for n in range(6) for each in itertools.product("a./@_", repeat=n)]
    keys = content.valid_keys([*short, *("x" * 247 + name for name in short)])
    assert len(set(keys.values())) == len(keys)
    for key in keys.values():
        _validate_metric(key, 1.0, 0, 0)
        _validate_param(key, "")
    assert keys["a/a.a"] == "a/a.a"


def test_odd_names_lose_no_metric_or_param(own, lab, monkeypatch):
    names = ["loss/", "/loss", "../up", "a/./b", "f@1", "f#1", "f_1", "y" * 300, "y" * 301]
    monkeypatch.setattr(content, "points", lambda _: zip(names, map(float, range(9)), [0] * 9, strict=True))
    monkeypatch.setattr(content, "with_singulars", lambda _: {name: name for name in ["dataset", *names]})
    data = own.client.get_run(own.renew(lab.out)).data
    assert sorted(data.metrics.values()) == list(range(9))
    assert sorted(data.params.values()) == sorted(["dataset", *names])
    assert (data.metrics["loss/_"], data.metrics["f_1"]) == (0, 6)


@pytest.fixture
def logged(lab, monkeypatch):
    """A logged model's folder, and requests to it with the scores that each must get."""
    monkeypatch.chdir(lab.folder)
    X, Y = make(60, 2)
    frame = pd.DataFrame(X, columns=["a", "é"]).assign(
        n=np.arange(60) % 7, kind=np.resize(["1", "u", "v"], 60)
    )
    frame.loc[1, "a"] = frame.loc[2, "kind"] = np.nan
    frame.join(pd.DataFrame(Y, columns=["p", "q", "r"])).to_csv("mine.csv", index=False)
    train.main(["dataset=file", "dataset.path=mine.csv", "dataset.labels=-3", "algorithm=br", "model=m"])
    (run,) = lab.runs("models")
    folder = lab.client().download_artifacts(run.info.run_id, "model", str(lab.folder.parent))
    model, new = load_model("m"), frame[:4].iloc[:, ::-1]
    scores, plain = model.decision_function(new), new.astype(object).where(new.notna(), None)
    matrix = [[0.5, None, 3, 0, 1, 0], [1, 2, 3, 1, 0, 0]]
    of_matrix = model.decision_function(np.array(matrix, float))
    named = [
        ({"dataframe_split": plain.to_dict("split")}, scores),
        *(({key: plain.to_dict("records")}, scores) for key in ("dataframe_records", "instances", "inputs")),
        ({"inputs": plain.to_dict("list")}, scores),
        ({"inputs": plain.to_dict("records")[0]}, scores[:1]),
        *(({key: matrix}, of_matrix) for key in ("instances", "inputs")),
        ({"dataframe_split": {"columns": model.feature_names, "data": matrix}}, of_matrix),
    ]
    requests = [(json.dumps(body), "application/json", expected) for body, expected in named]
    return folder, [*requests, (new.to_csv(index=False), "text/csv", scores)]


def check(response, expected):
    scores = pd.DataFrame(json.loads(response)["predictions"])
    np.testing.assert_allclose(scores[["p", "q", "r"]], expected, atol=1e-9)


def test_a_logged_model_takes_every_form_of_request(logged):
    from mlflow.pyfunc.scoring_server import invocations

    model = import_mlflow().pyfunc.load_model(logged[0])
    assert model.metadata.signature.outputs.input_names() == ["p", "q", "r"]
    for body, kind, expected in logged[1]:
        check(invocations(body, kind, model, model.metadata.get_input_schema()).response, expected)
    with pytest.raises(ValueError, match="no column 'é'"):
        model.predict(pd.DataFrame({"a": [1], "n": [2], "kind": ["u"]}))


@pytest.mark.slow
def test_a_logged_model_is_served(logged, tmp_path):
    def post(body, kind):
        return urlopen(Request(f"{address}/invocations", body.encode(), {"Content-Type": kind})).read()

    with serving(tmp_path, "models", "serve", "-m", logged[0], "--env-manager", "local") as address:
        for body, kind, expected in logged[1]:
            check(post(body, kind), expected)
        asked = json.loads(logged[1][0][0]) | {"params": {"output": "labels"}}
        check(post(json.dumps(asked), "application/json"), logged[1][0][2] > 0)
        with pytest.raises(HTTPError) as refusal:
            post('{"instances": [{"a": 1, "n": 2, "kind": "u"}]}', "application/json")
        assert refusal.value.code == 400
        assert "no column 'é'" in json.load(refusal.value)["message"]
