import logging
import os
import sys
from pathlib import Path

import pytest

# The processes that tests start must run this checkout, whichever copy is installed.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])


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
