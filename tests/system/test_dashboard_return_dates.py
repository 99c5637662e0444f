"""In a browser: return dates, closed weekdays and a site's findings, in both languages."""
import pytest

from harness.basics import day, until_equal
from harness.centre import event
from test_kinds_of_visit import return_date, sent
from test_terms import Agent

pytestmark = pytest.mark.slow

CLIPPED = """[...document.querySelectorAll('#standing summary, #standing .brief > *')].some(
    (each) => each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight)"""


def in_french(browser, page):
    browser.value("localStorage.setItem('language', 'fr')")
    browser.driver.refresh()
    browser.expect("Actualiser")
    browser.go(page)


def test_a_return_dates_history_is_true_and_in_order(desk, gateway, centre, hook):
    centre.quick.cli("tenant", "set", "clinic", "--remind=4d")
    centre.publish(return_date("due", day(3, 0)), event("booked", day(9), phoneNumber=None))
    hook.expect(1)
    gateway.reply("2")
    sent(centre, hook, "reply", 1)
    centre.publish(return_date("due", day(3, 0), status="Completed", cameOn=f"{day(0):%F}"),
                   event("booked", day(9), phoneNumber=None, status="CheckedIn"), kind="UPDATED")
    desk.go("clinic/clinic/timeline/due")
    desk.await_update("The patient came early, and a newer form replaced this date")
    assert desk.text.index("Reply from") < desk.text.index("Automatic answer: sent")
    assert "Marked" not in desk.text
    in_french(desk, "clinic/clinic/timeline/booked")
    desk.await_update("Marqué comme arrivé dans OpenMRS")


def test_a_closed_weekday_is_no_pause_and_findings_fit_a_french_phone(browser, gateway, centre):
    centre.quick.cli("tenant", "set", "clinic", f"--closed-weekdays={day(0):%a}")
    browser.open(centre.url, centre.quick.token("operator"), "sites")
    browser.await_update("closed today")
    assert "paused" not in browser.text and "Resume" not in browser.text
    browser.use("Pause")
    browser.await_update("Resume")
    browser.use("Resume")
    until_equal(lambda: centre.quick.site()["paused"], False)

    centre.quick.cli("tenant", "pause", "clinic")
    Agent(centre).beat(returnDates="off", returnDatesFound=120, timesInDoubt=3)
    browser.resize(375, 760)
    in_french(browser, "overview")
    browser.await_update("autre fuseau horaire (3)")
    assert "date de retour (120)" in browser.text and "return date" not in browser.text
    browser.go("clinic/clinic/calls")
    browser.await_update("Lire les 2 avertissements")
    assert not browser.value(CLIPPED)
    browser.photograph("warning")
    browser.value("document.querySelector('#standing summary').click()")
    browser.expect("Cette clinique est en pause")
