"""The steps from a broker's address to a first configuration. None of them needs a terminal."""

import itertools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from wavewarden.alarm_router.access.users import Users
from wavewarden.config.loader import load_config
from wavewarden.errors import UsageError, describe_invalid
from wavewarden.setup.editor_schema import editor_schema
from wavewarden.setup.files import write
from wavewarden.setup.init.draft import SCHEMA_FILE, draft
from wavewarden.setup.init.survey import Survey
from wavewarden_schemas.config.root import Config

PASSWORD_VARIABLE = "WAVEWARDEN_MQTT__PASSWORD"
TOKEN_VARIABLE = "WAVEWARDEN_HOME_ASSISTANT__TOKEN"
_USUAL_PORT = 8123  # Home Assistant's default


def parse_address(text: str) -> dict[str, Any]:
    """`host`, `host:port` or `mqtts://host:port`, as settings of the `mqtt` section."""
    text = text.strip()
    if text.count(":") > 1 and not set("[/") & set(text):  # a bare IPv6 address
        return {"host": text}
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"mqtt://{text}")
        if parts.hostname and parts.scheme in ("mqtt", "mqtts", "tcp") and "@" not in text:
            parts.hostname.encode("idna")
            found = {"host": parts.hostname, "port": parts.port, "tls": parts.scheme == "mqtts"}
            return {key: value for key, value in found.items() if value}
    examples = "192.168.1.10 or homeassistant.local:1883"
    raise UsageError(f"give the MQTT broker's name or address, such as {examples}")


@dataclass
class Connections:
    """How to reach the broker and Home Assistant. A secret that is empty may come from the environment."""

    mqtt: dict[str, Any]
    password: str = field(default="", repr=False)
    url: str = ""
    token: str = field(default="", repr=False)

    def as_config(self, environment: Mapping[str, str] = os.environ) -> Config:
        """A configuration of just these, to look around with."""
        password = self.password or environment.get(PASSWORD_VARIABLE)
        token = self.token or environment.get(TOKEN_VARIABLE)
        sections = {
            "mqtt": {**self.mqtt, "password": password or None},
            "home_assistant": {"url": self.url, "token": token or None} if self.url else {},
        }
        try:
            return Config.model_validate(sections)
        except ValidationError as error:
            raise UsageError(describe_invalid(error).replace("Value error, ", "")) from None


def parse_url(text: str) -> str:
    """Home Assistant's address, also as a browser shows it, with the path of a dashboard."""
    if not (text := text.strip()):
        return ""
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"http://{text}")
        if parts.hostname and parts.scheme in ("http", "https") and not re.search(r"[\s@]", parts.netloc):
            port = "" if parts.port or "://" in text else f":{_USUAL_PORT}"
            return f"{parts.scheme}://{parts.netloc}{port}{'/core' if parts.path == '/core' else ''}"
    raise UsageError("give Home Assistant's address, such as http://homeassistant.local:8123")


def check_user(name: str, code: str = "0000") -> None:
    """Raise what adding this user would raise, and store nothing. Without a code, only the name can fail."""
    Users().add(name, code)


def write_configuration(path: Path, connections: Connections, survey: Survey) -> Config:
    """Write it, and return it as loaded. Only its owner may read a file that holds a secret."""
    mqtt = connections.mqtt
    if connections.password:
        names = itertools.chain(["mqtt_password"], (f"mqtt_password_{n}" for n in itertools.count(2)))
        file = next(file for name in names if not os.path.lexists(file := path.with_name(name)))
        write(file, f"{connections.password}\n".encode(), secret=True)
        mqtt = mqtt | {"password_file": file.name}
    if not os.path.lexists(schema := path.with_name(SCHEMA_FILE)):
        write(schema, editor_schema().encode())
    home_assistant = {key: it for key, it in (("url", connections.url), ("token", connections.token)) if it}
    text = draft({"mqtt": mqtt, "home_assistant": home_assistant}, survey)
    write(path, text.encode(), secret=bool(connections.token))
    return load_config(path)
