"""MLflow as a view of the table: one experiment per sweep, one live run per setting."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from experiments.config.hashing import digest
from experiments.config.schema import Resolved
from experiments.store.table import Results
from experiments.tracking import content
from experiments.tracking.database import ARTIFACTS, import_mlflow, remote_uri, store_lock, tracking_uri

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

    def sync(self, results: Results, names: dict[str, str]) -> None:
        """Make the runs of these settings match their results. `names` are by the setting's id."""
        settings, fingerprints = results.settings, content.fingerprints(results)
        with store_lock(self.output_dir):
            # A run is RUNNING only while this lock is held, so one found now belongs to a killed process.
            for run in list(self._runs(f"attributes.status = 'RUNNING' and tags.`{_SETTING}` != ''")):
                self.client.set_terminated(run.info.run_id, "KILLED")
                self.client.delete_run(run.info.run_id)
            which = f"= '{settings[0].id}'" if len(settings) == 1 else "!= ''"
            live = defaultdict(list)
            for run in self._runs(f"tags.`{_SETTING}` {which}"):
                live[run.data.tags[_SETTING]].append(run)
            for setting in (each for each in settings if results.complete(each) or each.failure):
                runs, fingerprint = live[setting.id], fingerprints[setting.id]
                current = [run for run in runs if run.data.tags.get(_CONTENT) == fingerprint][:1]
                if not current:
                    self._log(results.only([setting]), names[setting.id], fingerprint)
                for run in runs:
                    if run not in current:
                        self.client.delete_run(run.info.run_id)

    def attach(self, folder: Path, name: str) -> None:
        """Experiments hold no files of their own, so a report is a run without params or metrics."""
        with store_lock(self.output_dir):
            earlier = list(self._runs(f"tags.`{_SETTING}` = '{digest(name)}'"))
            run = self.client.create_run(self.experiment, run_name=name[:250], tags={_SETTING: digest(name)})
            self.client.log_artifacts(run.info.run_id, str(folder))
            self.client.set_terminated(run.info.run_id)
            for old in earlier:
                self.client.delete_run(old.info.run_id)

    def log_model(self, path: Path, params: dict[str, str], config: Resolved) -> str:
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
            Path(scratch, "config.yaml").write_text(yaml.safe_dump(asdict(config), sort_keys=False), "utf-8")
            tags = {_SETTING: digest(str(path))}
            run = self.client.create_run(self.experiment, run_name=path.name, tags=tags).info.run_id
            self.client.log_batch(run, params=[self.mlflow.entities.Param(*item) for item in params.items()])
            self.client.log_artifacts(run, scratch)
            self.client.set_terminated(run)
        return f"runs:/{run}/model"

    def _log(self, results: Results, name: str, fingerprint: str) -> None:
        (setting,), entities = results.settings, self.mlflow.entities
        tags = {_SETTING: setting.id, _CONTENT: fingerprint, "data_checksum": setting.data.checksum}
        if setting.failure:
            tags["failure"] = setting.failure[:4000]
        if record := next(iter(results.records[setting.id].values()), None):
            tags |= {"code": record.code} | {f"version.{key}": text for key, text in record.versions.items()}
        run = self.client.create_run(self.experiment, run_name=name[:250], tags=tags).info.run_id
        now, points = int(time.time() * 1000), [] if setting.failure else content.points(results)
        self.client.log_batch(
            run,
            metrics=[
                entities.Metric(content.valid_key(key), value, now, step) for key, value, step in points
            ],
            params=[
                entities.Param(content.valid_key(key), text) for key, text in content.params(setting).items()
            ],
        )
        with tempfile.TemporaryDirectory() as folder:
            for file, text in content.files(results).items():
                Path(folder, file).write_text(text, "utf-8")
            self.client.log_artifacts(run, folder)
        self.client.set_terminated(run, "FAILED" if setting.failure else "FINISHED")
