"""Tenants as configuration."""
import json
from datetime import timedelta
from zoneinfo import ZoneInfo

import pika
import pytest

from harness.basics import ahead, iso, now, until, until_equal
from harness.centre import event
from harness.site import Site

DEFAULTS = "[defaults]\ntimezone = Africa/Nairobi\nregion = KE\nprovider = hook\n"


def write_tenants(centre, text):
    path = centre.folder / "tenants.ini"
    path.write_text(text)
    return ["tenant", "apply", path, "--agent-configs", centre.folder]


@pytest.mark.slow
def test_new_offsets_and_zone_apply_to_stored_appointments(running):
    start = ahead(days=9)
    running.publish(event("a", startDateTime=f"{start:%FT%T}"))
    running.expect("a", "scheduled", "scheduled")
    running.cli("tenant", "set", "clinic", "--remind", "48h", "--timezone", "UTC")
    assert [row["dueAt"] for row in running.rows("messages", "--state", "scheduled")] == [
        iso(start - timedelta(hours=48))]
    assert running.rows("audit")[0]["detail"] == (
        "timezone: Africa/Nairobi -> UTC; remind: 24h,1h -> 48h")


def test_apply_plans_adds_repeats_and_removes_nobody(centre):
    centre.add_tenant("outsider")
    text = DEFAULTS + "paused = yes\n\n[One]\nName = Clinic One\n[two]\n  region = ug\n"
    apply = write_tenants(centre, "\ufeff" + text.replace("\n", "\r\n"))
    assert "2 to add" in centre.cli(*apply, "--dry-run")
    assert len(centre.rows("tenant", "list")) == 1
    centre.cli(*apply)
    assert {row["tenantId"]: (row["region"], row["state"])
            for row in centre.rows("tenant", "list")} == {
        "one": ("KE", "paused"), "two": ("UG", "paused"), "outsider": ("KE", "active")}
    centre.publish(event("a"), tenant="two")

    config = centre.agent_config("one").read_text()
    centre.cli("tenant", "resume", "one")
    assert "0 to add, 0 to change, 2 unchanged, and 1 not in the file" in centre.cli(*apply)
    assert centre.agent_config("one").read_text() == config


def test_apply_names_every_mistake_with_its_line_and_changes_nothing(centre):
    said = centre.refusal(*write_tenants(centre, DEFAULTS + """[good]
        [a]
        timezone = UTC+3
        region = Kenya
        [b]
        timezone = Africa/Nairobbi
        remnd = 24h
        provider = nobody
        [has space]
        [good]
        """))
    for line, word in {7: "UTC+3", 8: "Kenya", 10: "Nairobbi", 11: "remnd", 12: "nobody",
                       13: "id", 14: "twice"}.items():
        assert any(f"line {line}:" in each and word in each for each in said.splitlines())
    assert centre.rows("tenant", "list") == []


@pytest.mark.slow
@pytest.mark.parametrize("count", [40, 1000])
def test_an_interrupted_apply_is_finished_by_repeating_it(centre, count):
    apply = write_tenants(centre, DEFAULTS + "".join(f"[site-{n}]\n" for n in range(count)))
    first = centre.launch(centre.command(*apply), "apply")
    until(centre.agent_config("site-1").exists, timeout=300)
    first.kill()
    assert "half_added" in centre.cli("tenant", "list")
    centre.cli(*apply)
    assert [row["state"] for row in centre.rows("tenant", "list")] == ["active"] * count
    for number in (0, 1, 2, count - 1):
        centre.publish(event("a"), tenant=f"site-{number}")


@pytest.mark.slow
def test_a_paused_tenant_plans_and_resuming_sends_no_stale_burst(centre, hook):
    centre.add_tenant(paused="yes", remind="72h,48h,24h,1h")
    centre.start()
    begun = ahead(seconds=3)
    centre.publish(event("a"), event("begun", begun))
    until_equal(lambda: len(centre.messages()), 8)
    assert "a reminder of your appointment" in centre.cli("preview", "--tenant", "clinic")
    until(lambda: now() > begun)
    assert hook.requests == []
    centre.cli("tenant", "resume", "clinic")
    centre.expect("a", "skipped superseded", "skipped superseded", "sent", "scheduled")
    centre.settle()
    assert [message["appointmentUuid"] for message in hook.messages()] == ["a"]


def test_a_pause_can_cover_dates(running):
    holiday = ahead(days=9)
    day = f"{holiday.astimezone(ZoneInfo('Africa/Nairobi')):%F}"
    running.cli("tenant", "pause", "clinic", "--from", day, "--to", day)
    running.cli("tenant", "resume", "clinic")
    running.publish(event("holiday", holiday), event("ordinary", ahead(days=20)))
    running.expect("holiday", "skipped paused", "skipped paused")
    running.expect("ordinary", "scheduled", "scheduled")


