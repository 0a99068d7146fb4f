"""The Python half of run_home_assistant.sh. Runs inside Home Assistant's own venv."""

import asyncio
import gc
import ipaddress
import json
import os
import secrets
import shlex
import socket
import sys
import threading
import time
from pathlib import Path

LOOPBACK = "127.0.0.1"
USER = "tester"
CONFIGURATION = """\
homeassistant:
  name: Test house
  time_zone: UTC
  country: GB
  packages: !include_dir_named packages
automation: !include automations.yaml
recorder:
history:
logbook:
mobile_app:
logger:
  default: warning
  logs:  # both complain of optional native programs that these tests never use
    haffmpeg: critical
    homeassistant.components.camera.img_util: critical
"""


def requirements(venv):
    """List the pins of every integration that this set-up loads."""
    import homeassistant
    from homeassistant.bootstrap import DEFAULT_INTEGRATIONS

    root = Path(homeassistant.__file__).parent
    waiting = {*DEFAULT_INTEGRATIONS, "mqtt", "mqtt_statestream", "recorder", "history", "logbook"}
    seen, pins = set(), set()
    while waiting:
        seen.add(domain := waiting.pop())
        manifest = json.loads((root / "components" / domain / "manifest.json").read_text())
        pins.update(manifest.get("requirements", []))
        waiting |= {*manifest.get("dependencies", []), *manifest.get("after_dependencies", [])} - seen

    def relax(pin):  # a mirror may lack the exact front-end patch: accept an earlier one of its series
        name, _, version = pin.partition("==")
        if name != "home-assistant-frontend":
            return pin
        return f"{name}>={version.split('.')[0]},<={version}"

    limits = (root / "package_constraints.txt").read_text().splitlines()
    for name, lines in (("extra.txt", sorted(pins)), ("constraints.txt", limits)):
        Path(venv, name).write_text("\n".join(map(relax, lines)) + "\n")


def prepare(state, port, broker_port):
    """Lay out the config folder. Old storage versions are used: HA migrates them itself."""
    with socket.socket() as probe:
        if probe.connect_ex((LOOPBACK, int(broker_port))):
            sys.exit(f"no broker listens on {LOOPBACK}:{broker_port}")
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:  # on a taken port HA enters recovery mode, which listens on every interface
            probe.bind((LOOPBACK, int(port)))
        except OSError:
            sys.exit(f"port {port} is taken; set HA_PORT")

    config = Path(state, "config")
    for folder in (".storage", "packages", "blueprints/automation"):
        (config / folder).mkdir(parents=True, exist_ok=True)
    for name, text in (("configuration.yaml", CONFIGURATION), ("automations.yaml", "[]\n")):
        if not (config / name).exists():
            (config / name).write_text(text)

    def seed(key, version, data, overwrite=False):
        path = config / ".storage" / key
        if overwrite or not path.exists():
            path.write_text(json.dumps({"version": version, "key": key, "data": data}))

    # `http:` in YAML is only a five-minute trial, after which HA restarts on 0.0.0.0:8123.
    seed("http", 1, {"server_host": [LOOPBACK], "server_port": int(port)}, overwrite=True)
    seed("core.network", 1, {"configured_adapters": ["lo"]})
    # Really doing the core_config step would add met, radio_browser and google_translate.
    seed("onboarding", 4, {"done": ["core_config", "analytics", "integration"]})
    # The marketplace adds itself and polls the internet unless a disabled entry exists.
    marketplace = {
        "entry_id": "marketplaceoff",
        "domain": "marketplace",
        "title": "Marketplace",
        "version": 1,
        "source": "system",
        "data": {},
        "disabled_by": "user",
    }
    seed("core.config_entries", 1, {"entries": [marketplace]})


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_outside(event, args):
    """Audit hook: a seat belt for Python's own sockets, not a sandbox."""
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        if args[0].family not in (socket.AF_INET, socket.AF_INET6) or args[1] is None:
            return
        if event == "socket.bind" and args[1] == ("", 0) and args[0].type == socket.SOCK_STREAM:
            return  # paho does this before it connects; the connect is checked
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    else:
        return
    if host is not None and not is_loopback(host):
        print(f"loopback guard refused {event} {host!r}", file=sys.stderr, flush=True)
        raise PermissionError(f"{host!r} is not loopback")


def serve(config):
    """Become Home Assistant."""
    sys.addaudithook(refuse_outside)
    gc.set_threshold(200_000)  # a start makes millions of objects that all stay
    import aiohttp
    from homeassistant.__main__ import main
    from homeassistant.components.mqtt import client
    from homeassistant.components.network import util
    from homeassistant.helpers import aiohttp_client

    class PlainResolver(aiohttp.ThreadedResolver):
        async def real_close(self):
            await self.close()

    # HA's resolver opens mDNS sockets even without zeroconf, and does DNS in C, past the hook.
    aiohttp_client._async_make_resolver = lambda hass: PlainResolver()
    util.async_get_source_ip = lambda target: LOOPBACK
    client.DISCOVERY_COOLDOWN = 1  # the idle seconds before its birth message, in place of 5
    sys.argv = ["hass", "--config", config, "--skip-pip", "--log-no-color"]
    sys.exit(main())


