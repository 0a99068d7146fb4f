"""One MQTT 5 connection. Every use of aiomqtt's and paho's private parts is in this file."""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import aiomqtt
import paho.mqtt.client as paho
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from wavewarden.errors import UsageError, WavewardenError
from wavewarden_schemas.config.broker import Mqtt
from wavewarden_schemas.topics.base import PublishOptions

T = TypeVar("T")

KEEPALIVE_SECONDS = 5
"""Short, so that a frozen service's will fires, and a frozen broker is left, within about 10 s."""

SESSION_SECONDS = 600
"""How long the broker holds messages for a service that keeps its session: enough for a reboot."""

_FIXES = {  # by the name that MQTT 5 gives to the reason code
    "Not authorized": "check mqtt.username and mqtt.password",
    "Bad user name or password": "check mqtt.username and mqtt.password",
    "Unsupported protocol version": "Wavewarden needs a broker that speaks MQTT 5",
    "Session taken over": "is a second alarm-router running?",
}

# paho's own log lines repeat ours and cost time on every packet.
_MUTED = logging.Logger("mqtt", logging.CRITICAL)  # noqa: LOG001


class BrokerError(WavewardenError):
    """The broker cannot be reached, or refused us."""


class Outgoing(NamedTuple):
    """A message for the broker."""

    topic: str
    payload: bytes
    options: PublishOptions


@dataclass(frozen=True, slots=True, repr=False)  # no repr: the payload may hold a code
class Incoming:
    """A message from the broker."""

    topic: str
    payload: bytes
    retained: bool
    """True for the broker's replay of an old message, which is not news."""
    acknowledge: Callable[[], object]


@dataclass(frozen=True)
class BrokerCredentials:
    """The address and credentials, read once so that a missing file fails at the start."""

    host: str
    port: int
    username: str | None
    password: Callable[[], str | None]
    tls: ssl.SSLContext | None

    @classmethod
    def of(cls, mqtt: Mqtt) -> "BrokerCredentials":
        password = mqtt.password.get_secret_value() if mqtt.password else None
        tls, key = None, "password_file"
        try:
            if mqtt.password_file:
                password = mqtt.password_file.read_text(encoding="utf-8").rstrip("\r\n")
            if mqtt.tls or mqtt.ca_file or mqtt.cert_file:
                key = "ca_file"
                tls = ssl.create_default_context(cafile=mqtt.ca_file)
                if mqtt.cert_file:
                    key = "cert_file"
                    tls.load_cert_chain(mqtt.cert_file, mqtt.key_file)
        except (OSError, UnicodeError) as error:
            raise UsageError(f"mqtt.{key}: cannot use {getattr(mqtt, key)}: {error}") from None
        return cls(mqtt.host, mqtt.port, mqtt.username, lambda: password, tls)

    def __str__(self) -> str:
        return f"the broker at {self.host}:{self.port}"


@cache
def _expiring(packet_type: int, seconds: int | None) -> Properties | None:
    if seconds is None:
        return None
    properties = Properties(packet_type)  # type: ignore[no-untyped-call]
    properties.MessageExpiryInterval = seconds
    return properties


