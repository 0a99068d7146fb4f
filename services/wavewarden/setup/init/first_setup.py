"""The steps from a broker's address to a first configuration. None of them needs a terminal."""

import itertools
import os
from contextlib import suppress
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
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.config.root import Config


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


def broker_settings(mqtt: dict[str, Any], password: str | None) -> Mqtt:
    try:
        return Mqtt.model_validate({**mqtt, "password": password or None})
    except ValidationError as error:
        raise UsageError(describe_invalid(error).removeprefix("Value error, ")) from None


def check_user(name: str, code: str = "0000") -> None:
    """Raise what adding this user would raise, and store nothing. Without a code, only the name can fail."""
    Users().add(name, code, may_arm=True, may_disarm=True)


def write_configuration(path: Path, mqtt: dict[str, Any], password: str, survey: Survey) -> Config:
    """Write it, and return it as loaded. The password gets a file of its own, so the rest can be shown."""
    if password:
        names = itertools.chain(["mqtt_password"], (f"mqtt_password_{n}" for n in itertools.count(2)))
        file = next(file for name in names if not os.path.lexists(file := path.with_name(name)))
        write(file, f"{password}\n".encode(), secret=True)
        mqtt = mqtt | {"password_file": file.name}
    if not os.path.lexists(schema := path.with_name(SCHEMA_FILE)):
        write(schema, editor_schema().encode())
    write(path, draft(mqtt, survey).encode())
    return load_config(path)
