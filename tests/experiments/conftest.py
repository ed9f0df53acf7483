import pytest

from experiments.tracking.database import tracking_uri
from tests.lab import Lab


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        tracking_uri(folder)
    return folder / "mlflow.db"


@pytest.fixture
def lab(tmp_path, store, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return Lab(tmp_path / "a lab, é (1) %20?", store)


@pytest.fixture
def undrawn(monkeypatch):
    """Reports get empty images and no typeset tables, which take most of their time."""
    monkeypatch.setattr("experiments.reporting.writers.page._images", lambda _: {"pdf": b"", "png": b""})
    monkeypatch.setattr("experiments.reporting.writers.page.typeset", lambda _: {})
