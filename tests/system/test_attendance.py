"""Who came, who is followed up, the overdue list, calls, and the report."""
import csv
import io
import json

import pytest

from harness.basics import ahead, day, until, until_equal
from harness.centre import event
from harness.site import Site
from test_access import Device, invite

PARTS = ("came", "cameLate", "cancelled", "rebooked", "missed", "unknown", "cameElsewhere",
         "transferred", "died")


def verdicts(centre):
    return {uuid: row["attendance"] for uuid, row in centre.quick.appointments().items()}


def overdue(centre, *more):
    return {row["appointmentUuid"]: row
            for row in centre.quick.rows("overdue", "--tenant=clinic", *more)}


def erased(centre):
    return [uuid for (uuid,) in centre.sql("SELECT uuid FROM appointment WHERE keeping > 0")]


def followed_up(hook):
    return sorted(each["appointmentUuid"] for each in hook.messages() if each["kind"] == "missed")


def report(centre, *more):
    [row] = centre.rows("report", "attendance", *more)
    assert row["due"] == sum(row[part] for part in PARTS)
    return row


class Desk:
    """Books each visit for a new patient. What one call does is one read of the agent's."""

    def __init__(self, site):
        self.openmrs = site.openmrs
        self.patients = {}

    def book(self, uuid, start, came=None, like=None, booked=-60, **columns):
        phone = f"07000001{len(self.patients):02}"
        patient = self.patients[uuid] = self.patients.get(like) or self.openmrs.patient(phone)
        if came:
            self.openmrs.attend(patient, came)
        self.openmrs.book(uuid, start, patient, date_created=self.openmrs.wall(day(booked)),
                          **columns)

    def attend(self, uuid, moment):
        self.openmrs.attend(self.patients[uuid], moment)


@pytest.fixture
def site(centre):
    """Its clinic has followed patients up for a month. Its agent is not started."""
    centre.go_public()
    centre.quick.cli("provider", "set", "hook", "--set=price=0.80 KES")
    centre.quick.add_tenant(follow_up="1d,7d,28d", missed_after="0s")
    centre.age_ladders()
    centre.roles = centre.start(port=centre.port)
    return Site(centre)


@pytest.fixture
def desk(site):
    return Desk(site)


def start(site):
    site.start()
    until(lambda: site.centre.quick.site()["visitsReadAt"])


def test_only_who_is_really_missing_is_written_to_and_their_return_is_counted(site, desk, hook):
    centre = site.centre
    start(site)
    desk.book("came", day(-3), came=day(-3))
    desk.book("marked-missed", day(-3), came=day(-3), status="Missed")
    desk.book("late", day(-3), came=day(-2))
    desk.book("cancelled", day(-3), status="Cancelled")
    desk.book("new-date", day(9), booked=-2)
    until(lambda: "new-date" in verdicts(centre))
    desk.book("rebooked", day(-3), like="new-date")
    desk.book("absent", day(-3))
    desk.book("long-absent", day(-9))
    centre.publish(event("plugin", day(-3)))
    until_equal(lambda: verdicts(centre), {
        "came": "came", "marked-missed": "came", "late": "came_late", "cancelled": "cancelled",
        "new-date": "pending", "rebooked": "rebooked", "absent": "missed", "long-absent": "missed",
        "plugin": "unknown"})
    until_equal(lambda: followed_up(hook), ["absent", "long-absent"])
    assert "we missed you" in hook.messages("absent")[0]["text"]
    assert "we have not seen you" in hook.messages("long-absent")[0]["text"]
    until_equal(lambda: [(uuid, row["daysOverdue"], row["textsSent"])
                         for uuid, row in overdue(centre).items()],
                [("long-absent", 9, 1), ("absent", 3, 1)])

    desk.attend("absent", day(0, 0))
    until_equal(lambda: centre.quick.states("absent")[-3:],
                ["sent", "skipped came", "skipped came"])
    assert list(overdue(centre)) == ["long-absent"]
    assert "came_late" in centre.cli("why", "absent")
    row = report(centre)
    assert [row[part] for part in PARTS] == [2, 2, 1, 1, 1, 1, 0, 0, 0]
    assert (row["returnedAfterText"], row["followUpCost"], row["currency"]) == (
        1, "1.600000", "KES")
    assert "not a fair comparison" in centre.cli("report", "attendance")
    [line] = csv.DictReader(io.StringIO(centre.cli("report", "attendance", "--csv")))
    assert line["due"] == "8"
    assert followed_up(hook) == ["absent", "long-absent"]


