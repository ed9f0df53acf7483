import gc
import logging
import os
import sys
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

# The processes that tests start must run this checkout, whichever copy is installed.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
gc.set_threshold(20_000)  # as the commands do


def pytest_collection_finish():
    gc.freeze()  # or each full collection goes through all the libraries and tests


@event.listens_for(Engine, "connect")
def _do_not_wait_for_the_disk(connection, _):
    """MLflow commits each call on its own, and no test cuts the power."""
    connection.execute("PRAGMA synchronous = OFF")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets."""
    folder = os.environ.get("MLTOOLKIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data sets: set MLTOOLKIT_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    """--config-dir adds to it, and a later test would import what an earlier one wrote."""
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture(autouse=True)
def _notices_stay_on():
    """A job that a test runs in this process silences them, as a worker does."""
    yield
    logging.getLogger("mltoolkit.datasets").setLevel(logging.NOTSET)
