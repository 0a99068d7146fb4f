"""Whether each service that the configuration needs is running, and well."""

from collections.abc import Iterator

from wavewarden.runtime.registry import SERVICES, needed_services
from wavewarden.setup.broker_snapshot import BrokerSnapshot
from wavewarden.setup.doctor.results import CheckResult, fail, ok, reported
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.messages.service import Status
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.service import STATUS

RESTART = "restart `wavewarden run`, which reads the configuration only at its start"


class ServicesCheck:
    def __init__(self, config: Config, overheard: BrokerSnapshot) -> None:
        self._config = config
        self._statuses = overheard.latest(STATUS)

    def online(self, service: Service) -> list[Status]:
        return [it for it in self._statuses if it.service == service and it.state == "online"]

    def claims(self, service: Service) -> set[str]:
        return {name for status in self.online(service) for name in status.claims}

    def findings(self) -> Iterator[CheckResult]:
        needed = needed_services(self._config)
        if not needed:
            yield fail("services", "the configuration needs none", "add links, tags, walks or `alarm:`")
        elif not any(map(self.online, needed)):
            yield fail(
                "services", "none is running, so nothing is watched", "start them with `wavewarden run`"
            )
        else:
            for service in needed:
                yield from self._examine(service)

    def _examine(self, service: Service) -> Iterator[CheckResult]:
        instances = self.online(service)
        if not instances:
            reason = next((f" ({it.reason})" for it in self._statuses if it.service == service), "")
            fix = f"see its log, and start it with `wavewarden run {service}`"
            yield fail(service, f"it is not running{reason}", fix)
            return
        of_links = tuple(f"{link}: " for link in self._config.links)  # told with the link
        problems = {it: None for status in instances for it in status.problems if not it.startswith(of_links)}
        yield from (reported(service, problem, "see its log") for problem in problems)
        if unserved := sorted(set(SERVICES[service].split_names(self._config)) - self.claims(service)):
            yield fail(service, f"it does not serve {', '.join(unserved)}", f"check --only, and {RESTART}")
        elif not problems:
            yield ok(service, "running" if len(instances) == 1 else f"{len(instances)} are running")
