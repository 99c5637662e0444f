"""In a browser: a desk's day, a lead's, and every page's accessibility."""
import csv
import io

import pytest
from selenium.webdriver import Keys

from harness.basics import ahead, day, until, until_equal
from harness.browser import Browser
from harness.centre import PHONE, event
from harness.clinic import MARKUP, fill_the_other_lists

pytestmark = pytest.mark.slow
CLINIC_PAGES = ["appointments", "calls", "overdue", "replies", "search", "alerts", "opt-outs",
                "unreached", "closures", "reports", "people", "timeline/told"]
CENTRE_PAGES = ["overview", "sites", "unreached", "set-aside", "alerts", "replies", "opt-outs",
                "reports", "people"]


def test_staff_work_by_keyboard_and_back_keeps_their_search(busy, browser):
    browser.driver.get(busy.url)
    browser.expect("Sign in")
    browser.type("wrong", Keys.ENTER)
    browser.expect("wrong, expired or revoked")
    browser.type(busy.staff, Keys.ENTER)
    browser.expect("Patient One")
    assert MARKUP in browser.text and "Elsewhere" not in browser.text

    browser.press("Search")
    browser.expect("Each search is recorded")
    browser.type(Keys.TAB, "one pat", Keys.ENTER)
    browser.expect("MRN-1")
    browser.type(Keys.TAB, Keys.TAB, Keys.ENTER)
    browser.expect("the phone received it")
    browser.driver.back()
    browser.expect("Find a patient")
    browser.expect("MRN-1")
    browser.press("Sign out")
    browser.expect("Ask your lead")
    assert browser.value("sessionStorage.length") == 0


def test_a_call_is_recorded_seen_by_colleagues_and_exported(desk, centre):
    centre.quick.cli("programme", "add", "art")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art")
    centre.publish(event("a", patientName="=Amina", phoneNumber="020 2345678", serviceName="ART"),
                   event("b", patientName="Baraka", phoneNumber=None),
                   event("c", ahead(days=-3), patientName="Chiku", status="Missed"))
    until_equal(lambda: len(centre.quick.appointments()), 3)
    desk.go("clinic/clinic/calls")
    assert desk.control("+254202345678").get_attribute("href") == "tel:+254202345678"
    desk.fill("Programme", "art")
    desk.expect("1–1 of 1")
    desk.use("Record call", "Amina")
    desk.expect("Tell them that the visit is on")
    desk.fill("Outcome", "call later")
    desk.fill("Note", "By the early bus")
    desk.agree("Save")
    desk.expect("Call to =Amina recorded: call later")
    [seen] = centre.api(centre.token("other", "--tenant=clinic"), "calls?programme=art")["rows"]
    assert (seen["lastCallBy"], seen["lastCallNote"]) == ("token front-desk", "By the early bus")

    desk.use("Download CSV")
    [row] = csv.DictReader(io.StringIO(desk.downloaded("calls-*.csv")))
    assert (row["Patient"], row["Phone"]) == ("'=Amina", "'+254202345678")
    assert "By the early bus" in row["Last call"]
    desk.value("void (window.print = () => {"
               "window.printed = document.querySelector('#printout').textContent})")
    desk.use("Print")
    printed = until(lambda: desk.value("window.printed"))
    assert "Amina" in printed and "Baraka" not in printed

    desk.go("clinic/clinic/overdue")
    desk.use("Record call", "Chiku")
    desk.fill("Outcome", "died")
    desk.agree("Save")
    desk.expect("Call to Chiku recorded")
    assert centre.rows("overdue", "--tenant=clinic") == []
    desk.use("Undo")
    until(lambda: centre.quick.rows("overdue", "--tenant=clinic"))
    desk.go("clinic/clinic/calls")
    assert len(desk.rows()) == 1


def test_a_reply_is_answered_once_and_a_patient_is_marked_to_be_rung(desk, gateway, centre, hook):
    centre.publish(event("a", patientUuid="p", patientName="Amina"))
    hook.expect(1)
    reply = gateway.reply("Who is this? I cannot read")
    hook.expect(2)
    desk.go("clinic/clinic/replies")
    desk.use("Answer")
    desk.fill("Your answer", "It is {site}. We will ring.")
    desk.agree("Send")
    answer = hook.expect(3)[2]
    assert (answer["to"], answer["kind"], answer["text"]) == (
        PHONE, "staff", "It is {site}. We will ring.")
    desk.await_update("front-desk · just now · sent")
    centre.api(centre.staff, "replies/answer", {"id": reply["id"], "text": answer["text"]})

    desk.go("clinic/clinic/appointments")
    desk.use("Call, don’t text")
    desk.expect("Amina gets no texts")
    centre.publish(event("later", ahead(hours=20), patientUuid="p", patientName="Amina"))
    centre.expect("later", "skipped call_only", "skipped call_only")
    desk.go("clinic/clinic/calls")
    assert len(desk.rows()) == 2
    centre.settle()
    assert len(hook.requests) == 3


