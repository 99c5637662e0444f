"""The next visit as a date on a clinical form: from OpenMRS's obs to the patient's phone."""
import json
import re
import shutil

import pytest

from harness.basics import SANITIZED, day, iso, until, until_equal
from harness.release import release
from harness.site import REFILL_DATE, RETURN_DATE, Site
from harness.upgrade import set_up_on_release
from test_openmrs import published

AUDIT_TABLE = """CREATE TABLE patient_appointment_audit (patient_appointment_audit_id SERIAL,
    appointment_id INT, status VARCHAR(45), notes VARCHAR(1000), date_created DATETIME)"""


def with_concepts(site):
    site.openmrs.add_ciel_concepts(RETURN_DATE, REFILL_DATE)
    return site


@pytest.fixture
def unheard(centre):
    """No role runs, and nothing is sealed, so that a test can read the events themselves."""
    centre.quick.add_tenant(sealing="off")
    site = with_concepts(Site(centre))
    site.settings["centre_reads_return_dates"] = "yes"
    return site


@pytest.fixture
def clinic(centre):
    """A reminder is due a week ahead, so that one for the next few days goes at once."""
    centre.quick.add_tenant(remind="1w", name="Gulu Clinic")
    centre.start()
    return with_concepts(Site(centre))


def midnight(offset):
    return iso(day(offset, hour=0))


def new_form(openmrs, written, due, **more):
    """For a new patient. Gives the patient and the encounter."""
    patient = openmrs.patient(more.pop("phone", "0700000001"))
    return patient, openmrs.write_form(patient, day(written), day(due), **more)


def note_start(openmrs, row, start):
    openmrs.insert("patient_appointment_audit", appointment_id=row, status="Scheduled",
                   notes=json.dumps({"startDateTime": iso(start)}))


def await_two_reads(site):
    until(lambda: "agent.started" in site.agent.log)
    for _ in range(2):
        last = site.status()["lastRead"]
        until(lambda: site.status()["lastRead"] != last)


def test_a_patient_has_one_live_date_for_each_kind_of_care_and_concept(unheard):
    openmrs = unheard.openmrs
    openmrs.sql("DROP TABLE patient_appointment, appointment_service")
    patient, first = new_form(openmrs, -40, 50, location_id=1)
    openmrs.write_date(first, day(5), REFILL_DATE)
    refill = openmrs.write_form(patient, day(-2), day(28), concept=REFILL_DATE)
    other_care = openmrs.write_form(patient, day(-9), day(9), "TB Form")
    openmrs.write_form(patient, day(-1), day(3), "Defaulter Tracing")
    openmrs.write_form(patient, day(-1), day(4), voided=1)
    openmrs.write_form(patient, day(300), day(330))
    # Old paper that is typed in after a newer form does not bring its date back.
    late = openmrs.patient()
    newer = openmrs.write_form(late, day(-5), day(60))
    older = openmrs.write_form(late, day(-20), day(10), date_created=openmrs.wall(day(0)))
    general = openmrs.write_form(late, day(-3), day(11), "Consultation",
                                 form_id=openmrs.add("form", name="Antenatal"))
    new_form(openmrs, -400, -300)

    events = published(unheard)
    assert {uuid: (each["serviceName"], each["startDateTime"], each["status"], each.get("cameOn"))
            for uuid, each in events.items()} == {
        openmrs.return_uuid(first): ("ART Card", midnight(50), "Scheduled", None),
        openmrs.return_uuid(first, REFILL_DATE):
            ("ART Card", midnight(5), "Completed", f"{day(-2):%F}"),
        openmrs.return_uuid(refill, REFILL_DATE): ("ART Card", midnight(28), "Scheduled", None),
        openmrs.return_uuid(other_care): ("TB Form", midnight(9), "Scheduled", None),
        openmrs.return_uuid(newer): ("ART Card", midnight(60), "Scheduled", None),
        openmrs.return_uuid(older): ("ART Card", midnight(10), "Completed", f"{day(-5):%F}"),
        openmrs.return_uuid(general): ("Antenatal", midnight(11), "Scheduled", None)}
    one = events[openmrs.return_uuid(first)]
    assert (one["appointmentKind"], one["allDay"], one["bookedOn"], one["locationName"]) == (
        "ReturnDate", True, f"{day(-40):%F}", "Outpatients")


