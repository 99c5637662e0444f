"""OpenMRS merges two records of one patient."""
from harness.basics import ahead, day, until, until_equal
from harness.centre import event
from test_clinical_sources import hospital, results, start_watching


def test_a_merge_pages_nobody_again_and_makes_no_second_summary(centre, hook):
    site = hospital(centre)
    openmrs = site.openmrs
    first, second, third = (openmrs.patient(name=name) for name in ("Mary", "Maria", "Marie"))
    centre.start()
    start_watching(site)
    openmrs.observe(7.5, first, uuid="result")
    openmrs.add("encounter", patient_id=first, encounter_datetime=site.stamp,
                encounter_type=openmrs.add("encounter_type", name="Discharge"))
    hook.expect(1)
    centre.quick.cli("alerts", "ack", "result")
    until(lambda: centre.quick.rows("discharges"))

    site.agent.stop()
    openmrs.merge(first, second)
    openmrs.merge(second, third)
    [(copy,)] = openmrs.sql("SELECT obs_id FROM obs WHERE NOT voided")
    openmrs.observe(7.5, previous_version=copy, uuid="somebody-elses")
    site.start()
    until(lambda: "somebody-elses" in [row["alertId"] for row in centre.quick.rows("alerts")])
    assert len(results(centre)) == len(centre.rows("discharges")) == 1


def test_a_search_and_forgetting_follow_the_record_that_stays(running):
    centre = running.quick

    def visit(uuid, patient, start, **fields):
        return event(uuid, start, patientUuid=patient, patientIdentifier=f"MRN-{patient}", **fields)

    def erased():
        return {uuid for (uuid,) in centre.sql("SELECT uuid FROM appointment WHERE forgotten")}

    centre.cli("forget", "--tenant=clinic", "--patient=gone", "--yes")
    centre.publish(visit("old-visit", "spare", day(-3)), visit("other-visit", "other", day(-3)),
                   visit("new-visit", "kept", ahead(days=9), mergedPatientUuids=["spare"]),
                   visit("heir", "heir", ahead(days=9), mergedPatientUuids=["gone"]),
                   visit("bad", "bad", day(9), mergedPatientUuids=[str(n) for n in range(21)]))
    until_equal(erased, {"heir"})
    assert "mergedPatientUuids: must be a list of up to 20" in until(
        lambda: centre.rows("rejected", "list"))[0]["reason"]
    found = running.cli("why", "--tenant=clinic", "--patient=MRN-kept")
    assert [f"{age}-visit" in found for age in ("old", "new", "other")] == [True, True, False]
    running.cli("forget", "--tenant=clinic", "--patient=MRN-kept", "--yes")
    assert erased() == {"heir", "old-visit", "new-visit"}
