"""`motion learn`: from a manifest's recordings to a model."""

import itertools
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wavewarden.errors import DeclinedError, UsageError
from wavewarden.offline.motion.augment import altered_features
from wavewarden.offline.motion.corpus import LabelledSegment
from wavewarden.svm_detector.calibration import CalibrationResult, calibrate
from wavewarden.svm_detector.learning import MotionExamples, train, train_paper
from wavewarden.svm_detector.model import MotionModel
from wavewarden_schemas.messages.motion import Method

MIN_WINDOWS = 20
MAX_EXAMPLES = 10_000
"""Training time grows with the square of this."""

_REAL, _ALTERED = 300, 750  # windows drawn from each source and label
_FULL_SHARE_WINDOWS = 3000  # a source with fewer gets a smaller share,
_SMALLEST_SHARE = 0.3  # but never less than this


class Sample(NamedTuple):
    """The training windows of one source and label."""

    source: str
    moving: bool
    rows: list[list[float]]


def learn(takes: Sequence[LabelledSegment], method: Method, base: MotionModel | None) -> CalibrationResult:
    """Empty rooms alone calibrate `base`, or the built-in model. With moving ones, an SVM is trained."""
    if not any(take.stretch.moving for take in takes):
        if method == "paper":
            raise DeclinedError("the paper's method needs `moving` rows as well as `empty` ones")
        return calibrate(base or MotionModel(), [take.inside for take in takes])
    if base and "paper" in (method, base.method):
        raise UsageError("the paper's method learns from one room alone; leave out --base")
    examples = examples_of(draw(takes, method))
    model = train_paper(examples) if method == "paper" else train(examples, base)
    moving = int(examples.moving.sum())
    return CalibrationResult(
        model, f"trained on {len(examples.moving) - moving} quiet and {moving} moving windows"
    )


def draw(takes: Iterable[LabelledSegment], method: Method) -> list[Sample]:
    """Each source is drawn on by itself, so that a long one cannot drown the rest."""
    groups = defaultdict(list)
    for take in takes:
        groups[take.stretch.source, take.stretch.moving].append(take)
    plenty = max(1, 4 / len(groups))
    return [
        _sample(source, moving, group, method, plenty) for (source, moving), group in sorted(groups.items())
    ]


def examples_of(samples: Sequence[Sample]) -> MotionExamples:
    quiet, moving = (
        [row for sample in samples if sample.moving is label for row in sample.rows]
        for label in (False, True)
    )
    for label, rows in (("empty", quiet), ("moving", moving)):
        if len(rows) < MIN_WINDOWS:
            raise DeclinedError(f"too short: training needs at least 5 s of `{label}` at 5 packets a second")
    step = math.ceil((len(quiet) + len(moving)) / MAX_EXAMPLES)
    return MotionExamples.of(quiet[::step], moving[::step])


def _sample(source: str, moving: bool, takes: list[LabelledSegment], method: Method, plenty: float) -> Sample:
    chance = np.random.default_rng([zlib.crc32(source.encode()), moving])
    real = [row for take in takes for features in take.labelled if (row := getattr(features, method))]
    share = plenty * min(1, max(_SMALLEST_SHARE, math.sqrt(len(real) / _FULL_SHARE_WINDOWS)))
    wanted = _REAL + _ALTERED if method == "paper" else _REAL
    rows = [real[place] for place in chance.permutation(len(real))[: round(share * wanted)]]
    clips = [clip for take in takes for clip in take.clips]
    if method == "default" and clips and len(real) >= MIN_WINDOWS:
        count = round(share * _ALTERED)
        copies = (
            altered_features(clips[place], moving, chance)
            for place in chance.integers(len(clips), size=count)
        )
        rows += itertools.islice(itertools.chain.from_iterable(copies), count)
    return Sample(source, moving, rows)
