"""What release 0.1.0 stored takes part in the features that it did not have."""
import pytest

from harness.agent_state import outbox
from harness.basics import SANITIZED, ahead, day, free_port, until, until_equal
from harness.centre import event
from harness.release import release
from harness.site import Site
from harness.upgrade import set_up_on_release, upgrade

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("centre_is_old", [True, False])
def test_an_upgraded_agent_adds_service_uuids_and_that_is_no_news(blank_centre, hook,
                                                                  centre_is_old):
    centre = blank_centre
    centre.build = release(1) if centre_is_old else SANITIZED
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url)
    centre.add_tenant(sealing="off", confirm_bookings="yes", notice_delay="0s")
    site = Site(centre)
    openmrs = site.openmrs
    service = openmrs.add("appointment_service", name="ART", uuid="art-uuid")

    def book(uuid, phone, service):
        openmrs.book(uuid, ahead(days=3), openmrs.patient(phone), appointment_service_id=service)

    book("known", "0700000001", service)
    book("no-service", "0700000002", None)
    site.build = release(1)
    # With no broker, the first sync and a new booking are both still waiting at the upgrade.
    site.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}/")
    until(lambda: site.status()["lastRead"])
    book("new", "0700000003", service)
    until_equal(lambda: site.status()["backlog"], 3)
    site.agent.stop()
    site.build = SANITIZED
    site.start(broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}/")
    until(lambda: "capture.changes" in site.agent.log)
    site.agent.stop()
    waiting = outbox(site.state_dir)
    assert [(each["appointmentUuid"], each.get("serviceUuid"), each["catchUp"])
            for each in waiting[3:]] == [("known", "art-uuid", True), ("no-service", None, True),
                                         ("new", "art-uuid", True)]

    roles = centre.start()
    site.start()
    site.expect_agreement()
    hook.expect(1)
    centre.settle()
    assert [(each["appointmentUuid"], each["kind"]) for each in hook.messages()] == [
        ("new", "confirmation")]
    assert "resync.requested" not in roles.log


def test_what_was_stored_joins_programmes_announcements_and_attendance(blank_centre, hook):
    centre = set_up_on_release(1, blank_centre, hook)
    centre.add_tenant()
    roles = centre.start()
    coming = day(3)
    centre.publish(event("art", coming, serviceName="ART", phoneNumber="+254700000002"),
                   event("gbv", coming, serviceName="GBV", phoneNumber="+254700000003"),
                   event("came", day(-3), status="Completed"),
                   event("missed", day(-3), status="Missed"),
                   event("unrecorded", day(-3)))
    until_equal(lambda: len(centre.appointments()), 5)
    roles.stop()

    upgrade(centre)
    centre.start()
    centre.cli("programme", "add", "early", "--remind=1w")
    centre.cli("programme", "add", "silent", "--remind=none")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = early, GBV = silent",
               "--follow-up=1d", "--missed-after=0s")
    hook.expect(1, "art")
    until_equal(lambda: set(centre.states("gbv")), {"skipped silent_programme"})
    until_equal(lambda: {uuid: row["attendance"] for uuid, row in centre.appointments().items()},
                {"art": "pending", "gbv": "pending", "came": "came", "missed": "missed",
                 "unrecorded": "unknown"})
    until_equal(lambda: [sum(row[part] for row in centre.rows("report", "attendance"))
                         for part in ("due", "came", "missed", "unknown")], [3, 1, 1, 1])
    centre.cli("announce", "--tenant=clinic", f"--on={coming:%F}", "--text=Closed", "--yes")
    centre.settle()
    assert [(each["to"], each["kind"]) for each in hook.messages()] == [
        ("+254700000002", "reminder"), ("+254700000002", "announcement")]


def test_a_corrected_number_is_listed_by_the_upgrade_and_texted_only_after_it(blank_centre, hook):
    centre = set_up_on_release(1, blank_centre, hook)
    centre.add_tenant()
    staff = centre.token("desk", "--tenant=clinic")
    roles = centre.start()
    start = ahead(hours=5)
    centre.publish(event("before", start), event("after", start, phoneNumber="0700000002"))
    hook.expect(2)
    centre.publish(event("before", start, phoneNumber="0700000003"), event("marker", day(9)),
                   kind="UPDATED")
    until(lambda: "marker" in centre.appointments())
    centre.settle()
    roles.stop()

    upgrade(centre)
    centre.start(port=centre.port)
    centre.publish(event("after", start, phoneNumber="0700000004"), kind="UPDATED")
    assert hook.expect(2, "after")[1]["to"] == "+254700000004"
    until_equal(lambda: centre.sql("SELECT replan_after FROM tenant"), [(None,)])
    centre.settle()
    assert len(hook.requests) == 3
    assert [(row["appointmentUuid"], row["reason"])
            for row in centre.api(staff, "calls")["rows"]] == [("before", "readdressed")]
