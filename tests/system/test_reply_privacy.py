"""Who is shown a reply or an opt-out is decided when it is stored."""
import pytest

from harness.basics import ahead, day, until_equal
from harness.centre import event
from test_restore import dump, opted_out, restore


def number(patient):
    return f"+2547000003{patient:02}"


def visit(patient, service, uuid=None, start=None, **fields):
    return event(uuid or f"visit-{patient}", start or day(9), **{
        "serviceName": service, "serviceUuid": f"uuid-of-{service}",
        "patientUuid": f"patient-{patient}", "patientIdentifier": f"MRN-{patient}",
        "patientName": f"Name {patient}", "phoneNumber": number(patient), **fields})


def store(centre, *events, kind="CREATED"):
    def stored():
        return centre.sql("SELECT count(*) FROM event")[0][0]

    before = stored()
    centre.publish(*events, kind=kind)
    until_equal(stored, before + len(events))


def make_art_private(centre):
    """Gives the tokens of an ordinary desk and of the programme's nurse."""
    centre.quick.cli("programme", "add", "art", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art")
    return (centre.quick.token("desk", "--tenant=clinic"),
            centre.quick.token("nurse", "--tenant=clinic", "--programmes=art"))


def write(gateway, patient, text, **more):
    assert gateway.call("reply", {"from": number(patient), "text": text, **more}) == 200


def texts(centre, token):
    return sorted(str(row["text"]) for row in centre.api(token, "replies?all=true")["rows"])


def listed(centre, token):
    return sorted(row["phone"] for row in centre.api(token, "opt-outs")["rows"])


def erase(centre, *patients):
    """As retention leaves a visit's columns."""
    centre.sql("UPDATE appointment SET keeping = 1, phone_key = NULL, patient_key = NULL,"
               " programme_key = NULL, service_key = NULL WHERE uuid IN %s",
               [f"visit-{each}" for each in patients])


def forget(centre, patient):
    centre.cli("forget", "--tenant=clinic", f"--patient=MRN-{patient}", "--yes")


def test_a_private_reply_stays_hidden_whatever_becomes_of_her_visit(gateway, centre, hook):
    desk, nurse = make_art_private(centre)
    store(centre, visit(1, "ART"), visit(2, "ART"), visit(3, "ART"), visit(4, "CCC"),
          visit(5, "OPD"), visit(7, "ART"), visit(7, "OPD", "general", ahead(hours=5)),
          visit(8, "ART", start=ahead(hours=5)))
    hook.expect(2)
    centre.settle()
    store(centre, visit(8, "ART", start=ahead(hours=5), phoneNumber=None), kind="UPDATED")
    words = {1: "corrected", 2: "erased", 3: "forgotten", 4: "mapped later", 5: "general",
             6: "booked later", 7: "has both", 8: "from her old number", 9: "stranger"}
    for patient, text in words.items():
        write(gateway, patient, text)
    assert texts(centre, desk) == ["general", "mapped later"]

    store(centre, visit(1, "ART", phoneNumber=number(11)), visit(6, "ART"), kind="UPDATED")
    erase(centre, 2, 4, 6)
    forget(centre, 3)
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art, CCC = art")
    assert texts(centre, desk) == ["general"]
    assert len(centre.api(desk, "threads?all=true")["rows"]) == 1
    assert texts(centre, nurse) == sorted({*words.values(), "None"} - {"forgotten"})
    assert [each["kind"] for each in hook.messages("general")] == ["reminder"]

    store(centre, visit(12, "OPD", phoneNumber=number(1)))
    [reply] = [row for row in centre.rows("replies") if row["text"] == "corrected"]
    refusal = centre.api(nurse, "replies/answer", {"id": reply["id"], "text": "Come"}, status=400)
    assert "that reply is private" in str(refusal)


def test_words_that_fit_no_visible_patient_are_hidden_from_the_desk(gateway, centre, hook):
    desk, nurse = make_art_private(centre)
    store(centre, visit(1, "ART", phoneNumber=" / ".join(map(number, (1, 11, 12, 13)))),
          visit(2, "ART"), visit(3, "ART", start=ahead(hours=5)), visit(4, "OPD"))
    hook.expect(1)
    centre.settle()
    forget(centre, 2)
    erase(centre, 3)
    words = {12: "third number", 13: "fourth number", 2: "forgotten", 3: "STOP", 4: "general"}
    for patient, text in words.items():
        write(gateway, patient, text)
    assert (texts(centre, desk), listed(centre, desk)) == (["general"], [])
    assert len(centre.api(desk, "threads?all=true")["rows"]) == 1
    centre.api(desk, "opt-outs/lift", {"phone": number(3)}, status=404)
    assert (texts(centre, nurse), listed(centre, nurse)) == (sorted(words.values()), [number(3)])


def test_a_number_that_a_desk_finds_wrong_stops_her_texts_and_her_nurse_is_told(gateway, centre):
    def wrong_number(patient):
        return centre.api(desk, "calls", {"appointmentUuid": f"visit-{patient}",
                                          "outcome": "wrong_number"})

    def wrong_for_all(patient):
        body = {"phone": number(patient)}
        asked = centre.api(desk, "phones/wrong", {**body, "dryRun": True})
        return centre.api(desk, "phones/wrong", {**body, "confirmation": asked["confirmation"]})

    def advice(token):
        return [(row["patientName"], row["advice"]) for row in centre.api(token, "threads")["rows"]]

    desk, nurse = make_art_private(centre)
    store(centre, visit(1, "ART"), visit(2, "OPD", phoneNumber=number(1)), visit(3, "OPD"))
    shared, alone = wrong_number(2), wrong_number(3)
    assert {**shared, "noteId": None} == {**alone, "noteId": None}
    wrong_number(2)
    assert centre.states("visit-1") == ["skipped wrong_number"] * 2
    assert (advice(nurse), advice(desk)) == ([("Name 1", ["wrong_by_desk"])], [])
    assert len(centre.api(nurse, "replies")["rows"]) == 1

    centre.api(desk, "calls/undo", {"appointmentUuid": "visit-2", "noteId": shared["noteId"]})
    assert (centre.states("visit-1"), advice(nurse)) == (["scheduled"] * 2, [])

    store(centre, visit(4, "ART"))
    assert {**wrong_for_all(4), "confirmation": None} == {**wrong_for_all(9), "confirmation": None}
    assert centre.states("visit-4") == ["skipped wrong_number"] * 2
    assert (advice(nurse), advice(desk)) == ([("Name 4", ["wrong_by_desk"])], [])
    centre.api(nurse, "calls", {"appointmentUuid": "visit-4", "corrects": "wrong_number"})
    assert centre.states("visit-4") == ["scheduled"] * 2


def test_forget_erases_replies_from_each_number_that_she_has_had(gateway, centre):
    write(gateway, 4, "before her booking")
    store(centre, visit(1, "OPD"), visit(5, "OPD"))
    write(gateway, 1, "earlier number")
    store(centre, visit(1, "OPD", phoneNumber=f"{number(2)} / {number(3)} / {number(4)}"),
          kind="UPDATED")
    write(gateway, 3, "second number")
    write(gateway, 5, "another patient")
    forget(centre, 1)
    assert [row["text"] for row in centre.rows("replies", "--all")] == [
        "another patient", None, None, None]
    assert len(centre.sql("SELECT DISTINCT reply_id FROM reply_writer WHERE person_key")) == 1


def test_a_desks_opt_out_is_like_any_other_and_only_her_own_staff_are_told(gateway, centre):
    desk, nurse = make_art_private(centre)
    centre.quick.cli("programme", "add", "gbv", "--private=yes")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art, GBV = gbv, OPD = default")
    counsellor = centre.quick.token("counsellor", "--tenant=clinic", "--programmes=gbv")
    store(centre, *[visit(patient, "ART") for patient in (1, 2, 3, 4)], visit(8, "GBV"))
    write(gateway, 2, "STOP")
    centre.api(nurse, "opt-outs", {"phone": number(3)})
    write(gateway, 4, "STOP")
    store(centre, visit(4, "ART", phoneNumber=number(14)), kind="UPDATED")
    write(gateway, 5, "STOP")

    def advice(token):
        return [(row["patientName"], row["advice"]) for row in centre.api(token, "threads")["rows"]]

    def as_the_desk_finds(patient, while_stopped=lambda: None):
        body = {"phone": number(patient)}
        answers = [centre.api(desk, "opt-outs/lift", body, status=404), listed(centre, desk),
                   centre.api(desk, "opt-outs/check", body),
                   centre.api(desk, "opt-outs", body), centre.api(desk, "opt-outs", body)]
        page = centre.api(desk, "opt-outs")
        assert [row.pop("since") and row["phone"] for row in page["rows"]] == [number(patient)]
        answers += [page, advice(desk), advice(counsellor)]
        while_stopped()
        answers += [centre.api(desk, "opt-outs/lift", body), listed(centre, desk)]
        return str(answers).replace(number(patient), "NUMBER")

    def her_texts_stop_and_her_nurse_knows():
        assert centre.states("visit-1") == ["skipped opted_out"] * 2
        assert advice(nurse) == [("Name 1", ["stopped_by_desk"])]
        assert len(centre.api(nurse, "replies")["rows"]) == 1

    for_a_stranger = as_the_desk_finds(9)
    assert as_the_desk_finds(1, her_texts_stop_and_her_nurse_knows) == for_a_stranger
    assert (centre.states("visit-1"), advice(nurse)) == (["scheduled"] * 2, [])
    for patient in (2, 3, 4, 5):
        assert as_the_desk_finds(patient) == for_a_stranger
    assert listed(centre, nurse) == [number(2), number(3), number(4)]
    assert centre.states("visit-2") == centre.states("visit-3") == ["skipped opted_out"] * 2


@pytest.mark.slow
def test_a_restore_keeps_who_is_shown_an_opt_out(gateway, centre):
    desk, nurse = make_art_private(centre)
    store(centre, visit(1, "ART"))
    backup = dump(centre)
    store(centre, visit(2, "ART"))
    write(gateway, 2, "STOP")
    for phone in (number(1), number(2)):
        centre.api(desk, "opt-outs", {"phone": phone})
    centre.api(desk, "opt-outs/lift", {"phone": number(2)})
    until_equal(lambda: centre.sql("SELECT DISTINCT published_at > 0 FROM journal"), [(1,)])
    centre.roles.stop()
    restore(centre, backup)
    centre.start("web", port=centre.port)
    assert (listed(centre, desk), listed(centre, nurse)) == ([number(1)], [number(1), number(2)])
    assert [row["outcome"] for row in centre.api(nurse, "replies")["rows"]] == ["stopped_by_desk"]


def test_a_stop_follows_a_merge_and_not_a_corrected_number(gateway, centre):
    def merged(stays, spare, phone, **fields):
        return visit(stays, "OPD", mergedPatientUuids=[f"patient-{spare}"],
                     phoneNumber=number(phone), **fields)

    def are_stopped(*uuids):
        return [centre.quick.states(uuid)[-1] == "skipped opted_out" for uuid in uuids]

    store(centre, *[visit(patient, "OPD") for patient in range(1, 9)])
    for patient in (2, 3, 6, 8):
        write(gateway, patient, "STOP")
    erase(centre, 6)
    store(centre, visit(8, "OPD", phoneNumber=number(18)), kind="UPDATED")
    store(centre, merged(1, 2, 1), merged(1, 2, 1, uuid="visit-2"), merged(3, 4, 4),
          merged(5, 6, 5), merged(7, 8, 7), kind="UPDATED")
    assert are_stopped("visit-1", "visit-2", "visit-3", "visit-5", "visit-7") == [
        True, True, True, True, False]

    write(gateway, 1, "START")
    store(centre, merged(1, 2, 1, uuid="next"), merged(3, 4, 13), kind="UPDATED")
    assert are_stopped("visit-1", "next", "visit-3") == [False] * 3
    assert opted_out(centre) == {number(each) for each in (3, 4, 5, 6, 8)}
