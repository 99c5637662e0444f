"""The centre's own clock is wrong for a while, or the centre is off for a weekend."""
import time

import pytest

from harness.basics import OPTIMISED, ahead, until, until_equal
from harness.centre import event
from harness.clock import faked


def start_at(centre, offset):
    centre.roles.stop()
    centre.build = OPTIMISED
    centre.env = faked(offset) if offset else {}
    centre.roles = centre.start()


def await_rounds(centre, seconds):
    """Until the scheduler has been at work for so long by its own clock."""
    def latest():
        return centre.sql("SELECT latest_at FROM centre_clock")[0][0]
    first = latest()
    until(lambda: latest() > first + seconds * 1e6)


@pytest.mark.parametrize("offset", ["+30d", pytest.param("+400d", marks=pytest.mark.slow)])
def test_a_jump_loses_and_repeats_nothing(site, hook, offset):
    centre = site.centre
    site.openmrs.book("reminded")
    site.openmrs.book_many(20, ahead(days=3))
    site.start()
    hook.expect(1)
    centre.settle()
    before = centre.messages()
    start_at(centre, offset)
    assert centre.expect_hold("clock")["stops"] == "sending and erasing"
    await_rounds(centre, 2)
    assert centre.messages() == before
    centre.cli("optout", "add", "--phone", "+254700000099")

    start_at(centre, None)
    until_equal(lambda: centre.sql(
        "SELECT (SELECT max(at) FROM audit) < (UNIX_TIMESTAMP() + 60) * 1e6,"
        " (SELECT max(created_at) FROM opt_out) < (UNIX_TIMESTAMP() + 60) * 1e6"), [(1, 1)])
    centre.cli("tenant", "resync", "clinic")
    until(lambda: "UPDATED" in centre.cli("why", "reminded"))
    site.openmrs.book("new")
    hook.expect(2)
    assert not any(row["erased"] for row in centre.appointments().values())
    assert centre.holds() == {}
    site.agent.kill()
    site.expect_state("silent")


@pytest.mark.slow
def test_sites_confirm_a_long_outage(site, hook):
    centre = site.centre
    site.openmrs.book("a", ahead(days=10, hours=5))
    site.build = OPTIMISED
    site.start()
    site.expect_agreement()
    site.agent.stop()
    start_at(centre, "+10d")
    centre.expect_hold("clock", 1)
    site.start(faked("+10d"))
    hook.expect(1)
    until_equal(centre.holds, {})


@pytest.mark.slow
def test_after_a_weekend_with_no_witness_it_sends_but_does_not_erase(running, hook):
    centre = running
    centre.config.write_text(f"{centre.config.read_text()}\ndetail_retention = 1h\n")
    centre.publish(event("monday", ahead(days=3, hours=5)), event("saturday", ahead(days=1.5)))
    centre.expect("saturday", "scheduled", "scheduled")
    start_at(centre, "+3d")
    hook.expect(1, "monday")
    hold = centre.expect_hold("clock")
    assert hold["stops"] == "erasing" and not centre.appointments()["saturday"]["erased"]
    centre.cli("holds", "release", hold["id"], "--yes")
    until(lambda: centre.appointments()["saturday"]["erased"])


@pytest.mark.slow
def test_a_jump_is_not_taken_on_trust_while_no_site_could_be_heard(running, hook):
    centre = running
    centre.publish(event("a", ahead(days=3, hours=5)))
    centre.expect("a", "scheduled", "scheduled")
    centre.roles.stop()
    centre.publish(event("unread", ahead(days=9)))
    centre.build, centre.env = OPTIMISED, faked("+3d")
    centre.start("scheduler", "worker")
    centre.expect_hold("clock")
    await_rounds(centre, 12)
    assert centre.holds()["clock"]["stops"] == "sending and erasing"
    centre.start("inbound")
    hook.expect(1, "a")


@pytest.mark.slow
def test_no_stored_time_outlives_the_error(running, hook):
    centre = running
    centre.cli("provider", "set", "hook", "--set=rate=5")
    centre.publish(event("passed-over", ahead(hours=2.5)), event("early", ahead(hours=26)))
    hook.expect(1)
    start_at(centre, "+3h")
    centre.cli("holds", "release", centre.expect_hold("clock")["id"], "--yes")
    hook.expect(1, "early")
    centre.expect("passed-over", "sent", "skipped started")

    start_at(centre, None)
    centre.publish(event("now"))
    hook.expect(1, "now")
    centre.expect("passed-over", "sent", "scheduled")
    assert centre.sql("SELECT max(attempted_at) FROM message")[0][0] <= time.time() * 1e6
    assert hook.repeated() == []
