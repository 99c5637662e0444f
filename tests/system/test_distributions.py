"""Where Bahmni, KenyaEMR and the Reference Application differ from OpenMRS 3."""
import json
import os
import pty

import pytest

from harness.basics import SANITIZED, ahead, now, shared, until, until_equal
from harness.gateway import RestApi
from harness.programs import run
from harness.site import Site

KENYAEMR_DISCHARGE = "7e618d13-ffdb-4650-9a97-10ccd16ca36d"


def bahmni(centre, workflow):
    centre.quick.add_tenant(clinical=workflow, attending="0711000001", backup="0711000002",
                            sealing="off")
    return Site(centre, files=[shared("openmrs/bahmni-0.94/schema.sql")])


def raised(site, event_type, write):
    """The events that come of what `write` does, up to the one whose id is `last`."""
    with site.centre.connect() as connection:
        channel = connection.channel()
        channel.queue_declare("copy", exclusive=True)
        channel.queue_bind("copy", "appointment.exchange", f"clinical.clinic.{event_type}")
        site.start()
        until(lambda: "dependency.up name=openmrs for=clinical" in site.agent.log)
        write()
        events = {}
        for _, _, body in channel.consume("copy", inactivity_timeout=30):
            assert body, site.agent.log
            event = json.loads(body)
            events[event.get("alertId") or event["encounterId"]] = event
            if "last" in events:
                return events


def test_only_the_patients_own_range_excuses_a_critical_value(centre):
    site = bahmni(centre, "paging")
    openmrs = site.openmrs
    openmrs.sql("CREATE TABLE obs_reference_range (obs_id INT, hi_critical DOUBLE,"
                " low_critical DOUBLE); INSERT INTO concept_numeric (concept_id, hi_critical,"
                " low_critical) VALUES (1133, 6.5, 2.5)")
    patient = openmrs.patient()
    cases = [  # name, value, interpretation, the patient's own limits, whether it pages
        ("abnormal", 7.5, "ABNORMAL", None, True),
        ("called-normal", 2.5, "NORMAL", None, True),
        ("mildly-abnormal", 5.6, "ABNORMAL", None, False),
        ("called-critical", 4, "CRITICALLY_ABNORMAL", None, True),
        ("within-own", 7, "HIGH", (8, 2), False),
        ("within-own-low", 2.2, None, (8, 2), False),
        ("beyond-own", 8, "ABNORMAL", (8, 2), True),
        ("critical-within-own", 7, "CRITICALLY_HIGH", (8, 2), True),
        ("own-has-no-upper-limit", 7, "HIGH", (None, 2), True),
    ]

    def write():
        for number, (name, value, interpretation, own, _) in enumerate(cases, 1):
            if own:
                openmrs.insert("obs_reference_range", obs_id=number, hi_critical=own[0],
                               low_critical=own[1])
            openmrs.observe(value, patient, obs_id=number, uuid=name, interpretation=interpretation)
        openmrs.observe(7.5, patient, uuid="reworded", interpretation="HIGH", previous_version=1)
        openmrs.observe(9, patient, uuid="last")
    assert set(raised(site, "CRITICAL_RESULT", write)) == {
        "last", *(case[0] for case in cases if case[-1])}


@pytest.mark.slow
def test_kenyaemrs_discharge_and_bahmnis_diagnoses_are_found(centre):
    site = bahmni(centre, "discharge")
    openmrs = site.openmrs

    def said(**settings):
        return [(finding["result"], finding["detail"].split(";")[0])
                for finding in site.findings(0, **settings)
                if finding["check"] == "discharge_types"]
    patient = openmrs.patient()
    assert said() == [("warning", "it matches no encounter type, so no summary will be made")]
    kind = openmrs.add("encounter_type", name="IPD Discharge", uuid=KENYAEMR_DISCHARGE)
    assert said() == [("ok", "IPD Discharge")]
    assert said(discharge_types="ipd discharge, Exit") == [
        ("ok", "IPD Discharge"), ("warning", '"Exit" matches no encounter type')]

    openmrs.sql("CREATE TABLE concept_name (concept_name_id INT, concept_id SERIAL, name TEXT,"
                " locale CHAR(2), locale_preferred BOOL, voided BOOL DEFAULT 0) CHARSET utf8;"
                " CREATE TABLE encounter_diagnosis (encounter_id INT, diagnosis_coded INT,"
                " diagnosis_non_coded VARCHAR(255), voided BOOL DEFAULT 0) CHARSET utf8")
    concept = {name: openmrs.insert("concept_name", name=name) for name in (
        "True", "False", "Visit Diagnoses", "Coded Diagnosis", "Non-coded Diagnosis", "Malaria",
        "Anaemia", "Bahmni Diagnosis Status", "Bahmni Diagnosis Revised", "Ruled Out Diagnosis")}
    visit = openmrs.add("visit", patient_id=patient)
    admission = openmrs.add("encounter", patient_id=patient, visit_id=visit)

    def diagnose(name, encounter=admission, revised="False", status=None, voided=0):
        def observe(question, **columns):
            return openmrs.add("obs", person_id=patient, encounter_id=encounter, voided=voided,
                               concept_id=concept[question], **columns)
        group = observe("Visit Diagnoses")
        if name in concept:
            observe("Coded Diagnosis", obs_group_id=group, value_coded=concept[name])
        else:
            observe("Non-coded Diagnosis", obs_group_id=group, value_text=name)
        observe("Bahmni Diagnosis Revised", obs_group_id=group, value_coded=concept[revised])
        observe("Bahmni Diagnosis Status", obs_group_id=group, value_coded=concept.get(status))
    for name in ("Malaria", "Anaemia", "Snake bite"):
        diagnose(name)
    openmrs.insert("encounter_diagnosis", encounter_id=admission,
                   diagnosis_coded=concept["Anaemia"])
    diagnose("Typhoid", status="Ruled Out Diagnosis")
    diagnose("Fever", revised="True")
    diagnose("A slip", voided=1)
    diagnose("Last year's", encounter=openmrs.add("encounter", patient_id=patient))
    events = raised(site, "DISCHARGE", lambda: openmrs.add(
        "encounter", uuid="last", patient_id=patient, visit_id=visit, encounter_type=kind,
        encounter_datetime=openmrs.wall(now())))
    assert sorted(events["last"]["diagnoses"]) == ["Anaemia", "Malaria", "Snake bite"]


