"""A house as compose/ runs it, but as plain processes: the bundled broker's settings, generated accounts."""

import os
import re
import subprocess
from pathlib import Path

import yaml

from tests.support.house import COMMAND, wavewarden
from tests.support.mosquitto import Mosquitto
from tests.support.probe import Probe

COMPOSE = Path(__file__).parents[2] / "compose"


class Stack:
    """The account `tester` may do anything, so that a test can watch and play every device."""

    def __init__(self, folder, sections, broker_settings=""):
        self.folder, self.accounts = folder, folder / "accounts"
        self.file = folder / "config/wavewarden.yaml"
        self.processes = {}
        for part in (self.file.parent, self.accounts, folder / "broker", folder / "logs"):
            part.mkdir(parents=True, exist_ok=True)
        bundled = re.sub(r"(?m)^listener .*", "", (COMPOSE / "mosquitto.conf").read_text())
        settings = bundled.replace("/run/accounts", str(self.accounts / "broker"))
        self.broker = Mosquitto(folder / "broker", f"{settings}\n{broker_settings}")
        (self.accounts / "extra.acl").write_text("user tester\ntopic readwrite #\n")
        self.configure(sections)

    def configure(self, sections):
        mqtt = {"host": "127.0.0.1", "port": self.broker.port, **sections.get("mqtt", {})}
        self.file.write_text(yaml.safe_dump({**sections, "mqtt": mqtt}), encoding="utf-8")
        done = wavewarden("accounts", self.accounts, "--config", self.file)
        assert done.returncode == 0, done.stderr

    def variables(self, account):
        return dict(line.split("=") for line in (self.accounts / f"{account}.env").read_text().split())

    def login(self, account):
        return tuple(self.variables(account).values())

    def probe(self, account="tester", pattern="#"):
        return Probe(self.broker.port, pattern, self.login(account))

    def environment(self, name, volume):
        """What the image sets, with the container's paths moved into this folder."""
        return {
            **os.environ,
            "WAVEWARDEN_CONFIG": str(self.file),
            "WAVEWARDEN_DATA_DIR": str(self.folder / "volumes" / volume if volume else "/dev/null/read-only"),
            "WAVEWARDEN_HEARTBEAT_FILE": str(self.heartbeat(name)),
        }

    def heartbeat(self, name):
        return self.folder / f"{name}.heartbeat"

    def start(self, name, arguments, variables, volume):
        with (self.folder / f"logs/{name}.log").open("a") as log:
            environment = self.environment(name, volume) | variables
            self.processes[name] = subprocess.Popen(
                [*COMMAND, *arguments], env=environment, stdout=log, stderr=log
            )

    def command(self, *arguments, check=True, **options):
        """As the `cli` container runs it."""
        environment = self.environment("cli", "alarm-router") | self.variables("cli")
        done = wavewarden(*arguments, env=environment, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def logs(self):
        return {log.stem: log.read_text() for log in (self.folder / "logs").iterdir()}

    def broker_log(self):
        return (self.broker.folder / "mosquitto.log").read_text(errors="replace")

    def subscriptions(self):
        """Each account's filters, from a broker with `log_type notice` and `log_type subscribe`."""
        log = self.broker_log()
        accounts = dict(re.findall(r"New client connected from \S+ as (\S+) \(.*u'(.*)'\)", log))
        found = re.findall(r"(?m)^\d+: (\S+) [012] (?:\$share/[^/]+/)?(\S+)$", log)
        return {(accounts[client], pattern) for client, pattern in found if client in accounts}

    def __enter__(self):
        self.broker.start()
        return self

    def __exit__(self, *_):
        for name in self.processes:
            self.kill(name)
        self.broker.kill()
