"""In a browser: an action hits what it was aimed at, and says truly whether it was saved."""
import pytest
from selenium.webdriver import Keys

from harness.basics import ahead, until, until_equal
from harness.centre import PHONE, event
from harness.clinic import raise_alert
from harness.peers import Link

pytestmark = pytest.mark.slow
BACKUP = "+254711000002"


def open_alerts(centre):
    return {row["alertId"] for row in centre.quick.rows("alerts")}


def with_paging(centre, *names):
    centre.quick.cli("tenant", "set", "clinic", "--clinical=paging", "--attending=0711000001",
                     f"--backup={BACKUP}")
    for name in names:
        raise_alert(centre, name)
        until(lambda: name in open_alerts(centre))


def remind(centre, hook, uuid, name, phone=PHONE, start=None):
    centre.publish(event(uuid, start, patientUuid=name, patientName=name, phoneNumber=phone))
    hook.expect(1, uuid)
    centre.settle()


def test_a_double_click_acknowledges_one_alert_and_that_can_be_undone(desk, centre, hook):
    with_paging(centre, "first", "second")
    # An alert that is acknowledged first is never paged.
    until(lambda: centre.sql("SELECT count(*) FROM alert WHERE page = 2") == [(2,)])
    desk.go("clinic/clinic/alerts")
    box = desk.tap("Acknowledge", "of second", times=2)
    desk.expect("Acknowledged: Potassium of second, MRN-second")
    desk.expect("no longer on this list")
    # A slow second click, after the list has been loaded again.
    desk.tap_at(box["x"] + 9, box["y"] + 9)
    assert desk.control("Acknowledge", "of second").rect["y"] < desk.control(
        "Acknowledge", "of first").rect["y"]
    assert open_alerts(centre) == {"first"}

    centre.sql("UPDATE alert SET timeout_at = 1 WHERE subject = 'second'")
    desk.use("Undo")
    desk.expect("Open again: Potassium of second")
    [page] = until(lambda: [each for each in hook.messages() if each["to"] == BACKUP])
    assert "MRN-second" in page["text"]
    assert open_alerts(centre) == {"first", "second"}


def test_a_new_alert_takes_neither_the_focus_nor_the_place_of_another(desk, centre):
    with_paging(centre, "old")
    desk.go("clinic/clinic/alerts")
    button = desk.control("Acknowledge", "of old")
    desk.driver.execute_script("arguments[0].focus()", button)
    place = "document.activeElement.getBoundingClientRect().top"
    before = desk.value(place)
    raise_alert(centre, "new")
    desk.expect("Potassium of new")
    assert desk.value(place) == pytest.approx(before, abs=1)
    desk.type(Keys.ENTER)
    desk.expect("Acknowledged: Potassium of old")
    assert open_alerts(centre) == {"new"}


def test_a_double_click_on_done_closes_one_patients_replies(desk, gateway, centre, hook):
    for number, name in enumerate(["Amina", "Baraka"]):
        remind(centre, hook, name, name, f"+25470000001{number}")
        gateway.reply(f"Question of {name}", f"+25470000001{number}")
    desk.go("clinic/clinic/replies")
    desk.tap("Done", "Baraka", times=2)
    desk.expect("The replies of Baraka are marked as done")
    assert [row["text"] for row in centre.rows("replies")] == ["Question of Amina"]
    desk.use("Undo")
    until_equal(lambda: len(centre.quick.rows("replies")), 2)


def test_what_was_not_saved_goes_on_saying_so(gateway, centre, browser, closing):
    with_paging(centre, "first")
    link = closing(Link(centre.port))
    browser.open(f"http://127.0.0.1:{link.port}", centre.token("desk", "--tenant=clinic"),
                 "clinic/clinic/opt-outs")
    link.cut()
    browser.fill("Phone number", "0700000009")
    browser.use("Stop messages")
    browser.expect("Not saved: Stopping messages to 0700000009")
    browser.expect("Not up to date")
    link.mend()
    browser.go("clinic/clinic/alerts")
    link.cut()
    browser.use("Acknowledge")
    browser.expect("Not saved: Acknowledging Potassium of first")
    link.mend()
    browser.await_update("Up to date at")
    assert browser.text.count("Not saved") == 2
    assert (open_alerts(centre), centre.rows("optout", "list")) == ({"first"}, [])

    browser.use("Try again", "Acknowledging")
    browser.expect("Acknowledged: Potassium of first")
    assert browser.text.count("Not saved") == 1
    link.swallow_replies = True
    browser.update()
    browser.expect("The centre has not answered yet")
    link.close()