def test_a_lead_signs_in_closes_a_day_and_invites_staff(gateway, centre, hook, browser, closing):
    centre.quick.cli("provider", "set", "hook", "--set=price=0.8 KES")
    centre.publish(event("a", day(3)), event("b", day(3), phoneNumber="0700000002"),
                   event("c", day(3), phoneNumber=None), event("d", day(-3), status="Completed"))
    [invited] = centre.rows("people", "invite", "Lead", "--role=lead", "--tenants=clinic")
    browser.driver.get(invited["link"])
    browser.use("Sign in on this device")
    browser.expect("clinic · Lead")
    assert browser.value("document.cookie") == ""

    browser.go("clinic/clinic/closures")
    browser.fill("Day", f"{day(3):%F}")
    browser.fill("Text to that day", "We are closed.")
    browser.use("Review")
    for words in ("Recipients: 2.", "Cost: 1.60 KES", "Left out: 1, because the patient has no"):
        browser.expect(words)
    assert not hook.requests and centre.api(centre.token("op"), "me?tenant=clinic")[
        "closedDays"] == []
    browser.agree("Send")
    assert {each["text"] for each in hook.expect(2)} == {"We are closed."}
    centre.expect("a", "sent", "skipped paused", "skipped paused")
    browser.use("Open again")
    centre.expect("a", "sent", "sent", "scheduled", "scheduled")

    browser.go("clinic/clinic/reports")
    assert browser.value("document.querySelector('figure [role=img]').ariaLabel") == "Attendance"
    browser.use("Download CSV")
    [month] = csv.DictReader(io.StringIO(browser.downloaded("attendance-*.csv")))
    assert (month["due"], month["came"]) == ("1", "1")

    browser.go("clinic/clinic/people")
    sheet = centre.folder / "staff.csv"
    sheet.write_bytes("\ufeffNom;Rôle\r\nAccueil 1;\r\nAccueil 2;DESK\r\n".encode())
    browser.field("Or a CSV").send_keys(str(sheet))
    browser.expect("To invite: 2.")
    browser.agree("Invite")
    link = browser.field("Accueil 2").get_attribute("value")
    browser.use("Close")
    other = closing(Browser(centre.folder / "other", "phone"))
    other.driver.get(link)
    other.value("localStorage.language = 'fr', location.reload()")
    other.use("Se connecter sur cet appareil")
    other.expect("Aucun rendez-vous")
    assert "Fermetures" not in other.text
    browser.use("Remove", "Accueil 2")
    browser.agree("Remove")
    other.await_update("Vous êtes déconnecté")


def test_an_operator_pauses_and_resumes(busy, browser):
    browser.open(busy.url, busy.operator, "overview")
    assert busy.operator not in browser.driver.current_url
    browser.tap("Pause", "hook", times=2)
    browser.expect("hook is paused")
    assert busy.api(busy.operator, "overview")["providers"][0]["state"] == "paused"
    browser.use("Resume")
    browser.expect("hook is resumed")
    browser.go("sites")
    browser.use("Pause", "Nairobi Clinic")
    until(lambda: busy.quick.site()["paused"])
    browser.use("Undo", "Nairobi Clinic")
    until(lambda: not busy.quick.site()["paused"])
    browser.go("set-aside")
    browser.use("Discard", "every attempt failed")
    browser.agree("Discard")
    until_equal(lambda: busy.quick.rows("dlq", "list"), [])


def test_every_page_fits_its_screen_and_has_no_serious_barrier(busy, browser):
    fill_the_other_lists(busy)
    browser.driver.get(busy.url)
    browser.expect("Sign in")
    assert browser.serious_violations() == []
    browser.value(f"localStorage.language = '{'fr' if browser.width < 700 else 'en'}'")
    browser.driver.refresh()
    browser.open(busy.url, busy.operator, "overview")
    browser.driver.get_log("browser")
    for page in CENTRE_PAGES + [f"clinic/clinic/{page}" for page in CLINIC_PAGES]:
        browser.go(page)
        assert (page, browser.serious_violations()) == (page, [])
        assert not {"undefined", "false", "NaN"} & set(browser.text.split()), page
        browser.photograph(page.replace("/", "-"))
    browser.value("document.querySelector('.actions button').click()")
    until(lambda: browser.value("document.querySelector('dialog')"))
    assert browser.serious_violations() == []
    assert browser.driver.get_log("browser") == []
