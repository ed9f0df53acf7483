"""Opening the MLflow store: created safely, repaired after a move, and with telemetry off.

MLflow's client cannot change where a store keeps its files, so this module, and no other, does that in SQL.
pyproject.toml bounds MLflow's version for it.
"""

import logging
import os
import shutil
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

ARTIFACTS = "mlartifacts"

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    # MLflow would retry a server that is down for minutes. The results can be synced later.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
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
    if (remote := remote_uri()) is None:
        return True
    return Path(unquote(remote.removeprefix("sqlite:///"))).resolve() == (output_dir / "mlflow.db").resolve()


def store_lock(output_dir: Path) -> FileLock:
    return FileLock(output_dir / "mlflow.lock")


def _uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def tracking_uri(output_dir: Path) -> str:
    """The user's `MLFLOW_TRACKING_URI`, else the store in `output_dir`, ready for use."""
    if remote := remote_uri():
        return remote
    database = output_dir / "mlflow.db"
    with store_lock(output_dir):
        if not database.exists():
            _create(database)
        _follow_move(database)
    return _uri(database)


def _create(database: Path) -> None:
    """A store whose creation is cut off never opens, so it is built under another name.

    MLflow builds one by replaying all its migrations, which takes seconds, so an empty one is cached.
    """
    temporary = database.with_name(f".mlflow-new-{uuid.uuid4().hex}.db")
    name = f"mlflow-{import_mlflow().__version__}-empty.zip"
    cached = platformdirs.user_cache_path("mltoolkit", appauthor=False) / name
    try:
        with zipfile.ZipFile(cached) as archive:  # for its checksum
            temporary.write_bytes(archive.read("mlflow.db"))
    except (OSError, KeyError, zipfile.BadZipFile):
        import_mlflow().MlflowClient(_uri(temporary)).get_experiment("0")
        _keep(temporary, cached)
    with closing(sqlite3.connect(temporary)) as connection, connection:
        default = (database.parent / ARTIFACTS / "0").as_uri()
        connection.execute("UPDATE experiments SET artifact_location = ?", (default,))
    # MLflow keeps the file open, and on Windows an open file cannot be renamed.
    Path(shutil.copy(temporary, temporary.with_suffix(".copy"))).replace(database)
    for leftover in database.parent.glob(".mlflow-new-*"):
        with suppress(PermissionError):
            leftover.unlink()


def _keep(store: Path, cached: Path) -> None:
    with suppress(OSError):  # the next folder is slower, and no more
        cached.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(cached, "w") as archive:
            archive.write(store, "mlflow.db")


def _follow_move(database: Path) -> None:
    """Artifact locations are absolute, so in a moved folder they would list as empty, without an error."""
    here = (database.parent / ARTIFACTS).as_uri()
    try:
        with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
            row = connection.execute(
                "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
            ).fetchone()
            before = row[0].removesuffix("/0")
            if before == here or not before.endswith(f"/{ARTIFACTS}"):
                return
            for table, column in [
                ("experiments", "artifact_location"),
                ("runs", "artifact_uri"),
                ("logged_models", "artifact_location"),
            ]:
                connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (before, here))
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
