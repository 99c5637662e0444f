"""Who came: what the agent finds in OpenMRS, and what it tells the centre."""
import json
from zoneinfo import ZoneInfo

import pytest

from harness.basics import SANITIZED, ahead, day, now, parse_time, until, until_equal
from harness.centre import event
from harness.peers import Link
from harness.release import release
from harness.site import Site
from test_agent_backlog import Tap, uuids
from test_openmrs import dump, published

NAIROBI = ZoneInfo("Africa/Nairobi")
SCHEMAS = ["o3-3.7.1", "bahmni-0.94", "refapp-2.6-legacy"]
KENYAEMR_TRACING = "1495edf8-2df2-11e9-b210-d663bd873d93"


def date(offset):
    return None if offset is None else f"{day(offset):%F}"


@pytest.fixture
def plain(centre):
    centre.quick.add_tenant(sealing="off")
    return centre


@pytest.fixture
def site(plain):
    return Site(plain)


@pytest.fixture
def tap(plain, closing):
    return closing(Tap(plain))


def site_on(centre, schema, tenant="clinic", server=None):
    """It stores UTC, three hours behind the clinic, and has none of the dump's appointments."""
    site = Site(centre, tenant, dump(schema), "UTC", server)
    if "legacy" not in schema:
        site.openmrs.sql("UPDATE patient_appointment SET voided = 1")
    return site


def book(openmrs, uuid, start, booked=-60):
    """For a new patient, whom it gives."""
    patient = openmrs.patient()
    if openmrs.sql("SHOW TABLES LIKE 'patient_appointment'"):
        openmrs.book(uuid, start, patient, date_created=openmrs.wall(day(booked)))
    else:
        openmrs.book_legacy(uuid, start, patient)
        openmrs.sql("UPDATE appointmentscheduling_appointment SET date_created = %s"
                    " WHERE uuid = %s", openmrs.wall(day(booked)), uuid)
    return patient


def next_event(tap):
    return tap.through(lambda each: "appointmentUuid" in each)[-1]


def through_a_look(tap, after):
    return tap.through(lambda each: "visitsReadAt" in each
                       and parse_time(each["visitsReadAt"]) > after)


def expect_only_visits_that_count(site):
    openmrs = site.openmrs
    lab = {"encounter_type": openmrs.encounter_type("LAB_RESULT")}
    tracing = {"encounter_type": openmrs.add("encounter_type", name="T", uuid=KENYAEMR_TRACING)}
    call = {"encounter_type": openmrs.encounter_type("Phone call")}
    cases = {  # its day, the booking's, the encounters, and the day that counts
        "absent": (-10, -60, [], None),
        "first-minute": (-10, -11, [(day(-10, 0, 0), {})], -10),
        "last-minute": (-10, -60, [(day(-10, 23, 59), {}), (day(-5), {})], -10),
        "early": (-10, -60, [(day(-13, 0, 0), {}), (day(-5), {})], -13),
        "too-early": (-10, -60, [(day(-14, 23, 59), {})], None),
        "the-booking-visit": (-10, -12, [(day(-12, 23), {})], None),
        "booked-on-the-day": (-10, -10, [(day(-10), {})], -10),
        "typed-in-later": (-10, -2, [(day(-11), {}), (day(-10), {})], -10),
        "late": (-10, -60, [(day(-2), {}), (day(-4), {})], -4),
        "misdated": (-10, -60, [(day(1, 0, 0), {})], None),
        "voided": (-10, -60, [(day(-10), {"voided": 1})], None),
        "no-visit": (-10, -60, [(day(-10), each) for each in (lab, tracing, call)], None),
        "oldest": (-35, -60, [(day(-38, 0, 0), {})], -38),
        "today": (0, -60, [(day(-1), {})], -1),
        "tomorrow": (1, -60, [(day(0, 0, 0), {})], None),
    }
    expected = {uuid: date(case[-1]) for uuid, case in cases.items()}
    for uuid, (own, booked, encounters, _) in sorted(cases.items(), key=lambda each: each[1][0]):
        patient = book(openmrs, uuid, day(own, 0, 0), booked)
        for moment, columns in encounters:
            openmrs.attend(patient, moment, **columns)
    for uuid, voided, held, came in [("check-in", 0, [], -10), ("voided-visit", 1, [], None),
                                     ("filed", 0, [lab], None), ("stay", 0, [lab, {}], -10)]:
        patient = book(openmrs, uuid, day(-10))
        visit = openmrs.add_if_has_uuid("visit", patient_id=patient, voided=voided,
                                        date_started=openmrs.wall(day(-10)))
        for columns in held:
            openmrs.attend(patient, day(-9), visit_id=visit, **columns)
        expected[uuid] = date(came)
    book(openmrs, "too-old", day(-36, 23, 59))
    events = published(site, non_visit_types="phone call")
    assert {uuid: each.get("cameOn") for uuid, each in events.items()} == expected
    assert all(each["visitsWatched"] and each["catchUp"] for each in events.values())


