"""MLflow as a view of the table: one experiment per sweep, one live run per setting and output folder."""

import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Container
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from experiments.config.hashing import digest
from experiments.config.schema import Resolved
from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from experiments.tracking import arranging, content, runs, showing, views
from experiments.tracking.annotating import annotate, pending
from experiments.tracking.database import ARTIFACTS, import_mlflow, remote_uri, store_lock, tracking_uri
from experiments.tracking.owner import LOGGED, Owner
from experiments.tracking.runs import CONTENT, SETTING
from mltoolkit.core.files import own_files


class Tracker:
    def __init__(self, output_dir: Path, sweep: str) -> None:
        self.output_dir, self.mlflow = output_dir, import_mlflow()
        self.uri = tracking_uri(output_dir)
        self.client = self.mlflow.MlflowClient(self.uri)
        with store_lock(output_dir):
            self.owner = Owner(output_dir)
            found = self._experiment(sweep)
            self.experiment, deleted = found.experiment_id, found.lifecycle_stage == "deleted"
            if deleted:
                self.client.restore_experiment(self.experiment)
            runs.tidy(self.client, self.experiment, self.owner, restored=deleted)

    def _experiment(self, name: str) -> Any:
        found = self.client.get_experiment_by_name(name)
        if found is None:
            served = (remote_uri() or "").startswith(("http", "databricks"))
            location = None if served else (self.output_dir / ARTIFACTS / digest(name)).as_uri()
            tags = {"mlflow.experimentKind": "custom_model_development"}
            try:
                return self.client.get_experiment(self.client.create_experiment(name, location, tags))
            except self.mlflow.MlflowException:  # another machine was quicker, or the server refuses
                found = self.client.get_experiment_by_name(name)
                if found is None:
                    raise
        return found

    def _start(self, name: str, tags: dict[str, str], start: int | None = None) -> str:
        tags = tags | self.owner.tags | {runs.NAME: name[:250], LOGGED: str(_now())}
        return self.client.create_run(self.experiment, start, tags, name[:250]).info.run_id

    def sync(self, results: Results, names: dict[str, str]) -> None:
        """Make this folder's runs of these settings match their results. `names` are by the setting's id."""
        settings, fingerprints = results.settings, content.fingerprints(results)
        with store_lock(self.output_dir):
            live = defaultdict(list)
            for run in runs.search(
                self.client, self.experiment, settings[0].id if len(settings) == 1 else None
            ):
                live[run.data.tags[SETTING]].append(run)
            for setting in (each for each in settings if results.complete(each) or each.failure):
                mine, fingerprint = list(filter(self.owner.owns, live[setting.id])), fingerprints[setting.id]
                # Another's run with our fingerprint shows these very files: a copy doubles nothing.
                others = [run for run in live[setting.id] if not pending(setting.config, run.data.tags)]
                shown = [
                    run
                    for run in mine or others
                    if runs.is_whole(run) and run.data.tags.get(CONTENT) == fingerprint
                ]
                if not shown:
                    current = self._log(results.only([setting]), names[setting.id], fingerprint)
                elif mine:
                    current = shown[0].info.run_id
                    if showing.SHOWN not in shown[0].data.tags:
                        self._upgrade(shown[0], results.only([setting]))
                    self._describe(shown[0], setting)
                else:
                    continue
                superseded = [run for run in mine if run.info.run_id != current]
                if superseded or pending(setting.config, shown[0].data.tags if shown else {}):
                    runs.retire(self.client, superseded, current)
                    annotate(self.client, current, setting.config)
                    self._describe(self.client.get_run(current), setting)

    def arrange(self, settings: list[StoredSetting]) -> None:
        """Fit the names and the views to all the sweep's `settings`. It reads every run: call it seldom."""
        with store_lock(self.output_dir):
            arranging.arrange(self.client, self.experiment, self.owner, settings)

    def attach(self, folder: Path, name: str) -> None:
        """Experiments hold no files of their own, so a report is a run without params or metrics."""
        with store_lock(self.output_dir):
            earlier = list(filter(self.owner.owns, runs.search(self.client, self.experiment, digest(name))))
            run = self._start(name, {SETTING: digest(name), runs.REPORT: "true"} | showing.source("report"))
            for path in own_files(folder):  # what the user keeps there is not for a shared server
                self.client.log_artifact(
                    run, str(path), "/".join(path.parent.relative_to(folder).parts) or None
                )
            self.client.set_terminated(run)
            runs.retire(self.client, earlier, run)
            views.save_reports(self.client, self.experiment)

    def log_model(self, path: Path, labels: list[str], params: dict[str, str], config: Resolved) -> str:
        """Log a model file in MLflow's pyfunc form, without a pickle, and return its URI."""
        with tempfile.TemporaryDirectory() as scratch, store_lock(self.output_dir):
            folder = Path(scratch, "model")
            # No requirement names the toolkit: an installer would look for it in the public index.
            options = {
                "loader_module": "mltoolkit.models.serving",
                "data_path": str(path),
                "pip_requirements": [],
                "signature": self._signature(labels),
            }
            with warnings.catch_warnings():  # an example would put a row of the user's data on the server
                warnings.filterwarnings("ignore", ".*input example was not provided")
                self.mlflow.pyfunc.save_model(str(folder), **options)
            Path(scratch, "config.yaml").write_text(yaml.safe_dump(asdict(config), sort_keys=False), "utf-8")
            run = self._start(path.name, {SETTING: digest(str(path))} | showing.source("train"))
            self.client.log_batch(run, params=[self.mlflow.entities.Param(*item) for item in params.items()])
            self.client.log_artifacts(run, scratch)
            annotate(self.client, run, config)
            self.client.set_terminated(run)
        return f"runs:/{run}/model"

    def _signature(self, labels: list[str]) -> Any:
        """The model checks its input itself: MLflow's input schemas refuse matrices or drop column names."""
        from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

        return self.mlflow.models.ModelSignature(
            outputs=Schema([ColSpec("double", name) for name in labels]),
            params=ParamSchema([ParamSpec("output", "string", "scores")]),
        )

    def _log(self, results: Results, name: str, fingerprint: str) -> str:
        (setting,), records = results.settings, [*results.records[results.settings[0].id].values()]
        tags = {SETTING: setting.id, CONTENT: fingerprint, "data_checksum": setting.data.checksum}
        tags |= runs.described({}, showing.description(setting))
        if setting.failure:
            tags["failure"] = setting.failure[:4000]
        if records:
            versions = records[0].versions
            tags |= {"code": records[0].code} | {f"version.{key}": text for key, text in versions.items()}
        start, duration = showing.times(records) if records else (_now(), 0)
        run = self._start(name, tags, start)
        self._fill(run, results)
        with tempfile.TemporaryDirectory() as folder:
            for file, text in content.files(results).items():
                Path(folder, file).write_text(text, "utf-8")
            self.client.log_artifacts(run, folder)
        self.client.set_terminated(run, "FAILED" if setting.failure else "FINISHED", start + duration)
        return run

    def _fill(self, run: str, results: Results, present: Container[str] = ()) -> None:
        """Log the data set, and the metrics and params whose keys are not `present`."""
        (setting,), entities, now = results.settings, self.mlflow.entities, _now()
        points, params = [] if setting.failure else list(content.points(results)), content.params(setting)
        metric_keys, param_keys = content.valid_keys(each.key for each in points), content.valid_keys(params)
        metrics = [entities.Metric(metric_keys[key], value, now, step) for key, value, step in points]
        self.client.log_inputs(run, [showing.dataset(entities, setting)])
        self.client.log_batch(
            run,
            metrics=[each for each in metrics if each.key not in present],
            params=[
                entities.Param(key, params[name]) for name, key in param_keys.items() if key not in present
            ],
            tags=[entities.RunTag(*item) for item in showing.tags(results).items()],
        )

    def _upgrade(self, run: Any, results: Results) -> None:
        """Give the run of an earlier release what it lacks."""
        if records := [*results.records[results.settings[0].id].values()]:
            end = run.info.start_time + showing.times(records)[1]
            self.client.set_terminated(run.info.run_id, run.info.status, end)
        self._fill(run.info.run_id, results, {*run.data.metrics, *run.data.params})

    def _describe(self, run: Any, setting: StoredSetting) -> None:
        if tags := runs.described(run.data.tags, showing.description(setting)):
            self.client.log_batch(
                run.info.run_id, tags=[self.mlflow.entities.RunTag(*t) for t in tags.items()]
            )


def _now() -> int:
    return int(time.time() * 1000)
