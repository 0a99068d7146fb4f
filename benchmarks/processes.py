"""What Linux says of a running process."""

from pathlib import Path


def cpu_seconds(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def resident_megabytes(process):
    return _megabytes(process, "VmRSS:")


def peak_megabytes(process):
    return _megabytes(process, "VmHWM:")


def _megabytes(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(field)[2].split()[0]) * 1024 / 1e6
