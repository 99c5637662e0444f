"""Attendance as a clinic would judge it: series, other care, deaths, walk-ins and long absences."""
import csv
import io
import json

import pytest

from harness.basics import ahead, day, now, until, until_equal
from harness.centre import event
from harness.site import Site
from harness.upgrade import set_up_on_release, upgrade
from test_attendance import erased, followed_up, overdue, report, start, verdicts


def date(offset):
    return f"{day(offset):%F}"


def visit(uuid, start, patient, **fields):
    """As an agent that watches for visits would send it."""
    usual = {"schemaVersion": 1, "visitsWatched": True, "patientUuid": f"patient-{patient}",
             "patientName": f"Patient {patient}", "phoneNumber": f"+2547000004{patient:02}",
             "serviceName": "OPD", "bookedOn": date(-200)}
    return event(uuid, start, **{**usual, **fields})


def open_clinic(centre, **settings):
    """Its agent reads an empty OpenMRS, so that an absence is known to be one."""
    centre.go_public()
    centre.quick.add_tenant(missed_after="0s", **settings)
    centre.age_ladders(days=300)
    centre.roles = centre.start(port=centre.port)
    site = Site(centre)
    start(site)
    return site


def test_a_series_and_other_care_leave_the_patient_missing(centre, hook):
    centre.quick.cli("programme", "add", "hiv", "--private=yes", "--supporter=yes",
                     "--encounters=HIV Consultation")
    open_clinic(centre, follow_up="1d", programmes="ART = hiv, OPD = default")
    other_care = {"cameOn": date(-2), "cameFor": ["none HIV Consultation"]}
    centre.publish(
        visit("next", day(9), 1), visit("series", day(-3), 1, supporterPhone="0722000001"),
        visit("new-date", day(9), 2, bookedOn=date(-3)), visit("rebooked", day(-3), 2),
        visit("diabetes", day(-2), 3, status="Completed", **other_care),
        visit("hiv", day(-3), 3, serviceName="ART", supporterPhone="0722000003", **other_care),
        visit("ward", day(-3), 4, onWard=True),
        visit("running", day(-3), 5, endDateTime=day(2).isoformat()))
    until_equal(lambda: verdicts(centre), {
        "next": "pending", "series": "missed", "new-date": "pending", "rebooked": "rebooked",
        "diabetes": "came", "hiv": "missed", "ward": "came_elsewhere", "running": "pending"})
    until_equal(lambda: followed_up(hook), ["hiv", "series"])
    assert {uuid: (row["nextVisitOn"], row["supporterPhone"])
            for uuid, row in overdue(centre).items()} == {
        "series": (date(9), None), "hiv": (None, "+254722000003")}
    lines = csv.DictReader(io.StringIO(centre.cli("overdue", "--tenant=clinic", "--csv")))
    assert any(line["supporterPhone"].endswith("254722000003") for line in lines)
    assert "was already booked" in centre.cli("why", "series")
    assert "had none of the encounters that count" in centre.cli("why", "hiv")

    nurse = centre.token("nurse", "--tenant=clinic", "--programmes=hiv")
    elsewhere = [centre.api(nurse, f"timeline?appointment={uuid}") for uuid in ("hiv", "diabetes")]
    assert "HIV Consultation" not in json.dumps([elsewhere, centre.api(nurse, "overdue")])
    assert "722000003" not in json.dumps([
        elsewhere, hook.messages(), centre.cli("why", "hiv"),
        centre.cli("patient", "export", "--tenant=clinic", "--patient=patient-3")])


