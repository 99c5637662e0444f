"""Events that a module pushes, or a person submits."""
import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness.basics import OPTIMISED, free_port, until, until_equal
from harness.centre import event
from harness.programs import http
from harness.site import Site


def pushed(uuid, **fields):
    return json.dumps(event(uuid, **{"eventType": "CREATED", **fields}))


@pytest.fixture
def pusher(running):
    site = Site(running, files=None)
    site.settings["http_listen"] = f"127.0.0.1:{free_port()}"
    site.url = f"http://{site.settings['http_listen']}"
    return site


def start(site, **settings):
    site.start(**settings)
    until(lambda: http(f"{site.url}/health/ready")[0] == 200)


def test_post_answers(pusher, hook):
    start(pusher)
    events = f"{pusher.url}/events"
    assert http(events, pushed("a"))[0] == 202
    status, text = http(events, pushed("b", startDateTime="soon"))
    assert (status, "startDateTime" in text) == (400, True)
    assert http(events, pushed("c", instructions="x" * 70000))[0] == 413
    assert http(events, pushed("d"), {"Origin": "https://example.org"})[0] == 401
    assert hook.expect(1)[0]["appointmentUuid"] == "a"
    until(lambda: "clinicwire_agent_published_events_total 1\n" in http(f"{pusher.url}/metrics")[1])
    pusher.expect_state("in_sync")


def test_a_token_is_needed_once_it_is_set_and_a_full_disk_gives_503(pusher):
    start(pusher, intake_token="sesame", disk_floor="1000TB")
    events = f"{pusher.url}/events"
    assert http(events, pushed("a"))[0] == 401
    assert http(events, pushed("a"), {"Authorization": "Bearer other"})[0] == 401
    assert http(events, pushed("a"), {"Authorization": "Bearer sesame"})[0] == 503


def test_the_fsync_comes_before_each_202(pusher):
    pusher.build = OPTIMISED
    trace = pusher.centre.folder / "trace"
    tracer = pusher.centre.launch(
        ["strace", "-f", "-y", "-o", trace, "-e", "trace=fsync,fdatasync,recvfrom,sendto,sendmsg",
         *pusher.command("run", broker_url="amqps://clinic:none@localhost:1")], "strace")
    until(lambda: http(f"{pusher.url}/health/live")[0] == 200)
    for number in range(5):
        assert http(f"{pusher.url}/events", pushed(f"visit-{number}"))[0] == 202
    pid = tracer.process.pid
    os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGTERM)
    tracer.process.wait()

    steps = {}
    for line in trace.read_text().splitlines():
        for step, pattern in (("request", "POST /events"), ("sync", r"sync\(.*state.sqlite-wal"),
                              ("reply", "HTTP/1.1 202")):
            if re.search(pattern, line):
                steps.setdefault(line.split()[0], []).append(step)
    assert [each for each in steps.values() if "reply" in each] == [
        ["request", "sync", "reply"]] * 5


@pytest.mark.slow
@pytest.mark.parametrize("agent_runs", [False, True])
def test_submit_takes_each_shape_and_names_bad_lines(pusher, agent_runs):
    if agent_runs:
        start(pusher)
    path = pusher.centre.folder / "events.json"
    path.write_text("\ufeff" + json.dumps([json.loads(pushed("a")), json.loads(pushed("b"))],
                                          indent=2).replace("\n", "\r\n"))
    assert "2 accepted" in pusher.cli("submit", path)
    assert "1 accepted" in pusher.cli("submit", "-", input=pushed("c"))
    lines = [pushed("d"), "", '{"broken', pushed("e", timestamp=None), pushed("f")]
    said = pusher.cli("submit", "-", input="\n".join(lines), status=1)
    assert "line 3: not valid JSON" in said
    assert "line 4: timestamp" in said
    if not agent_runs:
        assert pusher.status()["backlog"] == 5
        start(pusher)
    until_equal(lambda: sorted(pusher.centre.appointments()), list("abcdf"))
