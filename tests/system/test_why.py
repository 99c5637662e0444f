"""Why a patient got nothing, as the site and the centre each tell it."""
import pytest

from harness.basics import ahead, until, until_equal


@pytest.mark.slow
def test_an_excluded_visit_is_erased_and_comes_back_with_no_repeat(site, hook):
    centre, openmrs = site.centre, site.openmrs
    centre.cli("tenant", "set", "clinic", "--mass-change-visits=10")
    service = openmrs.add("appointment_service", name="GBV Recovery")
    openmrs.book("told", patient=openmrs.patient(name="Wanjiru"))
    openmrs.book_many(20, ahead(days=3))
    openmrs.sql("UPDATE patient_appointment SET appointment_service_id = %s", service)
    site.start()
    centre.expect("told", "sent", "scheduled")
    assert "700000001" in centre.cli("why", "told")
    site.agent.stop()

    site.start(exclude_services="GBV Recovery")
    until_equal(lambda: {(row["status"], row["erased"])
                         for row in centre.quick.appointments().values()}, {("Excluded", True)})
    centre.expect("told", "sent", "skipped excluded")
    story = centre.cli("why", "told")
    assert "the site has excluded" in story and "700000001" not in story
    assert centre.sql("SELECT count(patient_key) + count(phone_key) FROM appointment") == [(0,)]
    site.expect_state("in_sync")
    assert "mass_change" not in centre.holds()
    site.agent.stop()

    site.start()
    site.expect_agreement()
    centre.expect("told", "sent", "scheduled")
    centre.expect("visit-1", "scheduled", "scheduled")
    centre.settle()
    assert "mass_change" not in centre.holds()
    assert len(hook.requests) == 1


def test_the_agent_tells_what_it_makes_of_a_patient(site, link):
    openmrs = site.openmrs
    patient = openmrs.patient(phone=None)
    openmrs.insert("patient_identifier", patient_id=patient, identifier="O'1?")
    openmrs.book("open", ahead(days=3), patient)
    openmrs.book("private", ahead(days=4), patient,
                 appointment_service_id=openmrs.add("appointment_service", name="GBV"))
    openmrs.book("anothers")
    site.settings["exclude_services"] = "GBV"
    before = site.cli("why", "open")
    assert "not running" in before and "Not read yet" in before

    link.cut()
    site.start()
    until(lambda: "Waiting" in site.cli("why", "open"))
    link.mend()
    until_equal(lambda: site.status()["backlog"], 0)
    warnings, first, second = site.cli("why", "--patient", "O'1?").split("Appointment ")
    assert warnings == ""
    assert "No phone" in first and "Confirmed by the broker" in first
    assert "Excluded by exclude_services" in second and "Confirmed" not in second
    assert "no patient" in site.cli("why", "--patient", "nobody", status=1)
    assert "check the uuid" in site.cli("why", "mistyped", status=1)

    assert not site.status()["configChanged"]
    site.config.write_text(site.config.read_text() + "\nsend_comments = yes\n")
    assert "has changed since the agent started" in site.cli("status")
    assert "Restart it" in site.cli("why", "open")