@pytest.mark.slow
@pytest.mark.parametrize("schema", SCHEMAS)
def test_only_visits_that_count_are_found(plain, schema):
    expect_only_visits_that_count(site_on(plain, schema))


@pytest.mark.slow
def test_the_same_on_mysql_8(centre, mysql):
    for number, schema in enumerate(SCHEMAS):
        centre.add_tenant(f"clinic{number}", sealing="off")
        expect_only_visits_that_count(site_on(centre, schema, f"clinic{number}", mysql))


def test_days_are_the_clinics_on_both_sides_of_a_clock_change(plain):
    site = Site(plain, zone="UTC")
    zones = map(ZoneInfo, ["America/New_York", "Australia/Sydney", "Africa/Casablanca"])
    zone = next((each for each in zones
                 if day(-115, zone=each).utcoffset() != day(-1, zone=each).utcoffset()), NAIROBI)
    moments = {f"{offset}-{hour}": day(offset, hour, 30, zone)
               for offset in (-115, -1) for hour in (0, 23)}
    for uuid, moment in moments.items():
        site.openmrs.attend(book(site.openmrs, uuid, moment, -200), moment)
    events = published(site, clinic_timezone=zone.key, watch_days=120)
    assert {uuid: each["cameOn"] for uuid, each in events.items()} == {
        uuid: f"{moment:%F}" for uuid, moment in moments.items()}


def test_a_check_in_outlives_the_task_that_marks_it_missed(plain):
    site = site_on(plain, "o3-3.7.1")
    openmrs = site.openmrs
    for uuid, statuses in {"came": ["Scheduled", "CheckedIn", "Missed"],
                           "undone": ["CheckedIn", "Scheduled", "Missed"],
                           "absent": ["Scheduled", "Missed"]}.items():
        row = openmrs.book(uuid, day(-3), status="Missed")
        for status in statuses:
            openmrs.add("patient_appointment_audit", appointment_id=row, status=status,
                        date_created=openmrs.wall(day(-3)))
    assert {uuid: each.get("cameOn") for uuid, each in published(site).items()} == {
        "came": date(-3), "undone": None, "absent": None}


def test_an_exit_counts_from_the_booking_day_and_only_its_day_leaves(site):
    openmrs = site.openmrs
    openmrs.sql("INSERT INTO concept (concept_id, uuid)"
                " VALUES (161555, 'reason'), (159492, 'transfer')")
    cases = {"transferred": (-3, 161555, 159492, -20, 0, -20),
             "any-answer": (-3, 90306, 1, -1, 0, -1),
             "other-answer": (-3, 161555, 5240, -1, 0, None),
             "before-booking": (-3, 161555, 159492, -21, 0, None),
             "voided": (-3, 90306, 1, -1, 1, None),
             "coming": (3, 90306, 1, -1, 0, -1),
             "coming-booked-that-day": (3, 90306, 1, -20, 0, -20),
             "coming-booked-since": (3, 90306, 1, -21, 0, None)}
    for uuid, (own, concept, answer, on, voided, _) in cases.items():
        openmrs.add("obs", person_id=book(openmrs, uuid, day(own), -20), concept_id=concept,
                    value_coded=answer, obs_datetime=openmrs.wall(day(on)), voided=voided)
    events = published(site, exit_concepts="reason = transfer, 90306")
    assert {uuid: each.get("exitedOn") for uuid, each in events.items()} == {
        uuid: date(case[-1]) for uuid, case in cases.items()}
    assert f"Transfer or exit: {date(-1)}" in site.cli("why", "any-answer", exit_concepts="90306")
    assert 'no concept "typo"' in site.cli("check", exit_concepts="typo")


def test_an_exit_stops_the_reminders_of_visits_that_were_booked_by_then(site, hook):
    openmrs, centre = site.openmrs, site.centre
    patient = book(openmrs, "coming", day(3), -20)
    centre.start()
    site.start(exit_concepts="90306")
    centre.expect("coming", "scheduled", "scheduled")
    openmrs.add("obs", person_id=patient, concept_id=90306, obs_datetime=openmrs.wall(day(-1, 8)),
                date_created=openmrs.wall(now()))
    for uuid, booked in {"that-day": day(-1, 15), "since": now()}.items():
        openmrs.book(uuid, ahead(hours=5), patient, date_created=openmrs.wall(booked))
    centre.expect("since", "sent", "scheduled")
    for uuid in ("coming", "that-day"):
        centre.expect(uuid, "skipped exited", "skipped exited")
    openmrs.sql("UPDATE obs SET voided = 1")
    centre.expect("coming", "scheduled", "scheduled")
    assert [each["appointmentUuid"] for each in hook.messages()] == ["since"]


