"""What `motion evaluate` does not measure: delays, sensitivity, and slower links.

Every figure is from a model trained without the source. FOLDER holds recordings.csv and splices.csv.

python -m benchmarks.motion_accuracy FOLDER
"""

import csv
import sys
from pathlib import Path
from statistics import fmean, median

import numpy as np

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.csi_collector.window_shape import HOP_SECONDS
from wavewarden.csi_collector.windower import Windower
from wavewarden.feature_service.features import extract
from wavewarden.offline.motion.corpus import LabelledSegment, read_segments
from wavewarden.offline.motion.detect import detect
from wavewarden.offline.motion.evaluate import MotionResult
from wavewarden.offline.motion.learn import draw, examples_of
from wavewarden.svm_detector.learning import train

FAST_SOURCES = ("espectre", "pulse")


def delays(folder, models):
    """As recorded, each splice falls just after a window. Starting later moves it through the hop."""
    onsets, releases = [], []
    splices = list(csv.DictReader((folder / "splices.csv").read_text().splitlines()))
    for skipped in np.arange(4) * HOP_SECONDS / 4:
        for splice in splices:
            add, packets = Windower("link").add, CsiFile(folder / splice["file"]).packets()
            windows = (window for it in packets if it.time >= skipped and (window := add(it)))
            rows = list(detect(map(extract, windows), models[splice["source"]]))
            for found, column, wanted in ((onsets, "starts", True), (releases, "stops", False)):
                since = float(splice[column])
                times = (row.time for row in rows if row.time > since and row.verdict.motion is wanted)
                found.append(next(times, np.inf) - since)
    for name, count in (("as recorded", len(splices)), ("at four places in the hop", len(onsets))):
        print(
            f"{name}: median onset {median(onsets[:count]):.2f} s, release {median(releases[:count]):.2f} s"
        )


def errors(name, segments, models, sensitivity=0):
    result = MotionResult()
    for segment in segments:
        result.add(models[segment.row.source], [segment], sensitivity)
    print("{}: false {:.1f} %, missed {:.1f} %, {:.0f} false events an hour".format(name, *result.figures))


def retimed(segment, rate=1000, slowed=1):
    """The segment with packets left out, or played at another speed."""
    windower, due, timeline = Windower("link"), 0, []
    for packet in CsiFile(segment.row.file).packets():
        packet.time *= slowed
        if packet.time >= due:
            due = (packet.time * rate // 1 + 1) / rate
            timeline += [extract(window)] if (window := windower.add(packet)) else []
    start, end = max(segment.row.start * slowed, 5), segment.row.end * slowed  # a slow link starts late
    return LabelledSegment(segment.row._replace(start=start, end=end), timeline)


def main(folder):
    segments = read_segments(folder / "recordings.csv")
    samples = draw(segments, "default")
    models = {
        source: train(examples_of(samples, without=source))
        for source in {sample.source for sample in samples}
    }
    delays(folder, models)
    for sensitivity in (-3, -1, 0, 1, 3):
        errors(f"sensitivity {sensitivity}", segments, models, sensitivity)
    fast = [segment for segment in segments if segment.row.source in FAST_SOURCES]
    print(f"{' and '.join(FAST_SOURCES)}, about {fmean(it.clips[0].rate for it in fast):.0f} packets/s:")
    for rate in (1000, 50, 25, 10, 6):
        errors(f"  at most {rate} packets/s", [retimed(segment, rate) for segment in fast], models)
    for slowed in (3, 0.5):
        errors(
            f"  played in {slowed} times the time",
            [retimed(segment, slowed=slowed) for segment in fast],
            models,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
