"""A stand-in for the companion app and its push service, registered with a real Home Assistant."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.waiting import until


class Phone:
    def __init__(self, hass, name):
        self._hass, self.notifications = hass, []
        notifications = self.notifications

        class Push(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                notifications.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(201)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(b"{}")

        self._server = HTTPServer(("127.0.0.1", 0), Push)
        push = {"push_token": "token", "push_url": f"http://127.0.0.1:{self._server.server_port}/"}
        fields = ("app_id", "app_name", "app_version", "manufacturer", "model", "os_name", "os_version")
        app = dict.fromkeys(fields, "test")
        phone = {"device_name": name, "device_id": name, "supports_encryption": False, "app_data": push}
        self._webhook = hass.api("mobile_app/registrations", app | phone)["webhook_id"]
        self.action = f"mobile_app_{name}"
        self.device_id = hass.api("template", {"template": f"{{{{ device_id({name!r}) | to_json }}}}"})

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def titles(self):
        return [notification["title"] for notification in self.notifications]

    async def shows(self, title):
        await until(lambda: title in self.titles, lambda: f"'{title}' among {self.notifications}")
        return self.notifications[self.titles.index(title)]

    def reply(self, notification, text):
        """Press the notification's button and type, as the app reports it."""
        button = notification["data"]["actions"][0]
        assert button["behavior"] == "textInput"
        self.press(button, reply_text=text)

    def press(self, button, **typed):
        answer = {"action": button["action"], **typed}
        event = {"event_type": "mobile_app_notification_action", "event_data": answer}
        self._hass.api(f"webhook/{self._webhook}", {"type": "fire_event", "data": event})
