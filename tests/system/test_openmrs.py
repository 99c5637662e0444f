"""Every distribution's tables, and what sites do to them."""
import json
import re
from datetime import datetime
from itertools import islice

import pytest

from harness.basics import ahead, iso, shared, until, until_equal
from harness.servers import query
from harness.site import Site


def dump(name):
    folder = shared(f"openmrs/{name}")
    return [folder / "schema.sql", folder / "rows.sql"]


@pytest.fixture
def plain(centre):
    """No role runs and nothing is sealed, so that a test can read the events themselves."""
    centre.add_tenant(sealing="off")
    return centre


def published(site, **settings):
    """Runs the agent for one whole read. Gives the newest event of each appointment."""
    site.start(**settings)
    until(lambda: "agent.started" in site.agent.log)
    until(lambda: (status := site.status())["lastRead"] and status["backlog"] == 0)
    site.agent.stop()
    events = {}
    with site.centre.connect() as connection:
        channel = connection.channel()
        queue = site.centre.inbound_queue(site.tenant)
        count = channel.queue_declare(queue, passive=True).method.message_count
        for _, _, body in islice(channel.consume(queue, auto_ack=True), count):
            fields = json.loads(body)
            events[fields.get("appointmentUuid")] = fields
    events.pop(None, None)
    return events


@pytest.mark.slow
@pytest.mark.parametrize("name, attribute", [
    ("o3-3.7.1", "Telephone Number"), ("o3-3.7.1", "Telephone contact"),
    ("bahmni-0.94", "phoneNumber")])
def test_the_phone_is_found_and_a_next_of_kins_never_is(plain, name, attribute):
    site = Site(plain, files=dump(name))
    openmrs = site.openmrs
    own = openmrs.patient("0700000001", "Zoë", attribute)
    kin = openmrs.patient("0700000002", attribute="Next of kin phone number")
    openmrs.set_attribute(own, "email", "zoe@example.org")
    openmrs.book("own", patient=own, comments="Très tôt")
    openmrs.book("kin", patient=kin)
    events = published(site)
    assert events["own"]["phoneNumber"] == "0700000001"
    assert events["own"]["patientName"] == "Zoë"
    assert events["own"]["email"] == "zoe@example.org"
    assert "instructions" not in events["own"]
    assert "0700000002" not in json.dumps(events)
    assert published(site, send_comments="yes")["own"]["instructions"] == "Très tôt"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["o3-3.7.1", "bahmni-0.94", "refapp-2.6-legacy"])
def test_a_service_is_given_by_its_uuid_too(plain, name):
    site = Site(plain, files=dump(name))
    openmrs = site.openmrs
    if "legacy" in name:
        openmrs.book_legacy("a", ahead(days=3))
        kind = openmrs.add("appointmentscheduling_appointment_type", name="ART", uuid="art-uuid")
        openmrs.sql("UPDATE appointmentscheduling_appointment SET appointment_type_id = %s", kind)
    else:
        service = openmrs.add("appointment_service", name="ART", uuid="art-uuid")
        openmrs.book("a", appointment_service_id=service)
    sent = published(site)["a"]
    assert (sent["serviceName"], sent["serviceUuid"]) == ("ART", "art-uuid")


def test_a_legacy_slot_or_block_changes_without_the_appointment(running):
    site = Site(running, files=dump("refapp-2.6-legacy"))
    openmrs = site.openmrs
    slot = openmrs.book_legacy("a", ahead(days=3), status="RESCHEDULED")
    site.start()
    running.expect("a", "scheduled", "scheduled")
    later = ahead(days=9)
    openmrs.sql("UPDATE appointmentscheduling_time_slot SET start_date = %s"
                " WHERE time_slot_id = %s", openmrs.wall(later), slot)
    until_equal(site.at_centre, {"a": ("RESCHEDULED", iso(later))})
    openmrs.sql("UPDATE appointmentscheduling_appointment_block SET voided = 1")
    until_equal(site.at_centre, {})


def test_both_modules_are_read_and_a_migrated_row_counts_once(plain):
    site = Site(plain, files=dump("bahmni-0.94"))
    legacy_schema = dump("refapp-2.6-legacy")[0].read_text()
    site.openmrs.sql("".join(re.findall(r"CREATE TABLE `appointmentscheduling_.*?;\n",
                                        legacy_schema, re.S)))
    start = ahead(days=3)
    site.openmrs.book("new", start)
    site.openmrs.book("migrated", start)
    site.openmrs.book_legacy("old", start)
    site.openmrs.book_legacy("migrated", ahead(days=9))
    events = published(site)
    assert {uuid: each["startDateTime"] for uuid, each in events.items()} == dict.fromkeys(
        ["new", "migrated", "old"], iso(start))


