"""Whoever was told something that is no longer so is told again, or is listed until they are."""
from types import SimpleNamespace

import pytest

from harness.basics import ahead, day, now, until, until_equal
from harness.centre import PHONE, event

LANDLINE = "+254202345678"
START = day(2)
ON = f"{START:%F}"


def visit(uuid, start=START, phone=LANDLINE, name=None, **fields):
    name = name or uuid
    return event(uuid, start, phoneNumber=phone, patientUuid=name, patientName=name,
                 patientIdentifier=f"MRN-{name}", **fields)


@pytest.fixture
def staff(gateway, centre):
    centre.quick.cli("tenant", "set", "clinic", "--remind=3d")
    token = centre.quick.token("lead")

    def api(path, body=None, status=200, token=token):
        return centre.api(token, f"{path}{'&' if '?' in path else '?'}tenant=clinic", body, status)

    def listed(**more):
        return {row["patientName"]: row for row in api("calls?days=4", **more)["rows"]}

    def expect(**untrue):
        """Each patient on the call list, with what they believe that is not so."""
        until_equal(lambda: {name: row.get("untrueNews") for name, row in listed().items()}, untrue)
        return listed()

    def ring(row, status=200):
        shown = {"shown": row["shown"]} if "shown" in row else {}
        return api("calls", {"appointmentUuid": row["appointmentUuid"], "outcome": "told", **shown},
                   status)
    return SimpleNamespace(api=api, listed=listed, expect=expect, ring=ring)


def kinds(hook, uuid):
    return [message["kind"] for message in hook.messages(uuid)]


def test_a_patient_who_was_rung_is_listed_again_when_it_stops_being_true(staff, centre, hook):
    hook.answer = lambda request: 400 if "0000002" in request.body else 200
    failing = {"uuid": "failing", "phone": "0700000002"}
    centre.publish(visit("moved"), visit("cancelled"), visit("stale"), visit(**failing))
    rows = staff.expect(moved=None, cancelled=None, stale=None, failing=None)
    for name in ("moved", "cancelled", "failing"):
        assert staff.ring(rows[name])["outdated"] is False
    staff.expect(stale=None)
    centre.publish(visit("far", day(20), PHONE))
    until(lambda: "far" in centre.quick.appointments())
    centre.cli("call", "far", "--tenant=clinic", "--outcome=told")

    centre.publish(visit("stale", day(3)), visit("moved", day(60)), visit("far", day(21), PHONE),
                   visit("cancelled", status="Cancelled"), visit(**failing, status="Cancelled"),
                   kind="UPDATED")
    centre.expect("failing", "failed refused", "failed refused")
    assert staff.ring(rows["stale"])["outdated"] is True
    now_listed = staff.expect(moved="come", cancelled="come", stale="come", failing="come")
    assert kinds(hook, "far") == ["changed"]
    assert [row["lastCall"] for row in now_listed.values()] == [None] * 4
    assert now_listed["moved"]["untrueStart"].startswith(f"{START:%F %H:%M}")
    assert (now_listed["failing"]["reminderKind"], now_listed["failing"]["reminder"]) == (
        "cancelled", "failed")

    for row in now_listed.values():
        staff.ring(row)
    staff.expect()
    staff.api("calls/undo", {"appointmentUuid": "moved"})
    centre.publish(visit("cancelled", status="Scheduled"), kind="UPDATED")
    staff.expect(moved="come", cancelled="off")
    assert "shown:" in staff.ring({**rows["moved"], "shown": "come.x"}, 400)["error"]


def test_a_closed_day_that_is_opened_again_is_taken_back(staff, centre, hook):
    def announce(text, **more):
        staff.api("announcements", {"on": ON, "text": text, **more})

    centre.publish(visit("texted", phone=PHONE), visit("landline"))
    hook.expect(1)
    staff.api("closed-days", {"on": ON, "closed": True})
    announce("Bring your card")
    hook.expect(2)
    centre.settle()
    assert staff.expect(texted="come", landline=None)["landline"]["clinicClosed"]
    announce("CLOSED. Do not come", closeDay=True)
    staff.ring(staff.expect(landline=None)["landline"])
    staff.expect()

    staff.api("closed-days", {"on": ON, "closed": False})
    assert f"{START:%-d %B at %H:%M}" in hook.expect(4)[3]["text"]
    assert not staff.expect(landline="closed")["landline"]["clinicClosed"]

    clock = now().astimezone(START.tzinfo).hour
    centre.quick.cli("tenant", "set", "clinic",
                     f"--quiet={(clock - 1) % 24:02}:00-{(clock + 2) % 24:02}:00")
    announce("CLOSED after all", closeDay=True)
    staff.api("closed-days", {"on": ON, "closed": False})
    centre.quick.cli("tenant", "set", "clinic", "--quiet=none")
    until(lambda: "skipped reopened" in centre.quick.states("texted"))
    assert kinds(hook, "texted") == ["reminder", "announcement", "announcement", "changed"]


