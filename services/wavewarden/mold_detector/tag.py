"""The live core for one tag: its enrolment, its verdicts and the owner's requests."""

import copy
import math
from datetime import tzinfo

import numpy as np

from wavewarden.errors import WavewardenError
from wavewarden.mold_detector import methods
from wavewarden.mold_detector.anomaly_buffer import AnomalyBuffer
from wavewarden.mold_detector.stored import Enrolment, TagFile
from wavewarden.mold_detector.tracks import SHORTEST_ENROLMENT_SECONDS, Track, joined
from wavewarden.mold_detector.verdict import TagVerdict
from wavewarden_schemas.config.tags import Tag
from wavewarden_schemas.messages.tags import Learning, TagState, TagTuple

_BATCH_SECONDS = 60  # readings are learnt a minute at a time, which is cheaper
_HEARD_SHARE = 0.05  # of the enrolment's length; a week's holiday must not pass for one
_WAY_OUT_SECONDS = 60  # one verdict's span; the last steps to the door are ones that the owner takes too
_JUDGED_BY = ("id", "model", "method", "paper")  # a tag's settings that its verdicts rest on

LEFT_UNUSUALLY = "it left the home while it was carried unusually"


class TagDetector:
    """Learns one tag's tuples during an enrolment, and scores them after it. It does no I/O."""

    def __init__(self, name: str, tag: Tag, tz: tzinfo | None, saved: TagFile | None) -> None:
        self.name, self._tag, self._tz = name, tag, tz
        self.model = methods.restore(saved.model, tz) if saved else methods.blank(tag.method, tag.paper, tz)
        self.enrolment = saved.enrolment if saved else Enrolment()
        self.origin = saved.origin if saved else None
        self.verdict: TagVerdict | None = None
        self._scorer: methods.Scorer | None = None
        if saved and not self.enrolment:  # the tag may have lain where it is for days
            self._scorer = self._new_scorer(saved.moved, starts_still=True)
        self._latest: TagTuple | None = None
        self._last_heard, self._last_flagged = 0.0, -math.inf
        self.left_unusually = False
        """Whether it is away, and was unusual just before it was last heard."""
        self._enrolment_batch: list[Track] = []
        self._anomalies = AnomalyBuffer(saved.anomalies if saved else [])

    @property
    def moved(self) -> str | None:
        return self._scorer.moved if self._scorer else None

    @property
    def accumulating(self) -> bool:
        """Whether it gathers readings that a restart should not lose."""
        return bool(self._anomalies.seconds or (self.enrolment and self.enrolment.began is not None))

    def saved(self) -> TagFile:
        self._learn_batch()
        return TagFile(
            format="wavewarden-tag",
            version=1,
            model=self.model.stored(),
            enrolment=self.enrolment,
            moved=self.moved,
            origin=self.origin,
            anomalies=self._anomalies.stored(),
        )

    def draft(self) -> "TagDetector":
        """A copy to try a request on. It shares only the scorer, which each request replaces."""
        return copy.deepcopy(self, {id(self._scorer): self._scorer})

    def update(self, sample: TagTuple, *, may_learn: bool) -> None:
        if self._latest and sample.time == self._latest.time:
            return
        self._latest = sample
        track = Track(sample.time, list(sample.levels), np.array([list(sample.levels.values())], float))
        if self.enrolment:
            self._enrol(self.enrolment, track, may_learn)
        elif self._scorer:
            self._anomalies.recent.append(track)
            if any(verdict.intruder for verdict in self._verdicts(track)):
                self._anomalies.extend()
                self._last_flagged = sample.time
        if track.heard_seconds:
            self._last_heard = sample.time
        flagged_last = self._last_heard - self._last_flagged <= _WAY_OUT_SECONDS
        self.left_unusually = flagged_last and (
            sample.present is False or (self.left_unusually and not sample.present)
        )

    def assume_still(self) -> None:
        """Forget how it was carried so far, since that must not confirm an alarm after arming."""
        if self._scorer:
            self._scorer.assume_still()

    def reconfigure(self, tag: Tag, tz: tzinfo | None) -> bool:
        """Take new settings, and say so, unless they change what it learns or judges."""
        kept = tz == self._tz and all(getattr(tag, it) == getattr(self._tag, it) for it in _JUDGED_BY)
        if kept:
            self._tag = tag
        return kept

    def mark_silent(self) -> None:
        """Drop the verdict, because the tuples have stopped."""
        self._latest = self.verdict = None

    def start(self) -> str:
        if self.enrolment:
            raise WavewardenError("it is learning already")
        self.enrolment, self._scorer, self.verdict = Enrolment(), None, None
        self._anomalies = AnomalyBuffer([])
        return f"learning for {self._tag.enrolment_days:g} days; no verdict until that ends or is stopped"

    def stop(self) -> str:
        if not self.enrolment:
            raise WavewardenError("it is not learning")
        self._learn_batch()
        self.enrolment, self._scorer = None, self._new_scorer()
        if not self._scorer:
            return "learning stopped with no model, which takes three minutes of readings; start it again"
        return f"learnt from {self.model.seconds / 3600:.1f} hours of readings; the tag is now judged"

    def forget(self) -> str:
        self.model = methods.blank(self._tag.method, self._tag.paper, self._tz)
        self.enrolment, self._enrolment_batch = None, []
        return f"forgot everything; {self.start()}"

    def that_was_me(self) -> str:
        if not self._scorer or not self._anomalies.seconds:
            raise WavewardenError("there is no unusual spell to add")
        for track in joined(self._anomalies.seconds):
            self.model.learn(track, confirmed=True)
        minutes = math.ceil(len(self._anomalies.seconds) / 60)
        self._anomalies.seconds.clear()
        self._last_flagged = -math.inf
        self._scorer, self.verdict = self._new_scorer(self.moved), None
        for track in joined(self._anomalies.recent):
            self._verdicts(track)
        return f"added the last unusual spell, of about {minutes} min, to what is usual"

    def state(self, now: float, *, may_learn: bool) -> TagState:
        learning: Learning = "learnt" if self._scorer else "stopped"
        if self.enrolment:
            learning = "learning" if may_learn else "paused"
        latest = self._latest
        verdict = self.verdict if latest and latest.present else None
        return TagState(
            tag=self.name,
            time=now,
            anomaly=verdict.anomaly if verdict else None,
            intruder=verdict.intruder if verdict else None,
            reason=verdict.reason if verdict else self._why_unknown(),
            still=bool(verdict and verdict.still),
            present=latest.present if latest else None,
            room=latest.room if latest else None,
            owner=self._tag.owner,
            learning=learning,
            progress=round(self._progress(self.enrolment, now), 3) if self.enrolment else bool(self._scorer),
        )

    def _verdicts(self, track: Track) -> list[TagVerdict]:
        if verdicts := list(self._scorer.feed(track)) if self._scorer else []:
            self.verdict = verdicts[-1]
        return verdicts

    def _why_unknown(self) -> str:
        if not self._latest:
            return "nothing comes from rssi-collector"
        if self.enrolment:
            return "still learning where its owner goes"
        if not self._scorer:
            return "nothing has been learnt; start learning"
        if self.left_unusually:
            return LEFT_UNUSUALLY
        reasons = {True: "waiting for readings", False: "away", None: "no scanner can tell where it is"}
        return reasons[self._latest.present]

    def _new_scorer(self, moved: str | None = None, *, starts_still: bool = False) -> methods.Scorer | None:
        enough = self.model.seconds >= SHORTEST_ENROLMENT_SECONDS and self.model.usable
        return methods.scorer_for(self.model, moved, starts_still=starts_still) if enough else None

    def _progress(self, enrolment: Enrolment, now: float) -> float:
        if enrolment.began is None:
            return 0
        length = self._tag.enrolment_days * 86_400
        heard = enrolment.seconds / max(SHORTEST_ENROLMENT_SECONDS, _HEARD_SHARE * length)
        return max(0, min((now - enrolment.began) / length, heard, 1))

    def _enrol(self, enrolment: Enrolment, track: Track, may_learn: bool) -> None:
        if not may_learn:
            self._enrolment_batch.clear()  # these seconds may be what set the alarm off
            return
        if track.heard_seconds:
            enrolment.began = min(track.start, enrolment.began or math.inf)
            self._enrolment_batch.append(track)
        if len(self._enrolment_batch) >= _BATCH_SECONDS:
            self._learn_batch()
        if self._progress(enrolment, track.start) >= 1:
            self.stop()

    def _learn_batch(self) -> None:
        for track in joined(self._enrolment_batch):
            self.model.admit(list(track.receivers))
            self.model.learn(track)
        if self.enrolment:
            self.enrolment.seconds += len(self._enrolment_batch)
        self._enrolment_batch = []
