"""`setup` and `check` at a site where nobody would be reminded, or at the wrong time."""
import json

import pytest

from harness.basics import day, iso, until_equal
from harness.site import RETURN_DATE
from test_agent_setup import run_setup
from test_national_sites import core_site, said


@pytest.fixture
def core(centre):
    centre.quick.add_tenant()
    return core_site(centre)


def set_up(site, *flags, **options):
    (site.centre.folder / "etc/agent.ini").unlink(missing_ok=True)
    return run_setup(site, "--openmrs-database-url", site.openmrs.url, *flags, **options)


def test_a_busy_site_with_nothing_to_send_is_not_ready(core):
    openmrs = core.openmrs
    zone = ("--openmrs-timezone", "Africa/Nairobi")
    patient = openmrs.patient()
    openmrs.attend(patient, day(-1))
    for days_ago in range(1, 7):
        openmrs.write_form(patient, day(-days_ago), kind="Lab Results")
    assert said(core, "appointments")[0][0] == "warning"
    assert "All is ready" in set_up(core, *zone)

    forms = [openmrs.write_form(openmrs.patient(), day(-days_ago)) for days_ago in range(2, 6)]
    [(result, detail)] = said(core, "appointments", 1)
    assert result == "failed" and "in the table patient_appointment" in detail
    assert "none of the known concepts" in detail and "return_date_concepts" in detail
    assert "nobody would be reminded" in set_up(core, *zone, status=1)

    openmrs.add_ciel_concepts(RETURN_DATE)
    for form in forms:
        openmrs.write_date(form, day(30))
    assert said(core, "appointments") == [("ok", "4 of 4 upcoming have a phone")]
    assert "until the centre shows" in core.cli("why", openmrs.return_uuid(forms[0]))
    assert "keep 4 at the site" in said(core, "appointments", 1, exclude_services="ART Card")[0][1]

    # An exclusion of a booked service keeps return dates off until someone has looked at them.
    openmrs.add("appointment_service", name="GBV")
    core.settings["exclude_services"] = "GBV"
    checked = core.cli("check", status=1)
    assert "4 patients have a return date, but those are off" in checked
    assert "kind of care: ART Card, with 4 coming" in checked
    assert "return dates are off" in core.cli("why", "--patient", openmrs.uuid_of(patient + 1))
    core.start()
    until_equal(lambda: core.status()["returnDates"], "off")
    assert "return_date_concepts = auto" in core.cli("status")
    core.cli("check", return_date_concepts="auto")


def test_setup_settles_the_zone_with_no_appointments_module(centre):
    centre.quick.add_tenant()
    site = core_site(centre, "NigeriaMRS")
    openmrs = site.openmrs
    installed = centre.folder / "etc/agent.ini"
    asked = set_up(site, status=2)
    assert "--openmrs-timezone" in asked and "book one" not in asked

    openmrs.write_form(openmrs.patient(), day(-9), day(21))
    told = set_up(site)
    assert "distribution: NigeriaMRS" in told and "All is ready" in told
    assert "openmrs_timezone = Africa/Nairobi" in installed.read_text()

    # A server in UTC stores the clinic's midnight as the evening before.
    openmrs.sql("UPDATE obs SET value_datetime = value_datetime - INTERVAL 3 HOUR")
    assert "could name the wrong day" in said(site, "time zone", 1)[0][1]
    assert "All is ready" in set_up(site)
    assert "openmrs_timezone = UTC" in installed.read_text()

    openmrs.sql("DELETE FROM concept")
    assert "nor a concept for return dates" in said(site, "database", 1)[0][1]


def test_check_fails_from_the_first_booking_in_another_zone(core):
    openmrs = core.openmrs

    def save(row, start):
        openmrs.add("patient_appointment_audit", appointment_id=row, status="Scheduled",
                    notes=json.dumps({"startDateTime": iso(start)}))

    for number in range(5):
        save(openmrs.book(f"old-{number}", day(4, hour=9)), day(4, hour=9))
    assert said(core, "time zone")[0][0] == "ok"
    row = openmrs.book("shifted", day(4, hour=6))
    save(row, day(4, hour=9))
    [(result, detail)] = said(core, "time zone", 1)
    assert result == "failed" and "Restart OpenMRS in Africa/Nairobi" in detail
    assert detail.endswith(": shifted")
    assert "another time zone" in core.cli("why", "shifted")
    core.start()
    until_equal(lambda: core.status()["timesInDoubt"], 1)
    assert "Restart OpenMRS in its old zone" in core.cli("status")

    openmrs.edit("shifted", start_date_time=openmrs.wall(day(4, hour=9)))
    save(row, day(4, hour=9))
    assert said(core, "time zone")[0][0] == "ok"