def test_late_typing_and_voiding_correct_the_day_and_are_news(site, tap):
    openmrs = site.openmrs
    patient = book(openmrs, "a", day(-5))
    site.start()
    assert "cameOn" not in next_event(tap)
    assert "Visit: none" in site.cli("why", "a")
    openmrs.attend(patient, day(-5), date_created=openmrs.wall(day(-2, 0)))
    typed = next_event(tap)
    assert (typed["cameOn"], typed.get("catchUp", False)) == (date(-5), False)
    assert f"Visit: {date(-5)}" in site.cli("why", "a")
    openmrs.edit("a", status="Missed")
    assert next_event(tap)["cameOn"] == date(-5)
    openmrs.sql("UPDATE encounter SET voided = 1")
    assert "cameOn" not in next_event(tap)
    book(openmrs, "paper", day(-9), booked=0)
    paper = next_event(tap)
    assert paper["eventType"] == "CREATED" and not paper.get("catchUp") and not paper.get("redated")


def test_the_entry_delay_is_the_90th_percentile(site, tap):
    openmrs = site.openmrs
    patient = openmrs.patient()
    for days_late in [0] * 8 + [2, 9]:
        openmrs.attend(patient, day(-20), date_created=openmrs.wall(day(days_late - 20, 12)))
    for columns in [{"voided": 1}, {"encounter_type": openmrs.encounter_type("Lab Results")}] * 3:
        openmrs.attend(patient, day(-20), date_created=openmrs.wall(day(-1)), **columns)
    began = now()
    site.start()
    heartbeat = through_a_look(tap, began)[-1]
    assert (heartbeat["watchDays"], heartbeat["entryDelayMs"]) == (35, 36 * 3600_000)
    assert site.status()["entryDelaySeconds"] == 36 * 3600
    assert "nine in ten are typed in within" in site.cli("status")
    for _ in range(2):
        openmrs.attend(patient, day(-400), date_created=openmrs.wall(now()))
    assert through_a_look(tap, now())[-1]["entryDelayMs"] == 120 * 86400_000


def test_without_the_grants_appointments_flow_unwatched(site, tap):
    openmrs = site.openmrs
    user = f"{openmrs.name[-24:]}@'127.0.0.1'"
    openmrs.sql(f"CREATE USER {user} IDENTIFIED BY 'reader-secret'")
    for (table,) in openmrs.sql("SHOW TABLES"):
        if table not in ("visit", "encounter"):
            openmrs.sql(f"GRANT SELECT ON {table} TO {user}")
    site.settings["openmrs_database_url"] = openmrs.url.replace("reader:",
                                                                f"{openmrs.name[-24:]}:")
    openmrs.attend(book(openmrs, "a", day(-2)), day(-2))
    site.start()
    assert "visitsWatched" not in next_event(tap)
    heartbeat = tap.through_a_read()[-1]
    assert "watchDays" not in heartbeat and "visitsReadAt" not in heartbeat
    for command in ("status", "check"):
        assert "visit, encounter; GRANT SELECT" in site.cli(command)

    openmrs.sql(f"GRANT SELECT ON `{openmrs.name}`.* TO {user}")
    granted = next_event(tap)
    assert (granted["cameOn"], granted["catchUp"]) == (date(-2), True)
    assert through_a_look(tap, now())[-1]["watchDays"] == 35
    site.cli("submit", "-", input=json.dumps(event("b", eventType="CREATED", visitsWatched=True)))
    assert "visitsWatched" not in next_event(tap)


def test_no_heartbeat_vouches_for_visits_that_are_behind_it(site, tap, closing):
    openmrs = site.openmrs
    port = site.centre.servers.port("external")
    link = closing(Link(port))
    site.config.write_text(site.config.read_text().replace(f":{port}/", f":{link.port}/"))
    link.cut()
    openmrs.book_many(600, day(-3))
    openmrs.book("called-off", day(-3), status="Cancelled")
    openmrs.book("coming", ahead(days=30))
    began = now()
    site.start()
    until(lambda: site.status()["visitsReadAt"])
    link.mend()
    taken = through_a_look(tap, began)
    assert (uuids(taken)[0], len(uuids(taken)), taken[-1]["count"]) == ("coming", 602, 1)

    openmrs.sql("RENAME TABLE person_name TO away")
    stuck = tap.through(lambda each: "readProblem" in each)[-1]["visitsReadAt"]
    assert [tap.through_catching_up()[-1]["visitsReadAt"] for _ in range(2)] == [stuck] * 2


