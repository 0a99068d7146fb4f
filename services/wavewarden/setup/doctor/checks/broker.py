"""The broker: its address, the login, and MQTT 5."""

from collections.abc import Iterator
from socket import gaierror
from ssl import CertificateError, SSLError

from wavewarden.errors import UsageError, WavewardenError
from wavewarden.setup.doctor.results import CheckResult, fail, note, ok, reported
from wavewarden_schemas.config.broker import Mqtt

_NETWORK_FIXES = {
    CertificateError: "give its authority as mqtt.ca_file, and a name in its certificate as mqtt.host",
    SSLError: "check mqtt.tls and mqtt.port: TLS is usually on 8883, and plain MQTT on 1883",
    ConnectionRefusedError: "start the broker, or correct mqtt.host and mqtt.port",
    gaierror: "correct mqtt.host, or give the broker's IP address",
}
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
        fix = "give it accounts, since whoever can read from it sees each code as it is typed"
        yield note("broker", f"{place}, and lets anyone in without a login", fix)
    if refused:
        fix = "add them to this account's access list; `wavewarden accounts` writes one"
        yield fail("broker", f"it refuses subscriptions to {', '.join(refused[:5])}", fix)
