import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mltoolkit
from experiments.store.source import syntax_hash

PROBE = """
import json, pathlib, sys
from experiments.store import code
from experiments.config.compose import compose
from experiments.planning.components import Components

settings = [Components(job) for job in compose(["algorithm=lsdm,mlknn,mssl"])]
changed = {}
for file, text in json.loads(sys.argv[1]):
    before = [setting.code() for setting in settings]
    with pathlib.Path(file).open("a") as module:
        module.write(text)
    code._read.cache_clear()
    changed[file] = [s.setting["choices"]["algorithm"] for s, old in zip(settings, before) if s.code() != old]
print(json.dumps(changed))
"""


@pytest.mark.slow
def test_an_edit_reaches_only_the_results_that_depend_on_it(tmp_path):
    root = Path(mltoolkit.__file__).parents[1]
    for name in ("mltoolkit", "experiments", "conf"):
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        "mltoolkit/kernels/kmeans.py": ["lsdm"],
        "mltoolkit/classifiers/mlknn.py": ["mlknn", "mssl"],
        "mltoolkit/evaluation/preprocessing.py": ["lsdm", "mlknn", "mssl"],
        "mltoolkit/selectors/glocal.py": [],
        "mltoolkit/metrics/_sets.py": [],
        "mltoolkit/__init__.py": ["lsdm", "mlknn", "mssl"],
        "mltoolkit/selectors/__init__.py": ["mssl"],
        "experiments/reporting/terminal.py": [],
    }
    edits = [(file, "\nEDITED = 1\n") for file in expected] + [
        ("mltoolkit/features/slda.py", '# a note\n"""Text."""'),
        (
            "mltoolkit/classifiers/__init__.py",
            "\nfrom mltoolkit.classifiers.lift import LIFT\n__all__ = ['LIFT']",
        ),
    ]
    run = subprocess.run(
        [sys.executable, "-c", PROBE, json.dumps(edits)], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(run.stdout) == expected | {file: [] for file, _ in edits[-2:]}


def test_the_hash_is_the_same_on_every_python():
    """The expected value was computed on Python 3.11 and 3.13."""
    code = """
def f(a, /, *b, c: int = 1, **d):
    return f"{a['x']!r:>{c}} {b=}" "and" f'{d:{c}.{c}f}', u"\\U0001fae8", [x async for x in b], lambda: ...
class C(f, metaclass=f):
    x: "list[None]" = None
"""
    assert syntax_hash(ast.parse(code)) == "a6230774f6376806"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = 1", "x = 1.0"),
        ("x = 1", "x = '1'"),
        ("f(None)", "f()"),
        ("f'{x}'", "f'{x!r}'"),
        ("f(g(a), b)", "f(g(a, b))"),
        ("raise Done(1)", "raise Done(2)"),
        ("raise KeyError('a')", "raise ValueError('a')"),
        ("x = info('a')", "x = info('b')"),
    ],
)
def test_the_hash_tells_near_twins_apart(one, other):
    assert syntax_hash(ast.parse(one)) != syntax_hash(ast.parse(other))


@pytest.mark.parametrize(
    "code",
    [
        "raise ValueError(TEXT) from error",
        "assert x, TEXT",
        "warnings.warn(TEXT, UserWarning)",
    ],
)
def test_a_reworded_message_is_the_same_code(code):
    texts = "'bad'", "f'{x} is bad'", "'bad: ' + str(x)", "'bad %s' % x", "'bad {}'.format(x)"
    assert len({syntax_hash(ast.parse(code.replace("TEXT", text))) for text in texts}) == 1