class Client(aiomqtt.Client):
    """Hands each message to `deliver`, and acknowledges it only when told to."""

    def __init__(
        self,
        credentials: BrokerCredentials,
        identifier: str,
        deliver: Callable[[Incoming], None],
        *,
        will: Outgoing | None = None,
        keep_session: bool = False,
    ) -> None:
        session = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        session.SessionExpiryInterval = SESSION_SECONDS if keep_session else 0
        last_will = None
        if will:
            expiry = _expiring(PacketTypes.WILLMESSAGE, will.options.expiry)
            last_will = aiomqtt.Will(will.topic, will.payload, will.options.qos, will.options.retain, expiry)
        super().__init__(
            credentials.host,
            credentials.port,
            username=credentials.username,
            password=credentials.password(),
            tls_context=credentials.tls,
            identifier=identifier,
            protocol=aiomqtt.ProtocolVersion.V5,
            will=last_will,
            clean_start=not keep_session,
            properties=session,
            keepalive=KEEPALIVE_SECONDS,
            timeout=KEEPALIVE_SECONDS,
            logger=_MUTED,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._client.disable_logger()
        self._client.manual_ack_set(True)
        self._credentials = credentials
        self._deliver = deliver
        self._refusal: str | None = None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Unlike `async with client`, an exception drops the socket, so the last will fires."""
        entering = asyncio.ensure_future(self.__aenter__())
        try:
            await asyncio.shield(entering)  # its thread cannot be stopped, and may yet open the socket
            yield
            await self.__aexit__(None, None, None)
        except aiomqtt.MqttError as error:
            reason = str(error.rc if isinstance(error, aiomqtt.MqttCodeError) else error)
            raise BrokerError(
                f"{self._credentials}: {reason if reason in _FIXES else _in_words(error)}",
                _FIXES.get(reason, ""),
            ) from None
        finally:
            if entering.done():
                self._drop(entering)
            else:
                entering.add_done_callback(self._drop)

    async def lost(self) -> None:
        """Raise once the connection has gone."""
        try:
            await asyncio.shield(self._disconnected)
        except aiomqtt.MqttCodeError as error:
            if str(error.rc) != "Unspecified error":  # which is paho's name for any broken socket
                raise
        except Exception as error:  # noqa: BLE001  # aiomqtt stores whatever reading raised
            raise aiomqtt.MqttError(str(error)) from None
        raise aiomqtt.MqttError("the connection was lost")

    async def subscribe_all(self, filters: Iterable[tuple[str, int]]) -> list[str]:
        """Subscribe to each filter at its QoS, and return those that the broker refused."""
        wanted = [(pattern, SubscribeOptions(qos=qos)) for pattern, qos in filters]
        granted = await self.subscribe(wanted) if wanted else ()
        answers = zip(wanted, granted, strict=False)
        return [pattern for (pattern, _), code in answers if isinstance(code, ReasonCode) and code.is_failure]

    async def send(self, message: Outgoing) -> str | None:
        """Publish, and return the broker's reason if it refused. Send one QoS 1 message at a time."""
        qos, retain, expiry = message.options
        packet = (message.topic, message.payload, qos, retain, _expiring(PacketTypes.PUBLISH, expiry))
        # Waiting for a write costs more than the write, so a stream waits only when the socket is full.
        if qos or self._client.want_write() or not self._client.is_connected():
            await self.publish(*packet)
        else:
            self._client.publish(*packet)
            self._client.loop_write()
        if not qos:
            return None
        refusal, self._refusal = self._refusal, None
        return refusal

    def _drop(self, entering: asyncio.Future[Any]) -> None:
        self._client._sock_close()
        for outcome in (entering, self._disconnected):
            if outcome.done() and not outcome.cancelled():
                outcome.exception()  # seen, so that asyncio does not log it

    def _client_connect(self) -> None:
        try:
            super()._client_connect()
        except UnicodeError:
            raise OSError("that is not a valid host name") from None

    async def _wait_for(self, fut: Awaitable[T], timeout: float | None) -> T:  # noqa: ASYNC109
        """aiomqtt uses `asyncio.wait_for`, which on Python 3.11 can swallow a cancellation."""
        try:
            async with asyncio.timeout(timeout or self.timeout):
                return await fut
        except TimeoutError:
            raise aiomqtt.MqttError("Operation timed out") from None

    def _on_message(self, client: paho.Client, userdata: Any, message: paho.MQTTMessage) -> None:
        acknowledge = partial(client.ack, message.mid, message.qos)
        self._deliver(Incoming(message.topic, bytes(message.payload), bool(message.retain), acknowledge))

    def _on_publish(
        self, client: paho.Client, userdata: Any, mid: int, reason_code: ReasonCode, properties: Properties
    ) -> None:
        if reason_code.is_failure:  # aiomqtt would take a refusal for success
            self._refusal = str(reason_code)
        super()._on_publish(client, userdata, mid, reason_code, properties)

    def _on_socket_register_write(self, client: paho.Client, userdata: Any, sock: Any) -> None:
        """Write at once, and wait for the socket only when it is full. aiomqtt always waits."""
        descriptor = sock.fileno()

        def write() -> None:
            if client.socket() is sock:
                with suppress(OSError):  # reading notices a broken socket and reports it
                    client.loop_write()
            if client.socket() is sock and client.want_write():
                self._loop.add_writer(descriptor, write)

        # Only the first packet is queued from another thread.
        (self._loop.call_soon if self._connected.done() else self._loop.call_soon_threadsafe)(write)


def _in_words(error: aiomqtt.MqttError) -> str:
    """aiomqtt words a failed connection as "[Errno 111] Connection refused"."""
    cause = error.__context__
    return cause.strerror if isinstance(cause, OSError) and cause.strerror else str(error)


def matches(topic_filter: str, topic: str) -> bool:
    """Whether a topic fits a filter that may hold `+` and `#`."""
    return paho.topic_matches_sub(topic_filter, topic)
