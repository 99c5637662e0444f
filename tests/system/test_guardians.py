"""A child who has no number is reached through a guardian, where the programme says so."""
import json

import pytest
from harness.basics import ahead, day, until_equal
from harness.gateway import code_in
from test_reply_privacy import number, store, visit

MOTHER = number(50)
SOON = {"start": ahead(hours=5)}


def child(patient, age=1, service="Vaccines", **fields):
    return visit(patient, service, **{"phoneNumber": None, "guardianPhone": MOTHER,
                                      "childAge": str(age), **fields})


@pytest.fixture
def desk(gateway, centre):
    centre.quick.cli("programme", "add", "kids", "--guardian=yes", "--guardian-until=5")
    centre.quick.cli("tenant", "set", "clinic", "--programmes=Vaccines = kids")
    return centre.quick.token("desk", "--tenant=clinic")


def next_state(centre, *patients):
    return [centre.quick.states(f"visit-{each}")[-1] for each in patients]


def test_the_number_is_used_shown_and_found_only_while_the_programme_allows(desk, centre, hook):
    def expect_in_use(in_use):
        [row] = [row for row in centre.api(desk, f"appointments?from={day(9):%F}")["rows"]
                 if row["appointmentUuid"] == "visit-1"]
        assert (row["phoneNumber"], row["phoneIsGuardians"]) == (MOTHER if in_use else None, in_use)
        assert next_state(centre, 1) == ["scheduled" if in_use else "skipped no_phone"]
        found = centre.cli("why", "--tenant=clinic", f"--phone={MOTHER}", status=0 if in_use else 1)
        assert ("visit-1" in found and "guardian's" in found) == in_use
        assert "visit-2" not in found and "visit-3" not in found and "visit-4" not in found
        exported = centre.cli("patient", "export", "--tenant=clinic", "--patient=MRN-1")
        assert (MOTHER in exported) == in_use

    store(centre, child(1, 4), child(2, 5), child(3, service="OPD"),
          child(4, phoneNumber=number(4)))
    assert next_state(centre, 2, 3, 4) == ["skipped no_phone", "skipped no_phone", "scheduled"]
    expect_in_use(True)
    for change, in_use in ((("programme", "set", "kids", "--guardian="), False),
                           (("programme", "set", "kids", "--guardian=yes"), True),
                           (("tenant", "set", "clinic", "--programmes="), False),
                           (("tenant", "set", "clinic", "--programmes=Vaccines = kids"), True),
                           (("programme", "set", "kids", "--guardian-until=4"), False)):
        centre.quick.cli(*change)
        expect_in_use(in_use)


def test_each_number_is_told_once_whatever_becomes_of_the_setting(desk, centre, hook):
    def switch(value):
        centre.quick.cli("programme", "set", "kids", f"--guardian={value}")
        centre.settle()

    store(centre, child(1, **SOON))
    hook.expect(1)
    switch("no")
    switch("yes")
    store(centre, child(1, **SOON, location="Room 2"), kind="UPDATED")
    switch("no")
    store(centre, child(1, **SOON, guardianPhone=number(51)), kind="UPDATED")
    switch("yes")
    hook.expect(2)
    store(centre, child(1, **SOON, guardianPhone=number(52)), kind="UPDATED")
    hook.expect(3)
    store(centre, child(1, **SOON, guardianPhone=None, phoneNumber=number(1)), kind="UPDATED")
    assert [each["to"] for each in hook.expect(4)] == [MOTHER, number(51), number(52), number(1)]


def test_a_mother_answers_for_herself_and_two_children(desk, gateway, centre, hook):
    alike = {**SOON, "patientName": "Amina"}
    store(centre, visit(50, "Vaccines", **alike), child(1, 0, **alike), child(2, 3, **alike))
    sent = {each["appointmentUuid"]: each for each in hook.expect(3)}
    centre.settle()
    assert {each["to"] for each in sent.values()} == {MOTHER}
    assert gateway.reply("2", MOTHER)["outcome"] == "ambiguous"
    for uuid, answer, outcomes in (("visit-1", 1, {"confirmed"}), ("visit-50", 1, {"confirmed"}),
                                   ("visit-2", 2, {"cancelling", "no_write_back"})):
        reply = gateway.reply(f"{answer} {code_in(sent[uuid])}", MOTHER)
        assert reply["appointmentUuid"] == uuid and reply["outcome"] in outcomes
    assert next_state(centre, 50, 1, 2) == ["scheduled", "scheduled", "skipped cancel_requested"]

    assert gateway.reply("STOP", MOTHER)["outcome"] == "opted_out"
    assert next_state(centre, 50, 1) == ["skipped opted_out"] * 2
    assert [row["phone"] for row in centre.api(desk, "opt-outs")["rows"]] == [MOTHER]
    assert gateway.reply("START", MOTHER)["outcome"] == "opted_in"
    assert next_state(centre, 50, 1) == ["scheduled"] * 2

    answer = centre.api(desk, "calls", {"appointmentUuid": "visit-1", "outcome": "wrong_number"})
    assert {row["appointmentUuid"] for row in answer["others"]} == {"visit-2", "visit-50"}
    assert next_state(centre, 50, 1) == ["scheduled", "skipped wrong_number"]


def test_a_guardian_is_rung_counted_and_forgotten_like_a_patient(desk, gateway, centre):
    store(centre, child(1, start=day(1), guardianPhone="020 2345678"),
          child(2, guardianPhone=number(52)))
    [row] = centre.api(desk, f"calls?from={day(1):%F}")["rows"]
    assert (row["phoneNumber"], row["phoneIsGuardians"]) == ("+254202345678", True)

    gateway.reply("She has a fever", number(52))
    exported = json.loads(centre.cli("patient", "export", "--tenant=clinic", "--patient=MRN-2"))
    assert [each["text"] for each in exported["replies"]] == ["She has a fever"]
    forget = ("forget", "--tenant=clinic", f"--phone={number(52)}")
    assert "is their child" in centre.cli(*forget, "--dry-run")
    centre.cli(*forget, "--yes")
    store(centre, child(2, guardianPhone=number(52), location="Room 2"), kind="UPDATED")
    assert number(52) not in centre.cli("patient", "export", "--tenant=clinic", "--patient=MRN-2")
    assert [row["text"] for row in centre.rows("replies", "--all")] == [None]
    centre.refusal("why", "--tenant=clinic", f"--phone={number(52)}")

    # Turning the setting on gives one number more children than any family has.
    centre.quick.cli("programme", "set", "kids", "--guardian=no")
    store(centre, *[child(patient) for patient in range(10, 31)])
    assert centre.rows("phones") == []
    centre.cli("programme", "set", "kids", "--guardian=yes")
    until_equal(lambda: next_state(centre, 10, 30), ["skipped shared_phone"] * 2)
    assert MOTHER in centre.cli("phones")
