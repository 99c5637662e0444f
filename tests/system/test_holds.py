"""Nothing wrong is sent while events are unread, or a site is behind, copied or badly edited."""
import resource
import shutil
from collections import Counter

import pytest

from harness.basics import ahead, now, until, until_equal
from harness.centre import PHONE, event
from harness.gateway import RestApi
from harness.peers import Link
from harness.programs import http
from harness.site import Site


def kinds(hook):
    return dict(Counter(message["kind"] for message in hook.messages()))


def due_by_now(centre):
    return centre.sql("SELECT count(*) FROM message WHERE state = 'scheduled'"
                      " AND due_at <= UNIX_TIMESTAMP(NOW(6)) * 1e6")[0][0]


def make_reminders_due(centre, start):
    """Those of the visits at `start` fall due in a moment, however long the test has taken."""
    offset = int((start - now()).total_seconds()) - 1
    centre.quick.cli("tenant", "set", "clinic", f"--remind={offset}s,1h")


@pytest.mark.parametrize("others_run", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_cancellation_behind_a_backlog_stops_its_reminder(centre, hook, others_run):
    centre.quick.add_tenant()
    inbound = centre.start("inbound")
    start = ahead(days=2)
    centre.publish(*[event(f"visit-{number}", start) for number in range(51)])
    until_equal(lambda: len(centre.appointments()), 51)
    inbound.stop()
    centre.publish(*[event(f"other-{number}", ahead(days=9)) for number in range(1000)])
    centre.publish(*[event(f"visit-{number}", start) for number in range(1, 51)], kind="CANCELLED")
    make_reminders_due(centre, start)
    if others_run:
        centre.start("scheduler", "worker")
        assert centre.expect_hold("unread_events", 51)["tenantId"] is None
        assert "unread_events" in centre.cli("status") and "unread_events" in centre.cli(
            "why", "visit-0")
    until_equal(lambda: due_by_now(centre), 51)
    centre.start()
    hook.expect(1, "visit-0")
    centre.settle()
    assert kinds(hook) == {"reminder": 1}
    until_equal(centre.holds, {})


@pytest.mark.slow
def test_with_the_broker_long_unreachable_messages_go_as_for_a_silent_site(centre, hook, closing):
    centre.add_tenant()
    centre.add_tenant("careful", hold_when_silent="yes")
    inbound = centre.start("inbound")
    centre.publish(event("a"))
    centre.publish(event("b"), tenant="careful")
    until(lambda: len(centre.messages()) == 4)
    inbound.stop()
    until(lambda: centre.sql("SELECT max(advanced_at) < (UNIX_TIMESTAMP() - 2) * 1e6"
                             " FROM inbound_progress")[0][0])
    link = closing(Link(centre.servers.port("external")))
    link.cut()
    centre.start("scheduler", "worker", wait=False, broker_patience="10s",
                 external_broker_url=f"amqps://a:b@localhost:{link.port}")
    centre.expect_hold("unread_events", 2)
    assert not hook.requests
    hook.expect(1, "a")
    assert "as for a silent site, although the broker" in centre.cli("why", "a")
    until_equal(lambda: centre.messages("b")[0]["waitingFor"], "site_silent")
    assert (centre.holds(), len(hook.requests)) == ({}, 1)


@pytest.mark.slow
@pytest.mark.parametrize("careful", ["yes", "no"])
def test_a_site_is_held_until_its_backlog_has_come(site, link, hook, careful):
    centre = site.centre
    centre.cli("tenant", "set", "clinic", f"--hold-when-silent={careful}")
    start = ahead(days=2)
    site.openmrs.book_many(21, start)
    site.start()
    site.expect_agreement()
    link.cut()
    site.openmrs.book_many(400, ahead(days=9), "later")
    until_equal(lambda: site.status()["backlog"], 400)
    site.openmrs.sql("UPDATE patient_appointment SET status = 'Cancelled'"
                     " WHERE uuid LIKE 'visit-%' AND uuid <> 'visit-1'")
    until_equal(lambda: site.status()["backlog"], 420)
    if careful == "yes":
        site.expect_state("silent")
        make_reminders_due(centre, start)
        until_equal(lambda: centre.messages("visit-1")[0]["waitingFor"], "site_silent")
    link.bytes_per_second = 16000
    link.mend()
    assert centre.expect_hold("site_catching_up")["tenantId"] == "clinic"
    if careful == "no":
        make_reminders_due(centre, start)
    hook.expect(1, "visit-1", timeout=120)
    assert len(centre.appointments()) == 421
    assert kinds(hook) == {"reminder": 1}


@pytest.mark.slow
def test_a_site_that_cannot_read_counts_as_silent(site, hook):
    centre = site.centre
    centre.cli("tenant", "set", "clinic", "--hold-when-silent")
    start = ahead(days=2)
    site.openmrs.book_many(50, start)
    agent = site.start()
    site.expect_agreement()
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    site.openmrs.sql("UPDATE patient_appointment SET status = 'Cancelled'")
    until(lambda: "cannot read OpenMRS" in centre.quick.cli("status"))
    make_reminders_due(centre, start)
    until_equal(lambda: centre.messages("visit-1")[0]["waitingFor"], "site_silent")
    site.expect_state("silent")
    assert "cannot read OpenMRS" in centre.cli("status")
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    site.expect_agreement()
    centre.settle()
    assert not hook.requests


@pytest.mark.slow
def test_a_copy_of_a_site_tells_nobody_anything(gateway, centre, hook, closing):
    real = Site(centre)
    rest = closing(RestApi(real.openmrs))
    real.openmrs.book_many(30)
    real.openmrs.book("own", patient=real.openmrs.patient("0700000002"))
    real.start(heartbeat_interval="3s", **rest.settings)
    hook.expect(31)

    copy = Site(centre, "copy", files=[])
    copy.tenant, copy.config = real.tenant, real.config
    shutil.copytree(real.state_dir, copy.state_dir, ignore=shutil.ignore_patterns("*.sock"))
    training = real.openmrs.copy("training")
    training.sql("UPDATE patient_appointment SET status = 'Cancelled' WHERE uuid <> 'own'")
    its_rest = closing(RestApi(training))
    copy.start(openmrs_database_url=training.url, openmrs_timezone="Africa/Nairobi",
               heartbeat_interval="3s", **its_rest.settings)
    assert "tenant rotate" in centre.expect_hold("two_agents", 30)["wayOut"]
    assert gateway.reply("2", "+254700000002")["outcome"] == "cancelling"
    until(lambda: centre.site()["twoAgents"])
    assert not rest.requests and not its_rest.requests

    copy.agent.stop()
    assert hook.expect(2, "own", timeout=120)[1]["kind"] == "cancelled"
    real.expect_agreement()
    assert real.openmrs.live()["own"][0] == "Cancelled"
    centre.settle()
    assert (kinds(hook), centre.holds()) == ({"reminder": 31, "cancelled": 1}, {})


@pytest.mark.slow
def test_a_restart_is_no_second_agent(site, hook):
    site.start(heartbeat_interval="10m")
    site.expect_state("in_sync")
    site.agent.kill()
    site.openmrs.book("a")
    site.start(heartbeat_interval="10m")
    hook.expect(1)
    assert "two_agents" not in site.centre.roles.log


@pytest.mark.slow
def test_a_mass_edit_is_held_until_it_is_undone(site, hook):
    centre = site.centre
    site.openmrs.book_many(2500, ahead(days=9))
    site.openmrs.book_many(30, ahead(days=-90), "old")
    site.start()
    until_equal(lambda: len(centre.appointments()), 2500)
    site.expect_state("in_sync")
    right = site.openmrs.sql("SELECT max(start_date_time) FROM patient_appointment")[0][0]
    site.openmrs.sql("UPDATE patient_appointment SET start_date_time = %s",
                     site.openmrs.wall(ahead(hours=5)))
    centre.expect_hold("mass_change", 2530)
    site.openmrs.book("unrelated")
    hook.expect(1, "unrelated")
    site.openmrs.sql("UPDATE patient_appointment SET start_date_time = IF(uuid LIKE 'old%%',"
                     " %s, %s) WHERE uuid <> 'unrelated'",
                     site.openmrs.wall(ahead(days=-90)), right)
    site.expect_agreement()
    until_equal(centre.holds, {})
    centre.settle()
    assert len(hook.requests) == 1


@pytest.mark.slow
def test_a_lasting_hold_shows_everywhere_and_can_be_released(gateway, centre, hook):
    centre.cli("tenant", "set", "clinic", "--mass-change-visits=10",
               "--findings-contact=0700000009")
    centre.start("clinical", reconcile_interval="1s")
    staff = centre.token("desk", "--tenant=clinic")
    start = ahead(hours=5)
    centre.publish(*[event(f"visit-{number}", start) for number in range(12)])
    hook.expect(12)
    centre.publish(*[event(f"visit-{number}", start) for number in range(12)], kind="CANCELLED")
    hold = centre.expect_hold("mass_change", 12)

    centre.age_holds(3600)
    calls = centre.api(staff, "calls")["rows"]
    assert len(calls) == 12 and "time in doubt" in calls[0]["reasonInWords"]
    assert [row["id"] for row in centre.api(staff, "holds")["rows"]] == [hold["id"]]
    assert hold["id"] in centre.cli("status") and hold["id"] in centre.cli("why", "visit-1")
    assert 'clinicwire_holds{cause="mass_change"} 1' in http(f"{centre.url}/metrics")[1]
    assert "mass_change" in hook.expect(13)[12]["text"]

    assert "cancelled: 12" in centre.cli("holds", "release", hold["id"], "--dry-run")
    assert "--yes" in centre.refusal("holds", "release", hold["id"], status=2)
    assert len(hook.requests) == 13
    centre.cli("holds", "release", hold["id"], "--yes")
    hook.expect(25)
    assert "no such hold" in centre.refusal("holds", "release", hold["id"], "--yes")


@pytest.mark.slow
def test_a_placeholder_number_gets_nothing_until_it_is_allowed(centre, hook):
    centre.quick.add_tenant()
    centre.start("inbound")
    later = ahead(hours=5)
    centre.publish(*[event(f"visit-{number}", later, patientUuid=f"patient-{number}")
                     for number in range(21)])
    centre.publish(*[event(f"family-{number}", later, patientUuid=f"relative-{number}",
                           phoneNumber="+254700000002") for number in range(20)])
    until_equal(lambda: len(centre.quick.appointments()), 41)
    centre.start("scheduler", "worker")
    hook.expect(20)
    centre.expect("visit-0", "skipped shared_phone", "skipped shared_phone")
    assert "clinicwire phones" in centre.cli("status")
    assert centre.rows("phones") == [
        {"tenantId": "clinic", "phone": PHONE, "patients": 21, "allowed": False}]
    centre.cli("phones", "allow", "--tenant=clinic", f"--phone={PHONE}")
    hook.expect(41)


@pytest.mark.slow
def test_a_number_is_free_again_once_its_patients_are_corrected(running, hook):
    start = ahead(days=3)
    running.publish(*[event(f"visit-{number}", start, patientUuid=f"patient-{number}")
                      for number in range(21)])
    running.expect("visit-0", "skipped shared_phone", "skipped shared_phone")
    running.publish(event("visit-1", start, patientUuid="patient-1", phoneNumber="+254700000002"),
                    kind="UPDATED")
    running.expect("visit-0", "scheduled", "scheduled")
