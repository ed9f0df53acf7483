"""Opening the MLflow store: created safely, repaired after a move, and with telemetry off.

MLflow's client cannot change where a store keeps its files, so this module, and no other, does that in SQL.
pyproject.toml bounds MLflow's version for it.
"""

import logging
import os
import sqlite3
import time
import uuid
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import platformdirs
from filelock import FileLock

from mltoolkit.core.files import write_atomically

ARTIFACTS = "mlartifacts"
_LOCATIONS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    # MLflow would retry a server that is down for minutes. The results can be synced later.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


def import_mlflow() -> Any:
    """Import MLflow, which is slow, and reads its settings only once."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    return mlflow


def remote_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def is_own_store(output_dir: Path) -> bool:
    """Whether the runs go to the store in `output_dir`, which `MLFLOW_TRACKING_URI` may name too."""
    database, remote = (output_dir / "mlflow.db").resolve(), remote_uri()
    return remote is None or Path(unquote(remote.removeprefix("sqlite:///"))).resolve() == database


def store_lock(output_dir: Path) -> FileLock:
    return FileLock(output_dir / "mlflow.lock")


def _uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def tracking_uri(output_dir: Path) -> str:
    """The user's `MLFLOW_TRACKING_URI`, else the store in `output_dir`, ready for use."""
    database = output_dir / "mlflow.db"
    if is_own_store(output_dir):
        with store_lock(output_dir):
            if not database.exists():
                _create(database)
            _follow_move(database)
    return remote_uri() or _uri(database)


def connect(output_dir: Path) -> Any:
    """A client of the folder's store or server."""
    mlflow, uri = import_mlflow(), tracking_uri(output_dir)
    try:
        return mlflow.MlflowClient(uri)
    except Exception as error:  # MLflow's own advice, to upgrade the store, fails on a newer one
        if "database schema" not in str(error) and "locate revision" not in str(error):
            raise
        raise OSError(
            f"the store is of another MLflow version than {mlflow.__version__}. "
            "Run `pip install --upgrade mlflow`; if it is still refused, back it up and run "
            f"`mlflow db upgrade {uri if is_own_store(output_dir) else '$MLFLOW_TRACKING_URI'}`"
        ) from error


def _create(database: Path) -> None:
    """A store whose creation is cut off never opens, so it is built under another name.

    MLflow builds one by replaying all its migrations, which takes seconds, so an empty one is cached.
    """
    mlflow, new = import_mlflow(), database.with_name(f".mlflow-new-{uuid.uuid4().hex}.db")
    cached = (
        platformdirs.user_cache_path("mltoolkit", appauthor=False) / f"mlflow-{mlflow.__version__}-empty.zip"
    )
    try:
        with zipfile.ZipFile(cached) as archive:  # for its checksum
            new.write_bytes(archive.read("mlflow.db"))
    except (OSError, KeyError, zipfile.BadZipFile):
        mlflow.MlflowClient(_uri(new)).get_experiment("0")
        with suppress(OSError):  # the next folder is slower, and no more
            cached.parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(cached, "w") as archive:
                archive.write(new, "mlflow.db")
    with closing(sqlite3.connect(new)) as connection, connection:
        default = (database.parent / ARTIFACTS / "0").as_uri()
        connection.execute("UPDATE experiments SET artifact_location = ?", (default,))
    write_atomically(database, new.read_bytes())  # Windows cannot rename a file that MLflow keeps open
    for leftover in database.parent.glob(".mlflow-new-*"):
        with suppress(PermissionError):
            leftover.unlink()


def _follow_move(database: Path) -> None:
    """Artifact locations are absolute, so in a moved folder they would list as empty, without an error."""
    here, query = (database.parent / ARTIFACTS).as_uri(), "SELECT artifact_location FROM experiments"
    try:
        with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
            before = connection.execute(f"{query} WHERE experiment_id = 0").fetchone()[0].removesuffix("/0")
            if before != here and before.endswith(f"/{ARTIFACTS}"):
                for table, column in _LOCATIONS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here)
                    )
    except (sqlite3.DatabaseError, TypeError) as error:
        raise OSError(
            f"cannot open {database} ({error}); experiments.sync rebuild=true makes it anew"
        ) from error


def set_aside(output_dir: Path) -> Path | None:
    """Rename the store, so that a new one is built. It may hold notes that no result file has."""
    database = output_dir / "mlflow.db"
    with store_lock(output_dir):
        if not database.exists():
            return None
        kept = database.with_name(f"mlflow-{time.strftime('%Y%m%d-%H%M%S')}.db")
        if (journal := Path(f"{database}-journal")).exists():
            journal.replace(f"{kept}-journal")
        return database.replace(kept)


def state(output_dir: Path) -> list[Any]:
    """It changes with the folder's store. SQLite's header counts the writes, so no coarse clock hides one."""
    found = []
    for path in sorted(output_dir.glob("mlflow.db*")):
        with path.open("rb") as file:
            found.append([str(path), path.stat().st_mtime_ns, file.read(100).hex()])
    return found
