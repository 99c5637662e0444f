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


def test_a_merge_repeats_no_text_and_keeps_the_notes_of_both_records(site, hook):
    openmrs, centre = site.openmrs, site.centre.quick
    openmrs.sql("CREATE TABLE person_merge_log (person_merge_log_id SERIAL, winner_person_id INT,"
                " loser_person_id INT, voided BOOL DEFAULT 0, uuid CHAR(38))")
    spare, kept, dead, heir = (openmrs.patient(f"070000000{n}", f"Name {n}") for n in range(1, 5))
    openmrs.book("told", patient=spare)
    openmrs.book("rung", ahead(days=9), dead)
    site.start()
    centre.expect("told", "sent", "scheduled")
    centre.expect("rung", "scheduled", "scheduled")
    centre.cli("call", "rung", "--tenant=clinic", "--outcome=died")

    openmrs.merge(spare, kept)
    openmrs.merge(dead, heir)
    openmrs.book("later", patient=heir)
    until(lambda: centre.states("later"))
    site.expect_agreement()
    centre.settle()
    assert centre.states("later") == centre.states("rung") == ["skipped deceased"] * 2
    assert centre.states("told") == ["sent", "scheduled"]
    assert [each["to"] for each in hook.messages()] == ["+254700000001"]


def test_a_search_and_forgetting_follow_the_record_that_stays(running):
    centre = running.quick

    def visit(uuid, patient, start, **fields):
        return event(uuid, start, patientUuid=patient, patientIdentifier=f"MRN-{patient}", **fields)

    def erased():
        return {uuid for (uuid,) in centre.sql("SELECT uuid FROM appointment WHERE forgotten")}

    centre.cli("forget", "--tenant=clinic", "--patient=gone", "--yes")
    centre.publish(visit("old-visit", "spare", day(-3)),
                   visit("other-visit", "other", day(-3), phoneNumber="0700000002"),
                   visit("new-visit", "kept", ahead(days=9), mergedPatientUuids=["spare"]),
                   visit("heir", "heir", ahead(days=9), mergedPatientUuids=["gone"]),
                   visit("bad", "bad", day(9), mergedPatientUuids=[str(n) for n in range(21)]))
    until_equal(erased, {"heir"})
    assert "mergedPatientUuids: must be a list of up to 20" in until(
        lambda: centre.rows("rejected", "list"))[0]["reason"]
    found = running.cli("why", "--tenant=clinic", "--patient=MRN-kept")
    assert [f"{age}-visit" in found for age in ("old", "new", "other")] == [True, True, False]
    running.cli("forget", "--tenant=clinic", "--phone=0700000001", "--yes")
    assert erased() == {"heir", "old-visit", "new-visit"}
