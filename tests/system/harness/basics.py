"""Paths, waiting and time."""
import socket
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

ROOT = Path(__file__).resolve().parents[3]
SANITIZED = ROOT / "build-test"
OPTIMISED = ROOT / "build-release"


def shared(path):
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip(f"needs ../shared/data/{path}")
    return found


def tool(name, program):
    found = ROOT / "build-tools" / name / "bin" / program
    if not found.exists():
        pytest.skip(f"needs {program}, which tests/run --all fetches if micromamba is installed")
    return found


def answers(probe, timeout):
    """Asks a cheap probe often, and leaves the processor to others after one that is not."""
    deadline = time.monotonic() + timeout
    while True:
        began = time.monotonic()
        yield probe()
        ended = time.monotonic()
        if ended >= deadline:
            return
        time.sleep(min(max(ended - began, 0.03), 0.25))


def until(probe, timeout=60):
    """Returns the probe's first true answer."""
    for answer in answers(probe, timeout):
        if answer:
            return answer
    raise AssertionError(f"still {answer!r} after {timeout} s")


def until_equal(probe, expected, timeout=60):
    for answer in answers(probe, timeout):
        if answer == expected:
            break
    assert answer == expected


def now():
    return datetime.now(timezone.utc)


def ahead(**amount):
    return (now() + timedelta(**amount)).replace(microsecond=0)


def day(offset, hour=10, minute=0, zone=ZoneInfo("Africa/Nairobi")):
    """A time on the clinic's clock, so many days from today."""
    midnight = now().astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return midnight + timedelta(days=offset, hours=hour, minutes=minute)


def iso(moment):
    return moment.astimezone(timezone.utc).isoformat().replace("+00:00", "Z")


def parse_time(text):
    return datetime.fromisoformat(text)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def slow_case(*values):
    """One case of a parametrized test that runs only with tests/run --all."""
    return pytest.param(*values, marks=pytest.mark.slow)
