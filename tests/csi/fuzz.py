"""Fuzz one parser: pip install atheris; python -m tests.csi.fuzz TARGET -max_total_time=60"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wavewarden"]):
    from tests.csi.targets import TARGETS

warnings.simplefilter("error", RuntimeWarning)
target, seeds = TARGETS[sys.argv[1]]
corpus = Path(tempfile.mkdtemp())
for number, seed in enumerate(seeds):
    (corpus / str(number)).write_bytes(seed)
atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], target)
atheris.Fuzz()
