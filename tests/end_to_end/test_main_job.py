"""Recorded CSI goes in through a serial port, and an armed panel in Home Assistant triggers."""

import asyncio
import os
import pty
import time
import tty

from tests.support.waiting import until

PANEL = "alarm_control_panel.wavewarden_alarm_panel"
MOTION = "binary_sensor.wavewarden_hall_motion"
PROBLEM = "binary_sensor.wavewarden_hall_problem"
RATE = "sensor.wavewarden_hall_rate"
SERVICES = ("csi-collector", "feature-service", "svm-detector", "alarm-router")


class Board:
    """An ESP32 on a pty, which prints a recording over and over at its true pace."""

    def __init__(self, path, recording):
        self.path, self.recording, self.played = path, recording, 0.0
        self._master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        path.symlink_to(os.ttyname(self._slave))
        self._task = asyncio.create_task(asyncio.to_thread(self._print))

    async def unplug(self):
        self.recording = None
        await self._task
        self.path.unlink()
        os.close(self._master)
        os.close(self._slave)

    def _print(self):
        while recording := self.recording:
            lines = [line for line in recording.read_bytes().splitlines(True) if line.count(b",") == 25]
            first, began = int(lines[0].split(b",")[18]), time.monotonic()
            for line in lines:
                if self.recording != recording:
                    break
                self.played = (int(line.split(b",")[18]) - first) % 2**32 / 1e6
                time.sleep(max(0, began + self.played - time.monotonic()))
                try:
                    os.write(self._master, line)
                except BlockingIOError:  # nobody has the port open
                    continue


async def test_wifi_motion_sets_off_the_alarm(hass, house, probe, data):
    """Field reports 21, 30, 31 and 33."""
    port = house.folder / "ttyUSB0"
    house.configure(
        links={"hall": {"source": f"serial:{port}", "zone": "hall"}},
        alarm={"modes": {"away": {"exit_delay": 1, "entry_delay": 1}}},
    )
    house.add_user("ann", "0123")
    processes = {service: house.start(service) for service in SERVICES}
    for service in SERVICES:
        await probe.online(service)
    await hass.wait_for(PANEL, "disarmed")
    await hass.wait_for(MOTION, "unavailable")

    board = Board(port, data / "csi/pulse/vacio_01.csv")
    try:
        await hass.wait_for(MOTION, "off")
        await hass.wait_for(PROBLEM, "off")
        hass.call("alarm_control_panel.alarm_arm_away", PANEL, code="0123")
        await hass.wait_for(PANEL, "armed_away")
        armed_at = board.played
        await until(lambda: board.played > armed_at + 15, "a quiet stretch")
        assert probe.values("wavewarden/alarm/state")[-2:] == ["arming", "armed_away"]

        await asyncio.to_thread(hass.restart)
        await hass.wait_for(PANEL, "armed_away")
        mark = probe.mark()
        hass.broker.restart()
        for service in SERVICES:
            await probe.online(service, since=mark)
        await probe.wait_for("homeassistant/status", "online", since=mark)
        await hass.wait_for(PANEL, "armed_away")
        await hass.wait_for(MOTION, "off")
        assert not {"pending", "triggered"} & set(probe.values("wavewarden/alarm/state"))

        board.recording = data / "csi/pulse/mov_01.csv"
        await hass.wait_for(MOTION, "on")
        await hass.wait_for(PANEL, "triggered")
        await probe.wait_for("wavewarden/alarm/event", {"event_type": "triggered", "source": "link:hall"})
        hass.call("alarm_control_panel.alarm_disarm", PANEL, code="0123")
        await hass.wait_for(PANEL, "disarmed")
    finally:
        await board.unplug()

    await hass.wait_for(MOTION, "unavailable")
    await hass.wait_for(PROBLEM, "on")
    for service, dependant in (("csi-collector", RATE), ("svm-detector", PROBLEM), ("alarm-router", PANEL)):
        assert hass.state(dependant) not in (None, "unavailable")
        processes[service].kill()
        await hass.wait_for(dependant, "unavailable")
    assert hass.complaints() == []
    assert not [process for process in processes.values() if "Traceback" in process.log.read_text()]
