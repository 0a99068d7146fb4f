"""How soon the console's page shows a large house: 200 sensors and 1,000 stored incidents.

Each time runs from the start of a visit, with an empty cache, to the frame that shows the view's data.
It needs Chromium.

python -m benchmarks.console_paint
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from wavewarden.alarm_router.storage.database import Database
from wavewarden.alarm_router.storage.paths import database_file
from wavewarden.config.loader import load_config
from wavewarden.simulation.broker import embedded_broker, free_port
from wavewarden_schemas.messages.alarm import Event, Incident, Step

VISITS = 7
EVENTS = 100  # in each incident, the most that one holds
SIZES = {"4 sensors, 1 incident": (4, 1), "200 sensors, 1,000 incidents": (200, 1000)}
SHOWN = {
    "now": ["#panel[data-tone=active]", "#plan .marker", "#latest .incident"],
    "history": ["#incidents .incident"],
    "house": ["#sensors li", "#services .chip"],
}
WATCH = """(selectors => {
    const look = () => selectors.every((it) => document.querySelector(it))
        ? requestAnimationFrame(() => setTimeout(() => (window.shownAt = performance.now())))
        : requestAnimationFrame(look);
    look();
})(%s)"""


def store_incidents(config, count):
    sources = [(f"sensor:{name}", sensor.zone) for name, sensor in config.sensors.items()]
    rows = {}
    for number in range(count):
        start = time.time() - 3600 * (count - number)
        hits = [(start + at, *sources[at % len(sources)]) for at in range(EVENTS)]
        incident = Incident(
            started=start,
            ended=start + EVENTS,
            outcome="confirmed",
            cause="a door opened",
            steps=[Step(time=at, source=source, zone=zone) for at, source, zone in hits],
            timeline=[
                Event(event_type="evidence", time=at, detail="motion", state="triggered", source=source)
                for at, source, _ in hits
            ],
        )
        rows["incidents", incident.id] = incident.model_dump_json()
    file = database_file(config.data_dir)
    file.parent.mkdir(parents=True)
    with closing(Database(file)) as database:
        database.write(rows, count, durable=False)


def start_house(stack, sensors, incidents):
    """The address of a console with a router behind it."""
    file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "wavewarden.yaml")
    settings = {
        "mqtt": {"port": stack.enter_context(embedded_broker())},
        "console": {"port": free_port()},
        "sensors": {
            f"sensor_{n}": {"topic": f"zigbee2mqtt/s{n}", "kind": "motion", "zone": f"room_{n // 5}"}
            for n in range(sensors)
        },
        "alarm": {},
    }
    file.write_text(json.dumps(settings))
    store_incidents(config := load_config(file), incidents)
    for name in ("console", "run"):
        command = [sys.executable, "-m", "wavewarden", name, "--config", file]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(process.terminate)
        next(line for line in process.stderr if "connected to" in line)
    return config.console.url


def visit(browser, url, view):
    """Milliseconds to the first paint of anything, and to the view with its data."""
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(WATCH % json.dumps(SHOWN[view]))
        page.goto(f"{url}#{view}")
        shown = page.wait_for_function("() => window.shownAt", polling=200).json_value()
        return page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime"), shown


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, size in SIZES.items():
            with ExitStack() as stack:
                url = start_house(stack, *size)
                visit(browser, url, "now")  # it waits for the router's first heartbeat
                for view in SHOWN:
                    first, shown = zip(*(visit(browser, url, view) for _ in range(VISITS)), strict=True)
                    print(
                        f"{name}, {view}: first paint {statistics.median(first):.0f} ms, "
                        f"with its data {statistics.median(shown):.0f} ms (slowest {max(shown):.0f} ms)"
                    )


if __name__ == "__main__":
    main()
