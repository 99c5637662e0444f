"""Visits with no time, remote visits, guardians, and a clinic's number and closed days."""
from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from harness.basics import day, iso, now, until, until_equal
from harness.centre import PHONE, event
from harness.channels import Meta, open_channel
from harness.gateway import RestApi, code_in
from harness.site import Site

OTHER = "+254700000002"


def named(moment):
    return f"{moment:%A}, {moment.day} {moment:%B}"


def return_date(uuid, start, **fields):
    return event(uuid, start, allDay=True, appointmentKind="ReturnDate", **fields)


def sent(centre, hook, kind, count):
    def of_kind():
        return [each for each in hook.messages() if each["kind"] == kind]

    until(lambda: len(of_kind()) >= count)
    centre.settle()
    return of_kind()


def zone_where_it_is_one_in_the_afternoon():
    east = (13 - now().astimezone(timezone.utc).hour + 11) % 24 - 11
    return f"Etc/GMT{-east:+d}"


def test_a_return_date_is_reminded_and_declined_on_its_own_day(gateway, centre, hook):
    zone = zone_where_it_is_one_in_the_afternoon()
    today = day(0, 0, zone=ZoneInfo(zone))
    centre.quick.cli("tenant", "set", "clinic", f"--timezone={zone}", "--phone=0700 000009")
    token = centre.quick.token("nurse", "--tenant=clinic")
    centre.publish(return_date("due", today), return_date("no-phone", today, phoneNumber=None))
    [reminder] = sent(centre, hook, "reminder", 1)
    until_equal(lambda: len(centre.quick.appointments()), 2)
    assert f"on {named(today)}. Reply" in reminder["text"]
    [row] = centre.api(token, f"calls?from={today:%F}")["rows"]
    assert (row["appointmentUuid"], row["localStart"]) == ("no-phone", f"{today:%F}")
    assert "00:00" not in "".join(line.partition(" for ")[2]
                                  for line in centre.cli("why", "due").splitlines())

    assert gateway.reply("1")["outcome"] == "confirmed"
    assert gateway.reply(f"2 {code_in(reminder)}")["outcome"] == "needs_new_date"
    [answer] = sent(centre, hook, "reply", 1)
    assert answer["text"].endswith(f"you cannot come on {named(today)}. "
                                   "Please contact us on +254700000009 for a new date.")
    assert [row["outcome"] for row in centre.rows("replies")] == ["needs_new_date"]
    assert "edit the date on their last form" in str(centre.api(token, "replies"))
    why = centre.cli("why", "due")
    assert why.index("edit the date on their last form") < why.index("you cannot come on")
    assert centre.sql("SELECT sum(issues) FROM reply") == [(0,)]

    later = today + timedelta(days=7)
    centre.publish(return_date("due", later), kind="UPDATED")
    until_equal(lambda: centre.rows("replies")[0]["outcome"], "moved")
    [notice] = sent(centre, hook, "changed", 1)
    assert f"now on {named(later)}. Reply" in notice["text"]
    assert gateway.reply("STOP")["outcome"] == "opted_out"
    assert "skipped opted_out" in centre.states("due")


def test_one_days_visits_share_a_text_only_if_it_is_true_of_each(running, hook):
    centre = running
    centre.quick.cli("tenant", "set", "clinic", "--remind=4d")
    all_day = {"endDateTime": iso(day(2, 23, 59))}
    centre.publish(event("all-day", day(2, 8, 47), patientUuid="p", **all_day),
                   return_date("refill", day(2, 0), patientUuid="p"),
                   event("timed", day(2, 9), patientUuid="p"),
                   event("remote", day(2, 9, 30), patientUuid="p", appointmentKind="Virtual"))
    until_equal(lambda: len(centre.quick.appointments()), 4)
    reminders = sent(centre, hook, "reminder", 3)
    assert sorted(each["text"].partition(named(day(2)))[2] for each in reminders) == [
        " at 09:00.", " at 09:30. It is remote, so do not travel.", "."]

    centre.publish(event("all-day", day(2, 11), patientUuid="p", **all_day),
                   event("remote", day(2, 14), patientUuid="p", schemaVersion=1), kind="UPDATED")
    [notice] = sent(centre, hook, "changed", 1)
    assert notice["text"].endswith(" at 14:00. It is in person, so please come.")
    centre.publish(event("timed", day(2, 9), patientUuid="p", appointmentKind="Virtual"),
                   kind="UPDATED")
    _, notice = sent(centre, hook, "changed", 2)
    assert notice["text"].endswith(" at 09:00. It is remote, so do not travel.")


