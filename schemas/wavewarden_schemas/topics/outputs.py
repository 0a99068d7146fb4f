"""Topics for trying the alarm's sirens and notifications."""

from wavewarden_schemas.messages.outputs import NotificationTest, SirenTest
from wavewarden_schemas.names import Service
from wavewarden_schemas.topics.base import request_topic

TEST_SIREN = request_topic("test_siren", SirenTest, Service.ALARM_ROUTER, "Sounds the sirens briefly.")
TEST_NOTIFICATION = request_topic(
    "test_notification", NotificationTest, Service.ALARM_ROUTER, "Sends a test notification."
)
