"""What both sides of a comparison run. Another checkout may run it too, so it uses released names alone."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from experiments.bench.measure import Measurement, Work, timed
from mltoolkit.core.types import Array, Matrix

Method = Callable[[Matrix, Array, Matrix], Any]
"""From X, Y and the test rows to their scores."""

_PILOT_LABELS = 12


@dataclass
class Data:
    name: str
    X: Matrix
    Y: Array
    X_test: Matrix
    Y_test: Array

    def every(self, stride: int) -> Self:
        name = self.name + f", one label in {stride}" * (stride > 1)
        return replace(self, name=name, Y=self.Y[:, ::stride], Y_test=self.Y_test[:, ::stride])

    def work(self, method: Method) -> Work:
        return partial(method, self.X, self.Y, self.X_test)

    def timed(self, method: Method, threads: int, repeats: int) -> Measurement:
        rows, labels = slice(0, 600), np.argsort(-self.Y.sum(axis=0))[:3]
        warm_up = partial(method, self.X[rows], self.Y[rows][:, labels], self.X_test[rows])
        return timed([self.work(method)], threads, repeats, warm_up)[0]


def ours(name: str, X: Matrix, Y: Array, X_test: Matrix, **parameters: Any) -> Array:
    model = getattr(importlib.import_module("mltoolkit"), name)(**parameters)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    return model.fit(X, Y).decision_function(X_test)


def loading(path: str, labels: Any, threads: int, repeats: int) -> Measurement:
    load = importlib.import_module("mltoolkit.datasets").load
    return timed([lambda: load(path, labels=labels).X.shape], threads, repeats)[0]


def fastest(forms: Mapping[str, tuple[Data, Method]], threads: int, repeats: int) -> Measurement:
    """A baseline in its fastest form. A pilot on a few labels rules out those that are slower by a third."""
    pilot = dict.fromkeys(forms, 0.0)
    for name, (data, method) in forms.items() if len(forms) > 1 else ():
        work = data.every(-(-data.Y.shape[1] // _PILOT_LABELS)).work(method)
        pilot[name] = timed([work], threads, 1)[0].seconds
    close = [name for name in forms if pilot[name] <= 4 / 3 * min(pilot.values())]
    found = {name: forms[name][0].timed(forms[name][1], threads, repeats) for name in close}
    name = min(found, key=lambda key: found[key].seconds)
    return replace(found[name], note=", ".join(filter(None, [name.strip(), found[name].note])))


def if_installed(module: str, work: Work) -> Measurement | str:
    try:
        importlib.import_module(module)
    except ImportError as error:
        return f"missing: {error}"
    return work()
