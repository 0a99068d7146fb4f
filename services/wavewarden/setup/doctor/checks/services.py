"""Whether each service that the configuration needs is running, and well."""

from collections.abc import Iterator

from wavewarden.mqtt.client import Incoming
from wavewarden.runtime.service_tracker import ServiceTracker
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.results import CheckResult, fail, ok, reported
from wavewarden.timing import Clock
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import Problem, Status
from wavewarden_schemas.names import Participant, Service, SourceId
from wavewarden_schemas.topics.service import STATUS

RESTART = "disarm, since a change waits while armed; or restart `wavewarden run` with this file"


class ServicesCheck:
    """Checks the services by their heartbeats, and tells the other checks which of them run."""

    def __init__(self, config: Config, snapshot: BrokerSnapshot, clock: Clock) -> None:
        self._clock, self._tracker = clock, ServiceTracker(config)
        self._told_with_link = {(Service.CSI_COLLECTOR, SourceId.of("link", name)) for name in config.links}
        self.unconfirmed: set[str] = set()
        """The topics with a retained `online` that no heartbeat has followed yet."""
        snapshot.follow(STATUS.filter(config.mqtt.prefix), self._on_status)

    def online(self, service: Participant) -> list[Status]:
        return self._tracker.alive(service, self._clock.now())

    def claims(self, service: Service) -> set[str]:
        return {name for status in self.online(service) for name in status.claims}

    def results(self) -> Iterator[CheckResult]:
        if not (needed := self._tracker.needed):
            yield fail("services", "the configuration needs none", "add links, tags, walks or `alarm:`")
        elif not any(map(self.online, needed)):
            fix = "start them with `wavewarden run`"
            yield fail("services", "none is running, so nothing is watched", fix)
        else:
            for service in needed:
                yield from self._check(service)

    def _check(self, service: Participant) -> Iterator[CheckResult]:
        if not (instances := self.online(service)):
            last = self._tracker.last_status.get(service)
            reason = f" ({last.reason})" if last and last.reason else ""
            fix = f"see its log, and start it with `wavewarden run {service}`"
            yield fail(service, f"it is not running{reason}", fix)
            return
        problems = [it for it in self._problems(service) if (service, it.subject) not in self._told_with_link]
        yield from dict.fromkeys(reported(service, problem, "see its log") for problem in problems)
        if unserved := sorted(self._tracker.unserved(service, instances)):
            yield fail(service, f"it does not serve {', '.join(unserved)}", f"check --only, and {RESTART}")
        elif not problems:
            yield ok(service, "running" if len(instances) == 1 else f"{len(instances)} are running")

    def _problems(self, service: Participant) -> Iterator[Problem]:
        for status in self.online(service):  # one of an older release sends only sentences
            sentences = (Problem(subject=service, code="other", cause=it) for it in status.problems)
            yield from status.problem_details or sentences

    def _on_status(self, message: Incoming) -> None:
        self.unconfirmed.discard(message.topic)
        status = STATUS.decode(message.payload)
        self._tracker.update(status, self._clock.now(), retained=message.retained)
        if message.retained and status.state == "online" and status.service in self._tracker.needed:
            self.unconfirmed.add(message.topic)
