"""Keeping every siren in its wanted state, and telling when one is dead."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from wavewarden.alarm_router.core.engine import AlarmEngine
from wavewarden.alarm_router.core.faults import GRACE_SECONDS, WARM_UP_SECONDS, Fault, fault, warning_faults
from wavewarden.alarm_router.core.wording import spoken
from wavewarden.alarm_router.outputs.bridge_requests import BridgeRequests
from wavewarden.alarm_router.outputs.siren_drivers import (
    EntitySiren,
    SirenDriver,
    TopicSiren,
    ZigbeeSiren,
    is_alarm_flag,
)
from wavewarden.alarm_router.outputs.siren_orders import SirenOrders
from wavewarden.alarm_router.outputs.sounder_topics import all_sirens, zigbee_device_of
from wavewarden.errors import WavewardenError
from wavewarden.runtime.actor import Actor
from wavewarden.runtime.requests import Reply
from wavewarden.sensors.zigbee_bridges import ZigbeeBridges
from wavewarden_schemas.config.outputs import SirenOutput
from wavewarden_schemas.messages.bridge import EntityOrder
from wavewarden_schemas.messages.outputs import SirenTest
from wavewarden_schemas.names import AlarmState

# How long one order makes a siren sound, should no other reach it: the siren time, within these bounds.
_SHORTEST_ORDER_SECONDS, _LONGEST_ORDER_SECONDS = 10, 300


@dataclass
class _Siren:
    output: SirenOutput
    driver: SirenDriver
    orders: SirenOrders
    in_test: bool = False

    @property
    def label(self) -> str:
        name = self.output.name.removesuffix("/set")
        return f"siren '{spoken(name.partition('.')[2] if self.output.entity else name.rpartition('/')[2])}'"


class Sirens:
    """Supervises all sirens. Build it in the actor's `start`, and call `update` often.

    `left_on` names those that may have been sounding when the router last stopped.
    """

    def __init__(
        self,
        actor: Actor,
        engine: AlarmEngine,
        bridges: ZigbeeBridges,
        requests: BridgeRequests[EntityOrder],
        left_on: Collection[str],
        can_send: Callable[[], bool],
    ) -> None:
        self._actor, self._engine, self._can_send = actor, engine, can_send
        self._bridges, self._requests = bridges, requests
        self._sirens = [self._new_siren(it, it.name in left_on) for it in all_sirens(engine.settings)]

    def may_sound(self, now: float) -> list[str]:
        """The names of those that a router starting after a crash would have to stop."""
        self._follow_engine(now)
        return [it.output.name for it in self._sirens if it.orders.may_sound]

    def take_over(self, predecessor: "Sirens") -> None:
        """Go on from where the sirens stood before a reload, and stop one that is no longer ours."""
        ours = {it.output.name: it for it in self._sirens}
        for old in predecessor._sirens:
            if (new := ours.get(old.output.name)) and new.output == old.output:
                new.orders, new.driver.on_report = old.orders, old.orders.report
                new.driver.outages, new.driver.warnings = old.driver.outages, old.driver.warnings
            elif old.orders.wanted:
                old.driver.send(False)

    def update(self, now: float) -> None:
        """Send the orders that are due. None waits for the broker, since it would come too late."""
        self._follow_engine(now)
        can_send = self._can_send()
        for siren in self._sirens:
            siren.orders.set_available(can_send and not siren.driver.outages, now)
            if can_send and (order := siren.orders.due(now)) is not None:
                siren.driver.send(order)

    def faults(self, now: float) -> Iterator[Fault]:
        for siren in self._sirens:
            subject, label, outages = f"siren:{siren.output.name}", siren.label, siren.driver.outages
            fix = "check it, and try it with the siren test"
            if outages:
                grace = WARM_UP_SECONDS if "listing" in outages else GRACE_SECONDS
                cause = f"{label} cannot be reached: {next(iter(outages.values()))}"
                yield fault(subject, "unavailable", cause, grace)
            elif siren.orders.will_not_stop(now):
                yield fault(subject, "not_stopping", f"{label} does not stop", 0, fix)
            elif siren.orders.stayed_silent:
                yield fault(subject, "not_sounding", f"{label} did not sound when it should have", 0, fix)
            yield from warning_faults(subject, label, siren.driver.warnings)

    def test(self, request: SirenTest, reply: Reply) -> None:
        chosen = [it for it in self._sirens if request.siren in (None, it.output.name)]
        if not chosen:
            raise WavewardenError("there is no such siren" if self._sirens else "no siren is set up")
        areas = self._engine.areas
        for siren in chosen:
            watched = [it for name, it in areas.items() if siren.output.area in (None, name)]
            if any(area.panel.state is not AlarmState.DISARMED for area in watched):
                raise WavewardenError("sirens are not tested while the alarm is armed", "disarm it first")
            if siren.in_test:
                raise WavewardenError("a siren test is running already")
        self._set_test(chosen, running=True)
        reply.working(f"sounding for {request.seconds:g} s")
        self._actor.after(request.seconds, lambda: self._end_test(chosen, reply))

    def _follow_engine(self, now: float) -> None:
        engine = self._engine
        for siren in self._sirens:
            area = siren.output.area
            alarm = engine.areas[area].panel.siren if area in engine.areas else engine.siren
            siren.orders.want(siren.in_test or (alarm and not engine.settings.trial), now)

    def _end_test(self, sirens: list[_Siren], reply: Reply) -> None:
        failed, passed = [], []
        for siren in sirens:
            if outages := siren.driver.outages:
                failed.append(f"{siren.label} cannot be reached: {next(iter(outages.values()))}")
            elif siren.orders.was_heard:
                passed.append(f"{siren.label} says that it sounded")
            elif siren.orders.reported is False:
                failed.append(f"{siren.label} says that it stayed off")
            else:
                passed.append(f"{siren.label} was told to sound, but does not say whether it did")
        self._set_test(sirens, running=False)
        (reply.refused if failed else reply.done)("; ".join([*failed, *passed]))

    def _set_test(self, sirens: list[_Siren], *, running: bool) -> None:
        for siren in sirens:
            siren.in_test = running
        self.update(self._actor.clock.now())

    def _new_siren(self, output: SirenOutput, left_on: bool) -> _Siren:
        actor, modes = self._actor, self._engine.settings.modes
        longest = max(modes.of(mode).siren_time or _LONGEST_ORDER_SECONDS for mode in modes.offered)
        seconds = round(min(max(longest, _SHORTEST_ORDER_SECONDS), _LONGEST_ORDER_SECONDS))
        driver: SirenDriver
        if output.entity:
            driver = EntitySiren(actor, output.entity, self._requests, seconds)
        elif device := zigbee_device_of(output):
            driver = ZigbeeSiren(actor, device, self._bridges, seconds, output if output.topic else None)
        else:
            driver = TopicSiren(actor, output)
        told_at_start = output.topic is not None and not (zigbee_device_of(output) and is_alarm_flag(output))
        orders = SirenOrders(off_orders=2 if left_on else int(told_at_start))
        driver.on_report = orders.report
        return _Siren(output, driver, orders)
