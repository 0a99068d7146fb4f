"""Notifications through Apprise, to a mock server on loopback."""

import apprise
import pytest

from tests.support.house import running
from tests.support.notification_server import notification_server
from tests.support.remote import DETAIL, alarm
from tests.support.waiting import until
from wavewarden.alarm_router.actor import AlarmRouter
from wavewarden.alarm_router.outputs.apprise_client import AppriseClient, DeliveryResult
from wavewarden.alarm_router.outputs.apprise_worker import raise_priority
from wavewarden.config.loader import load_config

TIMEOUT = "wavewarden.alarm_router.outputs.apprise_client.TIMEOUT_SECONDS"


@pytest.fixture
def server():
    with notification_server() as mock:
        yield mock


async def test_events_are_routed_by_type_and_a_hanging_server_delays_nothing(
    remote, probe, server, monkeypatch
):
    monkeypatch.setattr(TIMEOUT, 300)
    server.hanging.add("stuck")
    notify = server.recipient("stuck", events=["armed", "triggered"]) | server.recipient("phone")
    notify |= server.recipient("diary", events=["armed", "disarmed"])
    async with remote.router(remote.house.configure(**alarm(notify=notify))):
        await remote.close()
        await remote.motion(False)
        await remote.do("ARM_AWAY")
        await until(lambda: server.tried["stuck"])
        await remote.motion()
        await remote.close("window")
        await remote.open("window")
        await remote.do("DISARM")
        await until(lambda: len(server.taken["phone"]) == 2 and len(server.taken["diary"]) == 2)
    assert sorted(server.titles("phone")) == ["ALARM", "unconfirmed alarm"]
    assert server.titles("diary") == ["armed", "disarmed"]
    assert server.taken["phone"][0]["message"].startswith("pir saw motion; not confirmed")


async def test_a_notification_is_retried_until_it_is_taken_also_after_kill_9(remote, server):
    server.failing.add("phone")
    remote.house.configure(**alarm(notify=server.recipient("phone", events=["triggered"])))
    await remote.start()
    await remote.close()
    await remote.do("ARM_AWAY")
    await remote.open()
    await remote.event("trouble", source="notify:phone")
    await remote.kill()
    server.failing.clear()
    await remote.start()
    await until(lambda: server.titles("phone") == ["ALARM"])
    assert str(server.server_port) not in "".join(
        log.read_text() for log in remote.house.folder.glob("*.log")
    )


async def test_a_delivery_that_hangs_is_given_up_and_the_next_goes_through(server, monkeypatch):
    server.hanging.add("stuck")
    stuck, phone = (server.recipient(name)[name]["url"] for name in ("stuck", "phone"))
    apprise = AppriseClient()
    with monkeypatch.context() as patch:
        patch.setattr(TIMEOUT, 0.5)
        assert await apprise.deliver(stuck, "a", "b") is DeliveryResult.FAILED
    assert await apprise.deliver(phone, "a", "<b>{{ text }}</b>") is DeliveryResult.DONE
    assert server.taken["phone"][0]["message"] == "<b>{{ text }}</b>"
    await apprise.close()


async def test_a_url_that_cannot_work_is_trouble_from_the_start(remote, probe):
    async with running(AlarmRouter(remote.house.configure(**alarm(notify={"phone": {"url": "secret"}})))):
        detail = (await remote.event("trouble", source="notify:phone"))["detail"]
    assert ("alarm.notify.phone.url" in detail, "secret" in detail) == (True, False)


async def test_a_lost_broker_is_reported(mosquitto, remote, server):
    async with remote.router(remote.house.configure(**alarm(notify=server.recipient("phone")))):
        await remote.close()
        await remote.close("window")
        await remote.do("ARM_AWAY")
        mosquitto.kill()
        await remote.hurry(until(lambda: server.titles("phone") == ["broker lost"]))
        mosquitto.start()
        await until(lambda: server.titles("phone") == ["broker lost", "broker restored"])
        await remote.catch_up()
        assert remote.probe.last(DETAIL)["state"] == "armed_away"