def test_a_resync_brings_the_past_days_before_visits_are_vouched_for(site, tap):
    def send_resync(last):
        tap.channel.basic_publish("", "commands.clinic", json.dumps(
            {"schemaVersion": 1, "command": "resync", "floor": "1", "uuids": [], "last": last}))

    book(site.openmrs, "a", day(-20))
    site.start()
    through_a_look(tap, now())
    send_resync(False)
    tap.through(lambda each: "visitsReadAt" not in each)
    assert not any("visitsReadAt" in tap.through_catching_up()[-1] for _ in range(2))
    send_resync(True)
    taken = tap.through(lambda each: "visitsReadAt" in each)
    assert [each["catchUp"] for each in taken if "appointmentUuid" in each] == [True]


@pytest.mark.debian(12)
def test_an_upgrade_and_wider_settings_bring_the_past_as_no_news(site):
    def brought(**settings):
        events = published(site, **settings)
        assert all(each["catchUp"] and not each.get("redated") for each in events.values())
        return {uuid: each.get("cameOn") for uuid, each in events.items()}

    openmrs = site.openmrs
    book(openmrs, "coming", day(3))
    for uuid, offset in {"recent": -2, "old": -50}.items():
        openmrs.attend(book(openmrs, uuid, day(offset)), day(offset))
    openmrs.book("private", day(-2),
                 appointment_service_id=openmrs.add("appointment_service", name="GBV"))
    site.build = release(1)
    assert brought(exclude_services="GBV") == {"coming": None}
    site.build = SANITIZED
    assert brought(exclude_services="GBV") == {"coming": None, "recent": date(-2)}
    assert brought(exclude_services="GBV", watch_days=60) == {"old": date(-50)}
    assert brought(watch_days=60) == {"private": None}


@pytest.mark.slow
@pytest.mark.debian(12)
def test_an_upgrade_sends_only_merges_and_exits_again_and_as_no_news(plain):
    site = site_on(plain, "o3-3.7.1")
    site.settings["exit_concepts"] = "90306"
    openmrs = site.openmrs
    patients = {uuid: book(openmrs, uuid, day(3)) for uuid in ("plain", "merged", "left", "both")}
    for uuid in ("merged", "both"):
        openmrs.merge(openmrs.patient(), patients[uuid])
    for uuid in ("left", "both"):
        openmrs.add("obs", person_id=patients[uuid], concept_id=90306,
                    obs_datetime=openmrs.wall(day(-1)))
    site.build = release(2)
    assert set(patients) <= set(published(site))
    site.build = SANITIZED
    assert {uuid: each.get("catchUp") for uuid, each in published(site).items()} == {
        "merged": True, "left": True, "both": True}


def test_one_that_has_left_the_watched_days_gets_a_last_look(site):
    patient = book(site.openmrs, "a", day(-20))
    published(site)
    site.openmrs.attend(patient, day(-19))
    assert published(site, watch_days=5)["a"]["cameOn"] == date(-19)
    assert site.status()["watched"] == 0


def test_past_rows_do_not_hide_that_the_coming_ones_have_vanished(site):
    site.openmrs.book_many(100, day(-3), "past")
    site.openmrs.book_many(30, day(3), "coming")
    site.start()
    until(lambda: site.status()["visitsReadAt"])
    site.openmrs.sql("DELETE FROM patient_appointment WHERE uuid LIKE 'coming%%' LIMIT 25")
    until_equal(lambda: site.status()["heldBack"], 25)
    assert site.status()["visitsReadAt"] is None


@pytest.mark.slow
def test_a_slow_look_back_is_left_out_of_most_reads(site, tap, closing):
    openmrs = site.openmrs
    port = site.centre.servers.port("mariadb")
    to_database = closing(Link(port))
    to_database.bytes_per_second = 200_000
    openmrs.book_many(400, day(-3))
    began = now()
    site.start(poll_interval="",
               openmrs_database_url=openmrs.url.replace(f":{port}/", f":{to_database.port}/"))
    looked = through_a_look(tap, began)[-1]["visitsReadAt"]
    openmrs.edit("visit-1", status="Missed")
    openmrs.book("new", day(3))
    taken = tap.through(lambda each: each.get("count") == 1) + tap.through_catching_up()
    assert (uuids(taken), taken[-1]["visitsReadAt"]) == (["new"], looked)
    assert site.status()["watched"] == 401

    openmrs.sql("DELETE FROM patient_appointment WHERE uuid = 'new'")
    assert sorted(uuids(through_a_look(tap, parse_time(looked)))) == ["new", "visit-1"]