@pytest.mark.slow
def test_a_first_sync_fills_the_list_and_texts_nobody_nor_does_a_resync(site, desk, hook):
    centre = site.centre
    for days in (34, 2, 40):
        desk.book(f"{days}-days", day(-days))
    start(site)
    until_equal(lambda: list(overdue(centre)), ["34-days", "2-days"])
    centre.cli("forget", "--tenant=clinic", "--yes",
               "--patient", site.openmrs.sql("SELECT uuid FROM person WHERE person_id = %s",
                                             desk.patients["2-days"])[0][0])
    centre.cli("tenant", "resync", "clinic")
    until(lambda: "resync" in site.agent.log)
    desk.book("since", day(-2))
    until_equal(lambda: followed_up(hook), ["since"])
    assert list(overdue(centre)) == ["34-days", "since"]
    assert erased(centre) == ["2-days"]


def test_a_series_is_missed_until_its_next_visit_is_moved_up(site, desk, hook):
    centre = site.centre
    start(site)
    desk.book("next", day(27))
    desk.book("missed", day(-3), like="next")
    until_equal(lambda: followed_up(hook), ["missed"])
    assert list(overdue(centre)) == ["missed"]
    site.openmrs.edit("next", start_date_time=site.openmrs.wall(day(4)))
    until_equal(lambda: verdicts(centre)["missed"], "rebooked")
    assert centre.states("missed")[-2:] == ["skipped rebooked"] * 2


def test_a_day_whose_paper_is_not_in_texts_nobody(site, hook):
    centre, openmrs = site.centre, site.openmrs
    start(site)
    openmrs.book_many(30, day(-2))
    until_equal(lambda: list(verdicts(centre).values()), ["unknown"] * 30)
    assert overdue(centre) == {}
    openmrs.sql("""INSERT INTO encounter (patient_id, encounter_type, encounter_datetime,
            date_created, uuid) SELECT patient_id, %s, start_date_time, start_date_time, UUID()
        FROM patient_appointment WHERE uuid <> 'visit-7'""", openmrs.encounter_type("Consultation"))
    until_equal(lambda: list(overdue(centre)), ["visit-7"])
    until(hook.messages)
    centre.settle()
    assert followed_up(hook) == ["visit-7"]


@pytest.mark.slow
def test_a_call_hides_the_patient_and_may_end_the_ladder(site, desk, hook):
    centre = site.centre
    staff = centre.token("front-desk", "--tenant=clinic")
    start(site)
    for uuid in ("promises", "silent", "moved-away"):
        desk.book(uuid, day(-2))
    until_equal(lambda: [row["textsSent"] for row in overdue(centre).values()], [1] * 3)

    call = ("call", "promises", "--tenant=clinic", "--outcome=Will come")
    assert "give the day" in centre.refusal(*call)
    assert "until" in centre.cli(*call, f"--on={day(2):%F}", "--note=Has no bus fare")
    centre.api(staff, "calls", {"appointmentUuid": "silent", "outcome": "shrug"}, 400)
    centre.api(staff, "calls", {"appointmentUuid": "nobody", "outcome": "died"}, 404)
    desk.book("elsewhere", day(9), like="moved-away",
              appointment_service_id=site.openmrs.add("appointment_service", name="Eyes"))
    until(lambda: "elsewhere" in verdicts(centre))
    settling = {"appointmentUuid": "elsewhere", "outcome": "transferred"}
    assert centre.api(staff, "calls", settling)["settled"]
    assert centre.api(staff, "calls", settling)["settled"]
    assert [row["appointmentUuid"] for row in centre.api(staff, "overdue")["rows"]] == ["silent"]
    assert centre.states("moved-away")[-2:] == ["skipped settled_by_call"] * 2
    assert overdue(centre, "--all")["promises"]["lastCallNote"] == "Has no bus fare"
    assert [row["action"] for row in centre.rows("audit")].count("call") == 2
    assert "bus fare" not in str([centre.sql("SELECT * FROM appointment"), centre.rows("audit")])

    desk.attend("promises", day(0, 0))
    until_equal(lambda: report(centre.quick)["returnedAfterCall"], 1)


@pytest.mark.slow
def test_details_stay_while_a_patient_is_sought_and_counts_stay_for_good(site, desk, hook):
    centre = site.centre
    start(site)
    desk.book("came", day(-20), came=day(-20))
    desk.book("absent", day(-20))
    until_equal(lambda: [row["textsSent"] for row in overdue(centre).values()], [1])
    before = report(centre)
    centre.roles.stop()
    centre.start()
    until_equal(lambda: erased(centre), ["came"])
    assert overdue(centre)["absent"]["phoneNumber"] == "+254700000101"
    centre.cli("forget", "--tenant=clinic", "--yes", "--patient",
               site.openmrs.sql("SELECT uuid FROM person WHERE person_id = %s",
                                desk.patients["absent"])[0][0])
    assert overdue(centre) == {}
    assert report(centre) == before


def test_a_step_beyond_the_watched_days_is_refused(centre):
    centre.quick.add_tenant()
    assert "watch_days" in centre.refusal("tenant", "set", "clinic", "--follow-up=1d,60d", status=2)
    centre.cli("programme", "add", "slow", "--follow-up=60d")
    assert "watch_days" in centre.refusal("tenant", "set", "clinic", "--programmes=A = slow",
                                          status=2)


