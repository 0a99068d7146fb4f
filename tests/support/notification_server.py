"""A local server that takes notifications as JSON, as ntfy, Gotify and Apprise's `json://` send them."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, name = self.server, self.path.strip("/")
        notification = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        notification.setdefault("priority", self.headers["X-Priority"])
        server.tried[name].append(notification)
        if name in server.hanging:
            server.closing.wait()
            return
        if name in server.slow:
            server.answer.wait(60)
        failing = name in server.failing
        if not failing:
            server.taken[name].append(notification)
        self.send_response(500 if failing else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


class NotificationServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tried, self.taken = defaultdict(list), defaultdict(list)
        self.failing, self.hanging, self.closing = set(), set(), threading.Event()
        self.slow, self.answer = set(), threading.Event()

    def recipient(self, name, **settings):
        return {name: {"url": f"json://127.0.0.1:{self.server_port}/{name}", **settings}}

    def titles(self, name):
        return [notification["title"].removeprefix("Wavewarden: ") for notification in self.taken[name]]

    def said(self, name, words):
        return [notification for notification in self.taken[name] if words in notification["message"]]


@contextmanager
def notification_server():
    with NotificationServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