def refusal_of_a_cancellation(site, gateway, rest):
    site.start(**rest.settings)
    site.centre.expect("a", "sent", "scheduled")
    site.expect_state("in_sync")
    reply = gateway.reply("2")
    until_equal(lambda: site.centre.rows("replies", "--all")[0]["outcome"], "refused")
    detail = site.centre.rows("replies")[0]["detail"]
    site.centre.cli("replies", "close", reply["id"], "--remind")
    return detail


@pytest.mark.slow
def test_module_1_1_cancels_and_a_500_is_a_refusal_only_if_nothing_changed(gateway, closing):
    site = Site(gateway.centre)
    site.openmrs.book("a")
    rest = closing(RestApi(site.openmrs))
    rest.answer = lambda request: 500
    assert "HTTP 500" in refusal_of_a_cancellation(site, gateway, rest)

    rest.status_route = "appointment/(.+)/changeStatus"
    rest.answer = lambda request: 404 if rest.serve(request) == 404 else 500
    gateway.reply("2")
    until(lambda: "cancellation.done" in site.agent.log)
    assert site.openmrs.live()["a"][0] == "Cancelled"
    assert site.agent.log.count("cancellation.declined") == 1


@pytest.mark.slow
def test_a_legacy_refusal_names_that_modules_privileges(gateway, closing):
    site = Site(gateway.centre, files=[shared("openmrs/refapp-2.6-legacy/schema.sql")])
    site.openmrs.book_legacy("a", ahead(hours=5))
    rest = closing(RestApi(site.openmrs))
    rest.answer = lambda request: 403
    assert refusal_of_a_cancellation(site, gateway, rest).endswith(
        "View Appointments and Schedule Appointments")


@pytest.mark.slow
def test_setup_shows_an_appointment_under_each_zone_and_enter_chooses_none(centre):
    centre.quick.add_tenant()
    site = Site(centre, files=[shared("openmrs/refapp-2.6-legacy/schema.sql")])
    installed = centre.folder / "etc/agent.ini"

    def set_up(typed, *flags, status):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed.encode())
        done = run([SANITIZED / "clinicwire-agent", "setup", site.config, "--config", installed,
                    "--state-dir", site.state_dir, "--openmrs-database-url", site.openmrs.url,
                    *flags], status, env={"TZ": "UTC"}, input=None, stdin=terminal)
        os.close(keyboard)
        os.close(terminal)
        return done.stdout + done.stderr
    assert "book one there" in set_up("\n\x04", status=2)

    start = ahead(days=3).astimezone(site.openmrs.zone).replace(hour=9, minute=0)
    site.openmrs.book_legacy("a", start, site.openmrs.patient(name="Achieng"))
    choices = (f"  1. {start:%F} 09:00, if OpenMRS stores times in Africa/Nairobi\n"
               f"  2. {start:%F} 12:00, if OpenMRS stores times in UTC\n")
    said = set_up("", "--yes", status=2)
    assert choices in said and "--openmrs-timezone" in said and "Achieng" not in said
    assert not installed.exists()
    said = set_up("\n3\n09:00\n1\nYes\n", status=0)
    assert said.count(choices) == 4 and "Achieng" in said
    assert "openmrs_timezone = Africa/Nairobi" in installed.read_text()
    assert "paid by the megabyte" in said and "metered = yes" in installed.read_text()
    assert "megabyte" not in set_up("", status=0)
