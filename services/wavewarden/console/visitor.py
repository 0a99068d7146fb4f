"""Who has sent a request, as far as Home Assistant vouches for it."""

from typing import NamedTuple

from aiohttp import web


class Visitor(NamedTuple):
    """Home Assistant's user, who is known only if the request came through its `ingress`."""

    ingress: bool = False
    user_id: str | None = None
    name: str | None = None


_VISITOR = web.RequestKey("visitor", Visitor)


def note_ingress_user(request: web.Request) -> None:
    """Call it only for Supervisor's requests: it sets these headers itself, but anyone else could too."""
    headers = request.headers
    name = headers.get("X-Remote-User-Display-Name") or headers.get("X-Remote-User-Name")
    request[_VISITOR] = Visitor(ingress=True, user_id=headers.get("X-Remote-User-Id"), name=name)


def visitor_of(request: web.Request) -> Visitor:
    visitor: Visitor = request.get(_VISITOR, Visitor())
    return visitor
