"""Recordings of CSI as the evidence that svm-detector would have sent."""

import itertools
import math
from collections.abc import Iterator

from wavewarden.csi_collector.csi_file import CsiFile
from wavewarden.feature_service.features import extract
from wavewarden.svm_detector.detector import VERDICT_EXPIRY_SECONDS
from wavewarden.svm_detector.link import LinkDetector
from wavewarden.svm_detector.model import load_model
from wavewarden.svm_detector.stored import LinkCalibration
from wavewarden_schemas.config.links import Link
from wavewarden_schemas.messages.service import HEARTBEAT_SECONDS, Evidence

_REPEAT_SECONDS = HEARTBEAT_SECONDS / 3  # windows do not fall on the heartbeat, and none may come late


def link_evidence(name: str, settings: Link, recording: CsiFile) -> Iterator[tuple[float, Evidence]]:
    """Each change of the link's verdict, and its repeats, in seconds since the file's first packet."""
    link = LinkDetector(name, settings, load_model(settings.model), LinkCalibration())
    sequence, sent, last = itertools.count(), -math.inf, None
    for time in _judged(link, recording):
        evidence = Evidence(kind="link", source=name, run="replay", sequence=next(sequence), **link.reading())
        if (evidence.active, evidence.faint) != last or time - sent >= _REPEAT_SECONDS:
            sent, last = time, (evidence.active, evidence.faint)
            yield time, evidence


def _judged(link: LinkDetector, recording: CsiFile) -> Iterator[float]:
    """Feed the detector, and yield the time of each verdict. Of several nodes it follows one."""
    node, heard = link.settings.node, math.inf
    followed = None if node is None else f"node-{node}"
    for window in recording.windows(link.settings.antenna):
        followed = followed or window.link
        if window.link.startswith("node-") and window.link != followed:
            continue
        features = extract(window)
        if features.time > (lapse := heard + VERDICT_EXPIRY_SECONDS):
            link.check_silence(features.time)
            yield lapse
        if link.update(features, features.time):
            yield (heard := features.time)
