"""`submit` reads a file of any length in little memory."""
import json

import pytest

from harness.basics import OPTIMISED
from harness.centre import event
from harness.programs import run
from harness.site import Site


@pytest.fixture
def site(centre):
    centre.quick.add_tenant()
    return Site(centre, files=None)


def pushed(uuid, **fields):
    return json.dumps(event(uuid, eventType="CREATED", **fields))


@pytest.mark.slow
def test_a_file_larger_than_its_memory(site):
    site.build = OPTIMISED
    path = site.centre.folder / "events.json"
    with path.open("w") as file:
        for number in range(2000):
            file.write(pushed(f"visit-{number}", unknown="x" * 50000) + ",")
    said = run(["prlimit", f"--data={64 << 20}", *site.command("submit", path)]).stdout
    path.unlink()
    assert "2000 accepted, 0 refused" in said


def test_what_is_too_large_is_named_by_its_line_and_the_rest_is_taken(site):
    lines = [f"[{pushed('large', instructions='x' * 70000)}, {pushed('a')}]",
             pushed("huge", instructions="x" * 5000000), "\n" * 3000000, '{"broken', pushed("b")]
    said = site.cli("submit", "-", input="\n".join(lines), status=1)
    assert "line 1: body: too large" in said
    assert "line 2: too large" in said
    assert "line 3000004: not valid JSON" in said
    assert "2 accepted, 3 refused" in said


def test_utf_16_is_refused(site):
    path = site.centre.folder / "events.json"
    path.write_text(pushed("a"), encoding="utf-16")
    assert "save it as UTF-8" in site.cli("submit", path, status=1)
