"""Running `wavewarden doctor` and reading its report, with devices for it to find."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

from wavewarden.simulation.broker import free_port
from wavewarden.simulation.house import send_csi
from wavewarden.simulation.scene import Scene

KEYS = "c0:ff:ee:11:22:33"
SIGHTING = {"espresense/devices/c0ffee112233/study": {"id": "c0ffee112233", "rssi": -61}}


async def doctor(house, seconds=1):
    """Each subject's results as `verdict: detail -> fix`."""
    done = await asyncio.to_thread(house.command, "doctor", "--json", "--listen", seconds)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows, done.stderr
    assert done.returncode == any(row["verdict"] == "fail" for row in rows)
    assert all(row["mend"] for row in rows if row["verdict"] != "ok")
    report = {}
    for row in rows:
        line = f"{row['verdict']}: {row['detail']} -> {row['mend']}"
        report[row["subject"]] = f"{report[row['subject']]}\n{line}" if row["subject"] in report else line
    return report


def says(report, expected):
    """`expected` gives each subject's verdict, and then words of its detail or fix."""
    for subject, (verdict, *words) in expected.items():
        assert report[subject].startswith(f"{verdict}:"), report
        assert all(word in report[subject] for word in words), report[subject]


def zigbee(name, kind="door"):
    return {"topic": f"zigbee2mqtt/{name}", "kind": kind}


@asynccontextmanager
async def radio():
    """The source of the simulated flat's three RuView nodes."""
    task = asyncio.create_task(send_csi(Scene(), port := free_port(socket.SOCK_DGRAM)))
    try:
        yield f"udp://127.0.0.1:{port}"
    finally:
        task.cancel()
