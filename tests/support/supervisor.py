"""A stand-in for Home Assistant's Supervisor, on loopback, that runs the app as a real process.

    async with Supervisor(tmp_path, hass.broker, hass) as supervisor:
        await supervisor.start_app()
        await page.goto(supervisor.frame_url)
        app = page.frame_locator("iframe")

It follows Supervisor's source of August 2026: api/services.py, api/proxy.py, api/ingress.py and apps/app.py.
"""

import asyncio
import json
import os
import secrets
import shlex
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import aiohttp
import yaml
from aiohttp import web

from tests.support.house import COMMAND
from tests.support.waiting import until
from wavewarden.simulation.broker import LOOPBACK, free_port

APP = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())
SLUG = "a1b2c3d4_wavewarden"
PEER = "127.0.0.2"  # ingress comes from here, so a test's own requests are a stranger's
_NOT_PASSED = {"content-length", "content-encoding", "transfer-encoding", "connection"}
_FRAME = """<!doctype html><html lang="en"><title>Home Assistant</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="margin:0">
<iframe title="Wavewarden" src="{}/" style="border:0;display:block;width:100%;height:100vh"></iframe>"""


class Supervisor:
    """Set `broker` to None for no broker app, and `user_id` to browse as another user of Home Assistant."""

    def __init__(self, folder, broker, hass=None):
        self.broker, self.hass, self.login = broker, hass, ("addons", secrets.token_hex(8))
        self.user_id = hass.user_id if hass else "nobody"
        self.data, self.file = folder / "data", folder / "config/wavewarden.yaml"
        self.log, self.heartbeat = folder / "app.log", folder / "heartbeat"
        self.options, self.process = {}, None
        self.token, self.app_port, self._port = secrets.token_hex(16), free_port(), free_port()
        self.url, self._entry = (
            f"http://{LOOPBACK}:{self._port}",
            f"/api/hassio_ingress/{secrets.token_hex(8)}",
        )
        self.frame_url, self.ingress_url = f"{self.url}/{SLUG}", f"{self.url}{self._entry}/"
        self.data.mkdir()
        self.file.parent.mkdir()

    async def __aenter__(self):
        self._to_core = aiohttp.ClientSession()
        connector = aiohttp.TCPConnector(local_addr=(PEER, 0), force_close=True)
        self._to_app = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        server = web.Application(client_max_size=16 * 1024**2)
        server.add_routes(
            [
                web.get("/services/mqtt", self._mqtt),
                web.get("/addons/self/info", self._info),
                web.post("/addons/self/options", self._set_options),
                web.get("/core/api/websocket", self._websocket),
                web.get(f"/{SLUG}", self._frame),
                web.route("*", self._entry + "/{path:.*}", self._ingress),
            ]
        )
        self._runner = web.AppRunner(server, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, self._port).start()
        return self

    async def __aexit__(self, *_):
        if self.process and self.process.returncode != 0:
            self.kill_app()
            print(self.log.read_text()[-6000:])  # noqa: T201  # shown on failure
        await self._runner.cleanup()
        await self._to_app.close()
        await self._to_core.close()

    async def start_app(self, **options):
        """Start it as the image would, and wait until the watchdog's probe would pass."""
        (self.data / "options.json").write_text(json.dumps(options))
        places = ["--supervisor", self.url, "--ingress-peer", PEER, "--host", LOOPBACK]
        with self.log.open("a") as log:
            command = [*COMMAND, "app", "run", *places, "--port", str(self.app_port)]
            self.process = subprocess.Popen(command, env=self._environment(), stdout=log, stderr=log)
        await until(self._app_listens, self.log.read_text, 60)

    async def stop_app(self):
        self.process.terminate()
        assert await asyncio.to_thread(self.process.wait, APP["timeout"]) == 0

    def kill_app(self):
        self.process.kill()
        self.process.wait()

    async def back_up(self, target):
        """Copy the app's data while it runs, between its two commands and without what it excludes."""
        await self._run_inside(APP["backup_pre"])
        shutil.copytree(self.data, target, ignore=shutil.ignore_patterns(*APP["backup_exclude"]))
        await self._run_inside(APP["backup_post"])

    def restore(self, backup):
        shutil.rmtree(self.data)
        shutil.copytree(backup, self.data)

    async def _run_inside(self, line):
        command = [*COMMAND, *shlex.split(line)[1:]]
        await asyncio.to_thread(subprocess.run, command, env=self._environment(), check=True)

    def _environment(self):
        return os.environ | {
            "SUPERVISOR_TOKEN": self.token,
            "TZ": "UTC",
            "WAVEWARDEN_CONFIG": str(self.file),
            "WAVEWARDEN_DATA_DIR": str(self.data),
            "WAVEWARDEN_HEARTBEAT_FILE": str(self.heartbeat),
        }

    def _app_listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.app_port)) == 0

    def _answer(self, request, data):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise web.HTTPUnauthorized
        return web.json_response({"result": "ok", "data": data})

    async def _mqtt(self, request):
        if not self.broker:
            return web.json_response({"result": "error", "message": "Service not enabled"}, status=400)
        login = dict(zip(("username", "password"), self.login, strict=True))
        address = {"host": LOOPBACK, "port": self.broker.port, "ssl": False, "protocol": "3.1.1"}
        return self._answer(request, {"addon": "core_mosquitto", **address, **login})

    async def _info(self, request):
        return self._answer(request, {"slug": SLUG, **self.options})

    async def _set_options(self, request):
        answer = self._answer(request, {})
        self.options |= await request.json()
        return answer

    async def _frame(self, _):
        return web.Response(text=_FRAME.format(self._entry), content_type="text/html")

    async def _ingress(self, request):
        headers = {
            name: value
            for name, value in request.headers.items()
            if name.lower() not in _NOT_PASSED and not name.lower().startswith("x-remote-user")
        }
        headers |= {
            "X-Ingress-Path": self._entry,
            "X-Remote-User-Id": self.user_id,
            "X-Forwarded-For": request.remote,
            "X-Forwarded-Host": request.host,
            "X-Forwarded-Proto": "http",
        }
        url = f"http://{LOOPBACK}:{self.app_port}{request.raw_path.removeprefix(self._entry)}"
        try:
            async with self._to_app.request(
                request.method, url, headers=headers, data=await request.read() or None, allow_redirects=False
            ) as reply:
                passed = [it for it in reply.headers.items() if it[0].lower() not in _NOT_PASSED]
                response = web.StreamResponse(status=reply.status, headers=passed)
                await response.prepare(request)
                async for chunk in reply.content.iter_any():
                    await response.write(chunk)
                return response
        except (aiohttp.ClientError, ConnectionError):
            raise web.HTTPBadGateway from None

    async def _websocket(self, request):
        """It takes the app's token, and signs in to Home Assistant with its own."""
        if not self.hass:
            raise web.HTTPBadGateway
        try:
            core = await self._to_core.ws_connect(f"{self.hass.url}/api/websocket", max_msg_size=0)
        except aiohttp.ClientError:
            raise web.HTTPBadGateway from None
        app = web.WebSocketResponse()
        async with core:
            await app.prepare(request)
            await app.send_json(await core.receive_json())
            known = (await app.receive_json()).get("access_token") == self.token
            await core.send_json({"type": "auth", "access_token": self.hass.token if known else "wrong"})
            await asyncio.gather(_relay(core, app), _relay(app, core))
        return app


async def _relay(source, target):
    with suppress(ConnectionError):
        async for message in source:
            if message.type is aiohttp.WSMsgType.TEXT:
                await target.send_str(message.data)
    await target.close()
