"""What the agent reads besides a booking: wards, relatives, kinds of visit, and the time zone."""
import json
import shutil
from datetime import timedelta

import pytest

from harness.basics import day, iso, until, until_equal
from harness.site import Site
from test_openmrs import published
from test_return_dates import AUDIT_TABLE

INPATIENT = 2
PARENT = 1


@pytest.fixture
def unheard(centre):
    centre.quick.add_tenant(sealing="off")
    return Site(centre)


def test_only_a_recent_stay_puts_a_patient_on_a_ward(unheard):
    openmrs = unheard.openmrs
    cases = {  # the visit's type, its first and last day, its encounter, and the outcome
        "on-the-ward": (INPATIENT, -12, None, None, True),
        "admitted-from-outpatients": (1, -12, None, "Admission", True),
        "there-that-day": (INPATIENT, -12, -2, None, True),
        "admitted-since": (INPATIENT, -1, None, None, True),
        "home-before": (INPATIENT, -12, -8, None, None),
        "discharged-and-left-open": (INPATIENT, -12, None, "Discharge", None),
        "forgotten-open": (INPATIENT, -200, None, None, None),
        "ordinary-and-open": (1, -12, None, None, None)}
    for uuid, (kind, first, last, encounter, _) in cases.items():
        patient = openmrs.patient()
        openmrs.book(uuid, day(-3), patient)
        visit = openmrs.insert("visit", patient_id=patient, visit_type_id=kind,
                               date_started=openmrs.wall(day(first)),
                               date_stopped=last and openmrs.wall(day(last)))
        if encounter:
            openmrs.attend(patient, day(-11), visit_id=visit,
                           encounter_type=openmrs.encounter_type(encounter))
    assert {uuid: each.get("onWard") for uuid, each in published(unheard).items()} == {
        uuid: case[-1] for uuid, case in cases.items()}


def test_relatives_numbers_leave_only_when_allowed_and_needed(unheard):
    openmrs = unheard.openmrs

    def child(uuid, years, phone=None, parent=None, **relationship):
        person, mother = openmrs.patient(phone), openmrs.patient("0722000001")
        born = day(5).date().replace(day=1) - timedelta(days=366 * years)
        openmrs.sql(f"UPDATE person SET birthdate = %s WHERE person_id = %s;"
                    f" UPDATE person SET gender = 'F', dead = {parent == 'dead'}"
                    " WHERE person_id = %s", born, person, mother)
        openmrs.add("relationship", person_a=mother, person_b=person,
                    **{"relationship": PARENT, **relationship})
        openmrs.book(uuid, day(5), person)
        return person

    baby = child("baby", 0)
    openmrs.add("relationship", person_a=openmrs.patient("0722000002"), person_b=baby,
                relationship=PARENT)
    child("typed-none", 9, phone="N/A")
    child("own-phone", 9, phone="0700000009")
    child("adult", 18)
    child("orphan", 3, parent="dead")
    child("ended", 3, end_date=openmrs.wall(day(-1)))
    child("sibling", 3, relationship=openmrs.add("relationship_type", a_is_to_b="Sibling",
                                                 b_is_to_a="Sibling"))
    openmrs.add_ciel_concepts(160642)
    for uuid, on in {"missed": -3, "came": -3, "coming": 3}.items():
        patient = openmrs.patient()
        openmrs.book(uuid, day(on), patient)
        openmrs.add("obs", person_id=patient, concept_id=160642, value_text="0733000001",
                    obs_datetime=openmrs.wall(day(-90)), date_created=openmrs.wall(day(-90)))
        if uuid == "came":
            openmrs.attend(patient, day(on))

    unasked = json.dumps(published(unheard))
    assert "072200" not in unasked and "073300" not in unasked
    events = published(unheard, send_guardians="yes", send_supporters="yes")
    assert {uuid: (each.get("guardianPhone"), each.get("childAge"), each.get("supporterPhone"))
            for uuid, each in events.items()} == {
        "baby": ("0722000001", "0", None), "typed-none": ("0722000001", "9", None),
        "missed": (None, None, "0733000001")}


def test_the_latest_answer_counts_even_if_an_older_one_is_typed_in_after_it(unheard):
    openmrs = unheard.openmrs
    for uuid, answers in {"refused": [(-9, -9, 1065), (-2, -2, 1066)],
                          "old-paper": [(-2, -2, 1066), (-9, -1, 1065)],
                          "agreed": [(-9, -9, 1066), (-2, -2, 1065)]}.items():
        patient = openmrs.patient()
        openmrs.book(uuid, day(3), patient)
        for on, typed, answer in answers:
            openmrs.add("obs", person_id=patient, concept_id=77, value_coded=answer,
                        obs_datetime=openmrs.wall(day(on)), date_created=openmrs.wall(day(typed)))
    assert {uuid: each["consent"]
            for uuid, each in published(unheard, consent_concept="77").items()} == {
        "refused": False, "old-paper": False, "agreed": True}


