"""The order in which an agent sends, and what its heartbeats tell the centre on the way."""
import json
import resource
import shutil
import sqlite3
from contextlib import closing as closed

import pytest

from harness.basics import SANITIZED, ahead, free_port, iso, slow_case, until, until_equal
from harness.centre import event
from harness.peers import Link
from harness.programs import http
from harness.release import release
from harness.site import Site


class Tap:
    """All that the site publishes, in the broker's order."""

    def __init__(self, centre):
        self.connection = centre.connect()
        self.channel = self.connection.channel()
        self.channel.queue_declare("tap", exclusive=True)
        self.channel.queue_bind("tap", "appointment.exchange", "#")
        self.deliveries = self.channel.consume("tap", auto_ack=True, inactivity_timeout=30)

    def close(self):
        self.connection.close()

    def through(self, is_last):
        taken = []
        while not taken or not is_last(taken[-1]):
            _, _, body = next(self.deliveries)
            assert body, f"nothing came after {taken[-3:]}"
            taken.append(json.loads(body))
        return taken

    def through_catching_up(self):
        return self.through(lambda each: each.get("backlog") == 0)

    def through_a_read(self):
        return self.through(lambda each: each.get("backlog") == 0 and each["cutoff"])


def uuids(taken):
    return [each["appointmentUuid"] for each in taken if "appointmentUuid" in each]


def backlogs(taken):
    return [each["backlog"] for each in taken if "backlog" in each]


@pytest.fixture
def site(centre):
    """With no centre running, and no heartbeat that the clock alone brings."""
    centre.quick.add_tenant(sealing="off")
    alone = Site(centre)
    alone.settings["heartbeat_interval"] = "1h"
    return alone


@pytest.fixture
def tap(site, closing):
    return closing(Tap(site.centre))


def submit(site, events):
    site.cli("submit", "-", input="\n".join(json.dumps({"eventType": "CREATED", **each})
                                            for each in events))


def limit_file_size(agent, size):
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.slow
def test_cancellations_go_first_and_then_the_soonest_visits(site, link, tap):
    openmrs = site.openmrs
    for uuid, days in {"over": 1, "put-off": 2, "moved-twice": 4, "brought-near": 50,
                       "into-the-past": 6, "cancelled": 60, "deleted": 70}.items():
        openmrs.book(uuid, ahead(days=days))
    site.start()
    tap.through_a_read()
    openmrs.edit("over", start_date_time=openmrs.wall(ahead(days=-1)))
    tap.through(lambda each: each.get("eventType") == "UPDATED")
    until_equal(lambda: site.status()["backlog"], 0)

    link.cut()
    openmrs.edit("over", status="Completed")
    openmrs.book_many(600, ahead(days=30))
    openmrs.book("soon", ahead(days=1))
    for uuid, days in {"put-off": 90, "moved-twice": 80, "brought-near": 3,
                       "into-the-past": -2}.items():
        openmrs.edit(uuid, start_date_time=openmrs.wall(ahead(days=days)))
    until_equal(lambda: site.status()["backlog"], 606)
    openmrs.edit("moved-twice", start_date_time=openmrs.wall(ahead(days=85)))
    openmrs.edit("cancelled", status="Cancelled")
    openmrs.sql("DELETE FROM patient_appointment WHERE uuid = 'deleted'")
    until_equal(lambda: site.status()["backlog"], 608)
    link.mend()

    taken = tap.through_catching_up()
    assert taken[0]["backlog"] == 608
    sent = uuids(taken)
    assert sent[:7] == ["cancelled", "deleted", "soon", "put-off", "brought-near", "moved-twice",
                        "into-the-past"]
    assert sorted(sent[7:-1]) == sorted(f"visit-{number}" for number in range(1, 601))
    assert sent[-1] == "over"
    until_equal(lambda: site.status()["backlog"], 0)


def test_a_pushed_cancellation_takes_its_appointments_earlier_events_along(site, tap):
    submit(site, [event("near", ahead(days=1)), event("far", ahead(days=9)),
                  {"eventType": "CANCELLED", "appointmentUuid": "far", "timestamp": iso(ahead())}])
    site.start(openmrs_database_url="")
    taken = tap.through_catching_up()
    assert [(each["appointmentUuid"], each["eventType"]) for each in taken[1:-1]] == [
        ("far", "CREATED"), ("far", "CANCELLED"), ("near", "CREATED")]
    assert backlogs(taken) == [3, 0]


