"""The broker: its address, the login, and MQTT 5."""

from collections.abc import Iterator

from wavewarden.cli.guide.finding import Finding, fail, note, ok, reported
from wavewarden.runtime.errors import UsageError, WavewardenError
from wavewarden_schemas.config.broker import Mqtt

_MENDS = {
    "certificate": "give its authority as mqtt.ca_file, and a name in its certificate as mqtt.host",
    "ssl": "check mqtt.tls and mqtt.port: TLS is usually on 8883, and plain MQTT on 1883",
    "refused": "start the broker, or correct mqtt.host and mqtt.port",
    "name": "correct mqtt.host, or give the broker's IP address",
}
_ANYTHING_ELSE = "check mqtt.host, mqtt.port and mqtt.tls, any firewall, and that the broker speaks MQTT 5"


def unreachable(error: WavewardenError) -> Finding:
    if isinstance(error, UsageError):
        return fail("broker", str(error), "correct the path, or let this user read the file")
    cause = str(error).partition(": ")[2].lower()
    mend = next((mend for word, mend in _MENDS.items() if word in cause), _ANYTHING_ELSE)
    return reported("broker", str(error), mend)


def reached(mqtt: Mqtt, refused: list[str]) -> Iterator[Finding]:
    place = f"{mqtt.host}:{mqtt.port} speaks MQTT 5"
    if mqtt.username:
        yield ok("broker", f"{place} and takes the login of {mqtt.username}")
    else:
        mend = "give it accounts, since whoever can read from it sees each code as it is typed"
        yield note("broker", f"{place}, and lets anyone in without a login", mend)
    if refused:
        mend = "add them to this account's access list; `wavewarden accounts` writes one"
        yield fail("broker", f"it refuses subscriptions to {', '.join(refused[:5])}", mend)
