"""A real Mosquitto on a free loopback port."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import time

from wavewarden.simulation.broker import LOOPBACK, free_port

PROGRAM = shutil.which("mosquitto", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))


class Mosquitto:
    """It keeps nothing on disk, so a restart wipes it, unless `settings` ask for persistence."""

    def __init__(self, folder, settings="allow_anonymous true"):
        self.port = free_port()
        self.folder = folder
        self.process = None
        self.configure(settings)

    def configure(self, settings):
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true", f"listener {self.port} {LOOPBACK}"]
        (self.folder / "mosquitto.conf").write_text("\n".join([*lines, settings, ""]))

    def start(self):
        log = self.folder / "mosquitto.log"
        with log.open("a") as output:
            command = [PROGRAM, "-c", self.folder / "mosquitto.conf"]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        deadline = time.monotonic() + 30
        while not self._listens():
            assert self.process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, settings=None):
        self.kill()
        if settings is not None:
            self.configure(settings)
        self.start()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
