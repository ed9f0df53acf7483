import pytest


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, and give the path."""

    def _write(content, name="set.arff"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return _write
