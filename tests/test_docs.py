"""The docs' examples, run as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import experiments
from experiments.reproduce.concept_figures import draw
from tests.lab import forked, free_port

ROOT = Path(__file__).parents[1]
BLOCKS = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.S)
COMMAND = """
import runpy, sys

def command(python, m, *words):
    assert (python, m) == ("python", "-m")
    sys.argv = list(words)
    try:
        runpy.run_module(words[0], run_name="__main__")
    except SystemExit as end:
        assert not end.code, end.code
"""


def in_a_shell(folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_TRACKING")}
    return {"cwd": folder, "env": {**env, "PATH": path, "PYTHONPATH": str(ROOT)}, "text": True}


def follow(folder, *pages):
    """Save each block that follows a file name and a colon, and run those of `sh` and `python`.

    They share one process, as in a notebook, since importing takes longer than any of them.
    """
    program = []
    for name, language, code in BLOCKS.findall("".join((ROOT / page).read_text("utf-8") for page in pages)):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(code, "utf-8")
        elif language == "python":
            program.append(code)
        elif language == "sh":
            program += [f"command(*{shlex.split(line)})" for line in code.splitlines()]
    (folder / "page.py").write_text("\n".join([COMMAND, *program]), "utf-8")
    code, output = forked(["page.py"], folder, in_a_shell(folder)["env"])
    assert code == 0, output


@pytest.mark.slow
def test_the_readme_leads_from_a_sheet_to_a_served_model(tmp_path):
    (code,) = (code for *_, code in BLOCKS.findall((ROOT / "README.md").read_text("utf-8")) if "curl" in code)
    port = str(free_port())
    code = code.replace(" &\n", f" port={port} &\n").replace("5001", port)
    words = ["bash", "-ec", f"trap 'kill $!' EXIT\n{code}"]
    printed = subprocess.run(words, stdout=subprocess.PIPE, check=True, **in_a_shell(tmp_path)).stdout
    assert re.search(r"Tried.*Chose.*Expect on new rows.*micro_f1 +0\.[789]", printed, re.S)
    (answer,) = json.loads(printed.splitlines()[-1])["predictions"]
    assert answer == {"billing": 0, "bug": 0, "delivery": 1, "login": 0, "refund": 0}
    tags = [cell.split(";") for cell in pd.read_excel(tmp_path / "tagged.xlsx")["labels"]]
    assert [len(each) for each in tags] == [3, 3, 3]
    assert (set(tags[0][:2]), tags[1][0]) == ({"delivery", "refund"}, "login")


@pytest.mark.slow
def test_own_data(tmp_path):
    follow(tmp_path, "docs/own-data.md")
    assert [line.split(",")[0] for line in (tmp_path / "predicted.csv").read_text().splitlines()] == [
        "labels",
        "dance;happy",
        "calm",
    ]
    tagged = pd.read_csv(tmp_path / "tagged.csv", dtype=str)
    assert tagged[["id", "labels"]].to_numpy().tolist() == [["007", "sport"], ["008", "money"]]


@pytest.mark.slow
def test_own_method(tmp_path):
    follow(tmp_path, "docs/own-method.md")
    stored = experiments.load_results("mine", tmp_path / "outputs").query("algorithm == 'centroid'")
    ours, theirs = (
        table.pivot_table("value", "split", "metric")[["average_precision", "tuned/smoothing"]]
        for table in (stored, pd.read_csv(tmp_path / "centroid.csv"))
    )
    assert len(ours) == 10
    assert ours["average_precision"].min() > 0.7
    pd.testing.assert_frame_equal(ours, theirs)
    assert "t-test" in (tmp_path / "outputs/reports/mine/index.html").read_text("utf-8")


@pytest.mark.slow
def test_first_sweep_and_own_metric(tmp_path):
    follow(tmp_path, "docs/first-sweep.md", "docs/own-metric.md")
    near, cost = (experiments.load_results(name, tmp_path / "outputs") for name in ("near", "cost"))
    assert set(near["algorithm.k"].dropna()) == {5, 10}
    assert cost.query("metric == 'my_metrics.missed'")["value"].between(0.1, 2).tolist() == [True, True]


def test_each_row_of_the_table_of_agreement_names_a_test():
    named = re.findall(r"\| `(test_\w+)` \|", (ROOT / "docs/agreement.md").read_text("utf-8"))
    code = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert named
    assert [name for name in named if f"def {name}(" not in code] == []


def test_the_figures_of_the_methods_page_can_be_drawn(tmp_path):
    draw(tmp_path)
    shown = re.findall(r"\(figures/(.+?)\)", (ROOT / "docs/methods.md").read_text("utf-8"))
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(shown)


@pytest.mark.parametrize("page", ["docs/models.md", "README.md"])
def test_python_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for _, language, code in BLOCKS.findall((ROOT / page).read_text("utf-8")):
        if language == "python":
            exec(code, {})
    assert capsys.readouterr().out