@pytest.mark.parametrize("disk_is_full", [False, slow_case(True)])
@pytest.mark.slow
def test_a_link_that_keeps_dropping_loses_nothing_and_gets_through(site, link, tap, disk_is_full):
    events = [event(f"visit-{number}", ahead(days=1 + number % 7)) for number in range(900)]
    submit(site, events)
    link.cut()
    agent = site.start(openmrs_database_url="")
    until(lambda: site.status()["running"])
    if disk_is_full:
        limit_file_size(agent, 20000)
    link.bytes_per_second = 100000
    seen, drops = set(), 0
    while len(seen) < len(events):
        # No connection carries the whole backlog, so only one that takes up the last can end it.
        link.mend()
        wanted = min(len(seen) + 300, len(events))
        count = len(tap.through(lambda each: seen.update(uuids([each])) or len(seen) >= wanted))
        assert count < 600
        link.cut()
        drops += 1
        until(lambda: site.status()["brokerProblem"])
    assert drops == 3
    assert ("outbox.not_cleared" in agent.log) == disk_is_full
    limit_file_size(agent, resource.RLIM_INFINITY)
    link.mend()
    until_equal(lambda: site.status()["backlog"], 0)


@pytest.mark.slow
@pytest.mark.debian(12)
def test_a_backlog_from_release_1_goes_whole_with_its_cancellations_first(site, tap):
    site.build = release(1)
    submit(site, [event("a", ahead(days=9)), event("b"), event("c", eventType="CANCELLED")])
    site.build = SANITIZED
    site.start(openmrs_database_url="")
    assert uuids(tap.through_catching_up()) == ["c", "a", "b"]
    assert "state.upgraded" in site.agent.log


def test_heartbeats_go_ahead_of_a_burst_and_behind_it(site, tap):
    site.start()
    tap.through_a_read()
    site.openmrs.book_many(49, prefix="few")
    assert len(uuids(tap.through(lambda each: each.get("appointmentUuid") == "few-49"))) == 49
    for count in (50, 3000):
        site.openmrs.book_many(count, prefix=f"of-{count}")
        taken = tap.through_catching_up()
        assert taken[0]["backlog"] > 0
        assert len(uuids(taken)) == count
        assert len(backlogs(taken)) == 2


@pytest.mark.slow
def test_a_long_read_shows_a_backlog_until_it_ends(site, tap, closing):
    port = site.centre.servers.port("mariadb")
    to_database = closing(Link(port))
    site.start(openmrs_database_url=site.openmrs.url.replace(f":{port}/", f":{to_database.port}/"),
               heartbeat_interval="200ms")
    tap.through_a_read()
    # The outbox is empty for most of this read.
    to_database.bytes_per_second = 60000
    site.openmrs.book_many(1000)
    before = tap.through(lambda each: "appointmentUuid" in each)
    assert before[-2]["backlog"] > 0
    rest = tap.through_catching_up()
    assert len(uuids(rest)) == 999
    assert len(backlogs(rest)) > 3


def test_a_trickle_shows_no_backlog_while_its_confirms_are_on_their_way(site, link, tap):
    site.start(heartbeat_interval="100ms", poll_interval="100ms")
    tap.through_a_read()
    link.swallow_replies = True
    for number in range(1, 11):
        site.openmrs.book(f"visit-{number}", ahead(days=3))
        taken = tap.through(lambda each: each.get("count") == number)
        assert uuids(taken) == [f"visit-{number}"]
        assert set(backlogs(taken)) == {0}
    assert site.status()["backlog"] == 10
    link.cut()


def test_a_restart_keeps_its_place_and_a_copy_has_another(site, tap):
    def first_heartbeat(**settings):
        site.start(**settings)
        heartbeat = tap.through_a_read()[0]
        site.agent.stop()
        return heartbeat

    first, restarted = first_heartbeat(), first_heartbeat()
    copy = site.state_dir.with_name("copy")
    shutil.copytree(site.state_dir, copy, ignore=shutil.ignore_patterns("*.sock"))
    copied = first_heartbeat(state_dir=copy)
    assert first["agentId"] == restarted["agentId"] == copied["agentId"]
    assert first["runId"] != restarted["runId"]
    assert first["placeId"] == restarted["placeId"] != copied["placeId"]


