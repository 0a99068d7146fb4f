"""Who is at home, and so whose walks these are."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from wavewarden_schemas.config.root import Config

_PRESENCE_EXPIRY_SECONDS = 900.0  # by judgement: older news of who is home labels nothing


class LabelDecision(NamedTuple):
    """What to make of the present walks."""

    keep: bool
    person: str | None
    reason: str


class Household:
    """Knows from tags and Home Assistant which residents are home."""

    def __init__(self, sources: Iterable[tuple[str, str | None]]) -> None:
        """Each resident, paired with each tag or person entity that tells of them, or with None."""
        self._sources: dict[str, list[str]] = defaultdict(list)
        for resident, source in sources:
            self._sources[spelt_as(resident, self._sources)] += [source] if source else []
        self._presence: dict[str, tuple[float, bool | None]] = {}
        self._suspect: set[str] = set()

    @classmethod
    def of(cls, config: Config) -> Self:
        listed = config.walks.residents if config.walks else {}
        owners = [(tag.owner, name) for name, tag in config.tags.items() if tag.owner]
        return cls([*((name, resident.entity) for name, resident in listed.items()), *owners])

    @property
    def residents(self) -> list[str]:
        return list(self._sources)

    def take_over(self, before: "Household") -> None:
        """Keep what was heard from the tags and entities that still tell of a resident."""
        ours = {source for sources in self._sources.values() for source in sources}
        self._presence = {source: it for source, it in before._presence.items() if source in ours}
        self._suspect = before._suspect & ours

    def update(self, source: str, time: float, home: bool | None, *, suspect: bool = False) -> None:
        """A `suspect` tag seems to be carried by someone else."""
        self._presence[source] = time, home
        self._suspect = self._suspect | {source} if suspect else self._suspect - {source}

    def decide(self, now: float, *, stranger: bool) -> LabelDecision:
        oldest = now - _PRESENCE_EXPIRY_SECONDS
        fresh = {source: home for source, (time, home) in self._presence.items() if time > oldest}
        if self._suspect & fresh.keys():
            return LabelDecision(False, None, "a tag seems to be carried by someone else")
        found = {name: _agreed(sources, fresh) for name, sources in self._sources.items()}
        home = [name for name, there in found.items() if there]
        unknown = [name for name, there in found.items() if there is None]
        if stranger:  # with a resident at home it is a guest or a new habit, and worth knowing next time
            return LabelDecision(bool(home), None, "the walks are unlike the household's")
        if not found:
            return LabelDecision(True, None, "no resident is configured, so walks are kept without a name")
        if unknown:
            return LabelDecision(True, None, f"it is not known whether {' or '.join(unknown)} is home")
        if len(home) == 1:
            return LabelDecision(True, home[0], f"only {home[0]} is home")
        return LabelDecision(
            bool(home), None, f"{'several residents are' if home else 'no resident is'} home"
        )


def spelt_as(name: str, known: Iterable[str]) -> str:
    """The known spelling of a name, since `Ann` and `ann` are one person."""
    return next((other for other in known if other.casefold() == name.casefold()), name)


def person_is_home(state: str) -> bool | None:
    """Home Assistant's state of a person: `home`, `not_home` or the name of a zone."""
    word = state.strip().lower()
    return None if word in ("", "unknown", "unavailable") else word == "home"


def _agreed(sources: Iterable[str], heard: Mapping[str, bool | None]) -> bool | None:
    """What all the sources say, if they agree. Keys on the hook and a phone at work leave it open."""
    said = {heard.get(source) for source in sources} - {None}
    return said.pop() if len(said) == 1 else None
