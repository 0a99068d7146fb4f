"""Times raw packets to verdicts for motion_speed.py, with whichever release PYTHONPATH names.

It reads a file's name from each line of its input, and answers with CPU seconds by stage.
"""

import json
import pickle
import sys
import time
from pathlib import Path

from wavewarden.csi_collector.formats import ruview
from wavewarden.csi_collector.windower import Windower
from wavewarden.feature_service.features import extract
from wavewarden.svm_detector.detector import Detector
from wavewarden.svm_detector.model import MotionModel

if sys.argv[1] == "earlier":
    from wavewarden.csi_collector.recording import Recording as CsiFile

    def windows_of(datagrams):
        add = Windower("hall").add
        return [it for when, datagram in datagrams if (it := add(ruview.parse(datagram, when)))]
else:
    from wavewarden.csi_collector.csi_file import CsiFile
    from wavewarden.csi_collector.sender_check import CheckedWindower

    def windows_of(datagrams):
        add = CheckedWindower("hall").add
        return [it for when, datagram in datagrams if (it := add(ruview.parse(datagram, when, "")))]


for line in sys.stdin:
    path = Path(line.strip())
    datagrams = pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else None
    began = time.process_time()
    windows = windows_of(datagrams) if datagrams else list(CsiFile(path).windows())
    cut = time.process_time()
    features = [extract(window) for window in windows]
    measured = time.process_time()
    verdicts = list(map(Detector(MotionModel()).judge, features))
    assert verdicts[-1].motion
    print(json.dumps([cut - began, measured - cut, time.process_time() - measured]), flush=True)
