"""A real Home Assistant, driven through its API."""

import json
import os
import re
import shlex
import subprocess
import urllib.error
import urllib.request
from functools import cached_property
from pathlib import Path

from tests.support.waiting import until
from wavewarden.home_assistant.websocket import connect_api
from wavewarden.simulation.broker import free_port
from wavewarden_schemas.config import broker as broker_settings

SCRIPT = Path(__file__).parent / "home_assistant/run_home_assistant.sh"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class HomeAssistant:
    """`broker` is its Mosquitto, `config` its configuration folder, `url` and `token` its API."""

    def __init__(self, folder, broker):
        self.broker = broker
        self.log_file = folder / "ha.log"
        self._environment = {**os.environ, "HA_STATE": str(folder), "HA_PORT": str(free_port())}

    def start(self, verb="start"):
        printed = self._script(verb, str(self.broker.port))
        found = dict(word.split("=", 1) for word in shlex.split(printed))
        self.url, self.token, self.config = found["HA_URL"], found["HA_TOKEN"], Path(found["HA_CONFIG"])
        self.user, self.password = found["HA_USER"], found["HA_PASSWORD"]

    def restart(self):
        self.start("restart")

    def exclude_from_recorder(self, *event_types):
        """As the manual has users do it, and with the restart that it takes."""
        file = self.config / "configuration.yaml"
        setting = f"recorder: {{exclude: {{event_types: {json.dumps(event_types)}}}}}"
        file.write_text(re.sub(r"(?m)^recorder:.*$", setting, file.read_text()))
        self.restart()

    def files_holding(self, text):
        files = [file for file in (*self.config.rglob("*"), self.log_file) if file.is_file()]
        return [file.name for file in files if text.encode() in file.read_bytes()]

    @cached_property
    def user_id(self):
        """The owner's id, as ingress names it."""
        return self.api("states/sensor.who_asks", {"state": "me"})["context"]["user_id"]

    @property
    def section(self):
        """The `home_assistant` section of a house that uses the bridge."""
        return {"url": self.url, "token": self.token}

    def connect(self):
        """`async with hass.connect() as api`, for its WebSocket API."""
        return connect_api(broker_settings.HomeAssistant(**self.section))

    def put(self, entity_id, state, **attributes):
        """Set a state, as an integration would. An entity made this way is gone after a restart."""
        self.api(f"states/{entity_id}", {"state": state, "attributes": attributes})

    def stop(self):
        self._script("stop")

    def api(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/api/{path}", data, headers, method=method)
        try:
            with _DIRECT.open(request, timeout=60) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            error.add_note(error.read().decode())
            raise

    def call(self, action, entity_id=None, **data):
        """`call("button.press", "button.wavewarden_hall_calibrate")`."""
        target = {"entity_id": entity_id} if entity_id else {}
        return self.api(f"services/{action.replace('.', '/')}", target | data)

    def entities(self):
        return {entity["entity_id"]: entity for entity in self.api("states")}

    def state(self, entity_id):
        """The entity's state, or None if there is no such entity."""
        return self.entities().get(entity_id, {}).get("state")

    async def wait_for(self, entity_id, wanted, seconds=45):
        """Wait for a state, or for one that passes `wanted`, and return the entity."""
        fits = wanted if callable(wanted) else lambda state: state == wanted

        def what():
            states = {name: it["state"] for name, it in self.entities().items() if "wavewarden" in name}
            return f"{entity_id} to be {wanted}; there are {states}"

        await until(lambda: fits(self.state(entity_id)), what, seconds)
        return self.entities().get(entity_id)

    def complaints(self, since=0):
        """Lines of its log, from a character offset, that find fault with discovery, states or templates."""
        lines = self.log_file.read_text()[since:].splitlines()
        loud = [line for line in lines if " ERROR " in line or " WARNING " in line]
        ours = [
            line for line in loud if any(word in line.lower() for word in ("mqtt", "template", "automation"))
        ]
        return [
            line for line in ours if "components.mqtt.client]" not in line
        ]  # a broker that a test stopped

    def _script(self, *arguments):
        done = subprocess.run(
            ["bash", SCRIPT, *arguments], env=self._environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout
