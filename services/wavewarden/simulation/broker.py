"""The embedded broker of the demo: MQTT 5 on loopback only, with no login."""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from iotcore import Broker

from wavewarden.errors import WavewardenError
from wavewarden_schemas.topics.base import MAX_PAYLOAD_BYTES

LOOPBACK = "127.0.0.1"

# iotcore's own defaults are every interface, MQTT 3.1.1 and payloads too small for a window.
_SETTINGS = """\
id = 0
[router]
max_connections = 200
max_outgoing_packet_count = 1000
max_segment_size = 1048576
max_segment_count = 4
[v5.1]
name = "v5"
listen = "{host}:{port}"
next_connection_delay_ms = 1
[v5.1.connections]
connection_timeout_ms = 5000
max_payload_size = {payload}
max_inflight_count = 100
dynamic_filters = true
"""


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind((LOOPBACK, 0))
        port: int = probe.getsockname()[1]
        return port


@contextmanager
def embedded_broker(port: int | None = None) -> Iterator[int]:
    """Run the broker in a child process, on a free port unless one is given, and yield the port."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "broker.toml")
        settings.write_text(_SETTINGS.format(host=LOOPBACK, port=port, payload=2 * MAX_PAYLOAD_BYTES))
        try:
            broker = Broker(config_path=str(settings)).start(timeout=30)
        except (OSError, RuntimeError) as error:
            raise WavewardenError(f"the embedded broker cannot start on port {port}: {error}") from None
        try:
            yield port
        finally:
            broker.stop()
