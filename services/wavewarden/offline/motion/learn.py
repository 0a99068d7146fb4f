"""`motion learn`: from a manifest's recordings to a model."""

import itertools
import math
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wavewarden.errors import DeclinedError, UsageError
from wavewarden.offline.motion.augment import altered_features
from wavewarden.offline.motion.corpus import LabelledSegment, grouped
from wavewarden.svm_detector.calibration import CalibrationResult, calibrate
from wavewarden.svm_detector.learning import MotionExamples, train, train_paper
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.method import Method

# Chosen on the recordings of docs/accuracy/motion.md. All but the last count windows.
_MIN_LABEL_WINDOWS = 12  # of each label, which takes about 5 s
_MAX_SVM_EXAMPLES = 10_000  # training time grows with the square of this
_REAL, _ALTERED = 300, 750  # drawn from each source and label
_FULL_SHARE_WINDOWS = 1800  # a source with fewer gets a smaller share,
_SMALLEST_SHARE = 0.3  # but never less than this


class SourceSample(NamedTuple):
    """The training windows of one source and label."""

    source: str
    moving: bool
    rows: list[list[float]]


def learn(segments: Sequence[LabelledSegment], method: Method, base: MotionModel | None) -> CalibrationResult:
    """Train an SVM or, from empty rooms alone, calibrate `base` or the built-in model."""
    if not any(segment.row.moving for segment in segments):
        if method == Method.PAPER:
            raise DeclinedError("the paper's method needs `moving` rows as well as `empty` ones")
        return calibrate(base or MotionModel(), [segment.inside for segment in segments])
    if base and Method.PAPER in (method, base.method):
        raise UsageError("the paper's method learns from one room alone; leave out --base")
    examples = examples_of(draw(segments, method))
    model = train_paper(examples) if method == Method.PAPER else train(examples, base)
    quiet, moving = np.bincount(examples.moving)
    return CalibrationResult(model, f"trained on {quiet} quiet and {moving} moving windows")


def draw(segments: Iterable[LabelledSegment], method: Method) -> list[SourceSample]:
    """Draw training windows from each source by itself, so that a long one cannot drown the rest."""
    groups = grouped(segments, lambda segment: (segment.row.source, segment.row.moving))
    return [_sample(groups[key], method, max(1, 4 / len(groups))) for key in sorted(groups)]


def examples_of(samples: Sequence[SourceSample], without: str | None = None) -> MotionExamples:
    """Join the samples of every source but `without`."""
    kept = [sample for sample in samples if sample.source != without]
    quiet = [row for sample in kept if not sample.moving for row in sample.rows]
    moving = [row for sample in kept if sample.moving for row in sample.rows]
    for label, rows in (("empty", quiet), ("moving", moving)):
        if len(rows) < _MIN_LABEL_WINDOWS:
            raise DeclinedError(f"too short: training needs at least 5 s of `{label}` at 5 packets a second")
    step = math.ceil((len(quiet) + len(moving)) / _MAX_SVM_EXAMPLES)
    return MotionExamples.of(quiet[::step], moving[::step])


def _sample(segments: list[LabelledSegment], method: Method, scale: float) -> SourceSample:
    source, moving = segments[0].row.source, segments[0].row.moving
    rng = np.random.default_rng([zlib.crc32(source.encode()), moving])
    real = [
        row for segment in segments for features in segment.labelled if (row := getattr(features, method))
    ]
    share = scale * min(1, max(_SMALLEST_SHARE, math.sqrt(len(real) / _FULL_SHARE_WINDOWS)))
    wanted = _REAL + _ALTERED if method == Method.PAPER else _REAL
    rows = [real[place] for place in rng.permutation(len(real))[: round(share * wanted)]]
    clips = [clip for segment in segments for clip in segment.clips]
    if method == Method.DEFAULT and clips and len(real) >= _MIN_LABEL_WINDOWS:
        count = round(share * _ALTERED)
        places = rng.integers(len(clips), size=count)
        copies = (altered_features(clips[place], moving, rng) for place in places)
        rows += itertools.islice(itertools.chain.from_iterable(copies), count)
    return SourceSample(source, moving, rows)
