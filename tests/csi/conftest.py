import pytest

from wavewarden.csi_collector.csi_file import CsiFile


@pytest.fixture
def saved(tmp_path):
    """A recording of these bytes, under a name that says nothing of their format."""

    def save(content):
        (tmp_path / "capture").write_bytes(content)
        return CsiFile(tmp_path / "capture")

    return save
