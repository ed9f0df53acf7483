"""Everything public has a numpydoc docstring that agrees with the code, and an example that runs."""

import doctest
import importlib
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString
from sklearn.base import BaseEstimator

import mltoolkit
from tests.problems import make

PACKAGES = ["mltoolkit", "mltoolkit.datasets", "mltoolkit.metrics", "mltoolkit.stats", "mltoolkit.evaluation"]
PACKAGES += ["experiments"]


def exported():
    """Each public class and function, under the first name that it has."""
    names = {}
    for package in map(importlib.import_module, PACKAGES):
        for name in getattr(package, "__all__", []):
            member = getattr(package, name)
            if inspect.isclass(member) or inspect.isroutine(member):
                names.setdefault(member, f"{package.__name__}.{name}")
    return {name: member for member, name in names.items()}


def methods(kind):
    """The public methods that we wrote, and not scikit-learn, inherited ones included."""
    for name, member in inspect.getmembers(kind, inspect.isroutine):
        home = getattr(member, "__module__", None) or ""
        if not name.startswith("_") and home.partition(".")[0] in PACKAGES:
            yield member.__qualname__, member


EXPORTED = exported()
CLASSES = {name: member for name, member in EXPORTED.items() if inspect.isclass(member)}
METHODS = dict(pair for kind in CLASSES.values() for pair in methods(kind))
FUNCTIONS = {name: member for name, member in (EXPORTED | METHODS).items() if name not in CLASSES}
ESTIMATORS = {name: kind for name, kind in CLASSES.items() if issubclass(kind, BaseEstimator)}


def each(members):
    return pytest.mark.parametrize("member", members.values(), ids=list(members))


def parsed(member):
    """Its own docstring: an inherited one describes something else."""
    assert member.__doc__, "it has no docstring"
    return NumpyDocString(inspect.cleandoc(member.__doc__))


def entries(member, section):
    """A section's entries by name. One entry may name several, as in `train, test : tuple`."""
    found = parsed(member)[section]
    assert [entry.name for entry in found if not (entry.type and entry.desc)] == [], "no type or description"
    return {name.strip(" *\\"): entry for entry in found for name in entry.name.split(",")}


def parameters(member):
    return {name: each for name, each in inspect.signature(member).parameters.items() if name != "self"}


def test_every_kind_of_name_is_found():
    assert {"mltoolkit.LSDM", "mltoolkit.datasets.load", "mltoolkit.stats.friedman"} <= set(EXPORTED)
    assert {"MultiLabelClassifier.fit", "LabelSpecificClassifier.label_centres"} <= set(METHODS)


@each(EXPORTED | METHODS)
def test_the_parameters_are_those_of_the_signature(member):
    assert parsed(member)["Summary"]
    assert list(entries(member, "Parameters")) == list(parameters(member))


@each(EXPORTED | METHODS)
def test_a_stated_default_is_the_real_one(member):
    for name, entry in entries(member, "Parameters").items():
        if stated := re.search(r"default=(.+)", entry.type):
            assert eval(stated[1], vars(inspect.getmodule(member))) == parameters(member)[name].default, name


@each(FUNCTIONS)
def test_what_is_returned_is_described(member):
    if inspect.signature(member).return_annotation not in (None, "None"):
        assert parsed(member)["Returns"] or parsed(member)["Yields"]


class Classifier(mltoolkit.MultiLabelClassifier):
    def _fit(self, X, Y):
        pass


class Selector(mltoolkit.Selector):
    n_features = None

    def _rank(self, X, Y):
        return np.ones(X.shape[1])


# What to fit for the classes that cannot be fitted as `kind()`.
STAND_INS = {
    mltoolkit.Preprocessor: [mltoolkit.Preprocessor("auto")],
    mltoolkit.MultiLabelClassifier: [Classifier()],
    mltoolkit.Selector: [Selector()],
    mltoolkit.Tuned: [mltoolkit.Tuned(each, {"k": [3]}) for each in (mltoolkit.MLkNN(), mltoolkit.MCLS())],
}


@each(ESTIMATORS)
def test_the_attributes_are_those_of_a_fitted_estimator(member):
    X, Y = make(60)
    fitted = set()
    for model in STAND_INS.get(member) or [member()]:
        model.fit(pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y"))
        fitted |= {name for name in dir(model) if re.fullmatch(r"[^_].*_", name) and hasattr(model, name)}
    # The base class describes the labels' names for all.
    assert fitted - {"label_names_in_"} <= set(entries(member, "Attributes")) <= fitted


@each(EXPORTED)
def test_there_is_an_example(member):
    examples = doctest.DocTestParser().get_examples("\n".join(parsed(member)["Examples"]))
    assert [example for example in examples if not example.options.get(doctest.SKIP)]


@each({name: member for name, member in (EXPORTED | METHODS).items() if ">>>" in (member.__doc__ or "")})
def test_the_example_prints_what_it_shows(member, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(
        member.__doc__, {"__name__": "example"}, member.__name__, None, 0
    )
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(test, out=report.append).failed, "".join(report)