async def test_duress_alerts_silently_and_looks_like_any_disarming(remote, probe, server, caplog):
    caplog.set_level("INFO")

    def gist(seen):
        hidden = ("id", "time")
        return seen.topic, {k: v for k, v in seen.value.items() if k not in hidden} if isinstance(
            seen.value, dict
        ) else seen.value

    remote.house.configure(**alarm(notify=server.recipient("friend"), duress_topic="help"))
    remote.house.add_user("ann", "9110", "--duress")
    async with remote.router(load_config(remote.house.file)):
        traces = []
        for code in ("0123", "9110"):
            await remote.do("ARM_AWAY")
            mark = probe.mark()
            await remote.do("DISARM", code)
            shown = ("state", "detail", "event", "response", "incidents", "siren")
            traces.append(
                [gist(seen) for seen in probe.seen[mark:] if seen.topic.rpartition("/")[2] in shown]
            )
        assert traces[0] == traces[1]
        await until(lambda: server.titles("friend") == ["duress"])
        assert [event["user"] for event in probe.values("help")] == ["ann"]
        public = b"".join(seen.payload for seen in probe.seen if seen.topic != "help")
        assert b"duress" not in public + " ".join(caplog.messages).encode()


async def test_trouble_is_notified_while_armed_and_once_however_it_flaps(remote, probe, server):
    box = {"box": {"topic": "box", "format": "value", "kind": "tamper"}}
    settings = {"notify": server.recipient("phone"), "sources": {"box": {"modes": []}}}
    async with remote.router(remote.house.configure(sensors=box, alarm=settings)):
        for action in ("DISARM", "ARM_HOME", "ARM_HOME"):
            await remote.do(action)
            for word, event in (("on", "trouble"), ("off", "trouble_cleared")):
                mark = probe.mark()
                await probe.publish("box", word)
                await remote.hurry(remote.event(event, mark))
        for _ in range(5):  # a last notification, behind any others
            await remote.send("DISARM", "9999")
        await until(lambda: "locked out" in server.titles("phone"))
    assert server.titles("phone") == ["trouble", "locked out"]


async def test_an_alarm_is_urgent_on_ntfy_and_gotify_and_other_news_is_not(remote, server):
    place, events = f"127.0.0.1:{server.server_port}", ["armed", "triggered"]
    urls = {"ntfy": f"ntfy://{place}/alarm?mode=private", "gotify": f"gotify://{place}/token"}
    notify = {name: {"url": url, "events": events} for name, url in urls.items()}
    async with remote.router(remote.house.configure(**alarm(notify=notify))):
        await remote.do("ARM_AWAY")
        await until(lambda: server.taken[""] and server.taken["message"])
        await remote.open()
        await until(lambda: len(server.taken[""]) == len(server.taken["message"]) == 2)
    assert [[it["priority"] for it in server.taken[path]] for path in ("", "message")] == [
        [None, "max"],
        [5, 10],
    ]


@pytest.mark.parametrize(("given", "sent"), [("", 1), ("?priority=emergency", 2)])
def test_an_alarm_is_urgent_on_pushover(given, sent):
    """Its address is fixed, so nothing is sent."""
    plugin = apprise.Apprise.instantiate(f"pover://{'u' * 30}@{'t' * 30}{given}")
    raise_priority(plugin)
    assert plugin.priority == sent


async def test_hazards_are_told_once_urgently_and_in_their_own_words(remote, probe, server):
    fields = {"smoke": "smoke", "gas": "carbon_monoxide", "water": "water_leak"}
    sensors = {kind: {"topic": f"zigbee2mqtt/{kind}", "kind": kind} for kind in fields}
    async with remote.router(
        remote.house.configure(sensors=sensors, alarm={"notify": server.recipient("a")})
    ):
        for kind, field in reversed(fields.items()):
            await probe.publish(f"zigbee2mqtt/{kind}", {field: True})
        await probe.publish("zigbee2mqtt/smoke", {"smoke": True, "battery": 3})
        await remote.hurry(until(lambda: "trouble" in server.titles("a")))
    assert server.titles("a") == ["WATER LEAK", "GAS", "SMOKE", "trouble"]
    assert [it["type"] for it in server.taken["a"]] == ["failure"] * 3 + ["warning"]


async def test_the_notification_test_says_whom_it_reached(remote, probe, server):
    server.failing.add("b")
    notify = server.recipient("a") | server.recipient("b")
    async with remote.router(remote.house.configure(**alarm(notify=notify))):
        await probe.publish("wavewarden/request/test_notification", {})
        answer = await probe.wait_for("wavewarden/response/test_notification", {"status": "refused"})
    assert sorted(answer["detail"].split("; ")) == [
        "not sent to b: its server does not take them",
        "sent to a",
    ]
    assert server.titles("a") == ["test"]
