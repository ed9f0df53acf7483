"""Reports and models. An experiment holds no files of its own, so each gets a run."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import yaml

from experiments.config.hashing import digest
from experiments.tracking import database, tags, views
from experiments.tracking.experiment import Experiment
from mltoolkit.core.files import own_files


def attach_report(output_dir: Path, sweep: str, folder: Path, name: str) -> None:
    """It supersedes the report of the same `name`."""
    with (experiment := Experiment(output_dir, sweep)).lock:
        earlier = experiment.search(digest(name))
        pointer = tags.described(
            {}, "To read the report, open the tab **Artifacts** and choose `index.html`."
        )
        run = experiment.start(name, "report", {tags.SETTING: digest(name), tags.REPORT: "true"} | pointer)
        for path in own_files(folder):  # what the user keeps there is not for a shared server
            inside = "/".join(path.parent.relative_to(folder).parts)
            experiment.client.log_artifact(run.info.run_id, str(path), inside or None)
        experiment.retire_superseded([experiment.end(run), *earlier])
        views.save_reports(experiment)


def save_pyfunc(folder: Path, path: Path, labels: list[str]) -> None:
    """Wrap a model file in MLflow's pyfunc form, which adds no pickle."""
    mlflow = database.import_mlflow()
    # The model checks its input itself: MLflow's input schemas refuse matrices or drop column names.
    signature = mlflow.models.ModelSignature(
        outputs=mlflow.types.Schema([mlflow.types.ColSpec("double", label) for label in labels]),
        params=mlflow.types.ParamSchema([mlflow.types.ParamSpec("output", "string", "scores")]),
    )
    with warnings.catch_warnings():  # an example would put a row of the user's data on the server
        warnings.filterwarnings("ignore", ".*input example was not provided")
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module="mltoolkit.models.serving",
            data_path=str(path),
            pip_requirements=[],  # an installer would look for the toolkit's name in the public index
            signature=signature,
        )


def log_model(
    output_dir: Path, path: Path, labels: list[str], params: dict[str, str], config: dict[str, Any]
) -> str:
    """Log a model file, and return its URI."""
    experiment = Experiment(output_dir, config["experiment"] or "models")
    with tempfile.TemporaryDirectory() as scratch, experiment.lock:
        save_pyfunc(Path(scratch, "model"), path, labels)
        Path(scratch, "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")
        run = experiment.start(path.name, "train", {tags.SETTING: digest(str(path))})
        experiment.write(run, tags.from_config(config, {}), params)
        experiment.client.log_artifacts(run.info.run_id, scratch)
        experiment.end(run)
    return f"runs:/{run.info.run_id}/model"
