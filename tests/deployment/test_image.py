"""The image, built and run with buildah on a Debian base from debootstrap. No engine is needed."""

import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
MEMORY = "/dev/shm"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wavewarden/image"
VOLUMES = [f"/volumes/{part}" for part in ("alarm", "motion", "tags", "walks")]
PACKAGES = ("python3", "python3-venv")
pytestmark = pytest.mark.timeout(1200)


def output(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout.strip()


def debian_archive():
    """A Debian with Python, from where this machine takes its own packages. It is kept for a month."""
    sources = output("apt-get", "indextargets", "--format", "$(RELEASE) $(REPO_URI)", "Label: Debian")
    suite, mirror = min(line.split() for line in sources.splitlines())
    archive = CACHE / f"{suite}-{'-'.join(PACKAGES)}.tar"
    if not archive.exists() or time.time() - archive.stat().st_mtime > 30 * 86400:
        CACHE.mkdir(parents=True, exist_ok=True)
        with scratch_folder() as root, tempfile.TemporaryDirectory(dir=CACHE) as unfinished:
            Path(root).chmod(0o755)
            output("debootstrap", "--variant=minbase", f"--include={','.join(PACKAGES)}", suite, root, mirror)
            for unused in ("var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale"):
                shutil.rmtree(Path(root, unused))
            output("tar", "--create", "--file", partial := Path(unfinished, "base.tar"), "-C", root, ".")
            partial.replace(archive)
    return archive


def scratch_folder():
    """In memory if there is room: buildah copies the whole image at each step, which is slow on a disk."""
    unfit = os.statvfs(MEMORY).f_flag & (os.ST_NOEXEC | os.ST_NODEV)
    roomy = shutil.disk_usage(MEMORY).free > 6e9
    return tempfile.TemporaryDirectory(dir=MEMORY if roomy and not unfit else None)


def bootstrap(root):
    """The base image's files, with this machine's certificates and package index."""
    output("tar", "--extract", "--file", debian_archive(), "-C", root)
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/authorities.pem")
    python = sys.executable if find_spec("pip") else Path(sys.base_prefix, "bin/python3")  # uv installs none
    settings = output(python, "-m", "pip", "config", "list").splitlines()
    indexes = [line.partition(".index-url=")[2].strip("'") for line in settings if ".index-url=" in line]
    lines = ["[global]", "cert = /etc/authorities.pem", *(f"index-url = {url}" for url in indexes[-1:])]
    (root / "etc/pip.conf").write_text("\n".join(lines))


class Image:
    def __init__(self, folder):
        self.buildah = [
            "buildah",
            "--storage-driver=vfs",
            f"--root={folder}/store",
            f"--runroot={folder}/run",
        ]

    def build(self):
        base = output(*self.buildah, "from", "scratch")
        bootstrap(Path(output(*self.buildah, "mount", base)))
        output(*self.buildah, "config", "--env", "PATH=/usr/sbin:/usr/bin", base)
        output(*self.buildah, "commit", "--rm", base, "base")
        options = ["--isolation=chroot", "--format=docker", "--build-arg=BASE=localhost/base", "--tag=built"]
        output(*self.buildah, "build", *options, "--file", ROOT / "Dockerfile", "--target=service", ROOT)
        self.settings = json.loads(output(*self.buildah, "inspect", "built"))["Docker"]["config"]
        self.container = output(*self.buildah, "from", "built")
        self.root = Path(output(*self.buildah, "mount", self.container))

    def command(self, *words, volumes=()):
        mounts = [f"--volume={volume}" for volume in volumes]
        return [*self.buildah, "run", "--isolation=chroot", *mounts, self.container, "--", *words]

    @contextmanager
    def serving(self, service, volumes):
        command = self.command(*self.settings["Entrypoint"], "run", service, volumes=volumes)
        with subprocess.Popen(command) as process:
            try:
                yield process
            finally:
                for pid in reversed(family(process.pid)):
                    os.kill(pid, signal.SIGKILL)


def family(pid):
    children = [
        child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
    ]
    return [pid, *(descendant for child in children for descendant in family(int(child)))]


@pytest.fixture(scope="module")
def image():
    if not all(map(shutil.which, ("buildah", "debootstrap"))) or os.geteuid():
        pytest.skip("building the image needs buildah, debootstrap and root")
    with scratch_folder() as folder:
        image = Image(Path(folder))
        image.build()
        yield image


def test_it_runs_as_a_user_who_can_write_only_data(image):
    assert output(*image.command("id", "-u")) == "1000"
    writable = "find / -xdev ( -type d -o -type f ) -writable -prune -print -o ! -readable -prune"
    places = set(output(*image.command(*writable.split())).split())
    assert "/data" in places
    assert places <= {"/data", "/all-data", *VOLUMES, "/tmp", "/var/tmp", "/run/lock"}


def test_a_backup_through_the_joined_volumes_holds_each_services_data(image, tmp_path):
    (tmp_path / "wavewarden.yaml").write_text("alarm:\n")
    tmp_path.chmod(0o777)
    script = (
        "export WAVEWARDEN_DATA_DIR=/all-data; echo {} > /volumes/motion/motion/hall.json"
        " && wavewarden backup /config/backup.zip && rm /volumes/motion/motion/hall.json"
        " && wavewarden restore /config/backup.zip && cat /volumes/motion/motion/hall.json"
    )
    assert output(*image.command("sh", "-c", script, volumes=[f"{tmp_path}:/config"])).endswith("{}")


def test_it_holds_compiled_code_and_no_installer(image):
    (packages,) = image.root.glob("opt/wavewarden/lib/*/site-packages")
    for package in ("wavewarden", "wavewarden_schemas", "numpy"):
        assert len([*(packages / package).rglob("*.pyc")]) == len([*(packages / package).rglob("*.py")]) > 0
    assert not (packages / "pip").exists()


def test_what_is_imported_late_survived_the_trimming(image):
    late = "import apprise, argon2, bleak, dpkt, serialx, sklearn.svm, wavewarden.app.launcher"
    assert output(*image.command("python", "-c", f"{late}; print('imported')")) == "imported"


async def test_the_health_check_tells_a_frozen_service_from_a_live_one(image, house, probe, tmp_path_factory):
    house.configure(alarm={})
    scratch = tmp_path_factory.mktemp("scratch")
    house.folder.chmod(0o755)
    scratch.chmod(0o1777)
    volumes = [f"{house.folder}:/config:ro", f"{scratch}:/tmp"]
    kind, check = image.settings["Healthcheck"]["Test"]
    assert kind == "CMD-SHELL"

    def healthy():
        command = image.command("sh", "-c", check, volumes=volumes)
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    assert not healthy()
    with image.serving("alarm-router", volumes) as buildah:
        await probe.wait_for("wavewarden/alarm/state", "disarmed", seconds=90)
        await until(healthy, "a healthy service")
        service = family(buildah.pid)[-1]
        os.kill(service, signal.SIGSTOP)
        os.utime(scratch / "heartbeat", (past := time.time() - 11, past))  # in place of waiting that long
        await until(lambda: not healthy(), "an unhealthy service")
        os.kill(service, signal.SIGCONT)
        await until(healthy, "its recovery")
    assert [*(image.root / "data").iterdir()]
