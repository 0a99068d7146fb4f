"""`wavewarden run`, split over several processes or machines."""

from wavewarden.simulation.broker import free_port

STATUSES = "wavewarden/service/+/+/status"
PANEL = "homeassistant/device/wavewarden_alarm_router/alarm_alarm/config"
TAGS = {"keys": {"id": "c0:ff:ee:11:22:33"}}


def links():
    return {"hall": {"source": f"udp://127.0.0.1:{free_port()}"}}


async def test_only_starts_no_service_that_would_serve_nothing(house, probe):
    """Its heartbeat would tell the router that the tags are watched."""
    house.configure(links=links(), tags=TAGS)
    process = house.start("--only", "hall")
    await probe.wait_for(STATUSES, lambda status: status["claims"] and status["rates"].get("published", 0))
    process.terminate()
    await probe.wait_for(STATUSES, {"state": "offline"})
    started = {status["service"] for status in probe.values(STATUSES)}
    assert started == {"csi-collector", "feature-service", "svm-detector"}


def test_a_named_service_with_nothing_in_only_is_wrong_usage(house):
    house.configure(links=links(), tags=TAGS)
    done = house.command("run", "mold-detector", "--only", "hall")
    assert done.returncode == 2
    assert "--only leaves mold-detector nothing to do; add one of keys" in done.stderr


async def test_a_machine_with_a_smaller_file_leaves_a_running_panel_alone(mosquitto, house, probe):
    house.configure(alarm={})
    house.start()
    await probe.online("alarm-router")
    gone = "homeassistant/device/wavewarden_trajectory_identifier/walks_walker/config"
    await probe.publish(gone, {"components": {}}, retain=True)
    house.file = house.folder / "smaller.yaml"
    house.configure(links=links())
    house.start()
    await probe.wait_for(gone, "")
    await probe.wait_for(STATUSES, lambda status: status["claims"] and status["rates"].get("published", 0))
    assert "" not in [*probe.values(PANEL), *probe.values("wavewarden/alarm/state")]
