"""Comparing methods from Python."""

import copy
import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn.base import clone
from tqdm import tqdm

from mltoolkit.classifiers.mlknn import MLkNN
from mltoolkit.core.labels import true_labels
from mltoolkit.core.validation import check_choice
from mltoolkit.datasets import Dataset, load
from mltoolkit.encoders.choice import check_taken, encode_ahead, kind_taken, listed
from mltoolkit.evaluation.cache import StepCache
from mltoolkit.evaluation.fits import is_selector
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.outcome import fitted_to_counts
from mltoolkit.evaluation.preprocessing import SCALINGS
from mltoolkit.evaluation.protocol import Classification, check_suits, keeps_labels_sparse
from mltoolkit.evaluation.seeding import check_seed, supply
from mltoolkit.evaluation.selection import Selection
from mltoolkit.evaluation.splits import split_notices, splits_of, splitter_for
from mltoolkit.evaluation.table import split_values
from mltoolkit.metrics._registry import Metric, MetricLike, by_name

METRICS = (
    "average_precision",
    "macro_auc",
    "hamming_loss",
    "coverage",
    "one_error",
    "ranking_loss",
    "micro_f1",
)
_QUIET_SECONDS = 2

_Source = str | os.PathLike[str] | Dataset
_SOURCES = (str, os.PathLike, Dataset)


