"""Which messages a patient gets, and in which words."""
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from harness.basics import ahead, iso, now, parse_time, until, until_equal
from harness.centre import event

NAIROBI = ZoneInfo("Africa/Nairobi")


def test_the_patients_language_comes_before_the_tenants(running, hook):
    running.cli("tenant", "set", "clinic", "--language", "sw")
    running.publish(event("french", language="fr-CD"), event("other", language="Klingon"))
    assert "rappel" in hook.expect(1, "french")[0]["text"]
    assert "miadi" in hook.expect(1, "other")[0]["text"]


def test_templates_are_checked_when_saved_and_previewed(running):
    texts = running.folder / "texts.ini"
    texts.write_text("[en]\n\nreminder = See you on {dat}\n")
    said = running.refusal("tenant", "set", "clinic", "--templates-file", texts, status=2)
    assert "line 3" in said and "{dat}" in said
    texts.write_text("[en]\nreminder = [Dear {name}, ]see you[ in {location}] ; on {date} ✓\n")
    running.cli("tenant", "set", "clinic", "--templates-file", texts)
    start = ahead(days=3)
    running.publish(event("a", start, patientName="{site} %s"))
    running.expect("a", "scheduled", "scheduled")
    first = [row for row in running.rows("preview", "--tenant", "clinic") if "id" in row][0]
    day = f"{start.astimezone(NAIROBI):%A, %-d %B}"
    assert first["text"] == f"Dear {{site}} %s, see you ; on {day} ✓"
    assert (first["encoding"], first["segments"]) == ("UCS-2", 1)
    assert first["dueAt"] == iso(start - timedelta(hours=24))


@pytest.mark.slow
def test_several_edits_give_one_notice_and_only_to_someone_who_was_told(running, hook):
    running.cli("tenant", "set", "clinic", "--notice-delay", "3s")
    running.publish(event("told"), event("untold", ahead(days=3)))
    hook.expect(1)
    running.settle()
    starts = [ahead(days=days) for days in (4, 5, 6)]
    running.publish(*[event(uuid, start) for start in starts for uuid in ("told", "untold")],
                    kind="UPDATED")
    notice = hook.expect(2)[1]
    assert notice["kind"] == "changed"
    assert f"{starts[-1].astimezone(NAIROBI):%-d %B}" in notice["text"]
    running.publish(event("told", starts[-1]), event("untold"), kind="CANCELLED")
    assert hook.expect(3)[2]["kind"] == "cancelled"
    running.settle()
    assert hook.messages("untold") == []


def test_confirmations_and_follow_ups_are_options(running, hook):
    missed = {"start": ahead(hours=-3), "status": "Missed"}
    running.publish(event("off", ahead(days=3)), event("missed-off", **missed))
    until_equal(lambda: len(running.appointments()), 2)
    running.cli("tenant", "set", "clinic", "--confirm-bookings", "--follow-up-missed")
    running.publish(event("on", ahead(days=3)), event("missed-on", **missed))
    assert {(each["appointmentUuid"], each["kind"]) for each in hook.expect(2)} == {
        ("on", "confirmation"), ("missed-on", "missed")}


def test_a_clinic_that_books_by_the_day(running, hook):
    running.cli("tenant", "set", "clinic", "--remind", "2d", "--remind-at", "00:00")
    day = ahead(days=1).astimezone(NAIROBI)
    running.publish(*[event(f"visit-{hour}", day.replace(hour=hour), patientUuid="one")
                      for hour in (7, 11, 15)])
    until_equal(lambda: sorted(row["reason"] or row["state"] for row in running.messages()),
                ["combined", "combined", "sent"])
    [message] = hook.messages()
    assert message["text"] == f"clinic: a reminder of your appointment on {day:%A, %-d %B}."


def test_quiet_hours_are_checked_again_at_a_retry(running, hook):
    running.quick.cli("provider", "set", "hook", "--set=timeout=2m")
    hook.answer = lambda request: hook.stall(request) and 503
    running.publish(event("a", ahead(hours=20)))
    hook.expect(1)
    local = now().astimezone(NAIROBI)
    morning = (local + timedelta(hours=3)).replace(second=0, microsecond=0)
    running.cli("tenant", "set", "clinic", "--quiet",
                f"{local - timedelta(hours=1):%H:%M}-{morning:%H:%M}")
    hook.released.set()
    until(lambda: parse_time(running.messages("a")[0]["dueAt"]) == morning)
    assert running.states("a") == ["scheduled", "scheduled"]
    assert len(hook.requests) == 1


def test_why_nobody_can_be_reached(running, hook):
    running.publish(event("none", phoneNumber="N/A"), event("short", phoneNumber="07001"),
                    event("refused", consent=False), event("odd", status="Pending"),
                    event("alternate", phoneNumber="0000000000", alternatePhoneNumber="0700000002"),
                    event("twice", alternatePhoneNumber="0700 000 001"))
    for uuid, reason in {"none": "no_phone", "short": "invalid_phone", "refused": "no_consent",
                         "odd": "unfamiliar_status"}.items():
        running.expect(uuid, f"skipped {reason}", f"skipped {reason}")
    assert sorted(each["to"] for each in hook.expect(2)) == ["+254700000001", "+254700000002"]


def test_a_day_that_was_called_off_and_booked_again_is_told_again(centre, hook):
    centre.add_tenant(remind_at="00:00", remind="3d")
    centre.start()
    start = ahead(days=2)
    centre.publish(event("a", start, patientUuid="p"))
    hook.expect(1)
    centre.publish(event("a", start, patientUuid="p"), kind="CANCELLED")
    hook.expect(2)
    centre.publish(event("b", start, patientUuid="p"))
    assert [message["kind"] for message in hook.expect(3)] == ["reminder", "cancelled", "reminder"]


def test_a_chain_of_replacements_inherits_the_first_ones_reminder(running, hook):
    start = ahead(hours=5)
    running.publish(event("a", start))
    running.expect("a", "sent", "scheduled")
    running.publish(event("b", start, replacesUuid="a"), event("c", start, replacesUuid="b"))
    running.expect("c", "skipped superseded", "scheduled")
