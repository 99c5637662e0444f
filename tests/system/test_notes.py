"""What staff learn of a patient holds for the patient, whatever becomes of any visit."""
import json

import pytest

from harness.basics import ahead, day, until_equal
from harness.centre import PHONE, event
from test_restore import dump, restore

OTHER_PHONE = "+254700000002"
MAPPINGS = "--programmes=ART = art, Dental = default, Eye = default"


def visit(uuid, patient, start=None, **fields):
    return event(uuid, start or day(3), **{
        "patientUuid": f"uuid-{patient}", "patientName": patient.title(),
        "patientIdentifier": patient.upper(), **fields})


def book(centre, *visits):
    centre.publish(*visits, kind="UPDATED")
    until_equal(lambda: {each["appointmentUuid"] for each in visits}
                - set(centre.quick.appointments()), set())


def barred(centre, uuid, reason):
    until_equal(lambda: set(centre.quick.states(uuid)), {f"skipped {reason}"})


def test_a_death_or_a_transfer_stands_until_it_is_taken_back(gateway, centre, hook):
    desk, colleague = [centre.quick.token(name, "--tenant=clinic") for name in ("desk", "other")]

    def call(uuid, token=desk, **body):
        return centre.api(token, "calls", {"appointmentUuid": uuid, **body})

    book(centre, visit("first", "amina"), visit("old", "baraka", phoneNumber=OTHER_PHONE),
         visit("older", "baraka", day(9), phoneNumber=OTHER_PHONE))
    death = call("first", outcome="died", note="Her sister said so")
    assert call("first", colleague, outcome="no_answer")["barredBy"] == "died"
    call("old", outcome="transferred")
    centre.publish(visit("first", "chausiku", phoneNumber="+254700000003"), kind="UPDATED")
    centre.expect("first", "scheduled", "scheduled")
    book(centre, visit("again", "amina", ahead(hours=5)),
         visit("back", "baraka", day(20), phoneNumber=OTHER_PHONE))
    barred(centre, "again", "deceased")
    barred(centre, "older", "exited")
    centre.expect("back", "scheduled", "scheduled")
    [row] = centre.api(desk, "timeline?appointment=again")["rows"]
    assert (row["barredBy"], row["reason"], row["needsCall"]) == ("died", "deceased", False)
    assert "the patient has died" in centre.cli("why", "again")

    assert "must be one of" in centre.refusal("call", "again", "--tenant=clinic", "--corrects=told")
    correction = call("again", colleague, corrects="transferred")
    assert (correction["noteId"], correction["barredBy"]) == (None, "died")
    correction = call("older", colleague, corrects="transferred")
    centre.expect("old", "scheduled", "scheduled")
    undoing = {"appointmentUuid": "older", "noteId": correction["noteId"]}
    centre.api(desk, "calls/undo", undoing, 400)
    for _ in "twice":
        centre.api(colleague, "calls/undo", undoing)
    barred(centre, "old", "exited")
    assert hook.messages() == []

    centre.publish(visit("first", "amina"), kind="UPDATED")
    barred(centre, "first", "deceased")
    centre.api(desk, "calls/undo", {"appointmentUuid": "first", "noteId": death["noteId"]})
    centre.expect("again", "sent", "scheduled")


