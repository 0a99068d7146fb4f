"""What `motion evaluate` does not measure: delays, lasting motion, sensitivity, and slower links.

Every figure is from a model trained without the source. FOLDER holds recordings.csv and splices.csv.

python -m benchmarks.motion_accuracy FOLDER
"""

import csv
import sys
from pathlib import Path
from statistics import fmean, median

import numpy as np

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.windower import Windower
from wavewarden.feature_service.features import extract
from wavewarden.offline.motion.corpus import LabelledSegment, read_takes
from wavewarden.offline.motion.detect import detect
from wavewarden.offline.motion.evaluate import MotionResult
from wavewarden.offline.motion.learn import draw, examples_of
from wavewarden.offline.motion.manifest import read_manifest
from wavewarden.svm_detector.learning import train

FAST_SOURCES = ("espectre", "pulse")


def delays(folder, models):
    onsets, releases = [], []
    for splice in csv.DictReader((folder / "splices.csv").read_text().splitlines()):
        windows = CsiFile(folder / splice["file"]).windows()
        rows = list(detect(map(extract, windows), models[splice["source"]]))
        for found, column, wanted in ((onsets, "starts", True), (releases, "stops", False)):
            since = float(splice[column])
            times = (row.time for row in rows if row.time > since and row.verdict.motion is wanted)
            found.append(next(times, np.inf) - since)
    print(
        f"median onset {median(onsets):.2f} s (slowest {max(onsets):.2f}), release {median(releases):.2f} s"
    )


def lasting(takes, models):
    def lasts(take, seconds):
        result = MotionResult()
        result.add(models[take.stretch.source], [take])
        tally = result.sources[take.stretch.source]
        flags = [flag for flag, _ in tally.quiet + tally.moving][:seconds]
        return np.convolve(flags, np.ones(10)).max() >= 5

    quiet = [lasts(take, None) for take in takes if not take.stretch.moving]
    walks = [lasts(take, 30) for take in takes if take.stretch.moving and take.end - take.stretch.start >= 30]
    print(f"motion for 5 s out of 10: {sum(quiet)} of {len(quiet)} quiet stretches", end="; ")
    print(f"within 30 s, {sum(walks)} of {len(walks)} long walks")


def errors(name, takes, models, sensitivity=0):
    result = MotionResult()
    for take in takes:
        result.add(models[take.stretch.source], [take], sensitivity)
    print("{}: false {:.1f} %, missed {:.1f} %, {:.0f} false events an hour".format(name, *result.figures))


def retimed(take, rate=1000, slowed=1):
    """The take with packets left out, or played at another speed."""
    windower, due, timeline = Windower("link"), 0, []
    for packet in CsiFile(take.stretch.file).packets():
        packet.time *= slowed
        if packet.time >= due:
            due = (packet.time * rate // 1 + 1) / rate
            timeline += [extract(window)] if (window := windower.add(packet)) else []
    start, end = max(take.stretch.start * slowed, 5), take.stretch.end * slowed  # a slow link starts late
    return LabelledSegment(take.stretch._replace(start=start, end=end), timeline)


def main(folder):
    takes = read_takes(read_manifest(folder / "recordings.csv"), note=lambda _: None)
    samples = draw(takes, "default")
    models = {
        source: train(examples_of([sample for sample in samples if sample.source != source]))
        for source in {sample.source for sample in samples}
    }
    delays(folder, models)
    lasting(takes, models)
    for sensitivity in (-3, -1, 0, 1, 3):
        errors(f"sensitivity {sensitivity}", takes, models, sensitivity)
    fast = [take for take in takes if take.stretch.source in FAST_SOURCES]
    print(f"{' and '.join(FAST_SOURCES)}, about {fmean(take.clips[0].rate for take in fast):.0f} packets/s:")
    for rate in (1000, 50, 25, 10, 6):
        errors(f"  at most {rate} packets/s", [retimed(take, rate) for take in fast], models)
    for slowed in (3, 0.5):
        errors(
            f"  played in {slowed} times the time", [retimed(take, slowed=slowed) for take in fast], models
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