def test_the_day_is_the_clinics_however_the_form_stores_it(centre):
    centre.quick.add_tenant(sealing="off", timezone="America/Port-au-Prince")
    site = with_concepts(Site(centre, zone="UTC"))
    due = day(200).date()
    for stored in ("00:00", "05:00", "23:30"):
        _, form = new_form(site.openmrs, -5, 200)
        site.openmrs.sql("UPDATE obs SET value_datetime = %s WHERE encounter_id = %s",
                         f"{due} {stored}", form)
    starts = [each["startDateTime"]
              for each in published(site, centre_reads_return_dates="yes").values()]
    assert len(starts) == 3 and set(starts) <= {f"{due}T04:00:00Z", f"{due}T05:00:00Z"}


def test_a_date_is_reminded_moved_replaced_and_removed(clinic, hook):
    openmrs, centre = clinic.openmrs, clinic.centre
    forms = {name: new_form(openmrs, -20, 3, phone=f"070000000{number}")
             for number, name in enumerate(["moved", "early", "voided"], 1)}
    uuids = {name: openmrs.return_uuid(form) for name, (_, form) in forms.items()}
    clinic.start()
    for text in [each["text"] for each in hook.expect(3)]:
        assert f"{day(3):%-d %B}" in text and not re.search(r"\d:\d\d", text)

    openmrs.write_date(forms["moved"][1], day(4))
    later = openmrs.write_form(forms["early"][0], day(0, hour=0), day(60))
    openmrs.write_date(forms["voided"][1], None)
    changed = hook.expect(2, uuids["moved"])[-1]
    assert changed["kind"] == "changed" and f"{day(4):%-d %B}" in changed["text"]
    until_equal(clinic.at_centre, {uuids["moved"]: ("Scheduled", midnight(4)),
                                   uuids["early"]: ("Completed", midnight(3)),
                                   openmrs.return_uuid(later): ("Scheduled", midnight(60))})
    clinic.expect_state("in_sync")
    assert centre.appointments()[uuids["early"]]["attendance"] == "came"
    assert len(hook.messages(uuids["early"]) + hook.messages(uuids["voided"])) == 2

    # A lost state folder needs nobody, and costs no patient their date.
    held, sent = clinic.at_centre(), len(hook.messages())
    clinic.agent.stop()
    shutil.rmtree(clinic.state_dir)
    clinic.start()
    until(lambda: "resync.accepted" in clinic.agent.log)
    await_two_reads(clinic)
    clinic.expect_state("in_sync")
    assert (clinic.at_centre(), len(hook.messages())) == (held, sent)
    assert not centre.sql("SELECT uuid FROM appointment WHERE status = 'Excluded'")


def test_a_missed_date_is_followed_up_until_the_patient_is_back(centre):
    centre.quick.add_tenant(follow_up="1d", missed_after="0s")
    centre.age_ladders()
    centre.start()
    site = with_concepts(Site(centre))
    openmrs = site.openmrs
    site.start()
    until(lambda: json.loads(centre.sql("SELECT COALESCE(MAX(heartbeat), '{}') FROM site")[0][0])
          .get("returnDates") == "read")
    patient, form = new_form(openmrs, -30, -3)
    uuid = openmrs.return_uuid(form)
    text = until(lambda: [row for row in centre.quick.messages(uuid) if row["kind"] == "missed"])[0]
    assert text["state"] != "skipped" and text["dueAt"] in (iso(day(0)), iso(day(1)))
    until_equal(lambda: [row["appointmentUuid"]
                         for row in centre.quick.rows("overdue", "--tenant", "clinic")], [uuid])
    for name in ("Dental Clinic", "ART Clinic"):
        openmrs.book(name, day(30), patient, date_created=openmrs.wall(day(0, hour=0)),
                     appointment_service_id=openmrs.add("appointment_service", name=name))
        until(lambda: name in centre.quick.appointments())
        until_equal(lambda: centre.quick.appointments()[uuid]["attendance"],
                    "rebooked" if name == "ART Clinic" else "missed")
    openmrs.write_form(patient, day(0, hour=0), day(90))
    until_equal(lambda: centre.quick.appointments()[uuid]["attendance"], "came_late")


