"""An output folder's runs in one MLflow experiment: finding, starting, tagging and retiring them."""

import json
import os
import platform
import time
import uuid
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from experiments.tracking import database, tags
from mltoolkit.core.files import write_atomically

_OWNER_FILE = "mlflow-owner.json"
_KIND = {"mlflow.experimentKind": "custom_model_development"}  # else the UI takes it for GenAI


def is_current(run: Any) -> bool:
    """Logged to its end, and not superseded. One that a user has reopened is RUNNING, but has an end time."""
    return bool(run.info.end_time) and run.info.status != "KILLED" and tags.RETIRED not in run.data.tags


class Experiment:
    """It is created or restored if need be. Hold its `lock` while logging."""

    def __init__(self, output_dir: Path, name: str) -> None:
        self.client, self.lock = database.connect(output_dir), database.store_lock(output_dir)
        self.entities = database.import_mlflow().entities
        self.is_own_store = database.is_own_store(output_dir)
        is_served = self.client.tracking_uri.startswith(("http", "databricks"))
        location = None if is_served else (output_dir / database.ARTIFACTS / digest(name)).as_uri()
        with self.lock:
            self._owner_ids = _owner_ids(output_dir.resolve())
            found = self.client.get_experiment_by_name(name)
            self.id = found.experiment_id if found else self.client.create_experiment(name, location, _KIND)
            if found and found.lifecycle_stage == "deleted":
                self.client.restore_experiment(self.id)

    def owns(self, run: Any) -> bool:
        """Runs in the folder's own store have no owner, so a copy of that store is the copied folder's."""
        owner = run.data.tags.get(tags.OWNER)
        return owner in self._owner_ids if owner else self.is_own_store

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
        } | ({} if self.is_own_store else {tags.OWNER: self._owner_ids[0]})
        return self.client.create_run(self.id, start_time, ours | marks, marks[tags.OUR_NAME])

    def end(self, run: Any, status: str = "FINISHED", end_time: int | None = None) -> Any:
        """Return the run as it is stored."""
        self.client.set_terminated(run.info.run_id, status, end_time)
        return self.client.get_run(run.info.run_id)

    def write(self, run: Any, new: tags.Tags, params: dict[str, str] | None = None) -> None:
        """Set the tags that differ and the params that are missing, in the store and in `run`."""
        new = {key: text for key, text in new.items() if run.data.tags.get(key) != text}
        params = {key: text for key, text in (params or {}).items() if key not in run.data.params}
        if new or params:
            self.client.log_batch(
                run.info.run_id,
                params=[self.entities.Param(*item) for item in params.items()],
                tags=[self.entities.RunTag(*item) for item in new.items()],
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


def _owner_ids(folder: Path) -> list[str]:
    """The folder's id, then those that earlier releases gave it. A move keeps them; a copy gets a new one."""
    account = digest([platform.node(), os.path.expanduser("~")])  # noqa: PTH111  (Path.home may raise)
    stored, here = _owner(folder), {"path": str(folder), "inode": folder.stat().st_ino, "account": account}
    was = Path(stored.get("path", folder))
    has_original = _owner(was).get("id", "") == stored.get("id") and not folder.samefile(was)
    is_same = not has_original and any(stored.get(key) == here[key] for key in ("inode", "account"))
    owner: dict[str, Any] = (stored if is_same else {"id": uuid.uuid4().hex, "former": {}}) | here
    if owner != stored:
        write_atomically(folder / _OWNER_FILE, json.dumps(owner).encode())
    return [owner["id"], *owner["former"]]


def _owner(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / _OWNER_FILE).read_bytes())
    except (OSError, ValueError):
        return {}
