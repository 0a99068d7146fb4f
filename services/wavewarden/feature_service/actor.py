"""feature-service's wiring."""

from wavewarden.feature_service.features import extract
from wavewarden.home_assistant.discovery import slug
from wavewarden.runtime.actor import Actor
from wavewarden_schemas.messages.csi import Window
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.csi import WINDOW
from wavewarden_schemas.topics.motion import FEATURES


class FeatureService(Actor):
    """Publishes the features of each window. It keeps no state, so replicas can share the work."""

    service = Service.FEATURE_SERVICE

    def start(self) -> None:
        # With a group per link, a frozen replica takes only its share of each link's windows.
        for link in self.config.links:
            self.subscribe(WINDOW, self._on_window, share=slug(f"features_{link}"), link=link)

    def _on_window(self, window: Window) -> None:
        self.publish(FEATURES, extract(window), link=window.link)
