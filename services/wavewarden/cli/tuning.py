"""Asking the running svm-detector to tune a link, and showing its progress."""

import asyncio
from pathlib import Path

import typer

from wavewarden.runtime.caller import call
from wavewarden.runtime.config_file import load_config
from wavewarden.runtime.errors import UsageError, WavewardenError
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.topics.base import Exchange, R


def configured(link: str, config_file: Path) -> Config:
    config = load_config(config_file)
    if link not in config.links:
        raise UsageError(f"no link is named {link}; {config_file} has {', '.join(config.links) or 'none'}")
    return config


def ask(mqtt: Mqtt, exchange: Exchange[R], request: R) -> None:
    async def follow() -> None:
        async with call(mqtt) as caller:
            async for response in caller.request(exchange, request):
                if response.status == "refused":
                    raise WavewardenError(response.detail)
                working = response.progress is not None
                typer.echo(
                    f"{response.progress:4.0%} {response.detail}" if working else response.detail, err=working
                )

    asyncio.run(follow())
