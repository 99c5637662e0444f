"""Who is shown a reply or an opt-out is decided when it is stored."""
from harness.basics import ahead, day, until_equal
from harness.centre import event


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
    assert texts(centre, desk) == ["booked later", "general", "mapped later", "stranger"]

    store(centre, visit(1, "ART", phoneNumber=number(11)), visit(6, "ART"), kind="UPDATED")
    centre.sql("UPDATE appointment SET keeping = 1, phone_key = NULL, programme_key = NULL,"
               " service_key = NULL WHERE uuid IN ('visit-2', 'visit-4', 'visit-6')")
    forget(centre, 3)
    centre.quick.cli("tenant", "set", "clinic", "--programmes=ART = art, CCC = art")
    assert texts(centre, desk) == ["general", "stranger"]
    assert len(centre.api(desk, "threads?all=true")["rows"]) == 2
    assert texts(centre, nurse) == sorted({*words.values(), "None"} - {"forgotten"})
    assert [each["kind"] for each in hook.messages("general")] == ["reminder"]

    store(centre, visit(12, "OPD", phoneNumber=number(1)))
    [reply] = [row for row in centre.rows("replies") if row["text"] == "corrected"]
    refusal = centre.api(nurse, "replies/answer", {"id": reply["id"], "text": "Come"}, status=400)
    assert "that reply is private" in str(refusal)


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
