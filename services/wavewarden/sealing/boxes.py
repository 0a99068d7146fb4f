"""The router's key, and the libsodium boxes that requests and answers travel in."""

import hashlib
import secrets
from pathlib import Path

from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox
from nacl.secret import SecretBox

from wavewarden_schemas.messages.access import Answer, SealedAnswer, SealedContent, SealedRequest

_PADDING_BYTES = 1024  # more than a usual request with the longest code, so its length tells nothing


def key_file(data_dir: Path) -> Path:
    return data_dir / "alarm" / "sealing.key"


def read_key(path: Path) -> bytes | None:
    """The key in a file, or None if the file is missing, damaged or not ours to read."""
    try:
        key = bytes.fromhex(path.read_text())
    except (OSError, ValueError):
        return None
    return key if len(key) == PrivateKey.SIZE else None


def new_key() -> bytes:
    return secrets.token_bytes(PrivateKey.SIZE)


def public_key(private: bytes) -> bytes:
    return bytes(PrivateKey(private).public_key)


def folder_proof(private: bytes) -> bytes:
    """A value that only a reader of the key file can know, and that does not give the key away."""
    return hashlib.blake2b(b"folder proof", key=private, digest_size=32).digest()


def seal_request(content: SealedContent, public: bytes) -> SealedRequest:
    return SealedRequest(box=SealedBox(PublicKey(public)).encrypt(_padded(content)))


def open_request(request: SealedRequest, private: bytes) -> SealedContent:
    """Raises ValueError for anything but a valid request that was sealed for this key."""
    try:
        return SealedContent.model_validate_json(SealedBox(PrivateKey(private)).decrypt(request.box))
    except CryptoError:
        raise ValueError("it was not sealed with this router's key") from None


def seal_answer(answer: Answer, key: bytes) -> SealedAnswer:
    return SealedAnswer(id=answer.id, box=bytes(SecretBox(key).encrypt(_padded(answer))))


def open_answer(answer: SealedAnswer, key: bytes) -> Answer:
    """Raises ValueError for an answer that is not the router's."""
    try:
        return Answer.model_validate_json(SecretBox(key).decrypt(answer.box))
    except CryptoError:
        raise ValueError("it does not come from the router") from None


def _padded(message: SealedContent | Answer) -> bytes:
    text = message.model_dump_json().encode()
    return text + b" " * (-len(text) % _PADDING_BYTES)
