"""Sending a request to a running service, and showing its progress and answer."""

import asyncio

import typer

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.session import connect
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.topics.base import R, RequestTopic


def send_request(mqtt: Mqtt, exchange: RequestTopic[R], request: R) -> None:
    async def follow() -> None:
        async with connect(mqtt) as caller:
            async for response in caller.request(exchange, request):
                if response.status == "refused":
                    raise WavewardenError(response.detail)
                working = response.progress is not None
                typer.echo(
                    f"{response.progress:4.0%} {response.detail}" if working else response.detail, err=working
                )

    asyncio.run(follow())