def test_a_visit_that_is_both_a_date_and_a_booking_is_one(unheard):
    openmrs = unheard.openmrs
    openmrs.sql(AUDIT_TABLE)
    art = {"appointment_service_id": openmrs.add("appointment_service", name="ART Clinic")}
    with_the_form = {"date_created": openmrs.wall(day(-20))}
    cases = {  # the booking's start and columns; whether it is sent, and whether the date is
        "booked": (day(9), art, True, False),
        "booked-with-the-form": (day(9), {**with_the_form, "status": "Cancelled"}, True, False),
        "requested-copy": (day(9, hour=0), {"status": "Requested"}, False, True),
        "moved": (day(12), art, True, False),
        "moved-in-sql": (day(9), art, True, False),
        "moved-before-the-form": (day(-20), {**art, "status": "Completed"}, True, True),
        "other-day": (day(12), art, True, True),
        "early": (day(9), art, False, True),
        "edited": (day(9), art, False, True),
        "dental": (day(9), {}, True, False),
        "dental-cancelled": (day(9), {"status": "Cancelled"}, True, True),
        "dental-requested": (day(9), {"status": "Requested"}, True, True),
        "dental-and-early": (day(9), {}, True, False)}
    forms = {name: new_form(openmrs, -20, 9) for name in cases}
    dates = {name: openmrs.return_uuid(form) for name, (_, form) in forms.items()}
    for name, (start, columns, _, _) in cases.items():
        row = openmrs.book(name, start, forms[name][0], **columns)
        for noted in [day(9), start] if name in ("moved", "moved-before-the-form") else []:
            note_start(openmrs, row, noted)
    for name in ("early", "dental-and-early"):
        openmrs.write_form(forms[name][0], day(-1))
    openmrs.write_date(forms["edited"][1], day(10))

    events = published(unheard)
    assert {name: (name in events, dates[name] in events) for name in cases} == {
        name: case[2:] for name, case in cases.items()}
    assert {uuid: each["replacesUuid"] for uuid, each in events.items()
            if "replacesUuid" in each} == {
        "booked": dates["booked"], "moved-in-sql": dates["moved-in-sql"],
        "booked-with-the-form": dates["booked-with-the-form"],
        **{dates[name]: name for name in ("requested-copy", "early", "edited")}}
    assert events["dental-and-early"]["status"] == "Scheduled"

    openmrs.edit("moved-in-sql", start_date_time=openmrs.wall(day(15)))
    openmrs.edit("booked", voided=1)
    openmrs.edit("dental", status="Cancelled")
    assert published(unheard).keys() == {"moved-in-sql", "booked", dates["booked"], "dental",
                                         dates["dental"]}


def test_a_corrected_date_is_told_as_one_change_whatever_else_named_the_old_day(clinic, hook):
    openmrs = clinic.openmrs
    booked, form = new_form(openmrs, -20, 3)
    openmrs.book("booked", day(3), booked, date_created=openmrs.wall(day(-20)))
    corrected, _ = new_form(openmrs, -1, 3, phone="0700000002")
    clinic.start()
    hook.expect(2)
    until(lambda: clinic.status()["returnDates"] == "read")
    await_two_reads(clinic)
    openmrs.write_date(form, day(4))
    openmrs.write_form(corrected, day(-1, hour=11), day(4))
    hook.expect(4)
    until_equal(lambda: [start for _, start in clinic.at_centre().values()], [midnight(4)] * 2)
    clinic.centre.settle()
    assert [(each["kind"], f"{day(4):%-d %B}" in each["text"]) for each in hook.messages()[2:]] == [
        ("changed", True)] * 2


@pytest.mark.parametrize("private", ["yes", "no"])
def test_a_booking_shows_what_its_date_was_sent_unless_that_is_private(clinic, hook, private):
    openmrs, centre = clinic.openmrs, clinic.centre.quick
    centre.cli("programme", "add", "art", f"--private={private}")
    centre.cli("tenant", "set", "clinic", "--programmes=ART Card = art")
    patient, form = new_form(openmrs, -20, 3)
    clinic.start()
    hook.expect(1, openmrs.return_uuid(form))
    openmrs.book("booked", day(3), patient, date_created=openmrs.wall(day(-20)))
    # To the desk, a private patient's booking must look like any that is new.
    assert hook.expect(1, "booked")[0]["kind"] == ("reminder" if private == "yes" else "changed")
    until_equal(lambda: clinic.at_centre().keys(), {"booked"})


