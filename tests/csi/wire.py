"""Made-up packets of each format, written from the devices' descriptions and not with the product's code."""

import base64
import hmac
import socket
import struct

import numpy as np

MAC = "1a:00:00:00:00:00"
KEY = bytes(range(16))
STRAY = "de:ad:be:ef:00:01"


def buffer(seed=0, size=128):
    """An ESP32 buffer in which no value is zero."""
    return np.random.default_rng(seed).integers(1, 60, size).tolist()


def ramp(bins):
    """Tone n has the amplitude n, so that a result names the bins that it came from."""
    return [part for place in range(bins) for part in (0, place)]


def radio(ticks, channel, secondary):
    return f"-48,11,1,0,0,1,1,0,0,0,0,-97,0,{channel},{secondary},{ticks},0,47,0"


def listed(values, separator=","):
    return separator.join(map(str, values))


def esp_csi(values, ticks=0, mac=MAC, channel=11, secondary=0):
    head = f"CSI_DATA,7,{mac},{radio(ticks, channel, secondary)},{len(values)},0"
    return f'{head},"[{listed(values)}]"\r\n'.encode()


def esp_c5(values, ticks=0):
    return (
        f'CSI_DATA,7,{MAC},-43,11,159,-14,29,8,{ticks},44,2,{len(values)},0,"[{listed(values)}]"\n'.encode()
    )


def csi_tool(values, ticks=0, length=None):
    head = f"CSI_DATA,AP,{MAC.upper()},{radio(ticks, 1, 1)},0,12.5,{length or len(values)}"
    return f"{head},[{listed(values, ' ')} ]\n".encode()


def radar(values, ticks=0, encoded=False):
    data = base64.b64encode(np.int8(values).tobytes()).decode() if encoded else f'"[{listed(values)}]"'
    return f"CSI_DATA,7,1200,0,unknown,{MAC},{radio(ticks, 6, 0)},30,4,{len(values)},0,{data}\n".encode()


def session(seconds, start=0.0, rate=100, **fields):
    """esp-csi lines with their times."""
    times = start + np.arange(round(seconds * rate)) / rate
    return [(time, esp_csi(buffer(round(time * 1e6)), round(time * 1e6), **fields)) for time in times]


def merged(*sessions):
    return b"".join(line for _, line in sorted(pair for lines in sessions for pair in lines))


def ruview(values, sequence=0, node=1, megahertz=2437):
    header = struct.pack(
        "<IBBHIIbbBB", 0xC5110001, node, 1, len(values) // 2, megahertz, sequence, -50, -95, 1, 4
    )
    return header + np.int8(values).tobytes()


def twelve_bit(values, extended=False):
    """A C5's legacy field, as the signed bytes that firmware prints."""
    words = np.array([*values, 0], "<i2")
    return (words if extended else words & 0x0FFF).view(np.int8).tolist()


def record(values, ticks=0, mac=MAC, secondary=0, kind=1, flags=0):
    source = bytes.fromhex(mac.replace(":", ""))
    head = struct.pack("<Ibb6sBBBBH", ticks % 2**32, -50, -95, source, 6, secondary, kind, flags, len(values))
    return head + np.int8(values).tobytes()


def with_signature(body, key=KEY):
    return body + hmac.digest(key, body, "sha256")[:16]


def report(records=(), counter=0, ticket=bytes(16), age=0, boot=b"boot one", chip=9, version=1):
    key_id = hmac.digest(KEY, b"wavewarden key id", "sha256")[:8]
    head = struct.pack("<2sBB8s8sQ16s", b"WW", version, 1, key_id, boot, counter, ticket)
    return with_signature(head + struct.pack("<IIIiBBBb", age, 60, 0, 0, chip, 1, 1, -50) + b"".join(records))


def espectre(values, sequence=0, chip=3):
    return (
        struct.pack("<2sBBBH", b"SC", chip, 1, sequence % 256, len(values) // 2) + np.int8(values).tobytes()
    )


def nexmon(values, sequence=0, mac=MAC, chip=0x0065, core=0):
    source, chanspec = bytes.fromhex(mac.replace(":", "")), {128: 0x1006, 256: 0xD826}[len(values)]
    header = struct.pack("<HbB6sHHHH", 0x1111, -50, 0x88, source, sequence, core, chanspec, chip)
    return header + np.array(values, "<i2").tobytes()


def intel(chains, ticks=0, order=0b100100):
    """One transmit stream. Each chain has the same real value on all its tones."""
    bits = ("000" + "".join(f"{value & 255:08b}"[::-1] + "0" * 8 for value in chains)) * 30
    payload = int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")
    body = struct.pack(
        "<IH2xBBBBBbBBHH", ticks, 1, len(chains), 1, 40, 40, 40, -90, 30, order, len(payload), 0x4101
    )
    return struct.pack(">HB", 1 + len(body + payload), 0xBB) + body + payload


def ethernet(datagram):
    ip = struct.pack(">BBHIBBH4s4x", 0x45, 0, 28 + len(datagram), 0, 1, 17, 0, bytes((10, 0, 0, 7)))
    return bytes(12) + b"\x08\0" + ip + struct.pack(">HHHH", 5500, 5500, 8 + len(datagram), 0) + datagram


def pcap(datagrams):
    records = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)]
    for number, frame in enumerate(map(ethernet, datagrams)):
        time = divmod(1_700_000_000_000_000 + number * 10_000, 1_000_000)
        records.append(struct.pack("<IIII", *time, len(frame), len(frame)) + frame)
    return b"".join(records)


def pcapng(datagrams):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(f"<II{len(body)}sI", kind, len(body) + 12, body, len(body) + 12)

    blocks = [
        block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)),
        block(1, struct.pack("<HHI", 1, 0, 0)),
    ]
    for number, frame in enumerate(map(ethernet, datagrams)):
        blocks.append(block(6, struct.pack("<5I", 0, 0, number * 10_000, len(frame), len(frame)) + frame))
    return b"".join(blocks)


def table(rows=30, tones=4):
    lines = [f"{row / 10},{listed(row + tone + 1.5 for tone in range(tones))}" for row in range(rows)]
    return "\n".join([f"time,{listed(f'a{tone}' for tone in range(tones))}", *lines, ""]).encode()


def amplitudes(window):
    return np.frombuffer(window.amplitudes, "<f4").reshape(-1, window.antennas, window.tones)


def offsets(window):
    return np.frombuffer(window.offsets, "<f4")


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as taken:
        taken.bind(("127.0.0.1", 0))
        return taken.getsockname()[1]
