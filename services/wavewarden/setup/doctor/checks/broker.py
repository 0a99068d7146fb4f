"""The broker: its address, the login, MQTT 5, and what it lets others read."""

import asyncio
from collections.abc import Iterator
from socket import gaierror
from ssl import CertificateError, SSLError

from wavewarden.errors import UsageError, WavewardenError
from wavewarden.mqtt.client import Outgoing
from wavewarden.mqtt.session import connect
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok, reported
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.base import new_id
from wavewarden_schemas.topics.base import Delivery

_NETWORK_FIXES = {
    CertificateError: "give its authority as mqtt.ca_file, and a name in its certificate as mqtt.host",
    SSLError: "check mqtt.tls and mqtt.port: TLS is usually on 8883, and plain MQTT on 1883",
    ConnectionRefusedError: "start the broker, or correct mqtt.host and mqtt.port",
    gaierror: "correct mqtt.host, or give the broker's IP address",
}
_GIVE_ACCOUNTS = "give it accounts, since whoever can reach it can see who is home and speak for any sensor"
_ECHO_SECONDS = 1.0  # a broker returns a message that it lets through within milliseconds
_ANYTHING_ELSE = "check mqtt.host, mqtt.port and mqtt.tls, any firewall, and that the broker speaks MQTT 5"


def unreachable(error: WavewardenError) -> CheckResult:
    if isinstance(error, UsageError):
        return fail("broker", str(error), "correct the path, or let this user read the file")
    origin: BaseException = error
    while origin.__context__ and not isinstance(origin, OSError):
        origin = origin.__context__
    fix = next((fix for kind, fix in _NETWORK_FIXES.items() if isinstance(origin, kind)), _ANYTHING_ELSE)
    return reported("broker", error, fix)


def reached(mqtt: Mqtt, refused: list[str]) -> Iterator[CheckResult]:
    place = f"{mqtt.host}:{mqtt.port} speaks MQTT 5"
    if mqtt.username:
        yield ok("broker", f"{place} and takes the login of {mqtt.username}")
    else:
        yield note("broker", f"{place}, and lets anyone in without a login", _GIVE_ACCOUNTS)
    if refused:
        fix = "add them to this account's access list; `wavewarden accounts` writes one"
        yield fail("broker", f"it refuses subscriptions to {', '.join(refused[:5])}", fix)


async def exposure(config: Config) -> list[CheckResult]:
    """Try whether access lists bind our login, and whether one is needed, and name the codes at risk."""
    mqtt = config.mqtt
    no_login = mqtt.model_copy(update=dict.fromkeys(("username", "password", "password_file")))
    unlisted, anonymous = await asyncio.gather(_passes_anything(mqtt), _passes_anything(no_login))
    if not (unlisted or anonymous):
        return [ok("privacy", "the broker holds this login to an access list")]
    readers = "anyone who can reach the broker" if anonymous else "every login on the broker"
    results = [note("privacy", f"{readers} {what}", fix) for what, fix in _plain_codes(config)]
    if anonymous and mqtt.username:
        results.append(note("privacy", "the broker also lets anyone in without a login", _GIVE_ACCOUNTS))
    return results or [ok("privacy", f"{readers} may use every topic, but no code crosses it unsealed")]


async def _passes_anything(mqtt: Mqtt) -> bool:
    """Whether a message comes back on a topic that no access list grants."""
    topic = f"{mqtt.prefix}/doctor/{new_id()}"
    try:
        async with connect(mqtt) as session:
            await session.subscribe_raw(topic)
            await session.send(Outgoing(topic, b"", Delivery.COMMAND.value))
            await asyncio.wait_for(session.receive_raw(), _ECHO_SECONDS)
    except (WavewardenError, TimeoutError):
        return False
    return True


def _plain_codes(config: Config) -> Iterator[tuple[str, str]]:
    """What another client could do where no access list stops it, each with the fix."""
    if (alarm := config.alarm) is None:
        return
    access_lists = "use a broker with access lists; `wavewarden accounts` writes them"
    if config.home_assistant.discovery and not config.home_assistant.url:
        fix = "set home_assistant.url and home_assistant.token, and the codes are sealed"
        yield "can read the codes that are typed into Home Assistant's panel", fix
    for name in alarm.keypads:
        yield f"can read the codes that are typed on the keypad {name}", access_lists
    for name, button in alarm.buttons.items():
        if button.device and button.action != "panic":
            yield (
                f"can pose as the button {name}",
                f"name its Home Assistant entity instead, or {access_lists}",
            )
