"""The traps of aiomqtt, each against a real broker."""

import asyncio
import itertools
import signal
import socket
import subprocess
import sys

import pytest
import trustme

from tests.support import recorder
from tests.support.house import running
from tests.support.probe import Probe
from tests.support.recorder import EVIDENCE, STATUS, Recorder, evidence
from tests.support.waiting import until
from wavewarden.errors import WavewardenError
from wavewarden.mqtt import outbox
from wavewarden.mqtt.session import connect
from wavewarden.timing import backoff
from wavewarden_schemas.topics.base import Delivery


@pytest.fixture
def doomed(house):
    house.configure()
    with subprocess.Popen([sys.executable, recorder.__file__, house.file]) as process:
        yield process
        process.kill()


def require_login(mosquitto, more=""):
    passwords = mosquitto.folder / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "ann", "0123"], check=True)
    mosquitto.restart(f"password_file {passwords}\n{more}")


def test_backoff_doubles_up_to_a_bound():
    waits = list(itertools.islice(backoff(), 20))
    assert waits[0] <= 0.1
    assert waits[:6] == sorted(waits[:6])
    assert 3 <= min(waits[7:]) <= max(waits) <= 4


async def test_the_socket_does_not_delay_small_messages(house):
    async with connect(house.configure().mqtt) as caller:
        assert caller.client._client.socket().getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_it_reconnects_and_subscribes_again(mosquitto, house, probe):
    async with running(Recorder(house.configure())) as actor:
        await probe.online("alarm-router")
        mosquitto.restart()
        await until(lambda: actor.connections == [True, False, True])
        await probe.publish(EVIDENCE, evidence(7))
        await until(lambda: actor.handled == [7])


async def test_what_is_published_during_an_outage_arrives_after_it(mosquitto, house):
    mosquitto.kill()
    async with running(Recorder(house.configure())) as actor:
        await until(lambda: "no connection" in "".join(actor.health.problems))
        for word in (b"old", b"new"):
            actor.publish_raw("stream", word, Delivery.STREAM)
            actor.publish_raw("stream", b"decision " + word, Delivery.DECISION)
            actor.publish_raw("stream", b"state " + word, Delivery.STATE)
        mosquitto.start()
        await until(lambda: len(actor.handled) == 3)
    assert actor.handled == ["state new", "decision old", "decision new"]


async def test_a_frozen_broker_is_left_and_stalls_nothing(mosquitto, house, probe):
    """Field report 16: the queue stays bounded and drops are counted."""
    async with running(Recorder(house.configure())) as actor:
        await probe.online("alarm-router")
        mosquitto.freeze()
        actor.publish_raw("stream", b"in flight")
        for _ in range(outbox.MAX_STREAMED + 100):
            actor.publish_raw("elsewhere", bytes(30_000), Delivery.STREAM)
        assert actor.health.totals["dropped"] == 100
        await until(lambda: actor.connections == [True, False])
        mosquitto.thaw()
        await until(lambda: "in flight" in actor.handled)


async def test_no_decision_is_lost_to_an_early_acknowledgement(mosquitto, house, probe, doomed):
    await probe.online("alarm-router")
    doomed.send_signal(signal.SIGSTOP)
    for sequence in range(10):
        await probe.publish(EVIDENCE, evidence(sequence))
    doomed.send_signal(signal.SIGCONT)
    await until(doomed.poll)
    async with running(Recorder(house.configure())) as successor:
        await until(lambda: 9 in successor.handled)
    assert successor.handled[-8:] == list(range(2, 10))


async def test_commands_are_neither_replayed_nor_kept_for_later(mosquitto, house, probe, caplog):
    """Field report 28."""
    async with running(Recorder(house.configure())):
        await probe.online("alarm-router")
    await probe.publish("command", "while it was down")
    await probe.publish("command", "retained", retain=True)
    async with running(Recorder(house.configure())) as actor:
        await until(lambda: actor.connections)
        await probe.publish("command", "live")
        await until(lambda: actor.handled)
    assert actor.handled == ["live"]
    assert "it is retained" in caplog.text


@pytest.mark.parametrize(
    ("number", "reason", "status"),
    [(signal.SIGTERM, "stopped", 0), (signal.SIGINT, "stopped", 0), (signal.SIGKILL, "connection lost", -9)],
)
async def test_every_exit_says_offline(probe, doomed, number, reason, status):
    """Field report 33."""
    await probe.online("alarm-router")
    doomed.send_signal(number)
    await probe.wait_for(STATUS, {"state": "offline", "reason": reason})
    assert await asyncio.to_thread(doomed.wait) == status


async def test_online_is_a_heartbeat_that_expires(mosquitto, house, probe, clock):
    """A broker that is killed sends no will, and may then replay `online` from its disk."""
    expiries = []
    probe.client.message_callback_add(
        STATUS,
        lambda _c, _d, message: expiries.append(getattr(message.properties, "MessageExpiryInterval", None)),
    )
    async with running(Recorder(house.configure(), clock=clock)), clock.hurrying():
        await until(lambda: len(expiries) >= 2)
        assert all(0 < expiry <= 30 for expiry in expiries)


async def test_a_refused_login_is_named_and_tried_again(mosquitto, house, caplog):
    require_login(mosquitto)
    async with running(Recorder(house.configure(mqtt={"username": "ann", "password": "hunter2"}))) as actor:
        await until(lambda: "check mqtt.username and mqtt.password" in caplog.text)
        await until(lambda: (mosquitto.folder / "mosquitto.log").read_text().count("not authori") >= 3)
        assert actor.connections == []
        mosquitto.restart("allow_anonymous true")
        await until(lambda: actor.connections == [True])
    assert "hunter2" not in caplog.text


async def test_a_publish_that_the_access_list_denies_is_a_problem(mosquitto, house, clock):
    (rules := mosquitto.folder / "rules").write_text("user ann\ntopic wavewarden/#\n")
    require_login(mosquitto, f"acl_file {rules}")
    (secret := house.folder / "secret").write_text("0123\n")
    config = house.configure(mqtt={"username": "ann", "password_file": secret.name})
    async with (
        Probe(mosquitto.port, login=("ann", "0123")) as probe,
        running(Recorder(config, clock=clock)) as actor,
    ):
        actor.publish_raw("siren/set", b"ON")
        async with clock.hurrying():
            status = await probe.wait_for(STATUS, lambda status: status["problems"])
    assert "refused a message on siren/set" in status["problems"][0]


async def test_tls_checks_the_broker_and_shows_a_client_certificate(mosquitto, house):
    authority, folder = trustme.CA(), house.folder
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name, host in (("broker", "127.0.0.1"), ("client", "wavewarden")):
        authority.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(folder / f"{name}.pem")
    files = f"cafile {folder}/ca.pem\ncertfile {folder}/broker.pem\nkeyfile {folder}/broker.pem"
    mosquitto.restart(f"allow_anonymous true\nrequire_certificate true\n{files}")
    with pytest.raises(WavewardenError, match="certificate verify failed"):
        async with connect(house.configure(mqtt={"tls": True}).mqtt):
            pass
    async with running(
        Recorder(house.configure(mqtt={"ca_file": "ca.pem", "cert_file": "client.pem"}))
    ) as actor:
        await until(lambda: actor.connections)
        actor.publish_raw("stream", b"x" * 500_000)
        assert await until(lambda: actor.handled) == ["x" * 500_000]
