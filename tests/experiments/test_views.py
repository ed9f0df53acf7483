"""What MLflow shows of a sweep: the runs' names, descriptions and columns, and the views behind the links."""

import base64
import json
import os
import re
import shlex
import shutil
import zlib
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest

from experiments import load_results, sync
from experiments.config.compose import compose
from experiments.planning.components import Components
from experiments.store.frames import read_sweeps
from experiments.tracking import content
from experiments.tracking.tags import described
from experiments.tracking.uploads import attach_report
from tests.lab import compute, free_port, is_up, plan, wait_until
from tests.problems import make

NOTE, VIEW = "mlflow.note.content", "mlflow.sharedViewState."
NOTICES = "mltoolkit.notices"
CHEAP = ["algorithm=mlknn", "metrics=[coverage]"]
SIX = ["average_precision", "macro_auc", "hamming_loss", "coverage", "one_error", "ranking_loss"]


@pytest.fixture(autouse=True)
def inside(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)


def track(lab, *arguments, sweep="s"):
    """Returns the runs by name."""
    compute(lab.out, [*arguments, "split.folds=2"], sweep=sweep)
    sync.main([f"sweep={sweep}"])
    return {run.info.run_name: run for run in lab.runs(sweep)}


def small():
    X, Y = make(40, 4)
    np.savez("small.npz", X=X, Y=Y)
    return ["dataset=small.npz"]


def view(lab):
    packed = json.loads(lab.client().get_experiment_by_name("s").tags[VIEW + "mltoolkit-results"])["state"]
    return json.loads(zlib.decompress(base64.b64decode(packed.removeprefix("deflate;"))))


def test_a_run_has_its_groups_data_set_source_and_times(lab):
    (run,) = track(lab, "algorithm=lsdm", "beta_grid.betas=[0.1]", "beta_grid=wide").values()
    params = {"algorithm.beta": "0.1", "algorithm.betas": "[0.1]", "beta_grid": "wide", "split": "auto"}
    assert params.items() < run.data.params.items()
    assert run.inputs.dataset_inputs[0].dataset.name == "digits"
    assert run.data.tags["mlflow.source.name"] == "experiments.run"
    splits = read_sweeps(lab.out, ["s"]).details(run.data.tags["mltoolkit.setting"])
    seconds = sum(splits["seconds"])
    assert seconds > 2 * run.data.metrics["fit_seconds"]
    assert run.info.end_time - run.info.start_time == round(1000 * seconds)
    assert run.info.start_time < 1000 * splits.at[0, "created"]
    assert sorted(run.data.metrics)[:7] == sorted(f"Mean/{name}" for name in [*SIX, "micro_f1"])
    assert all(run.data.metrics[f"Mean/{name}"] == run.data.metrics[name] for name in SIX)


def test_the_description_reproduces_the_run_and_keeps_a_users_note(lab):
    sweep = ["algorithm=mlknn", "algorithm.k=3,5", "seed=7", "metrics=[coverage]"]
    run = track(lab, *sweep)["mlknn (k=5) on digits"]
    ours = run.data.tags[NOTE]
    command = shlex.split(ours.split("```")[1])
    assert command[:3] == ["python", "-m", "experiments.run"]
    compute(lab.folder / "again", command[3:])
    again = load_results("s", "again").query("metric == 'coverage'")["value"]
    assert (len(again), again.mean()) == (2, run.data.metrics["coverage"])

    lab.client().set_tag(run.info.run_id, NOTE, f"above\n{ours}\nbelow")
    assert track(lab, *sweep)[run.info.run_name].data.tags[NOTE] == f"above\n{ours}\nbelow"
    note = track(lab, *sweep, "metrics=[one_error]")[run.info.run_name].data.tags[NOTE]
    assert note == "above\n\nbelow\n\n" + ours.replace("coverage", "one_error")


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "+sweep=beta_sensitivity dataset=digits algorithm.beta=0.1,0.2 algorithm.betas=[0.1],[0.2]",
        "algorithm=lsdm,mlknn beta_grid=paper,wide algorithm.k=3 force=true",
        "algorithm=ldfm ~algorithm.lam protocol=tuning 'protocol.grid={lam:[1e-9,2]}' dataset.scaling=minmax",
        "algorithm=ldfm,variance protocol=tuning",  # the second has no grid
        "--config-dir 'my conf' +sweep=own algorithm.power=2,3",
        "--config-dir 'my conf' +sweep=own ~split.folds algorithm=br",
        "algorithm=br dataset=file 'dataset.path=é, (1).csv' 'dataset.labels=[\"é\",\"a b\"]' split.folds=2",
    ],
)
def test_every_setting_has_a_command_that_plans_it_alone(lab, monkeypatch, line):
    (lab.folder / "my conf" / "sweep").mkdir()
    (lab.folder / "my conf" / "sweep" / "own.yaml").write_text(
        "# @package _global_\nsplit: {folds: 3}\n"
        "hydra: {sweeper: {params: {algorithm: 'mine,br', seed: '1,2'}}}"
    )
    rows = "".join(f"{n},{n % 2},{n // 2 % 2}\n" for n in range(20))
    (lab.folder / "é, (1).csv").write_text("x,é,a b\n" + rows, "utf-8")
    planned = plan(compose(shlex.split(line)), lab.out)
    monkeypatch.chdir(lab.out)
    for setting in (planned[0], planned[-1]):
        (alone,) = plan(compose(setting.setting["arguments"]), lab.out)
        assert (alone.id, alone.results) == (setting.id, setting.results)
        assert not alone.setting["force"]


