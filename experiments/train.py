"""python -m experiments.train model=FILE dataset=... [algorithm=auto] [keys of experiments.run]

Fits the preprocessing and the estimator on all rows (with dataset.test_path, on the training file's), saves
them as FILE, and logs the model to MLflow. The default algorithm chooses a classifier and its thresholds,
and says how good the model will be. A selector is followed by its protocol's classifier. With
protocol=tuning, the parameters are first chosen on those rows.

metric=macro_f1           what algorithm=auto chooses by; the default is micro_f1
trusted=MODULE.CLASS,...  the classes of your own that the model may hold
pickle=true               saves any model; loading it then needs the same consent"""

import logging
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.config.cli import (
    absolute,
    check_not_input,
    class_names,
    command,
    parse_options,
    run_command,
    unquoted,
)
from experiments.config.compose import compose
from experiments.config.hashing import digest
from experiments.config.setting import Setting, within

_OF_A_SWEEP = (
    "split",
    "metrics",
    "report",
    "dry_run",
    "force",
    "reuse_stale",
    "split_jobs",
    "hydra.launcher",
)


@dataclass
class Options:
    model: str
    trusted: str = ""
    pickle: bool = False


def main(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(__doc__)
        return
    own = [word for word in arguments if word.lstrip("+").partition("=")[0] in Options.__annotations__]
    if sum(word.lstrip("+").startswith("model=") for word in own) != 1:
        raise ValueError("give model=FILE, once; see --help")
    options, trusting = parse_options(Options, own), [word for word in own if "trusted=" in word[:10]]
    trusted = [name for word in trusting for name in class_names(unquoted(word.partition("=")[2]))]
    for key, _, text in (word.lstrip("+").partition("=") for word in arguments):
        if within(key.replace("/", "."), *_OF_A_SWEEP) and text != "false":
            raise ValueError(f"{key} is for experiments.run, and would have no effect on training a model")
    words = [re.sub(r"^\+*metric=", "algorithm.metric=", word) for word in arguments if word not in own]
    if not any(re.match(r"\+*algorithm=|\+(sweep|experiment)=", word) for word in words):
        words.append("algorithm=auto")
    settings = compose(words)
    if len(settings) != 1:
        raise ValueError(f"these arguments make {len(settings)} settings, but a model is one")
    from experiments.execution.executor import debugging
    from experiments.execution.worker import with_threads

    with debugging(debug := settings[0]["debug"]):
        setting = with_threads(settings[0]) if debug else settings[0]  # the model keeps its n_jobs
        _train(setting, absolute(options.model), trusted, options.pickle)


def _train(setting: Setting, path: Path, trusted: list[str], pickle: bool) -> None:
    from scipy import sparse

    from experiments.planning.components import Components, check_encoders
    from experiments.planning.jobs import data_notices
    from experiments.tracking.uploads import log_model
    from mltoolkit import save
    from mltoolkit.core.files import check_writable
    from mltoolkit.core.labels import training_labels
    from mltoolkit.datasets._load import label_files
    from mltoolkit.encoders.vocabulary import as_kept
    from mltoolkit.evaluation._dense import HINT, hinting_at_dense
    from mltoolkit.models.named import NamedModel
    from mltoolkit.models.storage import check_savable

    built, output_dir = Components(setting), absolute(setting["output_dir"])
    pipeline = _pipeline(built)
    check_savable(pipeline, trusted, pickle)
    files = [built.source["name_or_path"], built.source["test_path"]]
    for key in ("labels", "weak_labels"):
        files += map(str, label_files(built.source.get(key), None))
    check_not_input(path, *files)
    if path.exists() and path.stat().st_size and not _is_model(path):
        raise ValueError(
            f"{path} is no model and would be overwritten; name another `model`, or delete the file"
        )
    check_writable(path.parent)
    data = built.dataset
    if getattr(built.protocol, "unknown_as", None):
        data = data._with(Y=1 * (training_labels(data) > 0), weak_labels=None)
    for notice in data_notices(built):
        logging.getLogger(__name__).warning("%s: %s", setting.dataset_name, notice)
    check_encoders([built])
    check_savable([as_kept(each) for each in built.encoders.values()], trusted, pickle)
    rows = slice(data.n_train if built.source["test_path"] else None)
    is_sparse = sparse.issparse(data.X) or bool(data.text)
    try:
        with hinting_at_dense(is_sparse and "densifier" not in pipeline.named_steps):
            model = NamedModel.trained(pipeline, data, rows, encoder=[*built.encoders.values()])
    except Exception as error:
        if HINT not in getattr(error, "__notes__", ()):
            raise
        raise ValueError(f"{error}\n{HINT}") from error
    model.sources = [digest(file) for file in files if file]
    save(model, path, trusted=trusted, pickle=pickle)
    print(f"Saved {path}, fitted on {data.X[rows].shape[0]} rows and {len(data.label_names)} labels")
    if chosen := getattr(pipeline.named_steps.get("tuned"), "best_params_", None):
        print("Tuning chose", ", ".join(f"{key}={value}" for key, value in chosen.items()))
    if auto := pipeline.named_steps.get("autoclassifier"):
        print(*_account(auto, data.weak_labels is not None), sep="\n")
    params = {
        "dataset": setting.dataset_name,
        "algorithm": setting["choices.algorithm"],
        "data_checksum": data.checksum,
    }
    try:
        print(f"In MLflow: {log_model(output_dir, path, list(data.label_names), params, setting.config)}")
    except Exception as error:  # the file stands without MLflow
        print(f"It was not logged to MLflow: {str(error)[:300]}", file=sys.stderr)
    words = [f"model={path}", "input=FILE", "output=FILE", *[f"trusted={','.join(trusted)}"] * bool(trusted)]
    print(f"Next: {command('predict', absolute('outputs'), *words, *['pickle=true'] * pickle)}")


def _account(auto: Any, is_weak: bool) -> Iterator[str]:
    """What an `AutoClassifier` tried, what it chose, and what to expect of it."""
    yield f"Tried, with the {next(iter(auto.estimate_))} of held-out rows:"
    yield from (f"  {name:<28}{value:.3f}" for name, value in zip(*auto.trials_.values(), strict=True))
    cuts = " to ".join(dict.fromkeys(f"{cut:.2f}" for cut in (min(auto.thresholds_), max(auto.thresholds_))))
    top = ", or else a row's top label" * auto.best_estimator_.at_least_one
    yield f"Chose {auto.best_params_['classifier']}. It predicts labels above the probability {cuts}{top}."
    yield f"Expect on new rows{', against weak labels' * is_weak}, by rows held out from the choice:"
    for name, value in auto.estimate_.items():
        yield f"  {name:<28}{value:.3f}   (by chance {auto.chance_[name]:.3f})"


def _is_model(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
    return False


def _pipeline(built: Any) -> Any:
    from sklearn.pipeline import make_pipeline

    from mltoolkit import AutoClassifier, Preprocessor, Tuned
    from mltoolkit.evaluation._dense import Densifier

    estimator, protocol = built.estimator, built.protocol
    keys = [*getattr(protocol, "_steps", dict)(), *["n_features"] * bool(getattr(protocol, "n_features", 0))]
    if changed := [key for key in keys if key not in ("unknown_as", "dense")]:
        hint = "; set its size as algorithm.n_features" if "n_features" in changed else ""
        raise ValueError(f"protocol.{changed[0]} is for evaluation, and a model is trained without it{hint}")
    if not getattr(protocol, "tunes", True):
        raise ValueError("this protocol chooses nothing from its grid; protocol=tuning does")
    if isinstance(estimator, AutoClassifier):
        estimator.verbose |= not any("algorithm.verbose=" in word for word in built.setting["arguments"])
    judge = getattr(protocol, "classifier", None)
    if getattr(protocol, "grid", None):
        estimator = Tuned(
            estimator,
            protocol.grid,
            metric=protocol.metrics[0],
            budget=protocol.budget,
            split=protocol.inner_split,
            classifier=judge,
            random_state=built.setting["seed"],
        )
    steps = [Preprocessor(built.setting["dataset.scaling"]), estimator, *([] if judge is None else [judge])]
    if getattr(protocol, "dense", False):
        steps.insert(1, Densifier())
    return make_pipeline(*steps)


if __name__ == "__main__":
    run_command(main)
