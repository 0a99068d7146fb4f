import pytest

from wavewarden.csi_collector.recording import Recording


@pytest.fixture
def saved(tmp_path):
    """A recording of these bytes, under a name that says nothing of their format."""

    def save(content):
        (tmp_path / "capture").write_bytes(content)
        return Recording(tmp_path / "capture")

    return save
