"""Rules for each service, and who may see its patients."""
import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import event


def services(centre):
    rows = centre.rows("tenant", "show", "clinic")[0]["services"]
    return {row["service"]: (row["programme"], row["appointments"], row["waiting"]) for row in rows}


def visit(uuid, service, number):
    return event(uuid, serviceName=service, patientUuid=uuid, patientIdentifier=f"MRN-{number}",
                 phoneNumber=f"+25470000000{number}")


def test_each_service_has_its_rules_and_a_new_name_waits(running, hook, tmp_path):
    cli = running.quick.cli
    (tmp_path / "art.ini").write_text("[en]\nreminder = See you on {date}.\n")
    running.quick.add_provider("second", "webhook", url=f"{hook.url}/second")
    running.cli("programme", "add", "art", "--remind=1w,1d", "--provider=second",
                f"--templates-file={tmp_path}/art.ini")
    cli("programme", "add", "silent", "--remind=none", "--confirm-bookings=yes")
    running.publish(event("old", ahead(days=3), serviceName="Dental"))
    running.expect("old", "scheduled", "scheduled")
    assert "unknown programme typo" in running.refusal("tenant", "set", "clinic",
                                                       "--programmes=A = typo")
    mapping = "--programmes=art clinic = art, GBV Recovery = silent"
    assert '"GBV Recovery = silent" matches no service' in cli("tenant", "set", "clinic", mapping)

    running.publish(visit("a", "ART  Clinic", 1), visit("g", "gbv recovery", 2),
                    visit("n", "Wellness", 3), visit("d", "Dental", 4))
    running.expect("a", "skipped superseded", "sent")
    running.expect("d", "sent", "scheduled")
    assert set(running.states("g")) == {"skipped silent_programme"}
    assert set(running.states("n")) == {"skipped unmapped_service"}
    assert hook.messages("a")[0]["text"].startswith("See you on")
    assert running.messages("a")[1]["provider"] == "second"
    assert services(running) == {
        "ART  Clinic": ("art", 1, False), "gbv recovery": ("silent", 1, False),
        "Wellness": (None, 1, True), "Dental": (None, 2, False)}
    assert 'new service "Wellness" of clinic' in cli("status")
    assert running.appointments()["a"]["programme"] == "art"
    why = running.cli("why", "a")
    assert "remind: 1w,1d (from the programme)" in why and "hold" not in why
    assert "notify_changes: yes (from the default)" in why
    assert ("art", "reminder", "programme") in [
        (row["programme"], row.get("kind"), row.get("from"))
        for row in running.rows("preview", "--tenant=clinic")]
    assert "in use" in running.refusal("programme", "remove", "art")
    assert "the programme art uses" in running.refusal("provider", "remove", "second")

    cli("tenant", "set", "clinic", mapping, "--programmes=Wellness = default")
    running.cli("programme", "set", "art", "--remind=2d")
    running.expect("n", "sent", "scheduled")
    running.settle()
    assert sorted(each["appointmentUuid"] for each in hook.messages()) == ["a", "d", "n"]

    cli("forget", "--tenant=clinic", "--patient=MRN-2", "--yes")
    assert running.appointments()["g"]["programme"] is None
    assert running.sql("SELECT service_key, programme_key FROM appointment WHERE uuid = 'g'") == [
        (None, None)]
    assert set(running.states("g")) == {"skipped erased"}


@pytest.mark.slow
def test_a_mapping_survives_a_rename_in_openmrs(site, hook):
    centre = site.centre.quick
    centre.cli("programme", "add", "silent", "--remind=none")
    centre.cli("tenant", "set", "clinic", "--programmes=General Medicine = silent")
    site.openmrs.book("before")
    site.start()
    centre.expect("before", *["skipped silent_programme"] * 2)
    site.openmrs.sql("UPDATE appointment_service SET name = 'Wellness'")
    site.openmrs.book("after")
    until_equal(lambda: services(centre), {"Wellness": ("silent", 2, False)})
    assert centre.states("after") == ["skipped silent_programme"] * 2
    assert "matches no service" not in centre.cli("tenant", "show", "clinic")
    assert hook.requests == []


