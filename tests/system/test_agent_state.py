"""Whatever happens to the agent's disk or clock, the centre ends up agreeing with OpenMRS."""
import re
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness.basics import OPTIMISED, ahead, until, until_equal
from harness.centre import event
from harness.clock import faked
from harness.site import Site


def faked_clock(site, offset):
    site.build = OPTIMISED
    return faked(offset)


def delete_state(site):
    shutil.rmtree(site.state_dir)


def corrupt_state(site):
    (site.state_dir / "state.sqlite").write_bytes(b"not a database" * 1000)


def restore_state(site):
    shutil.rmtree(site.state_dir)
    shutil.copytree(site.state_dir.with_name("backup"), site.state_dir)


def run_years_ahead(site):
    site.start(faked_clock(site, "+5y"))
    until(lambda: site.status()["lastRead"])
    site.agent.stop()


def run_years_behind(site):
    site.start(faked_clock(site, "-5y"))
    until(lambda: site.status()["lastRead"])
    site.agent.stop()


@pytest.mark.parametrize("mishap", [
    delete_state, corrupt_state, restore_state, run_years_ahead, run_years_behind])
@pytest.mark.slow
def test_after_a_mishap_the_centre_agrees_and_no_reminder_repeats(site, hook, mishap):
    openmrs = site.openmrs
    openmrs.book("kept")
    site.start()
    site.expect_agreement()
    site.agent.stop()
    shutil.copytree(site.state_dir, site.state_dir.with_name("backup"),
                    ignore=shutil.ignore_patterns("*.sock"))
    openmrs.book("deleted", ahead(days=3))
    openmrs.book("moved", ahead(days=3))
    site.start()
    site.expect_agreement()
    hook.expect(1)
    site.agent.stop()

    mishap(site)
    openmrs.sql("DELETE FROM patient_appointment WHERE uuid = 'deleted'")
    openmrs.edit("moved", start_date_time=openmrs.wall(ahead(days=9)))
    site.start()
    site.expect_agreement()
    site.centre.settle()
    assert len(hook.requests) == 1
    assert (site.state_dir / "corrupt.sqlite").exists() == (mishap is corrupt_state)


def test_a_lost_state_folder_after_a_clock_that_ran_ahead(site):
    site.openmrs.book("a", ahead(days=20))
    site.start(faked_clock(site, "+10d"))
    until(lambda: site.centre.site()["wrongClock"])
    until_equal(site.at_centre, site.openmrs.live())
    site.agent.stop()
    delete_state(site)
    site.openmrs.edit("a", status="Cancelled")
    site.start()
    site.expect_agreement()
    assert not site.centre.site()["wrongClock"]


def test_a_state_folder_from_a_newer_agent_is_refused(site):
    site.start()
    site.expect_state("in_sync")
    site.agent.stop()
    with sqlite3.connect(site.state_dir / "state.sqlite") as state:
        state.execute("PRAGMA user_version = 99")
    assert "upgrade the agent" in site.cli("run", status=1)


def test_a_mass_disappearance_is_held_back_until_released(site):
    site.openmrs.book_many(30, ahead(days=3))
    site.start()
    site.expect_agreement()
    site.openmrs.sql("DELETE FROM patient_appointment LIMIT 25")
    until_equal(lambda: site.centre.site()["heldBack"], 25)
    assert "clinicwire-agent release" in site.cli("status")
    assert len(site.at_centre()) == 30
    site.cli("release")
    site.expect_agreement()


def test_unsent_events_collapse(site, link):
    link.cut()
    site.openmrs.book("a", ahead(days=3))
    site.start()
    for number in range(1, 4):
        until_equal(lambda: site.agent.log.count("capture.changes"), number)
        site.openmrs.edit("a", start_date_time=site.openmrs.wall(ahead(days=3 + number)))
    until_equal(lambda: site.agent.log.count("capture.changes"), 4)
    assert site.status()["backlog"] == 1
    assert "Last error" in site.cli("status")
    link.mend()
    site.expect_agreement()