def test_a_guardian_hears_of_each_child_and_never_by_template(centre, hook, closing):
    meta = open_channel(Meta, centre, closing, tenant={"consent_covers_whatsapp": "yes"})
    centre.quick.cli("programme", "add", "children", "--guardian=yes")
    centre.quick.cli("tenant", "set", "clinic", "--provider=whatsapp,hook", "--remind=4d",
                     "--programmes=Vaccines = children")
    child = {"phoneNumber": None, "guardianPhone": PHONE, "childAge": "1",
             "serviceName": "Vaccines"}
    centre.publish(event("a", day(2), patientUuid="a", patientName="Amani Otieno", **child),
                   event("b", day(2), patientUuid="b", patientName="Baraka Otieno", **child),
                   event("remote", day(3), phoneNumber=OTHER, appointmentKind="Virtual"),
                   event("plain", day(1), phoneNumber=OTHER, allDay=True))
    whose = ["This is for your child Amani.", "This is for your child Baraka."]
    assert sorted(each["text"].rpartition(". ")[2]
                  for each in sent(centre, hook, "reminder", 3)) == [
        "It is remote, so do not travel.", *whose]
    assert "Recipients: 2\n" in centre.quick.cli("announce", "--tenant=clinic", f"--on={day(2):%F}",
                                                 "--text=Bring the card.", "--yes")
    assert sorted(each["text"] for each in sent(centre, hook, "announcement", 2)) == [
        f"Bring the card. {each}" for each in whose]
    parameters = meta.await_taken(1)["template"]["components"][0]["parameters"]
    assert parameters[1]["text"] == named(day(1))


def test_a_weekday_is_closed_and_one_such_day_is_opened(gateway, centre, hook):
    closed, date = day(2), f"{day(2):%F}"
    token = centre.quick.token("nurse", "--tenant=clinic")
    operator = centre.quick.token("operator")

    def listed():
        return [row["clinicClosed"] for row in centre.api(token, f"calls?from={date}")["rows"]]

    centre.quick.cli("tenant", "set", "clinic", "--remind=3d")
    centre.publish(event("a", closed))
    hook.expect(1)
    said = centre.cli("tenant", "set", "clinic", f"--closed-weekdays={closed:%A}s")
    assert f"{date}: 1 patient was already told to come (1 now on the call list)" in said
    assert listed() == [True]
    assert f"{date}..{date}" in centre.api(token, "me")["closedDays"]
    centre.quick.cli("announce", "--tenant=clinic", f"--on={date}", "--close-day", "--text=Shut",
                     "--yes")
    assert (len(sent(centre, hook, "announcement", 1)), listed()) == (1, [])

    assert centre.api(operator, "closed-days?tenant=clinic",
                      {"on": date, "closed": False})["changed"]
    [notice] = sent(centre, hook, "changed", 1)
    assert "we are open after all" in notice["text"]
    centre.quick.cli("tenant", "set", "clinic", "--phone=020 2726300")
    until_equal(lambda: centre.api(token, "me")["clinicPhone"], "+254202726300")
    assert len(centre.api(token, "me")["closedDays"]) == 3

    centre.quick.cli("tenant", "set", "clinic", f"--closed-weekdays={day(0):%a}")
    assert "is closed today.\nIt is closed every week" in centre.cli("tenant", "resume", "clinic")
    site = centre.quick.site()
    assert site["closedUntil"] and not site["paused"] and "paused" not in site["warnings"]
    assert "Open again" in str(centre.api(operator, "sites/pause?tenant=clinic", {"paused": False},
                                          status=400))
    sundays = ",".join(f"{day(7 * week):%F}" for week in range(52))
    for flag, advice in ((f"--pause-dates={sundays}", "--closed-weekdays"),
                         ("--closed-weekdays=mon-sun", "tenant pause"),
                         ("--phone=0700 00", "one whole number"),
                         ("--phone=0700000001 / 0700000002", "one whole number")):
        assert advice in centre.quick.refusal("tenant", "set", "clinic", flag, status=2)


@pytest.mark.slow
def test_from_openmrs_an_all_day_visit_names_no_time(gateway, centre, hook, closing):
    centre.quick.cli("tenant", "set", "clinic", "--remind=4d")
    site = Site(centre)
    rest = closing(RestApi(site.openmrs))
    site.openmrs.book("all-day", day(2, 16, 47), end_date_time=site.openmrs.wall(day(2, 23, 59)))
    site.openmrs.book("remote", day(3), site.openmrs.patient("0700000002"),
                      appointment_kind="Virtual")
    site.openmrs.add_ciel_concepts(5096)
    site.openmrs.write_form(site.openmrs.patient("0700000003"), day(-1), due=day(2, 0))
    site.start(**rest.settings)
    hook.expect(3)
    texts = {each["to"]: each["text"] for each in hook.messages()}
    assert f"{named(day(2))}. Reply" in texts[PHONE]
    assert "It is remote" in texts[OTHER]
    assert f"{named(day(2))}. Reply" in texts["+254700000003"]
    assert gateway.reply("2", "+254700000003")["outcome"] == "needs_new_date"
    assert len(sent(centre, hook, "reply", 1)) == 1
    assert centre.sql("SELECT sum(issues) FROM reply") == [(0,)]