def test_a_patient_who_changes_their_mind_has_one_thread_with_one_answer(desk, gateway, centre,
                                                                         hook):
    remind(centre, hook, "a", "Amina")
    gateway.reply("2")
    until(lambda: centre.quick.rows("replies"))
    gateway.reply("1")
    desk.go("clinic/clinic/replies")
    [thread] = desk.rows()
    assert all(words in thread for words in ("Amina", "asked to cancel", "will now come"))
    assert "Cancel it" not in thread and "again" not in thread
    desk.use("Coming after all")
    desk.agree("Restart reminders")
    desk.expect("No reply needs a person")
    centre.expect("a", "sent", "scheduled")
    desk.fill("Show", "Everyone")
    desk.expect("Nothing more: the visit is as shown")


def test_done_on_a_cancellation_stays_done_and_reminders_can_restart(desk, gateway, centre, hook):
    start = ahead(hours=5)
    for uuid, phone in (("kept", PHONE), ("moved", "+254700000002")):
        remind(centre, hook, uuid, uuid.title(), phone, start)
        gateway.reply("2", phone)
    until_equal(lambda: len(centre.quick.rows("replies")), 2)
    desk.go("clinic/clinic/replies")
    for name in ("Kept", "Moved"):
        desk.use("Done", name)
        desk.expect(f"The replies of {name} are marked")
    centre.publish(event("moved", ahead(hours=8), patientUuid="Moved", patientName="Moved",
                         phoneNumber="0700000002"), kind="UPDATED")
    until(lambda: "moved" in [row["outcome"] for row in centre.quick.rows("replies", "--all")])
    assert centre.rows("replies") == []

    desk.go("clinic/clinic/appointments")
    desk.use("Coming after all", "Kept")
    desk.agree("Restart reminders")
    centre.expect("kept", "sent", "scheduled")


def test_an_opt_out_names_its_patients_and_a_short_number_is_refused(desk, centre):
    centre.publish(event("a", ahead(days=2), patientName="Amina", phoneNumber="0712345678"),
                   event("b", ahead(days=2), patientName="Baraka", phoneNumber="0700000002"))
    until_equal(lambda: len(centre.quick.appointments()), 2)
    assert "Baraka" in centre.cli("optout", "add", "--phone=+254700000002")
    centre.cli("optout", "add", "--phone=+254700000003")
    desk.go("clinic/clinic/opt-outs")
    [theirs] = desk.rows()
    assert "Baraka" in theirs and "the centre" in theirs and "Lift" not in theirs

    desk.fill("Phone number", "071234567")
    desk.use("Stop messages")
    desk.expect("Not saved: Stopping messages to 071234567.")
    assert len(centre.rows("optout", "list")) == 2
    desk.fill("Phone number", "0712345678")
    desk.use("Stop messages")
    desk.expect("This is the number of: Amina")
    desk.agree("Stop messages")
    desk.expect("No more messages go to Amina (+254712345678)")
    centre.expect("a", "skipped opted_out", "skipped opted_out")


def test_two_answers_that_were_not_saved_are_both_kept(gateway, centre, hook, browser, closing):
    remind(centre, hook, "a", "Amina")
    gateway.reply("Where is it?")
    link = closing(Link(centre.port))
    browser.open(f"http://127.0.0.1:{link.port}", centre.token("desk", "--tenant=clinic"),
                 "clinic/clinic/replies")
    link.cut()
    for text in ["First", "Second"]:
        browser.use("Answer")
        browser.fill("Your answer", text)
        browser.use("Send")
        browser.expect(f"Not saved: Answer to Amina: {text}")
    assert browser.text.count("Not saved") == 2
