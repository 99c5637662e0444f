"""A site shaped like each national distribution, on OpenMRS core's own schema."""
import re
from collections import namedtuple

import pytest

from harness.basics import day, shared, until, until_equal
from harness.site import Site
from test_openmrs import published

TELEPHONE = ("Telephone Number", "14d4f066-15f5-102d-96e4-000c29c2a5d7")


def ciel(number):
    return str(number).ljust(36, "A")


# `dates` gives each return date concept's id at the site, and its uuid. `away` gives the encounter
# types that are recorded without the patient, as their columns.
Shape = namedtuple("Shape", "started dates away phone has_module", defaults=[[], TELEPHONE, False])
SHAPES = {
    "KenyaEMR": Shape(
        "kenyaemr", {5096: ciel(5096), 162549: ciel(162549)},
        [{"name": name} for name in (
            "KP Tracing", "Home Visit Checklist", "IIT Score", "Mortality", "IPT Outcome",
            *(f"{care} Discontinuation" for care in
              ("TB", "MCH Mother", "MCH Child", "ANC", "PNC", "OTZ", "OVC", "NCD")))],
        ("Telephone contact", "b2c38640-2603-4629-aebd-3b54f33f1e3a"), has_module=True),
    "UgandaEMR": Shape(
        None, {5096: "dcac04cf-30ab-102d-86b0-7a5022ba4115"},
        [{"name": "Appointment Follow-up", "uuid": "dc551efc-024d-4c40-aeb8-2147c4033778"},
         {"name": "Renamed", "uuid": "e305d98a-d6a2-45ba-ba2a-682b497ce27c"},
         {"name": "LAB Encounter", "uuid": "214e27a1-606a-4b1e-a96e-d736c87069d5"},
         {"name": "DEATH AND CERTIFICATION"}], has_module=True),
    "NigeriaMRS": Shape("nigeriaemr", {5096: ciel(5096)},
                        [{"name": "Tracking", "encounter_type_id": 15}]),
    "Mozambique": Shape(
        None, {1410: "a-uuid-of-this-site-1", 5096: "a-uuid-of-this-site-2"},
        phone=("Numero de Telefone", "e2e3fd64-1d5f-11e0-b929-000c29ad1d07")),
    "iSantePlus": Shape("isanteplus", {70: ciel(5096), 71: ciel(162549)}),
    "Ethiopia": Shape(None, {5096: ciel(5096), 900: "c596f199-4d76-4eca-b3c4-ffa631c0aee9"}),
}


def core_site(centre, distribution=None):
    site = Site(centre, files=[shared("openmrs/core-2.8.9/schema.sql")])
    openmrs = site.openmrs
    shape = SHAPES.get(distribution, Shape(None, {}, has_module=True))
    if shape.started:
        openmrs.add("global_property", property=f"{shape.started}.started", property_value="true")
    if not shape.has_module:
        openmrs.sql("DROP TABLE patient_appointment, patient_appointment_audit")
    for concept, uuid in shape.dates.items():
        openmrs.insert("concept", concept_id=concept, uuid=uuid)
    for columns in shape.away:
        openmrs.add("encounter_type", **columns)
    openmrs.add("person_attribute_type", name=shape.phone[0], uuid=shape.phone[1])
    return site


def unheard_site(centre, distribution=None):
    """No role runs, and nothing is sealed, so that a test can read the events themselves."""
    centre.quick.add_tenant(sealing="off")
    site = core_site(centre, distribution)
    site.settings["centre_reads_return_dates"] = "yes"
    return site


def said(site, subject, status=0, **settings):
    return [(each["result"], each["detail"]) for each in site.findings(status, **settings)
            if each["check"] == subject]


def add_concepts(openmrs, *numbers):
    """Their ids at the site are not their CIEL numbers."""
    return [openmrs.insert("concept", uuid=ciel(number)) for number in numbers]


def answer(openmrs, patient, concept, value, days_ago):
    moment = openmrs.wall(day(-days_ago))
    return openmrs.add("obs", person_id=patient, concept_id=concept, value_coded=value,
                       obs_datetime=moment, date_created=moment)


