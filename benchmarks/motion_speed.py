"""Features and SVM against the textbook path, and the memory that `motion detect` needs for a long file.

The textbook path is two numpy statistics and a scikit-learn pipeline's `predict`. The CSI is simulated.

python -m benchmarks.motion_speed
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from wavewarden.feature_service.features import default_features, extract, paper_features
from wavewarden.svm_detector.detector import Detector
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.messages.csi import Window

CHANCE = np.random.default_rng(0)
DETECT = """
import atexit, pathlib, re, sys
from wavewarden.cli.app import main
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
main()
"""


def textbook_features(amplitudes):
    return [amplitudes.mean(), amplitudes.var(axis=0).mean()]


def microseconds(jobs):
    """The best of many short rounds, taken in turn, so that a busy machine slows all alike."""
    best = [np.inf] * len(jobs)
    for _ in range(40):
        for place, job in enumerate(jobs):
            start = time.process_time()
            for _ in range(50):
                job()
            best[place] = min(best[place], (time.process_time() - start) / 50 * 1e6)
    return best


def per_window(packets, antennas, tones):
    def room(noise):
        return CHANCE.normal(20, noise, (packets, antennas, tones)).astype("<f4")

    pipeline = make_pipeline(MinMaxScaler(), SVC(C=0.8, gamma=20))
    pipeline.fit([textbook_features(room(1 + n % 2)) for n in range(200)], np.arange(200) % 2)
    amplitudes, model = room(1), MotionModel()
    offsets, detector = np.linspace(-1, 0, packets, dtype="<f4").tobytes(), Detector(model)
    shape = {"antennas": antennas, "tones": tones, "offsets": offsets, "amplitudes": amplitudes.tobytes()}
    window = Window(link="hall", stream="one", sequence=0, time=0, **shape)
    textbook, ours, whole = microseconds(
        (
            lambda: pipeline.predict([textbook_features(amplitudes)]),
            lambda: (paper_features(amplitudes), model.margin(default_features(amplitudes, 1))),
            lambda: detector.judge(extract(window)),
        )
    )
    print(
        f"{packets} packets x {antennas} x {tones} tones: both feature sets and the SVM cost "
        f"{ours / textbook:.2f} of the textbook's {textbook:.0f} us (target 0.4); "
        f"with checks, message and smoothing, {whole / textbook:.2f}"
    )


def detect(folder, minutes):
    """Peak memory in MB, and seconds."""
    rows = [",".join(map(str, row)) for row in CHANCE.integers(15, 25, (997, 52))]
    with (path := Path(folder, "room.csv")).open("w") as file:
        file.write(",".join(["time", *(f"a{tone}" for tone in range(52))]) + "\n")
        file.writelines(f"{number / 100},{rows[number % 997]}\n" for number in range(minutes * 6000))
    command, start = [sys.executable, "-c", DETECT, "motion", "detect", "--json", path], time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(done.stderr) / 1024, time.perf_counter() - start


if __name__ == "__main__":
    for size in ((100, 1, 52), (50, 1, 52), (100, 3, 30), (128, 1, 242)):
        per_window(*size)
    with tempfile.TemporaryDirectory() as scratch:
        (short, _), (long, seconds) = detect(scratch, 6), detect(scratch, 60)
    print(f"motion detect: an hour in {seconds:.1f} s, with {long / short:.2f} of the memory of six minutes")