def test_exclusions_apply_to_forms_and_turning_dates_off_withdraws_them(unheard):
    openmrs = unheard.openmrs
    _, kept = new_form(openmrs, -9, 9, kind="TB Form")
    new_form(openmrs, -9, 9, form_id=openmrs.add("form", name="GBV Screening"))
    new_form(openmrs, -9, 9, kind="Key Populations")
    new_form(openmrs, -9, 9, location_id=openmrs.add("location", name="Prison"))
    # Here the exclusion can only have been meant for bookings, so nothing is read unasked.
    assert published(unheard, exclude_services="General Medicine") == {}
    unheard.settings.update(exclude_services="GBV Screening, Key Populations",
                            exclude_locations="Prison")
    [(uuid, event)] = published(unheard).items()
    assert (uuid, event["catchUp"]) == (openmrs.return_uuid(kept), True)
    [event] = published(unheard, return_date_concepts="none").values()
    assert (event["eventType"], event["status"]) == ("VOIDED", "Excluded")


def test_excluding_a_service_warns_of_its_forms_and_leaves_dates_on_for_good(unheard):
    openmrs = unheard.openmrs
    _, form = new_form(openmrs, -9, 9)
    assert published(unheard)
    for words in (["exclude", "--service=General Medicine"], ["check"]):
        assert "names no form or encounter type" in unheard.cli(*words)
    shutil.rmtree(unheard.state_dir)
    assert published(unheard)[openmrs.return_uuid(form)]["status"] == "Scheduled"


def test_a_transfer_form_or_a_death_certificate_alone_ends_care(unheard):
    openmrs = unheard.openmrs
    openmrs.add("encounter_type", name="Out", uuid="e305d98a-d6a2-45ba-ba2a-682b497ce27c")
    uuids = []
    for kind in ("Out", "DEATH AND CERTIFICATION"):
        patient, form = new_form(openmrs, -9, 9)
        openmrs.write_form(patient, day(-2), kind=kind)
        uuids.append(openmrs.return_uuid(form))
    events = published(unheard)
    assert [(events[uuid].get("exitedOn"), events[uuid]["patientState"]) for uuid in uuids] == [
        (f"{day(-2):%F}", "active"), (None, "deceased")]


def test_old_dates_are_found_between_whole_scans(unheard):
    """With no poll_interval, the agent scans every return date only every few hours."""
    openmrs = unheard.openmrs
    patient, old = new_form(openmrs, -300, 20)
    openmrs.insert("obs", obs_id=50000, person_id=patient, concept_id=1, uuid="far-on",
                   obs_datetime=openmrs.wall(day(-1)), date_created=openmrs.wall(day(-1)))
    del unheard.settings["poll_interval"]
    unheard.centre.start()
    unheard.start()
    until(unheard.at_centre)
    _, new = new_form(openmrs, -1, 30)
    openmrs.write_form(patient, day(-1))
    until_equal(unheard.at_centre, {openmrs.return_uuid(old): ("Completed", midnight(20)),
                                    openmrs.return_uuid(new): ("Scheduled", midnight(30))})


@pytest.mark.slow
def test_dates_wait_for_a_centre_that_understands_them_and_an_old_sites_word(blank_centre, hook):
    centre = set_up_on_release(2, blank_centre, hook)
    centre.cli("tenant", "add", "clinic", "--timezone=Africa/Nairobi", "--region=KE",
               "--provider=hook", "--quiet=none", "--remind=1w", "--confirm-bookings=yes",
               f"--agent-config={centre.agent_config('clinic')}")
    roles = centre.start()
    site = with_concepts(Site(centre))
    _, form = new_form(site.openmrs, -20, 3)
    new_form(site.openmrs, -20, 50, phone="0700000002")
    site.build = release(2)
    site.start()
    until(lambda: centre.site()["state"] == "in_sync")
    site.agent.stop()

    site.build = SANITIZED
    site.start(return_date_concepts="auto")
    await_two_reads(site)
    assert centre.appointments() == {}
    site.agent.stop()
    roles.stop()

    centre.build = SANITIZED
    centre.cli("init")
    centre.start()
    for _ in ("with its old state folder", "with none"):
        site.start()
        until(lambda: "return_dates.off" in site.agent.log)
        await_two_reads(site)
        site.agent.stop()
        assert centre.appointments() == {}
        shutil.rmtree(site.state_dir)

    site.start(return_date_concepts="auto")
    hook.expect(1, site.openmrs.return_uuid(form))
    site.expect_state("in_sync")
    centre.settle()
    assert [each["kind"] for each in hook.messages()] == ["reminder"]