@pytest.mark.repeats("the patient is told the same time before and after the closure")
def test_a_text_from_before_a_closure_does_not_stand_for_its_end(staff, centre, hook):
    centre.publish(visit("first", day(2, 9), PHONE, "Amina"))
    hook.expect(1)
    centre.publish(visit("first", START, PHONE, "Amina"), kind="UPDATED")
    hook.expect(2)
    staff.api("announcements", {"on": ON, "text": "Closed", "closeDay": True})
    hook.expect(3)
    centre.settle()
    centre.publish(visit("second", START, PHONE, "Amina", replacesUuid="first"))
    centre.publish(visit("first", START, PHONE, "Amina"), kind="VOIDED")
    until(lambda: centre.quick.appointments()["first"]["status"] == "Voided")
    staff.expect()
    staff.api("closed-days", {"on": ON, "closed": False})
    until_equal(lambda: kinds(hook, "second"), ["changed"])


def test_opening_today_again_undoes_its_effect_on_attendance(staff, centre):
    def attendance():
        return [row["attendance"] for row in centre.quick.appointments().values()]

    centre.publish(visit("early", day(0, 0)))
    until_equal(attendance, ["pending"])
    for closed, expected in ((True, "cancelled"), (False, "pending")):
        staff.api("closed-days", {"on": f"{day(0):%F}", "closed": closed})
        until_equal(attendance, [expected])


def test_a_deleted_visit_lists_its_patient_and_sends_nothing(staff, centre, hook):
    phones = {name: f"070000001{number}" for number, name in enumerate(
        ["voided", "edited", "excluded", "rebooked"])}
    centre.publish(*[visit(name, phone=phone) for name, phone in phones.items()])
    hook.expect(4)
    centre.publish(visit("next", phone=phones["edited"], name="edited", replacesUuid="edited"),
                   visit("again", phone=phones["rebooked"], name="rebooked"))
    centre.publish(*[{"appointmentUuid": name, "timestamp": ahead(seconds=1).isoformat(),
                      "status": "Excluded" if name == "excluded" else None}
                     for name in reversed(phones)], kind="VOIDED")
    row = staff.expect(voided="come")["voided"]
    assert (row["reminder"], row["reason"]) == ("not_sent", "voided")
    staff.ring(row)
    staff.expect()
    centre.settle()
    assert set(kinds(hook, None)) == {"reminder"}


def test_a_former_patient_is_listed_as_privately_as_their_visit_was(staff, centre, hook):
    centre.quick.cli("programme", "add", "hiv", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = hiv; OPD = default")
    desk = centre.quick.token("desk", "--tenant=clinic")
    names = ["Amina", "Baraka", "Chege", "Dalia"]
    first = {name: visit(f"v{number}", phone=f"+25470000001{number}", name=name,
                         serviceName="ART" if name == "Amina" else "OPD")
             for number, name in enumerate(names)}
    centre.publish(*first.values())
    hook.expect(4)
    centre.settle()
    drawn = staff.api("appointments")["rows"][0]
    centre.publish(*[visit(f"v{number}", phone=f"070000002{number}", name=f"New {number}",
                           serviceName="OPD") for number in range(4)], kind="UPDATED")
    rows = staff.expect(**dict.fromkeys(names, "come"))
    assert (rows["Amina"]["phoneNumber"], rows["Amina"]["standing"]) == (
        "+254700000010", "given_away")
    assert set(staff.listed(token=desk)) == {"Baraka", "Chege", "Dalia"}
    assert "another patient" in staff.ring(drawn, 400)["error"]
    assert "Amina" not in str(centre.sql("SELECT * FROM appointment"))
    hook.expect(8)

    staff.ring(rows["Amina"])
    centre.cli("forget", "--tenant=clinic", "--patient=MRN-Baraka", "--yes")
    staff.expect(Chege="come", Dalia="come")
    later = {"timestamp": ahead(seconds=2).isoformat()}
    centre.publish({**first["Amina"], **later}, {**first["Chege"], **later}, kind="UPDATED")
    centre.publish({"appointmentUuid": "v3", "status": "Excluded", **later}, kind="VOIDED")
    staff.expect(**{"New 0": "come", "New 2": "come"})
    assert [(message["kind"], message["to"]) for message in hook.expect(9)[8:]] == [
        ("changed", "+254700000010")]
    assert staff.api("search", {"text": "Dalia"})["rows"] == []