@pytest.mark.filterwarnings("always:ML-kNN takes")
def test_warnings_decisions_and_settings_that_are_left_out_are_shown(lab, monkeypatch):
    X, Y = make(40, 4)
    X[0, 0] = np.nan
    np.savez("gap.npz", X=X, Y=Y)

    def tags(k):
        runs = track(lab, "dataset=gap.npz", "algorithm=mlknn", f"algorithm.k={k}", "metrics=[coverage]")
        return {int(run.data.params["algorithm.k"]): run.data.tags for run in runs.values()}

    tags(3)
    code = Components.code
    monkeypatch.setattr(Components, "code", lambda built: code(built) | {"mltoolkit.__init__": "newer"})
    found = tags(30)
    assert (found[3][NOTICES], found[30][NOTICES]) == ("left out, data", "warnings, data")
    assert "Reports leave this setting out" in found[3][NOTE]
    assert "20 rows are too few for k=30 (2 of 2 splits)" in found[30][NOTE]
    assert "1 missing feature values are filled in" in found[30][NOTE]
    assert f"tags.`{NOTICES}`" in view(lab)["selectedColumns"]
    again = tags(3)[3]
    assert (again[NOTICES], "leave this" in again[NOTE]) == ("data", False)


def test_notices_stay_text_and_leave_room_for_the_command():
    setting = SimpleNamespace(config={"arguments": ["seed=1"]})
    text = content.description(setting, {"data": ["left out\n# *a* <b>", *["long " * 99] * 99]})
    assert r"- left out \# \*a\* \<b\>" in text
    assert "experiments.run seed=1" in described({}, text)[NOTE]


def test_declared_errors_are_charted_against_the_keys_that_vary_for_them(lab):
    runs = track(lab, *small(), "algorithm=ldfm,mlknn", "algorithm.lam=0.5,2", "algorithm.k=3,5", CHEAP[1])
    charts = view(lab)["compareRunCharts"]
    drawn = {(each["xaxis"]["key"], each["yaxis"]["key"]) for each in charts if each["type"] == "SCATTER"}
    errors = {f"reconstruction_{kind}" for kind in ("logical", "predicted", "test", "mean")}
    assert {pair for pair in drawn if pair[1] in errors} == {("algorithm.lam", each) for each in errors}
    assert {("algorithm.k", "coverage"), ("algorithm.lam", "coverage")} < drawn
    assert "objective" in [each["metricKey"] for each in charts if each["type"] == "LINE"]
    assert len({run.data.tags["mlflow.runColor"] for name, run in runs.items() if "mlknn" in name}) == 1
    assert len({run.data.tags["mlflow.runColor"] for run in runs.values()}) == 3  # each curve has its own


def test_names_follow_a_growing_sweep_unless_a_user_chose_them(lab):
    runs = track(lab, *CHEAP, "algorithm.k=3,5")
    lab.client().update_run(runs["mlknn (k=3) on digits"].info.run_id, name="mlknn on digits")
    names = {"mlknn on digits", "mlknn (k=5) on digits (seed=0)", "mlknn (k=5) on digits (seed=1)"}
    assert set(track(lab, *CHEAP, "algorithm.k=5", "seed=1")) == names
    assert set(track(lab, "algorithm=mlknn", "algorithm.k=3", "metrics=[one_error]")) == names


