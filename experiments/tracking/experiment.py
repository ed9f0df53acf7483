"""An output folder's runs in one MLflow experiment: finding, starting, tagging and retiring them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from experiments.tracking import database, tags
from experiments.tracking.owner import owner_ids


@contextmanager
def open_experiment(output_dir: Path, name: str) -> Iterator["Experiment"]:
    """Create or restore it if need be. Meanwhile, no other process logs for this folder."""
    client = database.connect(output_dir)
    with database.store_lock(output_dir):
        found = client.get_experiment_by_name(name) or _create(client, output_dir, name)
        if found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        yield Experiment(
            client, found.experiment_id, owner_ids(output_dir.resolve()), database.is_own_store(output_dir)
        )


def _create(client: Any, output_dir: Path, name: str) -> Any:
    is_served = client.tracking_uri.startswith(("http", "databricks"))
    location = None if is_served else (output_dir / database.ARTIFACTS / digest(name)).as_uri()
    try:
        client.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})
    except database.import_mlflow().MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":  # else another machine was quicker
            raise
    return client.get_experiment_by_name(name)


def is_current(run: Any) -> bool:
    """Logged to its end, and not superseded. One that a user has reopened is RUNNING, but has an end time."""
    return bool(run.info.end_time) and run.info.status != "KILLED" and tags.RETIRED not in run.data.tags


@dataclass
class Experiment:
    client: Any
    id: str
    owner_ids: list[str]
    is_own_store: bool

    def owns(self, run: Any) -> bool:
        """Runs in the folder's own store have no owner, so a copy of that store is the copied folder's."""
        owner = run.data.tags.get(tags.OWNER)
        return owner in self.owner_ids if owner else self.is_own_store

    def search(self, key: str | None = None) -> list[Any]:
        """The undeleted runs of one `tags.SETTING` or of all, whoever logged them, the newest first."""
        condition = f"tags.`{tags.SETTING}` " + (f"= '{key}'" if key else "!= ''")
        runs = list(page := self.client.search_runs([self.id], condition))
        while page.token:
            runs += (page := self.client.search_runs([self.id], condition, page_token=page.token))
        return sorted(runs, key=lambda run: -int(run.data.tags.get(tags.LOGGED_AT, run.info.start_time)))

    def start(self, name: str, command: str, ours: tags.Tags, start_time: int | None = None) -> Any:
        marks = {
            "mlflow.source.name": f"experiments.{command}",
            "mlflow.source.type": "LOCAL",
            tags.OUR_NAME: name[: tags.MAX_NAME],
            tags.OUR_TAGS: " ".join(map(digest, ours.items())),
            tags.LOGGED_AT: str(time.time_ns() // 10**6),
        } | ({} if self.is_own_store else {tags.OWNER: self.owner_ids[0]})
        return self.client.create_run(self.id, start_time, ours | marks, marks[tags.OUR_NAME])

    def end(self, run: Any, status: str = "FINISHED", end_time: int | None = None) -> Any:
        """Return the run as it is stored."""
        self.client.set_terminated(run.info.run_id, status, end_time)
        return self.client.get_run(run.info.run_id)

    def write(self, run: Any, new: tags.Tags, params: dict[str, str] | None = None) -> None:
        """Set the tags that differ and the params that are missing, in the store and in `run`."""
        entities = database.import_mlflow().entities
        new = {key: text for key, text in new.items() if run.data.tags.get(key) != text}
        params = {key: text for key, text in (params or {}).items() if key not in run.data.params}
        if new or params:
            self.client.log_batch(
                run.info.run_id,
                params=[entities.Param(*item) for item in params.items()],
                tags=[entities.RunTag(*item) for item in new.items()],
            )
            run.data.tags.update(new)
            run.data.params.update(params)

    def retire_superseded(self, runs: list[Any]) -> dict[str, Any]:
        """Of this folder's `runs`, the newest first, keep one for each subject, and return those by it.

        The others hand on what users wrote, and get a tag. Only the folder's own store also deletes them.
        """
        mine = list(filter(self.owns, runs))
        current = {_subject(run): run for run in reversed(mine) if is_current(run)}
        for run in (run for run in mine if run is not current.get(_subject(run))):
            successor, annotations = current.get(_subject(run)), tags.annotations(run)
            if not run.info.end_time:  # we log only under the lock, so nobody is at work on it
                self.end(run, "KILLED")
            if annotations and run.data.tags.get(tags.RETIRED) != digest(annotations):
                if successor is None:
                    continue  # it waits for one
                self.write(successor, tags.handed_on(run, successor))
            self.write(run, {tags.RETIRED: digest(annotations)})
            if self.is_own_store:
                self.client.delete_run(run.info.run_id)
        return current


def _subject(run: Any) -> str:
    """Nothing supersedes a model, as its URI must go on working."""
    is_model = tags.CONTENT not in run.data.tags and run.data.params
    return run.info.run_id if is_model else run.data.tags[tags.SETTING]
