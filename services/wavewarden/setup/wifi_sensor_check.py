"""The five-minute check of a Wi-Fi sensor: an empty room, then a walk, in a few lines for a bug report."""

import asyncio
import statistics
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from wavewarden import __version__
from wavewarden.errors import WavewardenError
from wavewarden.mqtt.session import BrokerSession, connect
from wavewarden.setup.wifi_sensor import CHIP_TITLES, sensor_key
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.csi import LinkHealth, Window
from wavewarden_schemas.messages.motion import Score
from wavewarden_schemas.topics.csi import LINK_HEALTH, WINDOW
from wavewarden_schemas.topics.motion import SCORE

_STEPS = (  # the share of the time, the step whose verdicts it gives, and what to do
    (0.1, None, "Leave the room with people and pets. Come back {1:.0f} s from now, and walk about."),
    (0.5, "empty room", "Measuring the empty room for {0:.0f} s."),
    (0.1, None, "Come back in."),
    (0.3, "walking", "Keep walking between the board and the access point for {0:.0f} s."),
)
_AWAY_SHARE = _STEPS[0][0] + _STEPS[1][0]
_FIRST_WINDOW_SECONDS = 15.0  # a little more than a collector takes to explain a silence
_SLOWEST_RATE = 50  # packets per second, half of what the board asks for
_MOST_FALSE, _LEAST_SEEN = 0.05, 0.5  # shares of verdicts with motion: in the empty room, and while walking
_MOST_UNJUDGED = 0.1  # the share of either step's windows without a verdict, which allows for one fresh start
_SAME_PACKET_SECONDS = 1e-4  # offsets are rounded


@dataclass
class SensorFindings:
    """What the broker told of one link during a check."""

    seconds: float = 0.0
    health: LinkHealth | None = None
    window: Window | None = None
    packets: int = 0
    longest_gap: float = 0.0
    breaks: int = 0
    scores: dict[str, list[Score]] = field(default_factory=lambda: {"empty room": [], "walking": []})

    def add(self, message: object, step: str | None = None) -> None:
        if isinstance(message, LinkHealth):
            self.health = message
        elif isinstance(message, Score) and step:
            self.scores[step].append(message)
        elif isinstance(message, Window):
            last, self.window = self.window, message
            if last and last.stream != message.stream:
                self.breaks += 1
            elif last:
                times = np.frombuffer(message.offsets, "<f4") + (message.elapsed - last.elapsed)
                gaps = np.diff(times[times > _SAME_PACKET_SECONDS], prepend=0)
                self.packets += len(gaps)
                self.longest_gap = max(self.longest_gap, float(gaps.max(initial=0)))

    @property
    def faults(self) -> list[str]:
        """What is wrong, with what to do about it. Empty if the sensor passes."""
        if self.health and self.health.problem:
            return [self.health.problem]
        if not (self.window and all(self.scores.values())):
            return ["no verdicts came; run `wavewarden doctor`"]
        checks = {
            "too few packets; move it closer to the access point, or set `ping` in its YAML": (
                self.packets < _SLOWEST_RATE * self.seconds
            ),
            "it often gave no verdict; the link's problem in the console says why": (
                max(self._share(step, motion=None) for step in self.scores) > _MOST_UNJUDGED
            ),
            "motion in the empty room; fix the board in place, away from fans and curtains": (
                self._share("empty room", motion=True) > _MOST_FALSE
            ),
            "the walk was hardly seen; place it so that its path to the access point crosses the room": (
                self._share("walking", motion=True) < _LEAST_SEEN
            ),
        }
        return [fault for fault, found in checks.items() if found]

    def lines(self) -> list[str]:
        """The report. It holds no key, and names neither the network nor the access point."""
        lines = [f"Wavewarden {__version__}, Wi-Fi sensor check of {self.seconds:.0f} s"]
        if (health := self.health) and (sensor := health.sensor):
            chip = CHIP_TITLES[sensor.chip] if sensor.chip else "unknown chip"
            dropped = ", ".join(f"{count} {cause}" for cause, count in health.rejected.items() if count)
            lines += (
                f"Board: {chip}, component {sensor.firmware}, up {sensor.uptime} s "
                f"after {sensor.started_by}, {sensor.restarts} restarts, radio error {sensor.radio_error:#x}",
                f"Path: channel {health.channel}, signal {sensor.signal} dBm, {health.layout or 'no frames'}",
                f"Dropped: {sensor.overflows} on the board; here {dropped or 'none'}",
            )
        if self.window and self.seconds:
            tones = np.frombuffer(self.window.amplitudes, "<f4").reshape(-1, self.window.tones).mean(axis=0)
            lines += (
                f"Packets: {self.packets / self.seconds:.0f} a second, "
                f"longest gap {1000 * self.longest_gap:.0f} ms, {self.breaks} fresh starts",
                f"Tones: {' '.join(f'{tone:.0f}' for tone in tones)}",
            )
        lines += (self._step_line(step) for step, scores in self.scores.items() if scores)
        return lines + [f"Result: {fault}" for fault in self.faults or ["the sensor works"]]

    def _step_line(self, step: str) -> str:
        known = [it.score for it in self.scores[step] if it.score is not None]
        median = f", median score {statistics.median(known):.1f}" if known else ""
        shares = (
            f"motion {self._share(step, motion=True):.0%}, no verdict {self._share(step, motion=None):.0%}"
        )
        return f"{step.capitalize()}: {shares}{median}"

    def _share(self, step: str, *, motion: bool | None) -> float:
        return statistics.fmean(it.motion is motion for it in self.scores[step])


async def check_sensor(
    config: Config, link: str, seconds: float, say: Callable[[str], object]
) -> SensorFindings:
    """Lead through the steps, by what the running services publish. A silent sensor ends it early."""
    sensor_key(config, link)
    findings = SensorFindings()
    async with connect(config.mqtt) as session:
        for topic in (LINK_HEALTH, WINDOW, SCORE):
            await session.subscribe(topic, link=link)
        await _listen(session, _FIRST_WINDOW_SECONDS, findings, None, lambda: bool(findings.window))
        if not (findings.window or findings.health):
            raise WavewardenError(f"no csi-collector serves {link}", "start Wavewarden first")
        for share, step, words in _STEPS if findings.window else ():
            say(words.format(share * seconds, _AWAY_SHARE * seconds))
            await _listen(session, share * seconds, findings, step)
            findings.seconds += share * seconds
    return findings


async def _listen(
    session: BrokerSession,
    seconds: float,
    findings: SensorFindings,
    step: str | None,
    done: Callable[[], bool] = lambda: False,
) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not done():
                findings.add(await session.receive(), step)