def test_a_heartbeat_says_at_once_when_reads_fail_and_when_they_work_again(site, tap, closing):
    port = site.centre.servers.port("mariadb")
    to_database = closing(Link(port))
    site.openmrs.book_many(20)
    agent = site.start(
        openmrs_database_url=site.openmrs.url.replace(f":{port}/", f":{to_database.port}/"),
        state_dir=site.state_dir.with_name("état"))
    assert "readProblem" not in tap.through_a_read()[-1]

    to_database.cut()
    problem = tap.through_catching_up()[-1]["readProblem"]
    assert "database" in problem and "reader-secret" not in problem
    to_database.mend()
    assert "readProblem" not in tap.through_catching_up()[-1]

    limit_file_size(agent, 20000)
    site.openmrs.sql("UPDATE patient_appointment SET status = 'Cancelled'")
    problem = tap.through_catching_up()[-1]["readProblem"]
    assert "state folder" in problem and problem.isascii()
    limit_file_size(agent, resource.RLIM_INFINITY)
    taken = tap.through_catching_up()
    assert len(uuids(taken)) == 20
    assert "readProblem" not in taken[-1]


def await_reads(tap, count=3):
    reads = set()
    return tap.through(lambda each: reads.add(each.get("lastRead")) or len(reads - {None}) > count)


@pytest.mark.slow
@pytest.mark.parametrize("setting, table, column", [
    ("exclude_services", "appointment_service", "appointment_service_id"),
    ("exclude_locations", "location", "location_id")])
def test_an_exclusion_follows_what_it_has_matched(site, tap, setting, table, column):
    openmrs = site.openmrs
    site.settings.update({"heartbeat_interval": "100ms", setting: "GBV Recovery"})
    openmrs.book("private", **{column: openmrs.add(table, name="GBV Recovery", uuid="its-uuid")})
    openmrs.book("open")
    site.start()
    assert uuids(tap.through_a_read()) == ["open"]
    openmrs.sql(f"UPDATE {table} SET name = 'Wellness' WHERE uuid = 'its-uuid'")
    assert uuids(await_reads(tap)) == []
    site.agent.stop()

    site.start(**{setting: "gbv recovery"})
    taken = await_reads(tap, 6)
    assert uuids(taken) == []
    assert not any("unmatchedExclusions" in each for each in taken)
    finding, = [each for each in site.findings(0) if setting in each.values()]
    assert finding["result"] == "warning" and "its-uuid" in str(finding)
    site.agent.stop()

    site.start(**{setting: ""})
    tap.through(lambda each: each.get("appointmentUuid") == "private")
    site.agent.stop()
    site.start()
    until_equal(lambda: site.status()["unmatchedExclusions"], [f"{setting} = GBV Recovery"])


@pytest.mark.slow
def test_an_exclusion_that_matches_nothing_is_loud_and_costs_no_writes(site, tap):
    address = f"127.0.0.1:{free_port()}"
    site.start()
    tap.through_a_read()
    site.agent.stop()
    site.settings.update(heartbeat_interval="100ms", exclude_services="General Medicine, Dentl",
                         http_listen=address)
    agent = site.start()
    tap.through(lambda each: each.get("unmatchedExclusions") == 1 and each["cutoff"])
    with closed(sqlite3.connect(site.state_dir / "state.sqlite")) as state:
        await_reads(tap)
        version = state.execute("PRAGMA data_version").fetchall()
        await_reads(tap)
        assert state.execute("PRAGMA data_version").fetchall() == version
    assert agent.log.count("exclusion.unmatched") == 1
    assert "clinicwire_agent_unmatched_exclusions 1\n" in http(f"http://{address}/metrics")[1]
    agent.stop()
    assert "exclude_services = Dentl matches nothing" in site.cli("status")
    assert "Dentl" in site.cli("check", status=1)

    agent = site.start()
    until(lambda: "exclusion.unmatched" in agent.log)
    site.openmrs.add("appointment_service", name="Dentl")
    tap.through(lambda each: each["lastRead"] and "unmatchedExclusions" not in each)
    assert site.status()["unmatchedExclusions"] == []
