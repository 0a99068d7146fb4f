"""Which of the keys on the broker is the router's. Any client may be able to publish a false one."""

from contextlib import suppress
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.sealing.boxes import key_file, public_key, read_key
from wavewarden.storage.files import write_atomically
from wavewarden_schemas.messages.access import SealingKey

UNCONTESTED_SECONDS = 3.0  # a running router replaces a false key within a second


class KeyTrust:
    """Trusts the key file in the data folder, or where that cannot be read, the first key that it saw.

    A router with a new data folder has a new key, and must still be disarmed. So without the file, another
    key is taken once it has stood alone for longer than a running router would let it.
    """

    def __init__(self, data_dir: Path) -> None:
        self._key_file, self._pin_file = key_file(data_dir), data_dir / "pinned-router.key"
        self._pinned = read_key(self._pin_file)
        self._latest: SealingKey | None = None
        self._latest_since = 0.0
        self._trusted: SealingKey | None = None

    def hear(self, published: SealingKey, now: float) -> None:
        if self._latest is None or published.key != self._latest.key:
            self._latest_since = now
        self._latest, on_file = published, self._on_file()
        if on_file is None and self._pinned is None:
            self._pinned = published.key
            with suppress(WavewardenError):  # in a read-only container it lasts as long as the process
                write_atomically(self._pin_file, published.key.hex().encode())
        if published.key == (on_file or self._pinned):
            self._trusted = published

    def choose(self, now: float) -> SealingKey | None:
        """The key to seal with, if there is one yet."""
        on_file, latest = self._on_file(), self._latest
        if latest and on_file is None and now - self._latest_since >= UNCONTESTED_SECONDS:
            return latest
        wanted = on_file or self._pinned
        if latest and latest.key == wanted:
            return latest
        # Beside a key that is about to be taken, the pinned one is that of a router that has gone.
        return self._trusted if on_file and self._trusted and self._trusted.key == wanted else None

    @property
    def doubt(self) -> WavewardenError | None:
        """Why no key could be chosen, unless it is that none was heard."""
        if self._latest is None:
            return None
        known = self._key_file if self._on_file() else self._pin_file
        return WavewardenError(
            f"the code was not sent: the key on the broker is not the one in {known}",
            "if the alarm has another data folder now, delete that file; otherwise somebody poses as it",
        )

    def _on_file(self) -> bytes | None:
        private = read_key(self._key_file)
        return public_key(private) if private else None
