"""The password, the tokens that it buys, and the limit on guessing."""

import hashlib
import hmac
import secrets

GUESSING_SECONDS = 300  # a wrong password counts this long
GUESSES_PER_ADDRESS = 5  # enough for typing errors
GUESSES_IN_ALL = 25  # a guesser can have many addresses; signed-in pages are not affected
TOKEN_SECONDS = 30 * 86_400  # a month
MAX_TOKENS = 100  # signed-in pages; the oldest is then signed out


def _digest(secret: str) -> bytes:
    """Digests are compared, so that timing tells nothing of a secret."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).digest()


class Login:
    """Checks the password and keeps the tokens. Its limits are chosen, not measured."""

    def __init__(self, password: str) -> None:
        self._password = _digest(password)
        self._misses: list[tuple[float, str]] = []
        self._expiries: dict[bytes, float] = {}

    def barred(self, address: str, now: float) -> bool:
        self._misses = [miss for miss in self._misses if now - miss[0] < GUESSING_SECONDS]
        own = sum(guesser == address for _, guesser in self._misses)
        return own >= GUESSES_PER_ADDRESS or len(self._misses) >= GUESSES_IN_ALL

    def sign_in(self, password: str, address: str, now: float) -> str | None:
        """A new token for the right password, unless the address is barred."""
        if self.barred(address, now):
            return None
        if not hmac.compare_digest(_digest(password), self._password):
            self._misses.append((now, address))
            return None
        token = secrets.token_urlsafe()
        self._expiries[_digest(token)] = now + TOKEN_SECONDS
        if len(self._expiries) > MAX_TOKENS:
            del self._expiries[next(iter(self._expiries))]
        return token

    def sign_out(self, token: str) -> None:
        self._expiries.pop(_digest(token), None)

    def admits(self, token: str, now: float) -> bool:
        return now < self._expiries.get(_digest(token), now)
