"""The `links` section."""

import pytest

from wavewarden.config.loader import load_config
from wavewarden.csi_collector.formats.table import FORMATS, DatagramFormat, stream_format
from wavewarden.csi_collector.transports.table import READERS
from wavewarden.errors import UsageError
from wavewarden_schemas.config.links import TRANSPORTS

KEY = "0123456789" * 3 + "01"


def load(tmp_path, *links):
    lines = (f"  link{number}: {{{link}}}\n" for number, link in enumerate(links))
    (tmp_path / "wavewarden.yaml").write_text("links:\n" + "".join(lines))
    return list(load_config(tmp_path / "wavewarden.yaml").links.values())


def test_settings_are_taken_as_users_write_them(tmp_path):
    file, udp, serial = load(
        tmp_path,
        "source: 'file:walk.csv'",
        "source: 'UDP://localhost:5005', format: RuView",
        "source: 'serial:///dev/ttyUSB0', transmitter: 1A-00-00-00-00-0F",
    )
    assert file.endpoint.address == str(tmp_path / "walk.csv")
    assert (udp.source, udp.format) == ("udp://127.0.0.1:5005", "ruview")
    assert (serial.endpoint.address, serial.transmitter) == ("/dev/ttyUSB0", "1a:00:00:00:00:0f")


@pytest.mark.parametrize(
    ("links", "fix"),
    [
        (["source: /dev/ttyUSB0"], "link0.source: write it like serial:/dev/ttyUSB0"),
        (["source: 'udp://0.0.0.0'"], "and a port"),
        (["source: 'udp://0.0.0.0:5005'"], "add `sender:`"),
        (["source: 'tcp://192.168.1.2:8090'"], "add `sender:`"),
        (["source: 'udp://0.0.0.0:5005', sender: esp.local"], "link0.sender: give the device's IP"),
        (["source: 'serial:/dev/x', format: nexmon"], "esp-csi or esp32-csi-tool"),
        (["source: 'udp://0.0.0.0:5005', key: abc"], "link0.key: copy the 32 characters"),
        ([f"source: 'serial:/dev/x', key: {KEY}"], "a source like udp:"),
        ([f"source: 'udp://0.0.0.0:5005', key: {KEY}, sender: 10.0.0.7"], "remove sender"),
        ([f"source: 'udp://0.0.0.0:{port}', key: {KEY}" for port in (1, 2)], "each sensor needs its own"),
        (["source: 'serial:/dev/x', node: 1"], "only RuView"),
        (["source: 'udp://[::1]:1', format: ruview, transmitter: 1a0000000000"], "filter on the device"),
        (["source: 'udp://127.0.0.1:1', node: 1", "source: 'udp://127.0.0.1:1'"], "give each its node"),
        (["source: 'udp://127.0.0.1:1'", "source: 'udp://0.0.0.0:1', sender: 10.0.0.7"], "the same source"),
    ],
)
def test_a_mistake_names_its_fix(tmp_path, links, fix):
    with pytest.raises(UsageError, match=fix):
        load(tmp_path, *links)


def test_the_collector_reads_all_that_the_configuration_accepts():
    assert READERS.keys() == TRANSPORTS.keys()
    assert {row.name for row in FORMATS if isinstance(row, DatagramFormat)} == set(TRANSPORTS["udp"].formats)
    assert all(stream_format(TRANSPORTS[kind].formats) for kind in ("serial", "tcp"))
