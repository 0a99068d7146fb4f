"""The demo tells its whole story, from an installed package and outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.house import wavewarden

ROOT = Path(__file__).parents[2]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def test_the_demo_runs_from_a_wheel(tmp_path):
    pip("wheel", ROOT, "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("*.whl"), "--target", tmp_path / "site")
    # The variable must not lead the demo away from its own broker.
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "WAVEWARDEN_MQTT__PORT": "not a port"}
    done = wavewarden("demo", cwd=tmp_path, env=environment)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert list((tmp_path / "site/wavewarden/simulation").glob("__pycache__/story.*"))

    residents, _, burglary = done.stdout.partition("A burglar climbs in")
    assert "SIMULATED" in residents
    assert residents.count("panel: armed_away") == 2
    assert "DISARMED" in residents
    assert not any(alarm in residents for alarm in ("triggered", "unusual carrier", "a stranger"))

    events, _, incident = burglary.partition("explains what happened")
    assert events.index("TRIGGERED: study") < events.index("siren on") < events.index("unusual carrier")
    assert "walker: a stranger" in events
    assert "[study > hall > kitchen" in incident
    assert "disarmed by ann" in incident
