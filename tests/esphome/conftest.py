import os
import subprocess
from pathlib import Path

import pytest

from wavewarden.setup.wifi_sensor import COMPONENT_FOLDER, ESPHOME_VERSION

CACHES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = CACHES / f"wavewarden-esphome/venv-{ESPHOME_VERSION}/bin"


@pytest.fixture(scope="module")
def esphome(tmp_path_factory):
    """Runs the real ESPHome on a device's YAML, in a folder that is laid out as the manual says."""
    if not (TOOLS.parent / ".complete").exists():
        pytest.skip("run tests/support/install_esphome.sh to install ESPHome")
    folder = tmp_path_factory.mktemp("esphome")
    (folder / COMPONENT_FOLDER).symlink_to(Path(__file__).parents[2] / "esphome/components")
    (folder / "secrets.yaml").write_text("wifi_ssid: home\nwifi_password: made-up-password\n")

    def run(text, *command):
        (folder / "device.yaml").write_text(text)
        path = {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run(
            [TOOLS / "esphome", *command, "device.yaml"],
            cwd=folder,
            env=os.environ | path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    run.builds = folder / ".esphome/build"
    return run
