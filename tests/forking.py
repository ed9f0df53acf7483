"""Runs commands in processes that are forked from one which has already imported the libraries.

A short command spends most of its time on imports, and its worker repeats them. The server reads a JSON
line per command, and answers with the exit code.
"""

import gc
import json
import multiprocessing
import os
import runpy
import signal
import sys
from functools import partial
from importlib import import_module

from experiments.execution import pool
from experiments.store.code import code_parts
from experiments.tracking.database import import_mlflow


def become(words, folder, env, log):
    """Do what `python -m MODULE …` or `python SCRIPT …` does."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.path[0], sys.argv = folder, words[words[0] == "-m" :]
    signal.alarm(240)
    import_mlflow()  # which sets its variables again
    if words[0] == "-m":
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(words[0], run_name="__main__")
    sys.exit()


if __name__ == "__main__":
    gc.disable()
    import_mlflow()
    for name in ("mlflow.store.tracking.sqlalchemy_store", "experiments.execution.worker"):
        import_module(name)
    code_parts(["mltoolkit.evaluation", "mltoolkit.metrics"])
    pool.ProcessPoolExecutor = partial(pool.ProcessPoolExecutor, context=multiprocessing.get_context("fork"))
    gc.freeze()
    gc.enable()
    for line in sys.stdin:
        if not (child := os.fork()):
            become(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
