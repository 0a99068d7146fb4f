"""Debian's Firefox, driven over WebDriver BiDi. Playwright can drive only a build of its own."""

import asyncio
import itertools
import json
import subprocess
from contextlib import asynccontextmanager

import aiohttp

from tests.support.waiting import until

ENTER = "\ue007"
_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}
_FIND = """(selector, text) => [...document.querySelectorAll(selector)]
    .find((it) => it.checkVisibility({visibilityProperty: true}) && it.textContent.includes(text))"""


class FirefoxTab:
    """One tab, with real mouse and keyboard input. `errors` holds what its scripts have thrown."""

    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.errors = []

    async def send(self, method, **parameters):
        number = next(self._numbers)
        await self._socket.send_json({"id": number, "method": method, "params": parameters})
        while (message := await self._socket.receive_json()).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    async def open(self, url, width=1280, height=900):
        await self.send("session.new", capabilities={})
        await self.send("session.subscribe", events=["log.entryAdded"])
        self.context = (await self.send("browsingContext.getTree"))["contexts"][0]["context"]
        viewport = {"width": width, "height": height}
        await self.send("browsingContext.setViewport", context=self.context, viewport=viewport)
        await self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        outcome = await self.send("script.evaluate", target={"context": self.context}, **script)
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    async def wait_for(self, selector, text=""):
        """The box of the first visible element that holds the text, once there is one. It is scrolled to."""
        box = "((it) => it && (it.scrollIntoView({block: 'nearest'}), it.getBoundingClientRect()))"
        found = f"{box}(({_FIND})({json.dumps(selector)}, {json.dumps(text)}))"
        return await until(lambda: self.evaluate(found), f"{selector} with {text!r}")

    async def click(self, selector, text=""):
        await self.drag(selector, 0.5, text=text)

    async def drag(self, selector, *shares, text=""):
        """Press at the first of these shares of an element's width, and let go at the last."""
        box = await self.wait_for(selector, text)
        y = round(box["y"] + box["height"] / 2)
        first, *others = [
            {"type": "pointerMove", "x": round(box["x"] + it * box["width"]), "y": y} for it in shares
        ]
        steps = [first, {"type": "pointerDown", "button": 0}, *others, {"type": "pointerUp", "button": 0}]
        await self._perform("pointer", steps)

    async def type(self, text):
        await self._perform(
            "key", [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        )

    async def _perform(self, device, steps):
        actions = [{"type": device, "id": device, "actions": steps}]
        await self.send("input.performActions", context=self.context, actions=actions)


@asynccontextmanager
async def firefox_tab(program, profile):
    profile.mkdir()
    lines = [f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in _OFFLINE.items()]
    (profile / "user.js").write_text("\n".join(lines))
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = await asyncio.create_subprocess_exec(program, *options, "about:blank", **quiet)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        address = json.loads(await until(lambda: announced.exists() and announced.read_text(), "Firefox"))
        url = f"ws://127.0.0.1:{address['ws_port']}/session"
        async with aiohttp.ClientSession() as session, session.ws_connect(url, max_msg_size=0) as socket:
            yield FirefoxTab(socket)
    finally:
        process.terminate()
        await process.wait()