def test_a_booking_that_was_saved_in_another_zone_is_held_until_it_is_saved_again(running, hook):
    site = Site(running)
    openmrs = site.openmrs
    openmrs.sql(AUDIT_TABLE)
    running.quick.cli("tenant", "set", "clinic", "--remind=1w")

    def save(uuid, stored, meant):
        openmrs.sql("""BEGIN;
            UPDATE patient_appointment SET start_date_time = %s, voided = 0 WHERE uuid = %s;
            INSERT INTO patient_appointment_audit (appointment_id, notes)
                SELECT patient_appointment_id, %s FROM patient_appointment WHERE uuid = %s;
            COMMIT""", openmrs.wall(stored), uuid, json.dumps({"startDateTime": iso(meant)}), uuid)

    for uuid in ("before", "after"):
        openmrs.book(uuid, day(3), voided=1)
    save("before", day(3, 9), day(3, 9))
    site.start()
    hook.expect(1, "before")
    save("after", day(3, 6), day(3, 9))
    running.expect("after", "skipped time_in_doubt")
    until(lambda: "times.in_doubt" in site.agent.log)
    until(lambda: "time zone" in running.quick.cli("status"))

    # An edit in SQL writes no note, and is no sign of another zone.
    openmrs.edit("before", start_date_time=openmrs.wall(day(3, 11)))
    assert "11:00" in hook.expect(2, "before")[-1]["text"]
    save("after", day(3, 9), day(3, 9))
    assert "09:00" in hook.expect(1, "after")[0]["text"]


def test_the_kind_of_booking_and_its_link_are_sent(unheard):
    openmrs = unheard.openmrs
    for kind in ("Scheduled", "WalkIn", "Virtual"):
        openmrs.book(kind, appointment_kind=kind, tele_health_video_link="https://meet.example/a",
                     date_created=openmrs.wall(day(-4)))
    assert {uuid: (each.get("appointmentKind"), each.get("videoLink"), each["bookedOn"])
            for uuid, each in published(unheard).items()} == {
        "Scheduled": (None, None, f"{day(-4):%F}"), "WalkIn": ("WalkIn", None, f"{day(-4):%F}"),
        "Virtual": ("Virtual", "https://meet.example/a", f"{day(-4):%F}")}


def test_the_centres_terms_bring_kinds_of_visit_and_patients_who_are_long_missing(running):
    site = Site(running)
    openmrs, centre = site.openmrs, running.quick
    hiv = {"encounter_type": openmrs.encounter_type("HIV Consultation")}
    patients = {uuid: openmrs.patient(f"070000000{number}")
                for number, uuid in enumerate(["other-care", "long-gone", "long-ago-came"], 1)}
    for uuid, on in {"other-care": -10, "long-gone": -45, "long-ago-came": -45}.items():
        openmrs.book(uuid, day(on), patients[uuid])
    openmrs.attend(patients["other-care"], day(-5))
    openmrs.attend(patients["long-ago-came"], day(-45), **hiv)

    def attendance():
        return {uuid: row["attendance"] for uuid, row in centre.appointments().items()}

    site.start()
    until_equal(attendance, {"other-care": "came_late"})
    centre.cli("programme", "add", "art", "--encounters=HIV Consultation")
    centre.cli("tenant", "set", "clinic", "--programmes=General Medicine = art",
               "--keep-missing=365d")
    until_equal(attendance, {"other-care": "missed", "long-gone": "missed"})
    assert len(centre.rows("overdue", "--tenant", "clinic")) == 2
    for uuid in ("other-care", "long-gone"):
        openmrs.attend(patients[uuid], day(-1), **hiv)
    until_equal(attendance, {"other-care": "came_late", "long-gone": "came_late"})
    site.expect_state("in_sync")


def test_a_miss_that_was_erased_is_listed_again_once_missing_patients_are_kept(running):
    site = Site(running)
    site.openmrs.book("missed", day(-20))
    site.start()
    until(lambda: running.sql("SELECT id FROM appointment WHERE keeping > 0"))
    running.quick.cli("tenant", "set", "clinic", "--keep-missing=90d")
    until_equal(lambda: [row["phoneNumber"]
                         for row in running.quick.rows("overdue", "--tenant", "clinic")],
                ["+254700000001"])


def test_nothing_leaves_if_an_exclusion_may_have_been_renamed_and_the_state_is_lost(running):
    site = Site(running)
    openmrs = site.openmrs
    site.settings["exclude_services"] = "GBV Recovery"
    service = openmrs.add("appointment_service", name="GBV Recovery")
    openmrs.book("private", appointment_service_id=service)
    openmrs.book("open")
    site.start()
    site.expect_state("in_sync")
    site.agent.stop()
    shutil.rmtree(site.state_dir)
    openmrs.sql("UPDATE appointment_service SET name = 'Wellness' WHERE name = 'GBV Recovery'")
    openmrs.book("new")

    site.start()
    until(lambda: "clinicwire-agent exclude" in running.quick.cli("status"))
    assert "clinicwire-agent exclude" in site.cli("status")
    assert site.at_centre().keys() == {"open"}
    site.agent.stop()
    site.start(exclude_services="Wellness")
    until_equal(lambda: site.at_centre().keys(), {"open", "new"})