@pytest.mark.parametrize("distribution", SHAPES)
def test_a_patient_is_reminded_and_paperwork_is_no_visit(centre, hook, distribution):
    centre.quick.add_tenant(remind="1w", missed_after="0s")
    centre.start()
    site = core_site(centre, distribution)
    openmrs, shape = site.openmrs, SHAPES[distribution]
    coming = {}
    for number, concept in enumerate(shape.dates, 1):
        patient = openmrs.patient(f"070000000{number}", attribute=shape.phone[0])
        form = openmrs.write_form(patient, day(-27), day(3), concept=concept)
        coming[openmrs.return_uuid(form, concept)] = f"+25470000000{number}"
    absent, back = openmrs.patient(None), openmrs.patient(None)
    past = [openmrs.return_uuid(openmrs.write_form(patient, day(-30), day(-5), concept=concept),
                                concept) for patient in (absent, back)]
    for columns in shape.away:
        openmrs.write_form(absent, day(-4), kind=columns["name"])
    openmrs.write_form(back, day(-4))

    checked = site.cli("check")
    assert f"distribution: {distribution}\n" in checked
    assert f"kind of care: ART Card, with {len(coming)} coming" in checked
    site.start()
    texts = hook.expect(len(coming))
    assert {each["appointmentUuid"]: each["to"] for each in texts} == coming
    assert not any(re.search(r"\d:\d\d", each["text"]) for each in texts)
    site.expect_state("in_sync")
    # The paperwork of the first two has a death form, which a visit would outrank.
    until_equal(lambda: [centre.quick.appointments()[uuid]["attendance"] for uuid in past],
                ["died" if distribution in ("KenyaEMR", "UgandaEMR") else "missed", "came_late"],
                20)
    until_equal(lambda: [site.status()[key] for key in
                         ("distribution", "returnDates", "returnDatesFound")],
                [distribution, "read", len(coming)])
    assert re.search(f"{distribution}\n.* {len(coming)} patients; they are read",
                     site.cli("status"))
    why = site.cli("why", next(iter(coming)))
    assert "It is a return date" in why and f"Day: {day(3):%F}" in why and "Confirmed" in why


def test_a_bare_id_holds_only_at_its_own_distribution(centre):
    site = unheard_site(centre)
    openmrs = site.openmrs
    openmrs.add("encounter_type", encounter_type_id=15, name="Dental")
    openmrs.add("encounter_type", name="KP Tracing")
    openmrs.add("concept", concept_id=1410)
    assert said(site, "visits") == [("ok", "every encounter type counts but KP Tracing")]
    assert "none of the known concepts" in said(site, "return dates")[0][1]
    assert said(site, "visits", distribution="nigeria-mrs") == [
        ("ok", "every encounter type counts but Dental, KP Tracing")]
    assert "in concept 1410" in said(site, "return dates", distribution="Mozambique")[0][1]
    assert "one of KenyaEMR, UgandaEMR" in site.cli("check", status=1, distribution="Kenya")
    assert 'no concept "77"' in said(site, "database", 1, return_date_concepts="auto, 77")[0][1]

    for module, name in [("referenceapplication", "Reference Application"),
                         ("o3forms", "OpenMRS 3"), ("bahmnicore", "Bahmni")]:
        openmrs.add("global_property", property=f"{module}.started", property_value="true")
        assert said(site, "distribution") == [("ok", name)]


def test_a_refusal_on_the_green_card_is_honoured_wherever_the_concept_exists(centre):
    site = unheard_site(centre)
    openmrs = site.openmrs
    question, yes, no, sms, call = add_concepts(openmrs, 166607, 1065, 1066, 162135, 166065)
    cases = {  # the answers, oldest first; the site's own attribute; the consent that is sent
        "unasked": ([], None, None), "yes": ([yes], None, True), "no": ([no], None, False),
        "changed to no": ([yes, no], None, False), "changed to yes": ([no, yes], None, True),
        "sms": ([no, sms], None, True), "call": ([call], None, None),
        "yes, then call": ([yes, call], None, True), "no, then call": ([no, call], None, False),
        "no on the card": ([no], "yes", False), "no at the desk": ([yes], "no", False),
        "yes at the desk": ([], "yes", True), "voided no": ([yes, no], None, True)}
    for name, (answers, own, _) in cases.items():
        patient = openmrs.patient()
        openmrs.book(name, patient=patient)
        for place, value in enumerate(answers):
            last = answer(openmrs, patient, question, value, days_ago=9 - place)
        if own:
            openmrs.set_attribute(patient, "Agrees", own)
    openmrs.sql("UPDATE obs SET voided = 1 WHERE obs_id = %s", last)

    def consents(**settings):
        return {uuid: each.get("consent") for uuid, each in published(site, **settings).items()}

    expected = {name: case[2] for name, case in cases.items()}
    by_default = {"no at the desk": True, "yes at the desk": None}
    assert consents() == {**expected, **by_default}
    assert consents(consent_concept=ciel(166607)) == {}
    assert consents(consent_attribute="Agrees") == {name: expected[name] for name in by_default}


