"""The earlier release, to run beside the present one. It comes from git, so run in a clone."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
EARLIER = "7f7294b"
_PARTS = ("services", "schemas")


def unpack_earlier(folder):
    archive = subprocess.check_output(["git", "archive", EARLIER, *_PARTS], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def environment(tree):
    """For a process that imports the release in this folder."""
    paths = os.pathsep.join(str(tree / part) for part in _PARTS)
    return os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
