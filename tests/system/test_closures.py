"""A day is closed after its patients were reminded, and they are told."""
from zoneinfo import ZoneInfo

import pytest

from harness.basics import ahead, until_equal
from harness.centre import PHONE, event
from test_restore import dump, load

TEXT = "Closed {date} [all day]; it's 100% \"sure\""
OTHER, STOPPED = "+254700000002", "+254700000003"


@pytest.fixture
def start():
    return ahead(days=2)


@pytest.fixture
def day(start):
    return f"{start.astimezone(ZoneInfo('Africa/Nairobi')):%F}"


def announcing(day, *more):
    return "announce", "--tenant=clinic", f"--on={day}", f"--text={TEXT}", *more


def announced(centre, hook):
    centre.settle()
    return sorted((each["to"], each["text"]) for each in hook.messages()
                  if each["kind"] == "announcement")


def test_the_told_are_listed_until_each_phone_has_the_announcement(gateway, centre, hook, start,
                                                                   day):
    token = centre.quick.token("nurse", "--tenant=clinic")

    def to_call():
        rows = centre.api(token, f"calls?from={day}")["rows"]
        return {row["appointmentUuid"] for row in rows if row["clinicClosed"]}

    centre.quick.cli("tenant", "set", "clinic", "--remind=3d")
    centre.publish(event("mother", start, patientUuid="m", serviceName="Antenatal Care"),
                   event("child", start, patientUuid="c"),
                   event("other", start, phoneNumber=OTHER, language="Swahili"),
                   event("stopped", start, phoneNumber=STOPPED))
    hook.expect(4)
    assert gateway.reply("1", OTHER)["outcome"] == "confirmed"
    gateway.reply("STOP", STOPPED)
    said = centre.cli("tenant", "pause", "clinic", "--from", day, "--to", day)
    assert "4 patients were already told to come (4 now on the call list)" in said
    assert f"clinicwire announce --tenant clinic --on {day} --close-day --text" in said
    assert to_call() == {"mother", "child", "other", "stopped"}

    centre.quick.cli("provider", "set", "hook", "--set=price=0.80 KES")
    everyone = announcing(day, "--close-day", "--text-in=sw=Imefungwa", "--text-in=fr=Fermé")
    shown = centre.cli(*everyone, "--dry-run")
    assert "Recipients: 2\nSegments:   2\nCost:       1.600000 KES\n" in shown
    assert "(opted_out)" in shown
    assert "--yes" in centre.refusal(*everyone, status=2)
    assert "that service" in centre.refusal(*everyone, "--service=Dental", "--yes")
    assert centre.quick.rows("announce", "list") == []

    centre.cli(*announcing(day, "--close-day", "--service=antenatal  care", "--yes"))
    assert announced(centre, hook) == [(PHONE, TEXT)]
    assert to_call() == {"child", "other", "stopped"}
    for recipients in (1, 0):
        assert f"Recipients: {recipients}\n" in centre.quick.cli(*everyone, "--yes")
        assert announced(centre, hook) == [(PHONE, TEXT), (OTHER, "Imefungwa")]
    assert to_call() == {"stopped"}


@pytest.mark.slow
def test_it_can_be_withdrawn_and_given_again_and_is_erased(running, hook, start, day):
    centre = running
    centre.quick.cli("tenant", "pause", "clinic")
    centre.quick.cli("tenant", "set", "clinic", "--monthly-budget=1")
    centre.publish(event("a", start), event("b", start, phoneNumber=OTHER))
    until_equal(lambda: len(centre.quick.appointments()), 2)
    assert "budget will run out" in centre.quick.cli(*announcing(day, "--yes"))
    assert len(announced(centre, hook)) == 1

    centre.quick.cli("provider", "pause", "hook")
    centre.quick.cli("tenant", "set", "clinic", "--monthly-budget=10")
    [row] = centre.rows("announce", "list")
    assert (row["sent"], row["waiting"], row["text"]) == (1, 1, TEXT)
    assert "Withdrawn.\n0 of its" in centre.cli("announce", "withdraw", row["id"], "--yes")
    centre.quick.cli("provider", "resume", "hook")
    assert len(announced(centre, hook)) == 1
    centre.quick.cli(*announcing(day, "--yes"))
    assert announced(centre, hook) == [(PHONE, TEXT), (OTHER, TEXT)]

    audit = centre.quick.cli("audit")
    assert "announce withdraw" in audit
    assert "Closed" not in audit + centre.roles.log + str(centre.sql("SELECT * FROM announcement"))
    centre.quick.cli("tenant", "remove", "clinic", "--yes")
    assert centre.sql("SELECT id FROM announcement") == []


@pytest.mark.slow
def test_a_restore_does_not_repeat_it_and_retention_erases_it(running, hook, start, day):
    centre = running
    centre.publish(event("a", start))
    until_equal(lambda: len(centre.quick.appointments()), 1)
    centre.roles.stop()
    centre.cli(*announcing(day, "--yes"))
    backup = dump(centre)
    roles = centre.start()
    hook.expect(1)
    roles.stop()

    load(centre, backup)
    roles = centre.start()
    centre.expect_hold("restore")
    until_equal(lambda: centre.quick.messages()[0]["waitingFor"], "restore")
    centre.cli("restored")
    assert "Recipients: 0\n" in centre.cli(*announcing(day, "--yes"))
    assert (centre.states("a")[0], len(hook.requests)) == ("unknown restored", 1)

    roles.stop()
    centre.sql("UPDATE announcement SET day = day - %s", 20 * 86400 * 10**6)
    centre.start()
    until_equal(lambda: centre.quick.rows("announce", "list"), [])
