"""The few calls that the app makes to Home Assistant's Supervisor."""

from typing import Any

import aiohttp

from wavewarden.errors import WavewardenError

_ANSWER_SECONDS = 20  # Supervisor is busy while the machine boots


class SupervisorRefusedError(WavewardenError):
    """Supervisor has answered, with an error."""


class SupervisorApi:
    """Every call raises WavewardenError if Supervisor does not answer."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url.rstrip("/"), token

    async def broker(self) -> dict[str, str]:
        """The `mqtt` settings for the broker that runs as an app."""
        try:
            found = await self._call("GET", "/services/mqtt")
        except SupervisorRefusedError:
            raise WavewardenError(
                "Wavewarden needs an MQTT broker, and none is running",
                "install and start the app Mosquitto broker, and accept the MQTT integration that Home "
                "Assistant then offers. For a broker elsewhere, fill in this app's Configuration tab",
            ) from None
        names = {"host": "host", "port": "port", "username": "username", "password": "password", "tls": "ssl"}
        return {ours: str(found[theirs]) for ours, theirs in names.items() if found.get(theirs)}

    async def slug(self) -> str:
        """The app's full name, which is also the path of its sidebar entry."""
        return str((await self._call("GET", "/addons/self/info"))["slug"])

    async def turn_on_watchdog_and_sidebar(self) -> None:
        await self._call("POST", "/addons/self/options", {"watchdog": True, "ingress_panel": True})

    async def _call(self, method: str, path: str, body: object = None) -> Any:
        headers, timeout = {"Authorization": f"Bearer {self.token}"}, aiohttp.ClientTimeout(_ANSWER_SECONDS)
        try:
            async with aiohttp.request(
                method, self.url + path, json=body, headers=headers, timeout=timeout
            ) as reply:
                answer = await reply.json()
        except (aiohttp.ClientError, TimeoutError, ValueError):
            raise WavewardenError("Supervisor does not answer", "Wavewarden keeps trying") from None
        if answer.get("result") != "ok":
            raise SupervisorRefusedError(f"Supervisor refused {path}: {answer.get('message')}")
        return answer.get("data")
