"""The table of services: where the code of each is, and what in the configuration calls for it."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from wavewarden_schemas.config.root import Config
from wavewarden_schemas.names import ExternalClient, Participant, Service

if TYPE_CHECKING:
    from wavewarden.runtime.actor import Actor


class ServiceSpec(NamedTuple):
    """One row of the table. A service's code is imported only when asked for, which saves memory."""

    package: str
    actor_name: str
    section: Literal["links", "tags", "walks", "alarm", "home_assistant"]
    """The service is needed when the configuration has this section."""
    scaling: Literal["single", "split", "replicated"]
    """One instance; one for each set of `--only` names; or any number, all alike."""
    also_reads: tuple[str, ...] = ()
    """The other sections whose change it must follow."""

    def is_needed(self, config: Config) -> bool:
        return bool(
            config.home_assistant.url if self.section == "home_assistant" else getattr(config, self.section)
        )

    def reads(self, config: Config) -> list[object]:
        """All that it takes from a configuration. It is rebuilt when this changes."""
        sections = (self.section, *self.also_reads, "home_assistant", "timezone", "armed_topic")
        return [config.alarm and config.alarm.areas, *(getattr(config, section) for section in sections)]

    def actor_class(self) -> type["Actor"]:
        actor: type[Actor] = resolve_name(f"wavewarden.{self.package}.actor:{self.actor_name}")
        return actor

    def devices(self, config: Config) -> Iterable[Any]:
        """The Home Assistant devices that it announces. Replicas and the bridge have none."""
        if self.scaling == "replicated" or self.section == "home_assistant":
            return ()
        return list(resolve_name(f"wavewarden.{self.package}.entities:devices")(config))

    def split_names(self, config: Config) -> list[str]:
        """The links or tags that its instances divide among them."""
        return list(getattr(config, self.section)) if self.scaling == "split" else []


_HOUSE = ("links", "sensors", "tags", "walks", "alarm")

SERVICES: dict[Participant, ServiceSpec] = {
    Service.CSI_COLLECTOR: ServiceSpec("csi_collector", "CsiCollector", "links", "split"),
    Service.FEATURE_SERVICE: ServiceSpec("feature_service", "FeatureService", "links", "replicated"),
    Service.SVM_DETECTOR: ServiceSpec("svm_detector", "SvmDetector", "links", "split"),
    Service.RSSI_COLLECTOR: ServiceSpec("rssi_collector", "RssiCollector", "tags", "split", ("scanners",)),
    Service.MOLD_DETECTOR: ServiceSpec("mold_detector", "MoldDetector", "tags", "split"),
    Service.TRAJECTORY_IDENTIFIER: ServiceSpec(
        "trajectory_identifier", "TrajectoryIdentifier", "walks", "single", ("links", "sensors", "tags")
    ),
    Service.ALARM_ROUTER: ServiceSpec("alarm_router", "AlarmRouter", "alarm", "single", _HOUSE),
    ExternalClient.BRIDGE: ServiceSpec("bridge", "Bridge", "home_assistant", "single", _HOUSE),
}


def needed_services(config: Config) -> dict[Participant, list[str]]:
    """The services that a configuration needs, each with the links or tags that it must serve."""
    return {name: spec.split_names(config) for name, spec in SERVICES.items() if spec.is_needed(config)}
