"""In a browser: no page says what is not so, and each trouble shows with its cause."""
import re
from zoneinfo import ZoneInfo

import pytest

from harness.basics import ahead, now, parse_time, until, until_equal
from harness.centre import event
from harness.clinic import raise_alert
from harness.site import Site

pytestmark = pytest.mark.slow


def as_operator(browser, centre, page):
    browser.open(centre.url, centre.quick.token("operator"), page)


@pytest.mark.parametrize("edit", [{"phoneNumber": "+254700000002"},
                                  {"patientUuid": "other", "patientName": "Baraka"}])
@pytest.mark.repeats("The visit may pass to another patient at the same number.")
def test_delivered_means_to_this_patient_at_this_number(desk, gateway, centre, hook, edit):
    booking = {"start": ahead(hours=5), "patientUuid": "p", "patientName": "Amina"}
    centre.publish(event("a", **booking))
    gateway.receipt(hook.expect(1)[0], "delivered")
    desk.await_update("delivered")
    centre.quick.cli("provider", "pause", "hook")
    centre.publish(event("a", **{**booking, **edit}), kind="UPDATED")
    desk.await_update("waiting")
    assert "delivered" not in desk.text
    desk.go("clinic/clinic/calls")
    given_away = "patientUuid" in edit
    assert len(desk.rows()) == 1 + given_away
    if given_away:
        [former] = [uuid for uuid in centre.quick.appointments() if uuid != "a"]
        centre.quick.cli("call", former, "--tenant=clinic", "--outcome=told")

    centre.quick.cli("provider", "resume", "hook")
    assert hook.expect(2)[1]["to"] == edit.get("phoneNumber", "+254700000001")
    desk.await_update("Nobody needs a call")
    desk.go("clinic/clinic/timeline/a")
    desk.expect("it was for another number, or another patient")
    centre.settle()
    assert len(hook.requests) == 2


def test_a_patient_whose_notice_failed_is_listed_whatever_the_new_day(desk, gateway, centre, hook):
    booked = {name: event(name, patientName=name, phoneNumber=f"070000001{number}")
              for number, name in enumerate(["Moved", "Cancelled"])}
    centre.publish(*booked.values())
    for reminder in hook.expect(2):
        gateway.receipt(reminder, "delivered")
    centre.publish(event("Moved", ahead(days=40), patientName="Moved", phoneNumber="0700000010"),
                   {**booked["Cancelled"], "status": "Cancelled", "timestamp": now().isoformat()},
                   kind="UPDATED")
    for notice in hook.expect(4)[2:]:
        gateway.receipt(notice, "failed")
    desk.go("clinic/clinic/calls")
    rows = desk.rows()
    assert len(rows) == 2 and all("failed" in row and "Notice of" in row for row in rows)


@pytest.mark.repeats("An operator resends an unknown message.")
def test_an_outage_lists_its_patients_and_then_what_was_lost(browser, gateway, centre, hook):
    hook.answer = lambda request: "hang up" if "0000099" in request.body else 503
    centre.publish(event("perhaps", phoneNumber="0700000099"))
    centre.expect("perhaps", "unknown no_answer", "scheduled")
    centre.publish(*[event(f"v{number}", patientName=f"Patient {number}",
                           phoneNumber=f"070000001{number}") for number in range(8)])
    as_operator(browser, centre, "overview")
    browser.await_update("down: ")
    assert re.search(r"[1-9]\s+messages overdue", browser.text)
    centre.publish(event("brief", ahead(seconds=4), phoneNumber="0700000098"))
    browser.go("clinic/clinic/calls")
    assert sum("provider is down" in row and "Patient" in row for row in browser.rows()) == 8

    browser.go("unreached")
    browser.await_update("the SMS provider is down")
    assert any("not known" in row for row in browser.rows())
    hook.answer = lambda request: 200
    browser.use("Resend", "not known")
    browser.expect("It may have arrived already")
    browser.agree("Resend")
    hook.expect(2, "perhaps", timeout=120)


def test_a_stopped_broker_is_named(browser, gateway, centre):
    as_operator(browser, centre, "overview")
    centre.servers.control("kill", "internal", "external")
    browser.await_update("cannot reach the internal broker, so nothing is sent")
    browser.await_update("cannot reach the external broker")


def test_a_site_that_cannot_read_and_one_with_two_agents_say_so(browser, gateway, centre):
    site = Site(centre)
    site.start()
    site.expect_state("in_sync")
    as_operator(browser, centre, "overview")
    site.openmrs.sql("RENAME TABLE person TO hidden_person")
    browser.await_update("cannot read OpenMRS: ")
    browser.go("clinic/clinic/appointments")
    browser.expect("The clinic’s server cannot read OpenMRS")
    site.openmrs.sql("RENAME TABLE hidden_person TO person")
    site.start(state_dir=centre.folder / "copy.state")
    browser.await_update("Two servers speak for this clinic")
    browser.go("overview")
    browser.await_update("stop the agent on the copy")
    browser.use("Release", "stop the agent on the copy")
    browser.expect("The doubt remains")
    browser.agree("Release")
    browser.expect("Released: two agents (clinic)")


def test_the_timeline_says_when_a_message_went_in_plain_words(desk, gateway, centre, hook):
    centre.publish(event("a"))
    gateway.receipt(hook.expect(1)[0], "delivered")
    gateway.reply("2")
    until(lambda: centre.quick.rows("replies"))
    desk.go("clinic/clinic/timeline/a")
    went = parse_time(centre.messages("a")[0]["attemptedAt"]).astimezone(ZoneInfo("Africa/Nairobi"))
    assert re.search(rf"{went:%H:%M}\s+Reminder: sent to \+254700000001", desk.text)
    assert "Booked for" in desk.text and "the phone received it" in desk.text
    assert not re.search("CREATED|HTTP|_", desk.text)


def test_all_that_is_set_aside_can_be_reached_and_cleared(browser, gateway, centre):
    centre.publish(*[f"not json {number}".encode() for number in range(205)])
    raise_alert(centre, "lost")
    until_equal(lambda: len(centre.quick.rows("rejected", "list")), 206)
    as_operator(browser, centre, "overview")
    browser.expect("refused critical result")
    browser.tap("206\nrejected events")
    browser.expect("1–50 of 206")
    for last in (100, 150, 200, 206):
        browser.use("Next")
        browser.expect(f"–{last} of 206")
    browser.use("Discard", "not valid JSON")
    browser.agree("Discard")
    browser.expect("of 205")

    browser.fill("Event", "critical result")
    browser.expect("1–1 of 1")
    assert "Nobody was paged" in browser.rows()[0]
    centre.quick.cli("tenant", "set", "clinic", "--clinical=paging,reconciliation",
                     "--attending=0711000001", "--backup=0711000002", "--alert-limit=1s")
    browser.use("Replay")
    browser.expect("Accepted: critical result")
    centre.start("clinical", reconcile_interval="1s")
    browser.go("clinic/clinic/alerts")
    browser.await_update("has waited too long")
    assert sum("Potassium of lost" in row for row in browser.rows()) == 2


@pytest.mark.parametrize("browser", ["desktop"], indirect=True)
def test_discarding_what_a_colleague_has_dealt_with_says_so(browser, gateway, centre):
    centre.publish(b"not json")
    [refused] = until(lambda: centre.quick.rows("rejected", "list"))
    as_operator(browser, centre, "set-aside")
    browser.use("Discard", "not valid JSON")
    browser.expect("It cannot be replayed afterwards")
    centre.quick.cli("rejected", "discard", refused["id"], "--yes")
    browser.agree("Discard")
    browser.expect("Somebody has dealt with it already")
