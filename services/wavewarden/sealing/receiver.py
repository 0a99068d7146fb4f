"""The router's side: keeping the key, changing the challenge, and taking each sealed request once."""

import hashlib
import hmac
import math
import secrets
from collections.abc import Callable
from contextlib import suppress

from wavewarden.errors import WavewardenError
from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.actor import Actor
from wavewarden.sealing import boxes
from wavewarden.storage.files import write_atomically
from wavewarden_schemas.messages.access import Answer, SealedContent, SealedRequest, SealingKey
from wavewarden_schemas.messages.base import Request
from wavewarden_schemas.messages.service import Problem
from wavewarden_schemas.topics.access import SEALED_ANSWER, SEALED_REQUEST, SEALING_KEY

CHALLENGE_SECONDS = 30  # the one before stays valid as long again, for a request on its way
_MAX_TAKEN = 10_000  # requests remembered for a challenge, which is then replaced early; about 1 MB
_MAX_STALE_ANSWERS = 10  # a second; answers to a flood of old requests would queue up in front of an alarm
_FALSE_KEY_SECONDS = 60  # how long a false key stays a problem, so that it outlasts a fault's grace period

Respond = Callable[[Answer], object]


class SealedReceiver:
    """Opens sealed requests and passes each on once, with the way back. Build it in the actor's `start`."""

    def __init__(self, actor: Actor, handler: Callable[[Request, Respond], object]) -> None:
        self._actor, self._handler = actor, handler
        self._path = boxes.key_file(actor.config.data_dir)
        self._private = boxes.read_key(self._path) or boxes.new_key()
        self._taken: dict[str, set[bytes]] = {}
        """For each valid challenge, oldest first, the digests of the requests that have used it."""
        self._false_key_at = -math.inf
        self._displaced, self._stale = False, 0
        self._renew_challenge()
        actor.subscribe(SEALED_REQUEST, self._receive)
        actor.subscribe_raw(SEALING_KEY.path(actor.prefix), self._on_published_key)
        actor.every(CHALLENGE_SECONDS, self._renew_challenge)
        actor.every(1, self._defend_key)

    @property
    def problem(self) -> Problem | None:
        if self._actor.clock.now() - self._false_key_at > _FALSE_KEY_SECONDS:
            return None
        cause = "another client of the broker has published a key of its own for sealing codes"
        fix = "stop any second Wavewarden; if there is none, change the broker's passwords"
        return Problem(subject="sealing", code="false_key", cause=cause, fix=fix)

    def on_connection(self) -> None:
        """What was sealed while we were away was never taken, and must not be taken late."""
        self._taken.clear()
        self._renew_challenge()

    def proves_folder(self, proof: bytes | None) -> bool:
        return hmac.compare_digest(proof or b"", boxes.folder_proof(self._private))

    def _renew_challenge(self) -> None:
        if on_file := boxes.read_key(self._path):  # a restored backup brings its key
            self._private = on_file
        else:
            with suppress(WavewardenError):  # clients then pin it, and the store tells of the folder
                write_atomically(self._path, self._private.hex().encode())
        challenge = secrets.token_hex(16)
        self._taken = dict([*list(self._taken.items())[-1:], (challenge, set())])
        self._published = SealingKey(key=boxes.public_key(self._private), challenge=challenge)
        self._actor.publish(SEALING_KEY, self._published)

    def _on_published_key(self, message: Incoming) -> None:
        """A retained key is an earlier life's, which ours is about to replace."""
        self._displaced = message.payload != SEALING_KEY.encode(self._published)
        live = self._displaced and message.payload and not message.retained
        if live and SEALING_KEY.decode(message.payload).key != self._published.key:
            self._false_key_at = self._actor.clock.now()

    def _defend_key(self) -> None:
        if boxes.read_key(self._path) not in (None, self._private):
            self._renew_challenge()
        elif self._displaced:
            self._actor.publish(SEALING_KEY, self._published)
        self._displaced, self._stale = False, 0

    def _receive(self, sealed: SealedRequest) -> None:
        content = boxes.open_request(sealed, self._private)
        request = _request_in(content)

        def respond(answer: Answer) -> None:
            self._actor.publish(SEALED_ANSWER, boxes.seal_answer(answer, content.answer_key))

        if (taken := self._taken.get(content.challenge)) is None:
            detail = "the request is too old; send it again"
            self._displaced, self._stale = True, self._stale + 1
            if self._stale <= _MAX_STALE_ANSWERS:
                respond(Answer(id=request.id, status="refused", reason="stale", detail=detail))
            return
        if (digest := hashlib.sha256(content.answer_key).digest()) in taken:
            raise ValueError("it repeats a request that was already taken")
        taken.add(digest)
        if len(taken) >= _MAX_TAKEN:
            self.on_connection()
        self._handler(request, respond)


def _request_in(content: SealedContent) -> Request:
    if request := content.command or content.users or content.press:
        return request
    raise ValueError("it holds no request")