def test_a_wrong_number_is_never_texted_and_its_other_patients_are_named(gateway, centre, hook):
    centre.quick.cli("programme", "add", "art", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", MAPPINGS)
    desk = centre.quick.token("desk", "--tenant=clinic")
    book(centre, visit("first", "amina", serviceName="Dental"),
         visit("child", "baraka", serviceName="Eye"),
         visit("private", "zawadi", serviceName="ART"))
    answer = centre.api(desk, "calls", {"appointmentUuid": "first", "outcome": "wrong_number"})
    assert [other["patientName"] for other in answer["others"]] == ["Baraka"]
    said = centre.cli("call", "first", "--tenant=clinic", "--outcome=no_answer")
    assert "--corrects wrong_number" in said
    book(centre, visit("again", "amina", ahead(hours=5)))
    barred(centre, "again", "wrong_number")
    centre.expect("child", "scheduled", "scheduled")

    preview = centre.api(desk, "phones/wrong", {"phone": PHONE, "dryRun": True})
    assert preview["rows"] == answer["others"]
    centre.api(desk, "phones/wrong", {"phone": PHONE, "confirmation": preview["confirmation"]})
    barred(centre, "child", "wrong_number")
    barred(centre, "private", "wrong_number")
    centre.publish(visit("again", "amina", ahead(hours=5), phoneNumber=OTHER_PHONE), kind="UPDATED")
    until_equal(lambda: [each["to"] for each in hook.messages()], [OTHER_PHONE])


def test_a_call_speaks_only_for_visits_of_the_same_privacy(gateway, centre):
    centre.quick.cli("programme", "add", "art", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", MAPPINGS)
    desk = centre.quick.token("desk", "--tenant=clinic")
    nurse = centre.quick.token("nurse", "--tenant=clinic", "--programmes=art")
    book(centre, *[visit(f"{service}-{patient}", patient, day(-days), serviceName=service,
                         status="Missed")
                   for patient in ("amina", "baraka", "chausiku")
                   for service, days in [("ART", 5), ("Dental", 4), ("Eye", 3)]])

    def overdue(token):
        return {row["appointmentUuid"]: row["lastCall"]
                for row in centre.api(token, "overdue?all=false")["rows"]}

    until_equal(lambda: len(overdue(nurse)), 3)
    centre.api(desk, "calls", {"appointmentUuid": "Dental-amina", "outcome": "declined"})
    centre.api(desk, "calls", {"appointmentUuid": "Eye-chausiku", "outcome": "transferred"})
    centre.api(nurse, "calls", {"appointmentUuid": "ART-baraka", "outcome": "declined"})
    assert overdue(desk) == {"Dental-baraka": None}
    assert overdue(nurse) == {"ART-amina": None, "Dental-baraka": None, "ART-chausiku": None}

    book(centre, visit("moved", "daudi", serviceName="ART"))
    centre.api(nurse, "calls", {"appointmentUuid": "moved", "outcome": "told", "note": "CD4 low"})
    centre.publish(visit("moved", "daudi", serviceName="Dental"), kind="UPDATED")
    until_equal(lambda: len(centre.api(desk, "search", {"text": "DAUDI"})["rows"]), 1)
    assert "CD4" not in str(centre.api(desk, "timeline?appointment=moved"))


@pytest.mark.slow
def test_notes_outlast_erasure_and_a_restore_and_go_with_their_patient(gateway, centre, hook):
    desk = centre.token("desk", "--tenant=clinic")
    patients = "amina", "baraka", "chausiku", "daudi", "eshe"
    book(centre, *[visit(name, name, day(-3), phoneNumber=f"+25470000001{number}")
                   for number, name in enumerate(patients)])
    mistake = centre.api(desk, "calls", {"appointmentUuid": "chausiku", "outcome": "died"})
    centre.api(desk, "calls", {"appointmentUuid": "eshe", "outcome": "died"})
    backup = dump(centre)
    centre.cli("call", "amina", "--tenant=clinic", "--outcome=died", "--note=At the hospital")
    centre.api(desk, "call-only", {"appointmentUuid": "baraka"})
    centre.api(desk, "calls/undo", {"appointmentUuid": "chausiku", "noteId": mistake["noteId"]})
    centre.cli("call", "daudi", "--tenant=clinic", "--outcome=no_answer")
    assert b"hospital".hex() not in dump(centre).lower()
    centre.roles.stop()
    restore(centre, backup)
    assert centre.sql("SELECT count(*) FROM note") == [(4,)]

    centre.sql("UPDATE note SET needed_until = 1 WHERE needed_until IS NOT NULL")
    centre.start(port=centre.port, detail_retention="1d")
    until_equal(lambda: centre.sql("SELECT count(*) FROM appointment WHERE keeping = 0"), [(0,)])
    until_equal(lambda: centre.sql("SELECT count(*) FROM note"), [(3,)])
    assert "kind: died" in centre.cli("patient", "show", "--tenant=clinic", "--patient=ESHE")
    book(centre, *[visit(f"{name}-again", name) for name in patients[:3]])
    barred(centre, "amina-again", "deceased")
    barred(centre, "baraka-again", "call_only")
    centre.expect("chausiku-again", "scheduled", "scheduled")
    centre.cli("forget", "--tenant=clinic", "--patient=ESHE", "--yes")
    assert centre.sql("SELECT count(*) FROM note") == [(2,)]


def test_one_command_gives_all_that_is_held_on_a_patient(gateway, centre, hook):
    desk = centre.quick.token("desk", "--tenant=clinic")
    book(centre, visit("first", "amina", ahead(hours=5)),
         visit("other", "baraka", phoneNumber=OTHER_PHONE))
    centre.publish(visit("bad", "amina", startDateTime="soon"))
    hook.expect(1)
    gateway.reply("Is there parking?")
    gateway.reply("STOP")
    centre.api(desk, "calls", {"appointmentUuid": "first", "outcome": "told", "note": "By bus"})
    for route in "appointments?limit=1", "timeline?appointment=first", "timeline?appointment=first":
        centre.api(desk, route)
    amina = "--tenant=clinic", "--patient=AMINA"
    shown = centre.cli("patient", "show", *amina)
    assert all(words in shown for words in ("Amina", "By bus", "parking", "token desk"))

    text = centre.cli("patient", "export", *amina)
    record = json.loads(text)
    assert "araka" not in text and OTHER_PHONE not in text
    assert [each["appointmentUuid"] for each in record["visits"]] == ["first"]
    assert hook.messages()[0]["text"] in str(record["visits"][0]["history"])
    assert [(each["kind"], each["note"]) for each in record["notes"]] == [("told", "By bus")]
    assert [each["text"] for each in record["replies"]] == ["STOP", "Is there parking?"]
    assert {each["phoneNumber"] for each in record["optOuts"]} == {PHONE}
    assert len(record["rejectedEvents"]) == 1
    assert [(each["who"] == "token desk", each["place"]) for each in record["looks"]] == [
        (False, "patient show"), (True, "timeline"), (True, "appointments")]
    assert json.loads(centre.cli("patient", "export", "--tenant=clinic",
                                 "--patient=uuid-baraka"))["looks"] == []

    assert "holds nothing" in centre.refusal("patient", "show", "--tenant=clinic", "--patient=X")
    centre.cli("forget", *amina, "--yes")
    record = json.loads(centre.cli("patient", "export", *amina))
    assert record["forgotten"] and not any(each for each in record.values() if type(each) is list)


def test_nothing_of_one_patient_is_given_or_forgotten_with_another(gateway, centre, hook):
    def export(patient):
        return centre.cli("patient", "export", "--tenant=clinic", f"--patient={patient}")

    def nameless(patient, phone):
        return {**visit("plugin", patient, phoneNumber=phone), "patientUuid": None}

    soon = ahead(hours=5)
    book(centre, visit("given", "amina", soon), nameless("daudi", "+254700000004"),
         visit("mistyped", "chausiku", patientIdentifier="BARAKA", phoneNumber="+254700000003"))
    hook.expect(1)
    gateway.reply("1")
    for uuid in "mistyped", "plugin":
        centre.quick.cli("call", uuid, "--tenant=clinic", "--outcome=died", "--note=Buried")
    centre.publish(visit("mistyped", "chausiku", phoneNumber="+254700000003"),
                   nameless("eshe", "+254700000005"),
                   visit("given", "baraka", soon, phoneNumber=OTHER_PHONE), kind="UPDATED")
    hook.expect(2)
    centre.expect("plugin", "scheduled", "scheduled")
    assert OTHER_PHONE in export("BARAKA")
    assert [words for words in (PHONE, "Buried", "replied") if words in export("BARAKA")] == []

    centre.quick.cli("forget", "--tenant=clinic", "--patient=AMINA", "--yes")
    assert centre.sql("SELECT count(sealed_content) FROM attempt") == [(1,)]
    centre.quick.cli("forget", "--tenant=clinic", "--patient=BARAKA", "--yes")
    assert "Buried" in export("CHAUSIKU")


def test_whoever_has_a_wrong_number_speaks_for_nobody(gateway, centre, hook):
    desk = centre.quick.token("desk", "--tenant=clinic")

    def call(uuid, outcome, status=200, **more):
        return centre.api(desk, "calls", {"appointmentUuid": uuid, "outcome": outcome, **more},
                          status)

    def listed():
        return {row["appointmentUuid"]: (row["standing"], row["confirmed"])
                for row in centre.api(desk, "calls?days=7")["rows"]}

    soon = ahead(hours=5)
    book(centre, visit("confirmed", "amina", soon), visit("off", "eshe", status="Cancelled"),
         visit("cancelling", "baraka", soon, phoneNumber=OTHER_PHONE),
         visit("corrected", "chausiku", phoneNumber="+254700000003"))
    hook.expect(2)
    gateway.reply("1")
    gateway.reply("2", OTHER_PHONE)
    call("confirmed", "told")
    assert listed() == {}
    for uuid in "confirmed", "cancelling":
        call(uuid, "wrong_number")
    assert gateway.reply("2")["outcome"] == "changed"
    assert call("corrected", "wrong_number", rang="0700000009")["barredBy"] is None
    assert listed() == {"confirmed": ("booked", False), "cancelling": ("booked", False)}
    assert "not on for that day" in call("off", "will_come", 400, on=f"{day(3):%F}")["error"]