def test_a_private_programme_shows_others_no_patient_and_no_small_cell(gateway, centre):
    centre.cli("programme", "add", "art", "--private=yes")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = art")
    statuses = ["Missed"] * 2 + ["Completed"] * 9 + ["Cancelled"] * 6
    centre.publish(*[event(f"v{number}", day(-3), serviceName="ART", status=status,
                           patientUuid=f"p{number}", phoneNumber=f"07000002{number:02}")
                     for number, status in enumerate(statuses)])
    until_equal(lambda: len(overdue(centre)), 2)
    until_equal(lambda: len(verdicts(centre)), 17)
    desk = centre.token("desk", "--tenant=clinic")
    nurse = centre.token("nurse", "--tenant=clinic", "--programmes=art")

    def cells(token):
        [row] = centre.api(token, "attendance")["rows"]
        assert (row["month"] is not None) == row["withheld"]
        return [row[name] for name in ("due", "came", "cancelled", "missed")]
    assert (cells(nurse), cells(desk)) == ([17, 9, 6, 2], [17, 9, None, None])
    assert [len(centre.api(token, "overdue")["rows"]) for token in (nurse, desk)] == [2, 0]
    centre.api(desk, "calls", {"appointmentUuid": "v0", "outcome": "died"}, 404)


def test_no_subtraction_gives_a_withheld_cell_of_a_trial(centre):
    quick = centre.quick
    centre.go_public()
    quick.cli("programme", "add", "art", "--private=yes")
    quick.cli("programme", "add", "other")
    for tenant in ("big", "small"):
        quick.add_tenant(tenant, groups="west", programmes="ART = art")
    quick.cli("trial", "start", "first", "--programme=art", "--arms=art,other")
    centre.age_ladders()
    centre.start(port=centre.port)
    for tenant, count in {"big": 120, "small": 3}.items():
        centre.publish(*[event(f"v{n}", day(-3), serviceName="ART", patientUuid=f"p{n}",
                               status=["Missed", "Completed"][n % 2], phoneNumber=None)
                         for n in range(count)], tenant=tenant)
    operator = quick.token("operator")
    lead = Device(centre, invite(centre, "Lead", "--role=lead", "--groups=west"))
    until_equal(lambda: sum(row["due"] for row in
                            centre.api(operator, "trials?group=west")["rows"]), 123)

    def rows(path):
        return json.loads(lead.call(path)[1])["rows"]

    def arms(query):
        return [(row["due"], row["rate"]) for row in rows(f"trials?{query}")]
    assert arms("tenant=small") == [(None, None)] * 2
    assert arms("group=west") == arms("tenant=big") == [
        (row["due"], row["rate"]) for row in centre.api(operator, "trials?tenant=big")["rows"]]
    assert all(row["withheld"] for row in rows("trials"))
    [line] = rows("attendance?group=west")
    assert [line[name] for name in ("tenantId", "due", "came", "cameLate", "missed")] == [
        "big", 120, None, None, None]


@pytest.mark.slow
def test_a_silent_arm_is_asked_about_and_still_hears_of_a_change(running, hook):
    centre = running
    centre.cli("programme", "add", "art", "--remind=1d,1h")
    centre.cli("programme", "add", "nothing", "--remind=none")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = art")
    begin = ("trial", "start", "first", "--programme=art", "--arms=nothing,art")
    assert "--yes" in centre.refusal(*begin, status=2)
    centre.cli(*begin, "--yes")
    assert "silent arm" in json.dumps(centre.rows("audit")[0])
    assert "another name" in centre.refusal(*begin, "--yes")

    def visits(name, start, **more):
        return [event(f"{name}{number}", start, serviceName="ART", patientUuid=f"p{number}",
                      phoneNumber=f"07000003{number:02}", **more) for number in range(40)]

    def reminded(name):
        return {each["to"] for each in hook.messages() if each["kind"] == "reminder"
                and each["appointmentUuid"].startswith(name)}
    centre.publish(*visits("a", ahead(hours=5)), *visits("b", ahead(hours=20)))
    until_equal(lambda: len(verdicts(centre)), 80)
    centre.settle()
    assert 0 < len(reminded("a")) < 40 and reminded("a") == reminded("b")
    assert [row["finding"] for row in centre.rows("report", "attendance", "--trial=first")] == [
        "too_early"] * 2
    centre.publish(*visits("a", ahead(hours=5), status="Cancelled"), kind="CANCELLED")
    until(lambda: sum(each["kind"] == "cancelled" for each in hook.messages()) == 40)

    centre.cli("trial", "stop", "first")
    assert [row["state"] for row in centre.messages() if row["appointmentUuid"][0] == "b"].count(
        "scheduled") == 40