def watch_birth(broker_port):
    """Return an event that is set when HA announces itself, which it does once discovery listens."""
    from paho.mqtt import client as mqtt

    born = threading.Event()
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.username_pw_set(os.environ.get("HA_MQTT_USER"), os.environ.get("HA_MQTT_PASSWORD"))
    client.on_connect = lambda *_: client.subscribe("homeassistant/status")
    client.on_message = lambda _c, _u, message: message.payload == b"online" and born.set()
    client.connect(LOOPBACK, int(broker_port))
    client.loop_start()
    return born


async def connect(state, port, broker_port, boot):
    """Wait for HA, create the owner and a token, add MQTT, print the result."""
    import aiohttp

    url = f"http://{LOOPBACK}:{port}"
    login_file = Path(state, "login.json")
    pid = Path(state, "pid").read_text().strip()
    born, expect_birth = watch_birth(broker_port), boot == "fresh"

    async with aiohttp.ClientSession(url) as http:

        async def call(method, path, **kwargs):
            async with http.request(method, path, **kwargs) as reply:
                if reply.status >= 400:
                    raise RuntimeError(f"{method} {path}: {reply.status} {await reply.text()}")
                return await reply.json()

        async def wait_for(what, path, test=lambda reply: True, seconds=120):
            deadline, last = time.monotonic() + seconds, None
            while time.monotonic() < deadline:
                if not Path("/proc", pid, "cwd").exists():
                    sys.exit("Home Assistant exited")
                try:
                    if test(last := await call("GET", path)):
                        return last
                except (aiohttp.ClientError, RuntimeError) as error:
                    last = error
                await asyncio.sleep(0.25)
            sys.exit(f"gave up waiting for {what}: {last}")

        if not login_file.exists():
            await wait_for("onboarding", "/api/onboarding")
            password, client_id = secrets.token_hex(12), url + "/"
            owner = await call(
                "POST",
                "/api/onboarding/users",
                json={
                    "name": "Tester",
                    "username": USER,
                    "password": password,
                    "client_id": client_id,
                    "language": "en",
                },
            )
            grant = await call(
                "POST",
                "/auth/token",
                data={"grant_type": "authorization_code", "code": owner["auth_code"], "client_id": client_id},
            )
            async with http.ws_connect("/api/websocket") as ws:  # the grant lasts only 30 minutes
                await ws.receive_json()
                await ws.send_json({"type": "auth", "access_token": grant["access_token"]})
                await ws.receive_json()
                await ws.send_json(
                    {"id": 1, "type": "auth/long_lived_access_token", "client_name": "e2e", "lifespan": 365}
                )
                token = (await ws.receive_json())["result"]
            login_file.write_text(json.dumps({"password": password, "token": token}))
        login = json.loads(login_file.read_text())
        http.headers["Authorization"] = f"Bearer {login['token']}"

        config = await wait_for("start-up", "/api/config", lambda reply: reply["state"] == "RUNNING")
        if config["recovery_mode"]:
            sys.exit("Home Assistant is in recovery mode: the YAML is invalid")

        broker = {
            "broker": LOOPBACK,
            "port": int(broker_port),
            "protocol": "5",
            "other_settings": {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"},
        }
        for key, variable in (("username", "HA_MQTT_USER"), ("password", "HA_MQTT_PASSWORD")):
            if os.environ.get(variable):
                broker[key] = os.environ[variable]
        entries_path = "/api/config/config_entries/entry?domain=mqtt"
        entries = await call("GET", entries_path)
        if not entries or login.get("broker") != broker:
            reconfigure = {"entry_id": entries[0]["entry_id"]} if entries else {}
            flow = await call(
                "POST", "/api/config/config_entries/flow", json={"handler": "mqtt", **reconfigure}
            )
            flow = await call("POST", f"/api/config/config_entries/flow/{flow['flow_id']}", json=broker)
            if flow["type"] != "create_entry" and flow.get("reason") != "reconfigure_successful":
                sys.exit(f"MQTT was not added: {flow.get('errors') or flow}")
            login_file.write_text(json.dumps({**login, "broker": broker}))
            expect_birth = True
        await wait_for("MQTT", entries_path, lambda reply: reply and reply[0]["state"] == "loaded")
        # "loaded" comes too early: a discovery message that is not retained would still be lost.
        if expect_birth and not await asyncio.to_thread(born.wait, 60):
            sys.exit("no birth message on homeassistant/status")

    for name, value in (
        ("URL", url),
        ("TOKEN", login["token"]),
        ("USER", USER),
        ("PASSWORD", login["password"]),
        ("CONFIG", f"{state}/config"),
    ):
        print(f"HA_{name}={shlex.quote(value)}")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "connect":
        asyncio.run(connect(*arguments))
    else:
        {"requirements": requirements, "prepare": prepare, "serve": serve}[command](*arguments)
