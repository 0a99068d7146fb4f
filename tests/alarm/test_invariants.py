"""What must hold of the core, whatever happens in whatever order, with one area or two."""

from contextlib import contextmanager, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.alarm.rig import AREAS, LINKS, OWNERS, SENSORS, Rig
from wavewarden.alarm_router.core.commands import MODES, CommandRefusedError
from wavewarden.alarm_router.core.panel import RESUMED_ENTRY_SECONDS
from wavewarden_schemas.messages.commands import Action

ENTRY_SECONDS = 30  # the longest of any mode
TIMED = ("arming", "pending", "triggered")
RULES = [
    {},
    {"areas": AREAS},
    {"areas": AREAS, "pets": True},
    {"sources": {"box": {"role": "always_on"}, "window": {"shadow": True}}, "code_arm_required": False},
    {
        "zones": {"hall": {"require": 2}},
        "sources": {"door": {"arm_on_close": True}, "pir": {"role": "instant"}},
    },
]
VERDICTS = [*(("link", name) for name in LINKS), ("tag", "keys"), ("walk", "walker")]

connected = precondition(lambda self: self.rig.panel.connected)


class House(RuleBasedStateMachine):
    @initialize(rules=st.sampled_from(RULES), armed=st.sampled_from([True, True, False]))
    def build(self, rules, armed):
        self.rig = Rig(away={"siren_time": 40}, **rules)
        if armed:
            self.rig.armed()
        self.witnesses = set()
        """The strong sources that have been active, by the test's own account."""
        self.sent, self.checked = [], 0
        self.entry_spent = dict.fromkeys(self.panels, 0)
        self.siren_told = dict.fromkeys(self.panels, False)

    @property
    def panels(self):
        return {area.name: area.panel for area in self.rig.engine.areas.values()}

    @contextmanager
    def step(self, *, may_disarm=(), may_raise=()):
        """Only a command that names an area, with the right code, changes its mode."""
        before = {name: (it.data.mode, it.data.alert is not None) for name, it in self.panels.items()}
        seen = len(self.rig.events)
        yield
        for name, (mode, alarmed) in before.items():
            data = self.panels[name].data
            if mode and name not in may_disarm:
                assert data.state != "disarmed"
                assert data.mode == mode or name in may_raise
            if alarmed and not data.alert:
                told = {event.event_type for event in self.rig.events[seen:] if event.area == name}
                assert {"disarmed", "alarm_ended"} & told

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
        area=st.sampled_from([None, None, *AREAS]),
    )
    def command(self, action, code, force, area):
        rig, owner = self.rig, OWNERS.get(code)
        area = area if area in self.panels else None
        named = [area] if area and action is not Action.START_WALK_TEST else list(self.panels)
        may_disarm = named if owner and owner.may_disarm and not rig.commands.locked_for(rig.now) else ()
        alarmed = [name for name, panel in self.panels.items() if panel.data.alert]
        may_raise = named if owner and action in MODES else ()
        with self.step(may_disarm=may_disarm, may_raise=may_raise), suppress(CommandRefusedError):
            rig.command(action, code, force=force, area=area)
            if code != "9999":
                with self.changing_nothing(), suppress(CommandRefusedError):
                    rig.command(action, code, force=force, area=area)
        for name in alarmed:
            if not (name in may_disarm and action is Action.DISARM):
                assert self.panels[name].state in ("pending", "triggered")

    @connected
    @rule(name=st.sampled_from(sorted(SENSORS)), active=st.booleans(), retained=st.booleans())
    def sensor(self, name, active, retained):
        if active:
            self.witnesses.add(f"sensor:{name}")
        entering = [(it, it.data.deadline) for it in self.panels.values() if it.state == "pending"]
        with self.step():
            self.rig.sensor(name, active, retained=retained)
        if SENSORS[name][0] == "motion":
            assert all(panel.data.deadline == deadline for panel, deadline in entering)
        if not retained:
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
            self.witnesses.add(":".join(source))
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
            entering = [name for name, panel in self.panels.items() if panel.state == "pending"]
            with self.step():
                self.rig.wait(1, step=1)
            for name, panel in self.panels.items():
                still = name in entering and panel.state == "pending"
                self.entry_spent[name] = self.entry_spent[name] + panel.connected if still else 0
                assert self.entry_spent[name] <= ENTRY_SECONDS + RESUMED_ENTRY_SECONDS

    @rule(up=st.sampled_from([True, True, False]))
    def broker(self, up):
        states = [panel.state for panel in self.panels.values()]
        self.rig.connection(up)
        assert [panel.state for panel in self.panels.values()] == states

    @rule(down=st.sampled_from([1, 3600]))
    def restart(self, down):
        before = [(it.state, it.siren, self.remaining(it)) for it in self.panels.values()]
        self.rig.restart(down)
        assert [(it.state, it.siren, self.remaining(it)) for it in self.panels.values()] == before
        self.rig.connection(True)
        self.sent.clear()

    def remaining(self, panel):
        return None if panel.data.deadline is None else round(panel.data.deadline - self.rig.now, 3)

    @invariant()
    def no_deadline_is_lost(self):
        for name, panel in self.panels.items():
            if panel.state != "pending":
                self.entry_spent[name] = 0
            assert (self.remaining(panel) is not None) is (panel.state in TIMED)
            if panel.state in TIMED and panel.connected:
                assert self.remaining(panel) > 0
            if panel.state == "pending":
                assert 0 <= panel.next_due - self.rig.now < 120

    @invariant()
    def every_trigger_has_a_cause_in_its_area_and_every_siren_its_event(self):
        rig = self.rig
        for event in rig.events[self.checked :]:
            if event.event_type in ("pending", "triggered"):
                assert event.source in self.witnesses or event.reason == "panic"
                assert not event.source or rig.engine.trackers[event.source].source.area == event.area
                assert rig.incidents[event.incident].area == event.area
            if event.event_type in ("siren_on", "siren_off"):
                assert self.siren_told[event.area] is (event.event_type == "siren_off")
                self.siren_told[event.area] = event.event_type == "siren_on"
        self.checked = len(rig.events)
        assert self.siren_told == {name: panel.siren for name, panel in self.panels.items()}

    @invariant()
    def only_a_confirmed_alarm_sounds_the_siren(self):
        for panel in self.panels.values():
            alert = panel.data.alert
            assert panel.siren is (panel.state == "triggered" and alert.confirmation is not None)
            if panel.siren and self.rig.config.alarm.pets and alert.sources:
                kinds = {self.rig.engine.trackers[it].source.kind for it in self.witnesses | {*alert.sources}}
                assert kinds & {"door", "window", "tamper", "tag"}

    @invariant()
    def the_master_hides_neither_an_alarm_nor_an_armed_or_disarmed_area(self):
        states, master = {panel.state for panel in self.panels.values()}, self.rig.engine.master.state
        assert (master == "triggered") is ("triggered" in states)
        assert (master == "disarmed") is (states == {"disarmed"})
        if "disarmed" in states:
            assert master in ("disarmed", "armed_custom_bypass", *TIMED)


TestHouse = House.TestCase
TestHouse.settings = settings(max_examples=300, stateful_step_count=40)
