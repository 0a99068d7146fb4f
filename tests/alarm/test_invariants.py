"""What must hold of the core, whatever happens in whatever order."""

from contextlib import contextmanager, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.alarm.rig import LINKS, OWNERS, SENSORS, Rig
from wavewarden.alarm_router.core.commands import CommandRefusedError
from wavewarden.alarm_router.core.panel import RESUMED_ENTRY_SECONDS
from wavewarden_schemas.messages.commands import Action

ENTRY_SECONDS = 30  # the longest of any mode
TIMED = ("arming", "pending", "triggered")
RULES = [
    {},
    {"sources": {"box": {"role": "always_on"}, "window": {"shadow": True}}, "code_arm_required": False},
    {
        "zones": {"hall": {"require": 2}},
        "sources": {"door": {"arm_on_close": True}, "pir": {"role": "instant"}},
    },
]
VERDICTS = [*(("link", name) for name in LINKS), ("tag", "keys"), ("walk", "walker")]

connected = precondition(lambda self: self.rig.panel.connected)


class Panel(RuleBasedStateMachine):
    @initialize(rules=st.sampled_from(RULES), armed=st.sampled_from([True, True, False]))
    def build(self, rules, armed):
        self.rig = Rig(away={"siren_time": 40}, **rules)
        if armed:
            self.rig.armed()
        self.suspects = set()
        """The strong sources that have been active, by the test's own account."""
        self.sent = []
        self.entry_spent, self.checked = 0, 0

    @contextmanager
    def step(self, *, may_disarm=False):
        data = self.rig.panel.data
        mode, alarmed, seen = data.mode, data.alert is not None, len(self.rig.events)
        yield
        if mode and not may_disarm:
            assert self.rig.state != "disarmed"
            assert self.rig.panel.data.mode == mode
        if alarmed and not self.rig.panel.data.alert:
            assert {"disarmed", "alarm_ended"} & {event.event_type for event in self.rig.events[seen:]}

    @contextmanager
    def changing_nothing(self):
        before = self.rig.engine.state.model_copy(deep=True), len(self.rig.events)
        yield
        assert (self.rig.engine.state, len(self.rig.events)) == before

    @connected
    @rule(
        action=st.sampled_from(Action),
        code=st.sampled_from([*OWNERS, "0123", "9999", None]),
        force=st.booleans(),
    )
    def command(self, action, code, force):
        rig, owner = self.rig, OWNERS.get(code)
        valid = bool(owner and owner.may_disarm) and not rig.engine.state.lockout.remaining(rig.now)
        alert = rig.panel.data.alert
        with self.step(may_disarm=valid), suppress(CommandRefusedError):
            rig.command(action, code, force=force)
            with self.changing_nothing(), suppress(CommandRefusedError):
                rig.command(action, code, force=force)
        if alert and not (valid and action is Action.DISARM):
            assert rig.state in ("pending", "triggered")

    @connected
    @rule(name=st.sampled_from(sorted(SENSORS)), active=st.booleans(), retained=st.booleans())
    def sensor(self, name, active, retained):
        if active:
            self.suspects.add(f"sensor:{name}")
        deadline = self.rig.panel.data.deadline if self.rig.state == "pending" else None
        with self.step():
            self.rig.sensor(name, active, retained=retained)
        if deadline and SENSORS[name][0] == "motion":
            assert self.rig.panel.data.deadline == deadline
        with self.changing_nothing():
            self.rig.sensor(name, active)

    @connected
    @rule(name=st.sampled_from(sorted(SENSORS)), online=st.booleans())
    def availability(self, name, online):
        with self.changing_nothing():
            self.rig.available(name, online)

    @connected
    @rule(source=st.sampled_from(VERDICTS), active=st.sampled_from([True, True, False, None]))
    def verdict(self, source, active):
        if active and source[0] == "link":
            self.suspects.add(":".join(source))
        with self.step():
            self.sent.append(self.rig.verdict(*source, active))

    @precondition(lambda self: self.sent and self.rig.panel.connected)
    @rule(data=st.data())
    def deliver_again(self, data):
        evidence = data.draw(st.sampled_from(self.sent))
        tracker = self.rig.engine.trackers[f"{evidence.kind}:{evidence.source}"]
        active = tracker.active
        with self.changing_nothing():
            self.rig.evidence(evidence)
        assert tracker.active is active

    @rule(seconds=st.sampled_from([1, 6, 19, 31, 65]))
    def wait(self, seconds):
        for _ in range(seconds):
            pending = self.rig.state == "pending"
            with self.step():
                self.rig.wait(1, step=1)
            still = pending and self.rig.state == "pending"
            self.entry_spent = self.entry_spent + self.rig.panel.connected if still else 0
            assert self.entry_spent <= ENTRY_SECONDS + RESUMED_ENTRY_SECONDS

    @rule(up=st.sampled_from([True, True, False]))
    def broker(self, up):
        state = self.rig.state
        self.rig.connection(up)
        assert self.rig.state == state

    @rule(down=st.sampled_from([1, 3600]))
    def restart(self, down):
        rig = self.rig
        before = rig.state, rig.panel.siren, self.remaining()
        rig.restart(down)
        assert (rig.state, rig.panel.siren, self.remaining()) == before
        rig.connection(True)
        self.sent.clear()

    def remaining(self):
        deadline = self.rig.panel.data.deadline
        return None if deadline is None else round(deadline - self.rig.now, 3)

    @invariant()
    def no_deadline_is_lost(self):
        if self.rig.state != "pending":
            self.entry_spent = 0
        assert (self.remaining() is not None) is (self.rig.state in TIMED)
        if self.rig.state in TIMED and self.rig.panel.connected:
            assert self.remaining() > 0

    @invariant()
    def every_trigger_has_a_cause(self):
        rig = self.rig
        for event in rig.events[self.checked :]:
            if event.event_type in ("pending", "triggered"):
                assert event.source in self.suspects or "set off the alarm" in event.detail
                assert event.incident in rig.incidents
        self.checked = len(rig.events)
        if rig.state == "triggered":
            assert rig.said("triggered")[-1].incident == rig.area.recorder.incident.id

    @invariant()
    def only_a_confirmed_alarm_sounds_the_siren(self):
        alert = self.rig.panel.data.alert
        assert self.rig.panel.siren is (self.rig.state == "triggered" and alert.confirmation is not None)


TestPanel = Panel.TestCase
TestPanel.settings = settings(max_examples=400, stateful_step_count=40)