def test_kenyas_transfers_deaths_and_copied_bookings_need_no_setting(centre):
    site = unheard_site(centre, "KenyaEMR")
    openmrs = site.openmrs
    reason, *reasons = add_concepts(openmrs, 161555, 159492, 160034, 5240)
    for name, value in zip(("transferred", "died", "lost"), reasons):
        patient = openmrs.patient(attribute="Telephone contact")
        openmrs.book(name, day(5), patient, date_created=openmrs.wall(day(-20)))
        answer(openmrs, patient, reason, value, days_ago=2)
    openmrs.write_form(patient, day(-20), day(9))
    openmrs.book("copied", day(9, hour=7), patient)
    events = published(site)
    assert events["transferred"]["exitedOn"] == f"{day(-2):%F}"
    assert {uuid: (each["patientState"], each.get("allDay")) for uuid, each in events.items()} == {
        "transferred": ("active", None), "died": ("deceased", None), "lost": ("active", None),
        "copied": ("active", True)}
    assert "exitedOn" not in events["lost"]


def test_check_fails_while_ugandas_own_reminders_run(centre):
    site = unheard_site(centre, "UgandaEMR")
    site.openmrs.add(
        "scheduler_task_config", name="Send SMS", start_on_startup=1,
        schedulable_class="org.openmrs.module.ugandaemrsync.tasks.SendSMSAppointmentTask")
    site.openmrs.add("scheduler_task_config", name="Other", started=1, schedulable_class="a.Task")
    [problem] = [detail for result, detail in said(site, "OpenMRS's own SMS", 1) if result != "ok"]
    assert 'stop the task "Send SMS"' in problem
    site.openmrs.sql("UPDATE scheduler_task_config SET start_on_startup = 0")
    site.cli("check")


def test_a_table_that_is_not_granted_breaks_nothing_else(centre):
    site = unheard_site(centre, "KenyaEMR")
    openmrs = site.openmrs
    add_concepts(openmrs, 166607, 161555, 160034)
    openmrs.book("a", patient=openmrs.patient(attribute="Telephone contact"))
    user = f"'{openmrs.name[-20:]}'@'127.0.0.1'"
    openmrs.sql(f"CREATE USER {user} IDENTIFIED BY 'reader-secret'")
    for table in ("person", "patient", "person_name", "person_attribute", "person_attribute_type",
                  "location", "appointment_service", "patient_appointment", "global_property"):
        openmrs.sql(f"GRANT SELECT ON {table} TO {user}")
    site.settings.update(send_guardians="yes", send_supporters="yes", openmrs_database_url=(
        openmrs.url.replace("reader:", f"{openmrs.name[-20:]}:")))
    for table in ("concept", "encounter", "encounter_type", "visit"):
        findings = {each["check"]: each["result"] for each in site.findings(1)}
        assert [name for name, result in findings.items() if result == "failed"] == ["consent"]
        assert findings["guardians"] == findings["supporters"] == "warning"
        openmrs.sql(f"GRANT SELECT ON {table} TO {user}")
    assert published(site)["a"]["phoneNumber"] == "0700000001"
    openmrs.sql(f"GRANT SELECT ON obs TO {user}")
    assert said(site, "consent")[0][0] == "ok"


def test_an_operators_file_adds_a_distribution(centre):
    site = unheard_site(centre)
    openmrs = site.openmrs
    openmrs.add("global_property", property="lakeside.started", property_value="true")
    openmrs.add("global_property", property="bahmnicore.started", property_value="true")
    openmrs.add("concept", concept_id=77)
    form = openmrs.write_form(openmrs.patient(attribute="Simu"), day(-9), day(9), concept=77)
    own = centre.folder / "own.ini"
    own.write_text("[Lakeside]\nsign_properties = lakeside.started\nreturn_dates = id:77\n"
                   "[everywhere]\nphones = Simu, Simmu\n[KenyaEMR]\nphones = Elsewhere")
    site.settings["distributions_file"] = own
    assert published(site)[openmrs.return_uuid(form, 77)]["phoneNumber"] == "0700000001"
    assert site.status()["distribution"] == "Lakeside"
    [(result, detail)] = said(site, "distributions_file")
    assert result == "warning" and 'line 5: in phones, the item with "Simmu"' in detail

    site.start()
    until(lambda: site.status()["running"])
    assert not site.status()["configChanged"]
    own.write_text("[Lakeside]\nreturn_dates = id:78\n")
    assert site.status()["configChanged"]
    own.write_text("[Lakeside]\n\nreturn_dates = 77\n")
    assert 'own.ini line 3: return_dates: "77" is no concept' in site.cli("check", status=1)