@pytest.mark.slow
def test_at_the_cap_it_stops_reading_and_catches_up_later(site, link):
    link.cut()
    site.openmrs.book_many(2000, ahead(days=3))
    site.start(disk_limit="600KB")
    until(lambda: "disk_limit" in (site.status()["openmrsProblem"] or ""))
    assert 0 < site.status()["backlog"] < 2000
    link.mend()
    site.expect_agreement()


def test_writes_that_fail_lose_nothing(site):
    agent = site.start()
    site.expect_state("in_sync")
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (100000, resource.RLIM_INFINITY))
    site.openmrs.book_many(600, ahead(days=3))
    until(lambda: "check its disk" in agent.log)
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    site.expect_agreement()


@pytest.mark.slow
def test_status_follows_a_site_through_its_states(site):
    centre = site.centre
    assert centre.site()["state"] == "never_connected"
    site.openmrs.book("a", ahead(days=3))
    site.start()
    site.expect_agreement()
    centre.roles.stop()
    centre.start("inbound")
    centre.sql("DELETE FROM appointment; DELETE FROM message; DELETE FROM event;"
               " UPDATE tally SET counted_at = counted_at - 3601e6")
    site.expect_state("mismatched")
    centre.start("scheduler")
    site.expect_agreement()
    site.agent.kill()
    site.expect_state("silent")


def test_two_live_agents_are_flagged(site):
    site.start()
    site.start(state_dir=site.state_dir.with_name("second"))
    until(lambda: site.centre.site()["twoAgents"])
    assert "two agents" in site.centre.cli("status")


def test_a_resync_by_hand_sends_no_confirmation_and_no_reminder_again(site, hook):
    site.centre.cli("tenant", "set", "clinic", "--confirm-bookings", "--follow-up-missed")
    site.openmrs.book("a")
    site.openmrs.book("b", ahead(days=3))
    site.start()
    hook.expect(1)
    site.centre.cli("tenant", "resync", "clinic")
    until(lambda: "UPDATED" in site.centre.cli("why", "b"))
    site.expect_agreement()
    site.centre.settle()
    assert [message["kind"] for message in hook.messages()] == ["reminder"]


@pytest.mark.slow
def test_a_tenant_can_hold_reminders_while_its_site_is_silent(site, hook):
    centre = site.centre
    site.start()
    site.expect_state("in_sync")
    site.agent.kill()
    site.expect_state("silent")
    centre.publish(event("by-default"))
    hook.expect(1)
    centre.cli("tenant", "set", "clinic", "--hold-when-silent")
    centre.publish(event("held"))
    until(lambda: [row for row in centre.messages("held") if row["waitingFor"] == "site_silent"])
    assert len(hook.requests) == 1
    site.start()
    hook.expect(2)


@pytest.mark.slow
def test_memory_stays_under_25_mb_with_500000_appointments_unsent(centre, closing):
    centre.add_tenant()
    site = Site(centre)
    site.build = OPTIMISED
    site.openmrs.book_many(500000, ahead(days=3))
    agent = site.start(broker_url="amqps://clinic:none@localhost:1", poll_interval="1h")
    until(lambda: site.status()["lastRead"], timeout=600)
    assert site.status()["backlog"] == 500000
    status = Path(f"/proc/{agent.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+) kB", status)[1])
    print(f"peak resident memory: {peak} kB")
    assert peak * 1024 < 25e6


def test_check_finds_the_damage_that_a_start_would(site):
    site.start()
    until(lambda: site.status()["lastRead"])
    site.agent.stop()
    assert re.search(r"ok +state folder", site.cli("check"))
    with closing(sqlite3.connect(site.state_dir / "state.sqlite")) as state:
        [(page,)] = state.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'outbox'")
        [(size,)] = state.execute("PRAGMA page_size")
    with open(site.state_dir / "state.sqlite", "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "sets it aside and begins afresh" in site.cli("check", status=1)
