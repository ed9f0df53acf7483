"""Opening the MLflow store: created safely, repaired after a move, and with telemetry off.

MLflow's client cannot change where a store keeps its files, so this module, and no other, does that in SQL.
pyproject.toml bounds MLflow's version for it.
"""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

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
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    # MLflow would retry a server that is down for minutes. The results can be synced later.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


def import_mlflow() -> Any:
    """Import MLflow, which is slow, and reads its settings only once."""
    os.environ.update({name: value for name, value in _ENVIRONMENT.items() if name not in os.environ})
    import mlflow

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
        step = (
            f"the store is of another MLflow version than {mlflow.__version__}. "
            "Run `pip install --upgrade mlflow`; if it is still refused, back it up and run "
            f"`mlflow db upgrade {uri if is_own_store(output_dir) else '$MLFLOW_TRACKING_URI'}`"
        )
        is_version = "database schema" in str(error) or "locate revision" in str(error)
        raise OSError(step if is_version else f"cannot open MLflow's store: {error}") from error


def _create(database: Path) -> None:
    """A store whose creation is cut off never opens, so it is built elsewhere, and then moved."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        import_mlflow().MlflowClient(_uri(new := Path(folder, "mlflow.db")))
        with closing(sqlite3.connect(new)) as connection, connection:  # for `_follow_move` to replace
            connection.execute(f"UPDATE experiments SET artifact_location = 'file:///{ARTIFACTS}/0'")
        write_atomically(database, new.read_bytes())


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