def test_the_appointments_modules_own_odd_fixture(plain):
    site = Site(plain, files=[dump("o3-3.7.1")[0], shared("openmrs/fixtures/appointments-api.sql")])
    site.openmrs.sql("UPDATE patient_appointment SET start_date_time = %s"
                     " WHERE start_date_time > '1971-01-01'", site.openmrs.wall(ahead(days=3)))
    expected = site.openmrs.sql(
        "SELECT TRIM(uuid) FROM patient_appointment WHERE NOT COALESCE(voided, 0) AND"
        " (start_date_time > '1971-01-01' OR status NOT IN ('Cancelled', 'Completed', 'Missed'))")
    assert len(expected) > 10
    assert set(published(site)) == {uuid for (uuid,) in expected}


def test_the_legacy_modules_own_fixture(plain):
    site = Site(plain,
                files=[dump("refapp-2.6-legacy")[0], shared("openmrs/fixtures/legacy-api.sql")])
    site.openmrs.sql("UPDATE appointmentscheduling_time_slot SET start_date = %s",
                     site.openmrs.wall(ahead(days=3)))
    expected = site.openmrs.sql(
        "SELECT a.uuid, a.status FROM appointmentscheduling_appointment a"
        " JOIN appointmentscheduling_time_slot s USING (time_slot_id)"
        " LEFT JOIN appointmentscheduling_appointment_block b USING (appointment_block_id)"
        " WHERE NOT a.voided AND NOT s.voided AND NOT COALESCE(b.voided, 0)")
    assert len(expected) > 5
    assert {uuid: each["status"] for uuid, each in published(site).items()} == dict(expected)


def test_every_appointment_of_a_merged_patient_names_the_other_records(plain):
    site = Site(plain, files=dump("o3-3.7.1"))
    openmrs = site.openmrs
    loser, middle, winner, undone, crowded = (openmrs.patient(f"070000000{n}") for n in range(1, 6))
    booked = {"a": loser, "own": winner, "undone": undone, "crowded": crowded}
    for uuid, patient in booked.items():
        openmrs.book(uuid, patient=patient)
    spares = [openmrs.add("person") for _ in range(30)]
    for gone, kept in [(loser, middle), (middle, winner), (undone, winner),
                       *((spare, crowded) for spare in spares)]:
        openmrs.merge(gone, kept)
    openmrs.sql("UPDATE person SET voided = 0 WHERE person_id = %s", undone)
    events = published(site)
    assert (events["a"]["phoneNumber"], events["a"]["patientState"]) == ("0700000003", "active")
    both = [openmrs.uuid_of(middle), openmrs.uuid_of(loser)]
    assert [events[uuid].get("mergedPatientUuids") for uuid in booked] == [
        both, both, None, [openmrs.uuid_of(spare) for spare in spares[:-21:-1]]]


def test_odd_rows_stop_nothing(plain):
    site = Site(plain, zone="America/New_York")
    openmrs = site.openmrs
    openmrs.book("undated", start_date_time=None, status="WaitList")
    openmrs.book("zero", start_date_time="0000-00-00 00:00:00")
    openmrs.book("dangling", patient=999, appointment_service_id=999, location_id=999)
    openmrs.book("skipped-hour", start_date_time=datetime(2037, 3, 8, 2, 30))
    openmrs.book("repeated-hour", start_date_time=datetime(2037, 11, 1, 1, 30))
    openmrs.book("last-year", start_date_time=datetime(9999, 12, 31, 23, 59))
    openmrs.book("")
    openmrs.book("ordinary")
    starts = {uuid: each.get("startDateTime") for uuid, each in published(site).items()}
    assert starts.pop("dangling") and starts.pop("ordinary")
    assert starts == {"undated": None, "zero": None, "last-year": None,
                      "skipped-hour": "2037-03-08T07:30:00Z",
                      "repeated-hour": "2037-11-01T05:30:00Z"}