def compare(
    estimators: Mapping[str, Any],
    datasets: _Source | Iterable[_Source] | Mapping[str, _Source],
    *,
    split: Any = None,
    seed: int = 0,
    metrics: Sequence[MetricLike] | Mapping[str, MetricLike] = METRICS,
    protocol: Any = None,
    scaling: str | None = None,
    vectorizer: Any = None,
    encoder: Any = None,
    data_dir: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Evaluate every estimator on the same splits of every data set.

    With the same seed, the numbers are those of ``python -m experiments.run``. No result is stored, and the
    estimators that you pass stay unfitted.

    Parameters
    ----------
    estimators : dict of str to estimator
        Classifiers and selectors, by the names that the table is to show.
    datasets : list or dict of {str, path, Dataset}
        Catalogue names, files or loaded data sets. The keys of a dict are their names in the table.
    split : int, split or scikit-learn splitter, optional
        A number of shuffled folds, one of the splits in `mltoolkit.evaluation`, or a splitter such as
        ``ShuffleSplit``. The default is `mltoolkit.evaluation.Auto`.
    seed : int, default=0
        Seeds the splits, and every ``random_state`` that is None.
    metrics : list or dict of {str, Metric, callable}, optional
        Whatever `mltoolkit.metrics.get` takes, such as your own function. The keys of a dict are their names
        in the table. By default, the papers' six and "micro_f1".
    protocol : protocol, optional
        What to measure. By default a classifier gets ``Classification()``, and a selector
        ``Selection(MLkNN())``.
    scaling : {"auto", "none", "minmax", "standard"}, optional
        It is learned from each split's training rows. By default a catalogue set brings its own, and other
        data gets "auto".
    vectorizer : scikit-learn transformer, optional
        Turns a data set's text into features, and is fitted on each split's training rows. The default is
        `mltoolkit.encoders.TfIdf`.
    encoder : encoder or list of them, optional
        A `mltoolkit.encoders.TextEncoder` in place of the vectorizer, an `mltoolkit.encoders.ImageEncoder`,
        or both. Each row is encoded once. Pictures get ``ImageEncoder()`` by default.
    data_dir : path, optional
        Where the catalogue's files are kept.
    progress : bool, default=True
        Whether to show a bar on standard error once the work has taken two seconds.

    Returns
    -------
    pandas.DataFrame
        The columns ``dataset``, ``algorithm``, ``seed``, ``split``, ``metric`` and ``value``. Besides the
        metrics there are rows for the times and for the estimators' diagnostics.

    Examples
    --------
    >>> from mltoolkit import BinaryRelevance, MLkNN, compare
    >>> table = compare({"BR": BinaryRelevance(), "ML-kNN": MLkNN()}, ["digits"], split=3)
    >>> means = table.pivot_table("value", "algorithm", "metric")
    >>> means["average_precision"].round(1).to_dict()
    {'BR': 0.9, 'ML-kNN': 0.8}
    """
    check_seed(seed)
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError('estimators must be a dict of names and estimators, such as {"LSDM": LSDM()}')
    if scaling is not None:
        check_choice("scaling", scaling, SCALINGS)
    functions = by_name(metrics)
    methods = {name: _seeded(name, estimator, protocol, seed) for name, estimator in estimators.items()}
    work, notices = [], dict[str, None]()
    for title, data in _loaded(datasets, data_dir).items():
        for name, (estimator, its_protocol) in methods.items():
            splits = splits_of(data, splitter_for(split, data, its_protocol.prefers_own_split), seed)
            check_suits(its_protocol, estimator, data, splits)
            for metric in (*functions.values(), *by_name(its_protocol.metrics).values()):
                metric.check(true_labels(data))
            notices |= {f"{title}: {each}": None for each in split_notices(data, splits)}
            work.append((title, data, name, splits))
    for notice in notices:
        logging.getLogger("mltoolkit.datasets").warning(notice)
    encoders = clone(listed(vectorizer, encoder))
    for one in encoders:
        what = "the vectorizer" if encoder is None else "the encoder"
        check_taken(kind_taken(one), [data for _, data, *_ in work], what)
        supply(one, seed, None)
    rows, cache = [], StepCache() if len(methods) > 1 else None
    total = sum(len(splits) for *_, splits in work)
    with tqdm(total=total, unit="split", delay=_QUIET_SECONDS, disable=not progress) as bar:
        for title, data, name, splits in work:
            bar.set_description(f"{name} on {title}", refresh=False)
            estimator, its_protocol = methods[name]
            keep_sparse = keeps_labels_sparse(its_protocol, estimator)
            encode_ahead(data._raw, encoders, progress)
            for number, each in enumerate(splits):
                try:
                    fold = Fold.of(data, each, scaling or data.scaling, seed, encoders, cache, keep_sparse)
                    values = _values(estimator, its_protocol, fold, functions)
                except Exception as error:
                    error.add_note(f"This happened with {name} on split {number} of {title}.")
                    raise
                rows += [(title, name, seed, number, *pair) for pair in values.items()]
                bar.update()
    table = pd.DataFrame(rows, columns=["dataset", "algorithm", "seed", "split", "metric", "value"])
    return table.astype({"seed": "int64", "split": "int64", "value": "float64"})


def _seeded(name: str, estimator: Any, protocol: Any, seed: int) -> tuple[Any, Any]:
    """Seeded copies of an estimator and of its protocol."""
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise ValueError(f"{name} must be an estimator such as LSDM(), got {estimator!r}")
    if protocol is None:
        protocol = Selection(MLkNN()) if is_selector(estimator) else Classification()
    if not hasattr(protocol, "accepts"):
        raise ValueError(f"protocol must be one of mltoolkit.evaluation's, got {protocol!r}")
    if not protocol.accepts(estimator):
        raise ValueError(f"the protocol {type(protocol).__name__} does not apply to {name}")
    copies = clone(estimator, safe=False), copy.deepcopy(protocol)
    for each in copies:
        supply(each, seed, None)
    return copies


def _values(estimator: Any, protocol: Any, fold: Fold, metrics: Mapping[str, Metric]) -> dict[str, float]:
    outcome = protocol.run(estimator, fold, by_name(protocol.metrics))
    measured = {
        name: fitted_to_counts(metric, outcome.details)(fold.Y_test, outcome.scores, outcome.predicted)
        for name, metric in metrics.items()
    }
    return split_values(measured, outcome.values, outcome.curves)


def _loaded(sources: Any, data_dir: str | os.PathLike[str] | None) -> dict[str, Dataset]:
    def read(source: _Source) -> Dataset:
        if not isinstance(source, _SOURCES):
            raise ValueError(
                f"a data set is a catalogue name, a path or a Dataset, got {type(source).__name__}"
            )
        return source if isinstance(source, Dataset) else load(source, data_dir=data_dir)

    if isinstance(sources, Mapping):
        return {name: read(source) for name, source in sources.items()}
    loaded = [read(source) for source in ([sources] if isinstance(sources, _SOURCES) else sources)]
    for name, count in Counter(data.name for data in loaded).items():
        if count > 1:
            raise ValueError(f"{count} data sets are named {name!r}; pass a dict of names and data sets")
    return {data.name: data for data in loaded}