@pytest.mark.slow
def test_rotation_keeps_the_site_working_and_loses_no_sealed_event(site, hook):
    centre = site.centre
    old_url = centre.agent_setting("clinic", "broker_url")
    old_key = centre.agent_setting("clinic", "sealing_key")
    new_file = centre.folder / "new.ini"
    centre.cli("tenant", "rotate", "clinic", "--agent-config", new_file)
    site.openmrs.book("old-file")
    site.start()
    hook.expect(1)
    assert "not yet running with the new file" in centre.refusal("tenant", "rotate", "clinic",
                                                                 "--finish")
    site.agent.stop()
    site.cli("submit", "-", input=json.dumps(event("sealed-before", eventType="CREATED")))

    site.config.write_text(new_file.read_text())
    assert centre.agent_setting("clinic", "sealing_key") != old_key
    site.start()
    hook.expect(2)
    centre.cli("tenant", "rotate", "clinic", "--finish")
    with pytest.raises(pika.exceptions.AMQPConnectionError):
        centre.publish(event("intruder"), url=old_url)
    site.openmrs.book("new-file")
    hook.expect(3)
    assert centre.rows("rejected", "list") == []


def test_a_lost_config_is_issued_again(centre):
    centre.add_tenant()
    centre.cli("tenant", "config", "clinic", "--agent-config", centre.folder / "again.ini")
    assert (centre.folder / "again.ini").read_text() == centre.agent_config("clinic").read_text()


@pytest.mark.slow
def test_removal_closes_connections_and_erases_only_that_tenant(site, hook):
    centre = site.centre
    centre.add_tenant("other")
    centre.publish(event("theirs"), tenant="other")
    centre.publish(b"bad")
    site.openmrs.book("a")
    site.start()
    hook.expect(2)
    centre.settle()
    assert "--yes" in centre.refusal("tenant", "remove", "clinic", status=2)
    centre.cli("tenant", "remove", "clinic", "--yes")
    until(lambda: "cannot log in" in site.agent.log)
    for table in ("appointment", "message"):
        assert centre.sql(f"SELECT DISTINCT tenant_id FROM {table}") == [("other",)]
    assert centre.sql("SELECT tenant_id FROM attempt WHERE sealed_content IS NOT NULL") == [
        ("other",)]
    assert [row["action"] for row in centre.rows("audit", "--tenant", "clinic")] == [
        "tenant remove", "tenant add"]


@pytest.mark.slow
def test_one_tenants_flood_does_not_delay_another(centre, hook):
    centre.cli("provider", "set", "hook", "--set", "rate=50")
    centre.add_tenant()
    centre.add_tenant("small")
    site = Site(centre)
    site.openmrs.book_many(4000)
    centre.start("inbound", "scheduler")
    site.start()
    site.expect_agreement()
    assert centre.depth("internal", "notification.queue") <= 1500
    centre.start("worker")
    until(lambda: hook.requests)
    centre.publish(event("few"), tenant="small")
    hook.expect(1, "few")
    assert len(hook.requests) < 1000


@pytest.mark.slow
def test_secrets_are_never_printed(centre):
    secret = centre.folder / "secret"
    secret.write_text("HUSH1\n")
    centre.add_provider("signed", "webhook", secret_file=secret,
                        url="https://user:HUSH2@localhost:1/send?token=HUSH3")
    centre.add_tenant(provider="signed")
    shown = "".join(centre.cli(*words) for words in (
        ["provider", "show", "signed"], ["provider", "list"], ["tenant", "show", "clinic"],
        ["audit"], ["status"], ["check"]))
    shown += centre.refusal("provider", "test", "signed", "--to", "+254700000001")
    assert "https://localhost:1/send" in shown
    for hidden in ("HUSH", centre.servers.password, centre.agent_setting("clinic", "sealing_key")):
        assert hidden not in shown
    assert "clinic" in centre.refusal("provider", "remove", "signed")
    centre.cli("provider", "remove", "hook")
    assert [row["name"] for row in centre.rows("provider", "list")] == ["signed"]


def test_settings_are_stored_only_if_they_read_back(centre):
    name = "St Mary’s ጤና ጣቢያ"
    centre.add_tenant(name=name)
    assert name in centre.cli("tenant", "show", "clinic")
    for table in ("tenant", "programme"):
        centre.sql(f"CREATE TRIGGER damages_{table} BEFORE INSERT ON {table} FOR EACH ROW"
                   " SET NEW.settings = CONCAT('[', NEW.settings)")
    assert "nothing was changed" in centre.refusal("tenant", "set", "clinic", "--name", "Other")
    assert name in centre.cli("tenant", "show", "clinic")
    assert "nothing was changed" in centre.refusal("programme", "add", "hiv", "--remind", "24h")
    assert centre.rows("programme", "list") == []