@pytest.mark.slow
def test_a_private_programme_is_hidden_from_staff_who_were_not_given_it(gateway, centre, hook):
    cli = centre.quick.cli
    cli("programme", "add", "art")
    cli("tenant", "set", "clinic", "--programmes=ART = art, OPD = default")
    desk = centre.quick.token("desk", "--tenant=clinic")
    nurse = centre.token("nurse", "--tenant=clinic", "--programmes=art")
    told = centre.cli("programme", "set", "art", "--private=yes")
    assert "desk (clinic)" in told and "nurse" not in told
    centre.publish(visit("private", "ART", 1), visit("open", "OPD", 2), visit("new", "CCC", 3))
    hook.expect(2)
    centre.settle()
    reply = gateway.reply("my pills have run out")
    gateway.reply("STOP")

    def seen(token):
        found = centre.api(token, "search", {"text": "0700000001"})["rows"]
        found += centre.api(token, "search", {"text": "MRN-1"})["rows"]
        visits = centre.api(token, "appointments")["rows"]
        return (sorted(row["appointmentUuid"] for row in visits), len(found),
                *(len(centre.api(token, path)["rows"]) for path in ("replies", "opt-outs")))

    assert seen(nurse) == (["new", "open", "private"], 2, 1, 1)
    assert seen(desk) == (["open"], 0, 0, 0)
    centre.api(desk, "timeline?appointment=private", status=404)
    centre.api(desk, "replies/close", {"id": reply["id"]}, status=404)
    centre.api(desk, "opt-outs/lift", {"phone": "0700000001"}, status=404)
    centre.cli("token", "set", "desk", "--programmes=ART")
    assert seen(desk) == seen(nurse)


def test_unmapped_services_wait_while_a_private_mapping_matches_nothing(gateway, centre, hook):
    cli = centre.quick.cli
    cli("programme", "add", "art", "--private=yes")
    cli("programme", "add", "silent", "--remind=none")
    assert "its unmapped services wait" in cli("tenant", "set", "clinic",
                                               "--programmes=ART Clinic = art, GBV = silent")
    desk = centre.quick.token("desk", "--tenant=clinic")

    def shown():
        return [row["appointmentUuid"] for row in centre.api(desk, "appointments")["rows"]]

    centre.publish(*[{**visit(name, name, number), "serviceUuid": f"uuid-{name}"}
                     for number, name in enumerate(["CCC", "Dental"])])
    for uuid in ("CCC", "Dental"):
        centre.expect(uuid, *["skipped unmapped_service"] * 2)
    assert shown() == []
    until(lambda: 'service "CCC" of clinic gets no messages' in cli("status"))
    assert '"ART Clinic = art" matches no service' in centre.cli("status")

    centre.cli("tenant", "set", "clinic", "--programmes=CCC = art, GBV = silent")
    hook.expect(1)
    assert (shown(), centre.states("Dental")) == ([], ["skipped unmapped_service"] * 2)
    centre.cli("tenant", "set", "clinic", "--absent-services=gbv")
    centre.expect("Dental", "sent", "scheduled")
    assert shown() == ["Dental"] and "Warning" not in cli("status")


def test_a_new_booking_is_confirmed_by_its_programmes_rule(running, hook):
    running.quick.cli("programme", "add", "anc", "--confirm-bookings=yes")
    running.quick.cli("tenant", "set", "clinic", "--programmes=Antenatal = anc")
    running.publish(event("other", ahead(days=3), serviceName="Dental"),
                    event("own", ahead(days=3), serviceName="Antenatal"))
    running.expect("own", "sent", "scheduled", "scheduled")
    assert running.states("other") == ["scheduled", "scheduled"]
    assert [each["kind"] for each in hook.messages()] == ["confirmation"]
