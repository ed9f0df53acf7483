"""MLflow as a view of the result files: one experiment per sweep, one live run per setting."""

import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from experiments._files import digest
from experiments._manifest import Entry
from experiments._store import ARTIFACTS, import_mlflow, remote_uri, store_lock, tracking_uri
from experiments._summary import Summary, algorithm_labels, dataset_labels

_SETTING, _CONTENT = "mltoolkit.setting", "mltoolkit.content"


class Tracker:
    def __init__(self, output_dir: Path, sweep: str) -> None:
        self.output_dir, self.mlflow = output_dir, import_mlflow()
        self.uri = tracking_uri(output_dir)
        self.client = self.mlflow.MlflowClient(self.uri)
        with store_lock(output_dir):
            self.experiment = self._experiment(sweep)

    def _experiment(self, name: str) -> str:
        found = self.client.get_experiment_by_name(name)
        if found is None:
            served = (remote_uri() or "").startswith(("http", "databricks"))
            location = None if served else (self.output_dir / ARTIFACTS / digest(name)).as_uri()
            tags = {"mlflow.experimentKind": "custom_model_development"}
            try:
                return self.client.create_experiment(name, location, tags)
            except self.mlflow.MlflowException:  # another machine was quicker, or the server refuses
                found = self.client.get_experiment_by_name(name)
                if found is None:
                    raise
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        return found.experiment_id

    def _runs(self, condition: str) -> Iterator[Any]:
        token = None
        while True:
            page = self.client.search_runs([self.experiment], condition, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def sync(self, summaries: list[Summary], sweep: list[Entry]) -> None:
        """Make the runs of these settings match their files. `sweep` is all settings, for naming the runs."""
        datasets, algorithms = dataset_labels(sweep), algorithm_labels(sweep)
        with store_lock(self.output_dir):
            # A run is RUNNING only while this lock is held, so one found now belongs to a killed process.
            for run in list(self._runs(f"attributes.status = 'RUNNING' and tags.`{_SETTING}` != ''")):
                self.client.set_terminated(run.info.run_id, "KILLED")
                self.client.delete_run(run.info.run_id)
            which = f"= '{summaries[0].entry.id}'" if len(summaries) == 1 else "!= ''"
            live = list(self._runs(f"tags.`{_SETTING}` {which}"))
            for summary in summaries:
                key = summary.entry.id
                runs = [run for run in live if run.data.tags[_SETTING] == key]
                if summary.complete or summary.entry.failure:
                    self._replace(runs, summary, f"{algorithms[key]} on {datasets[key]}")

    def attach(self, folder: Path, name: str) -> None:
        """Experiments hold no files of their own, so a report is a run without params or metrics."""
        with store_lock(self.output_dir):
            earlier = list(self._runs(f"tags.`{_SETTING}` = '{digest(name)}'"))
            run = self.client.create_run(self.experiment, run_name=name[:250], tags={_SETTING: digest(name)})
            self.client.log_artifacts(run.info.run_id, str(folder))
            self.client.set_terminated(run.info.run_id)
            for old in earlier:
                self.client.delete_run(old.info.run_id)

    def log_model(self, path: Path, params: dict[str, str], config: dict[str, Any]) -> str:
        """Log a model file in MLflow's pyfunc form, without a pickle, and return its URI."""
        with tempfile.TemporaryDirectory() as scratch, store_lock(self.output_dir):
            folder = Path(scratch, "model")
            # No requirement names the toolkit: an installer would look for it in the public index.
            options = {
                "loader_module": "mltoolkit.models.serving",
                "data_path": str(path),
                "pip_requirements": [],
            }
            self.mlflow.pyfunc.save_model(str(folder), **options)
            Path(scratch, "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")
            tags = {_SETTING: digest(str(path))}
            run = self.client.create_run(self.experiment, run_name=path.name, tags=tags).info.run_id
            self.client.log_batch(run, params=[self.mlflow.entities.Param(*item) for item in params.items()])
            self.client.log_artifacts(run, scratch)
            self.client.set_terminated(run)
        return f"runs:/{run}/model"

    def _replace(self, runs: list[Any], summary: Summary, name: str) -> None:
        entry = summary.entry
        stamps = [record["created"] for record in summary.records]
        content = digest([stamps, summary.values, entry.failure])
        current = [run for run in runs if run.data.tags.get(_CONTENT) == content][:1]
        if not current:
            self._log(summary, name, content)
        for run in runs:
            if run not in current:
                self.client.delete_run(run.info.run_id)

    def _log(self, summary: Summary, name: str, content: str) -> None:
        entry, entities = summary.entry, self.mlflow.entities
        tags = {_SETTING: entry.id, _CONTENT: content, "data_checksum": entry.data["checksum"]}
        if entry.failure:
            tags["failure"] = entry.failure[:4000]
        for record in summary.records[:1]:
            tags |= {"code": record["code"]} | {f"version.{k}": v for k, v in record["versions"].items()}
        run = self.client.create_run(self.experiment, run_name=name[:250], tags=tags).info.run_id
        params = {"dataset": entry.dataset, "algorithm": entry.algorithm, "splits": len(entry.results)}
        params |= entry.params()
        now = int(time.time() * 1000)
        points = [] if entry.failure else _points(summary)
        self.client.log_batch(
            run,
            metrics=[entities.Metric(_key(key), value, now, step) for key, value, step in points],
            params=[entities.Param(_key(key), str(value)[:6000]) for key, value in params.items()],
        )
        with tempfile.TemporaryDirectory() as folder:
            for file, text in _artifacts(summary).items():
                Path(folder, file).write_text(text, "utf-8")
            self.client.log_artifacts(run, folder)
        self.client.set_terminated(run, "FAILED" if entry.failure else "FINISHED")


def _key(name: str) -> str:
    """One bad key would lose the whole batch."""
    return re.sub(r"[^\w\-. /]|(?<=/)/", "_", name)[:250]


def _points(summary: Summary) -> Iterator[tuple[str, float, int]]:
    for name, values in summary.values.items():
        yield name, summary.mean(name), 0
        yield f"{name}_std", summary.std(name), 0
        yield from ((f"split/{name}", value, split) for split, value in enumerate(values))
    yield from ((f"left_out/{name}", count, 0) for name, count in summary.left_out.items() if count)
    for name, curve in summary.curves().items():
        yield from ((name, value, step) for step, value in curve.items())
    betas = [beta for record in summary.records for beta in record["details"].get("betas", [])]
    chosen = Counter(beta for beta in betas if not np.isnan(beta))
    yield from ((f"beta_share/{beta}", count / chosen.total(), 0) for beta, count in chosen.items())


def _artifacts(summary: Summary) -> dict[str, str]:
    entry = summary.entry
    splits = [record["details"] for record in summary.records]
    details = {"label_names": entry.data["label_names"], "results": entry.results, "splits": splits}
    files = {
        "config.yaml": yaml.safe_dump(entry.config, sort_keys=False, allow_unicode=True),
        "details.json": json.dumps(_without_nan(details), ensure_ascii=False),
    }
    for number, split in enumerate(splits):
        if "ranked_features" in split:
            files[f"ranked_features_{number}.txt"] = "\n".join(split["ranked_features"]) + "\n"
    return files


def _without_nan(value: Any) -> Any:
    """Strict JSON, which the UI's viewer needs, has null in place of NaN and infinity."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)