def test_a_call_gives_an_attendance_until_it_is_taken_back(gateway, centre):
    centre.quick.cli("programme", "add", "hiv", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = hiv, OPD = default")
    missed = {"status": "Missed"}
    centre.publish(
        visit("dead", day(-3), 1, patientState="deceased"),
        visit("left", day(-3), 2, exitedOn=date(-5)),
        visit("came", day(-5), 3, status="Completed"), visit("rung", day(-3), 3, **missed),
        visit("private", day(-3), 4, serviceName="ART", **missed),
        visit("ordinary", day(-4), 4, **missed))
    expected = {"dead": "died", "left": "transferred", "came": "came", "rung": "missed",
                "private": "missed", "ordinary": "missed"}
    until_equal(lambda: verdicts(centre), expected)
    nurse = centre.token("nurse", "--tenant=clinic", "--programmes=hiv")

    for outcome, attendance in [("already_came", "came_elsewhere"), ("transferred", "transferred")]:
        for uuid in ("rung", "private"):
            centre.api(nurse, "calls", {"appointmentUuid": uuid, "outcome": outcome})
        assert verdicts(centre) == {**expected, "rung": attendance, "private": attendance}
        assert list(overdue(centre)) == ["ordinary"]
        assert overdue(centre, "--all")["rung"]["hiddenByCall"]
        for uuid in ("rung", "private"):
            centre.api(nurse, "calls/undo", {"appointmentUuid": uuid})
        assert verdicts(centre) == expected

    centre.cli("call", "rung", "--tenant=clinic", "--outcome=died")
    assert verdicts(centre) == {**expected, "rung": "died"}
    assert "died, because a call said so" in centre.cli("why", "rung")
    centre.cli("call", "rung", "--tenant=clinic", "--corrects=died", "--outcome=already_came")
    counts = report(centre)
    assert [counts[name] for name in ("due", "missed", "cameElsewhere", "transferred", "died")] == [
        6, 2, 1, 1, 1]
    centre.roles.stop()
    centre.start(detail_retention="1s")
    until(lambda: len(erased(centre)) == 6)
    assert report(centre) == counts


def test_a_walk_in_and_a_time_in_doubt_get_no_text(gateway, centre, hook):
    soon, today = ahead(seconds=90), f"{now().astimezone(day(0).tzinfo):%F}"
    if f"{soon.astimezone(day(0).tzinfo):%F}" != today:
        pytest.skip("the clinic's day is about to end")
    doubted = ahead(hours=20)
    centre.publish(visit("walk-in", soon, 1, appointmentKind="WalkIn", bookedOn=today),
                   visit("doubted", doubted, 2, timeInDoubt=True),
                   visit("at-the-desk", soon, 3, bookedOn=today))
    until(lambda: hook.messages("at-the-desk"))
    centre.publish(visit("at-the-desk", soon, 3, bookedOn=today, cameOn=today), kind="UPDATED")
    until(lambda: verdicts(centre)["at-the-desk"] == "came")
    gateway.reply("2", "+254700000403")
    until_equal(lambda: centre.sql("SELECT outcome FROM reply"), [("begun",)])
    assert centre.sql("SELECT count(cancel_start) FROM appointment") == [(0,)]
    assert set(centre.states("walk-in")) == {"skipped walk_in"}
    assert set(centre.states("doubted")) == {"skipped time_in_doubt"}

    desk = centre.token("desk", "--tenant=clinic")
    [row] = centre.api(desk, "calls")["rows"]
    assert (row["appointmentUuid"], row["timeInDoubt"], row["startDateTime"]) == (
        "doubted", True, None)
    assert len(row["localStart"]) == len(today)
    assert "clinicwire-agent check" in centre.cli("why", "doubted")
    centre.publish(visit("doubted", doubted, 2), kind="UPDATED")
    until(lambda: hook.messages("doubted"))
    until_equal(lambda: centre.api(desk, "calls")["rows"], [])
    assert hook.messages("walk-in") == []


def test_keep_missing_lists_old_misses_and_lets_them_go(centre, hook):
    open_clinic(centre, follow_up="1d")
    known = [visit(uuid, day(-60), number) for number, uuid in enumerate(["erased", "forgotten"])]
    centre.publish(*known)
    until(lambda: len(erased(centre)) == 2)
    centre.cli("forget", "--tenant=clinic", "--patient=patient-1", "--yes")
    counts = report(centre)
    assert (counts["due"], overdue(centre)) == (2, {})

    centre.cli("tenant", "set", "clinic", "--keep-missing=365d")
    old = [visit(f"old-{n}", day(-100), n, catchUp=True) for n in range(10, 22)]
    centre.publish(visit("erased", day(-60), 0, catchUp=True),
                   visit("forgotten", day(-60), 1, catchUp=True), *old, kind="UPDATED")
    until_equal(lambda: len(overdue(centre)), 13)
    assert overdue(centre)["erased"]["daysOverdue"] == 60
    assert erased(centre) == ["forgotten"]

    for uuid, outcome in [("old-10", "no_answer"), ("old-11", "died")]:
        centre.cli("call", uuid, "--tenant=clinic", f"--outcome={outcome}")
    centre.publish(visit("old-10", day(-100), 10, cameOn=date(0)), kind="UPDATED")
    until_equal(lambda: sorted(erased(centre)), ["forgotten", "old-10"])
    assert centre.sql("SELECT count(*) FROM note WHERE needed_until > %s",
                      ahead(days=1).timestamp() * 1e6) == [(0,)]
    centre.cli("call", "old-11", "--tenant=clinic", "--corrects=died")
    assert "old-11" in overdue(centre)

    centre.cli("tenant", "set", "clinic", "--keep-missing=70d")
    until_equal(lambda: len(erased(centre)), 13)
    assert list(overdue(centre)) == ["erased"]
    assert report(centre) == counts
    assert followed_up(hook) == []


@pytest.mark.slow
def test_an_upgrade_lists_a_miss_that_was_rebooked_and_sends_it_no_text(blank_centre, hook):
    centre = blank_centre
    set_up_on_release(2, centre, hook).add_tenant(follow_up="1d", missed_after="0s")
    centre.age_ladders()
    roles = centre.start(port=centre.port)
    centre.publish(visit("next", day(9), 1))
    until(centre.appointments)
    centre.publish(visit("series", day(-3), 1, status="Missed"))
    until(lambda: verdicts(centre).get("series") == "rebooked")
    roles.stop()
    centre.sql("UPDATE appointment SET received_at = %s", day(-20).timestamp() * 1e6)

    upgrade(centre)
    centre.start(port=centre.port)
    centre.publish(visit("since", day(-3), 2, status="Missed", visitsWatched=False))
    until_equal(lambda: sorted(overdue(centre)), ["series", "since"])
    until(hook.messages)
    assert "an earlier release took it for rebooked" in centre.cli("why", "series")
    assert [row["kind"] for row in centre.messages("series") if row["kind"] == "missed"] == []


@pytest.mark.slow
def test_the_dashboard_says_whose_number_it_is_and_names_no_false_time(desk, centre):
    centre.quick.cli("programme", "add", "child", "--guardian=yes", "--supporter=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=OPD = child")
    centre.publish(
        visit("return", day(2, 0), 1, appointmentKind="ReturnDate", allDay=True),
        visit("remote", day(2), 2, appointmentKind="Virtual"),
        visit("baby", day(2), 3, phoneNumber=None, guardianPhone="0733000003", childAge="1"),
        visit("doubted", day(1, 6), 4, timeInDoubt=True),
        visit("missed", day(-3), 5, status="Missed", supporterPhone="0722000005"),
        visit("next", day(20), 5), visit("dead", day(-3), 6, patientState="deceased"))
    until_equal(lambda: len(verdicts(centre)), 7)

    def row_of(name):
        return until(lambda: [row for row in desk.rows() if name in row])[0]
    desk.go("clinic/clinic/appointments")
    assert "00:00" not in row_of("Patient 1") and "12:00" not in row_of("Patient 1")
    assert "remote" in row_of("Patient 2")
    assert "Parent or guardian" in row_of("Patient 3")
    desk.photograph("appointments")
    desk.go("clinic/clinic/calls")
    assert "another time zone" in row_of("Patient 4") and "06:00" not in row_of("Patient 4")
    desk.use("Record call", "Patient 4")
    desk.expect("Check the day and time with the clinic")
    desk.agree("Cancel")

    desk.go("clinic/clinic/overdue")
    assert "Treatment supporter" in row_of("Patient 5") and "Next visit" in row_of("Patient 5")
    assert desk.control("+254722000005").get_attribute("href") == "tel:+254722000005"
    desk.photograph("overdue")
    desk.use("Download CSV")
    [line] = csv.DictReader(io.StringIO(desk.downloaded("overdue-*.csv")))
    assert line["Phone"].endswith("Treatment supporter, never texted:; +254722000005")

    desk.use("Sign out")
    desk.open(centre.url, centre.quick.token("operator"), "reports")
    desk.expect("1 died")
    desk.photograph("reports")