def test_views_follow_the_sweep_unless_a_user_saved_them(lab):
    def views():
        return lab.client().get_experiment_by_name("s").tags

    (run,) = track(lab, *CHEAP).values()
    first = views()
    sync.main([])
    assert views() == first
    track(lab, *CHEAP, "algorithm.k=3")
    assert views() != first
    saved = json.dumps({"name": "Mine", "createdAt": 1, "updatedAt": 2, "state": "{}"})
    for key in ("mltoolkit-results", "own"):
        lab.client().set_experiment_tag(run.info.experiment_id, VIEW + key, saved)
    track(lab, *CHEAP, "seed=1")
    assert views()[VIEW + "mltoolkit-results"] == views()[VIEW + "own"] == saved


@pytest.fixture
def page():
    """A new user's browser, which reaches nothing but this machine."""
    if not os.environ.get("CI"):
        pytest.importorskip("playwright")
        if not shutil.which("chromium"):
            pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[offline])
        yield browser.new_page(viewport={"width": 1440, "height": 800})


@pytest.mark.slow
def test_the_printed_links_keep_their_columns_and_charts_after_a_reload_and_a_step_back(lab, page):
    from playwright.sync_api import expect

    selecting = [
        "algorithm=ldfm",
        "protocol=feature_curve",
        "protocol.max_features=3",
        "protocol.n_features=2",
    ]
    runs = track(lab, *small(), *selecting, "algorithm.lam=0.5,2")
    attach_report(lab.out, "s", lab.out / "sweeps", "report of s")
    some = next(iter(runs.values()))  # a shared server would keep a superseded run, like this one
    lab.client().create_run(some.info.experiment_id, tags=some.data.tags | {"mltoolkit.retired": "0"})
    port = free_port()
    address, server = f"http://127.0.0.1:{port}", lab.start(f"port={port}", command="ui")
    page.route(lambda url: not url.startswith(f"{address}/"), lambda route: route.abort())
    expect.set_options(timeout=90_000)

    def check_table():
        for name in ["dataset", "algorithm", "algorithm.lam", *SIX]:
            kind = "metrics" if name in SIX else "params"
            expect(page.locator(f'.ag-header-cell[col-id="{kind}.`{name}`"]')).to_be_in_viewport(ratio=0.9)
            cells = page.locator(f'.ag-cell[col-id="{kind}.`{name}`"]')
            expect(cells).to_have_count(len(runs))  # without the report and the superseded run
            logged = [str(getattr(run.data, kind)[name]) for run in runs.values()]
            assert sorted(cells.all_inner_texts()) == sorted(logged)

    def check_charts():
        for place, metric in enumerate([SIX[0], "reconstruction_logical"]):
            expect(plot := page.locator(".js-plotly-plot:has(.trace)").nth(place)).to_be_in_viewport()
            (dots,) = plot.evaluate("plot => plot.data")
            assert sorted(zip(map(float, dots["x"]), dots["y"], strict=True)) == sorted(
                (float(run.data.params["algorithm.lam"]), run.data.metrics[metric]) for run in runs.values()
            )

    try:
        printed = "".join(server.stdout.readline() for _ in range(5))
        table, charts, report = re.findall(r": +(http\S+)", printed)
        wait_until(lambda: is_up(address))

        page.goto(table)
        check_table()
        page.locator('.ag-header-cell[col-id="metrics.`coverage`"]').get_by_text("coverage").click()
        expect(own_order := page.get_by_role("button", name="Sort: coverage")).to_be_visible()
        page.locator(".ag-cell a").first.click()
        description = page.get_by_test_id("note-editor-preview-content")
        expect(description.get_by_text("python -m experiments.run")).to_be_visible()
        expect(page.get_by_text(some.info.experiment_id, exact=True)).to_be_in_viewport(ratio=0.9)
        page.go_back()
        check_table()
        expect(own_order).to_be_visible()
        page.locator(".ag-cell a").first.click()
        page.get_by_role("link", name="Runs").last.click()  # MLflow's own way back
        check_table()

        page.goto(charts)
        check_charts()
        page.reload()
        check_charts()
        page.goto(report)
        expect(page.get_by_text("report of s")).to_be_in_viewport()
        page.get_by_text("report of s").click()
        expect(description.get_by_text("To read the report")).to_be_in_viewport()
        page.go_back()
        page.go_back()
        check_charts()
        page.mouse.move(960, 320)
        page.mouse.wheel(0, 800)  # to the first of the curves
        drawn = "[...document.querySelectorAll('.js-plotly-plot')].map(plot => `${plot.data?.[0]?.x}`)"
        page.wait_for_function(f"{drawn}.includes('1,2,3')", timeout=90_000)

        with pytest.raises(HTTPError, match="403"):  # MLflow's guard against DNS rebinding is still on
            urlopen(Request(address, headers={"Host": "elsewhere.example"}))
    finally:
        server.terminate()
        server.communicate(timeout=60)