def test_language_consent_and_exclusions(plain):
    site = Site(plain, files=dump("o3-3.7.1"))
    openmrs = site.openmrs
    openmrs.sql("""CREATE TABLE IF NOT EXISTS concept (concept_id INT, uuid CHAR(38));
        CREATE TABLE IF NOT EXISTS concept_name (concept_name_id INT PRIMARY KEY AUTO_INCREMENT,
            concept_id INT, name VARCHAR(255), locale VARCHAR(50), locale_preferred BOOL,
            voided BOOL DEFAULT 0, uuid CHAR(38));
        CREATE TABLE IF NOT EXISTS obs (obs_id INT PRIMARY KEY AUTO_INCREMENT, person_id INT,
            concept_id INT, obs_datetime DATETIME, value_coded INT, value_numeric DOUBLE,
            value_text TEXT, voided BOOL DEFAULT 0, uuid CHAR(38))""")
    for concept, name in {9001: "SMS consent", 9002: "Yes", 9003: "No", 9004: "Swahili"}.items():
        openmrs.add("concept_name", concept_id=concept, name=name, locale="en")
    openmrs.attribute_type("Language", format="org.openmrs.Concept")
    for uuid, answers in {"agreed": [9003, 9002], "withdrew": [9002, 9003], "unasked": []}.items():
        patient = openmrs.patient()
        openmrs.set_attribute(patient, "Language", 9004)
        openmrs.book(uuid, patient=patient)
        for day, answer in enumerate(answers):
            openmrs.add("obs", person_id=patient, concept_id=9001, value_coded=answer,
                        obs_datetime=datetime(2026, 1, 1 + day))
    openmrs.book("private", appointment_service_id=openmrs.add("appointment_service", name="GBV"))
    events = published(site, language_attribute="language", consent_concept="SMS consent",
                       exclude_services="gbv")
    assert [events[uuid].get("consent") for uuid in ("agreed", "withdrew", "unasked")] == [
        True, False, None]
    assert events["agreed"]["language"] == "Swahili"
    assert "private" not in events


def test_an_edited_recurring_visit_inherits_what_the_patient_was_told(site, hook):
    openmrs = site.openmrs
    start = ahead(hours=5)
    patients = {uuid: openmrs.patient() for uuid in ("same", "moved")}
    firsts = {uuid: openmrs.book(uuid, start, patient) for uuid, patient in patients.items()}
    site.start()
    hook.expect(2)
    for uuid, new_start in (("same", start), ("moved", ahead(days=9))):
        openmrs.sql("BEGIN; UPDATE patient_appointment SET voided = 1 WHERE uuid = %s;"
                    " INSERT INTO patient_appointment (uuid, patient_id, start_date_time,"
                    " related_appointment_id) VALUES (%s, %s, %s, %s); COMMIT",
                    uuid, f"{uuid}-2", patients[uuid], openmrs.wall(new_start), firsts[uuid])
    site.centre.expect("same-2", "skipped superseded", "scheduled")
    site.centre.expect("moved-2", "sent", "scheduled", "scheduled")
    assert [(each["appointmentUuid"], each["kind"]) for each in hook.messages()[2:]] == [
        ("moved-2", "changed")]


def test_a_late_commit_is_seen_and_an_open_transaction_blocks_no_read(site):
    openmrs = site.openmrs
    openmrs.book("locked", ahead(days=3))
    with site.centre.servers.sql(openmrs.name) as slow, slow.cursor() as cursor:
        slow.begin()
        cursor.execute("UPDATE patient_appointment SET status = 'Cancelled'")
        cursor.execute("INSERT INTO patient_appointment (patient_id, uuid) VALUES (1, 'late')")
        site.start()
        until_equal(lambda: site.at_centre().get("locked", [None])[0], "Scheduled")
        slow.commit()
    site.expect_agreement()


@pytest.mark.slow
def test_each_schema_on_mysql_8(centre, mysql):
    assert query(mysql.sql(), "SELECT VERSION()")[0][0].startswith("8.4")
    for number, name in enumerate(["o3-3.7.1", "bahmni-0.94", "refapp-2.6-legacy"]):
        centre.add_tenant(f"clinic{number}", sealing="off")
        site = Site(centre, f"clinic{number}", dump(name), "UTC", mysql)
        book = site.openmrs.book_legacy if "legacy" in name else site.openmrs.book
        book("a", ahead(days=3))
        assert published(site)["a"]["phoneNumber"] == "0700000001"
        assert all(finding["result"] != "failed" for finding in site.findings(0))
