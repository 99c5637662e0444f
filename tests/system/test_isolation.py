"""One bad tenant, event, number or caller stops no other work, and is never passed over quietly."""
import resource
import shutil
import socket

import pytest

from harness.basics import ahead, free_port, until, until_equal
from harness.centre import PHONE, event
from harness.gateway import code_in
from harness.peers import HANG_UP
from harness.programs import http
from harness.site import Site


def metrics(daemon):
    return http(f"{daemon.url}/metrics")[1].splitlines()


def test_a_web_role_with_the_old_key_still_takes_a_stop(gateway, centre):
    centre.roles.stop()
    old_key = shutil.copy(centre.key_file, centre.folder / "old.key")
    centre.start("web", port=centre.port, key_file=old_key)
    centre.cli("key", "rotate")
    assert gateway.reply("STOP")["outcome"] == "opted_out"
    assert "wrong key" in centre.refusal("run", "web", "--key-file", old_key,
                                         f"--http-listen=127.0.0.1:{free_port()}")


@pytest.mark.slow
def test_a_stop_from_a_much_shared_number_holds_at_once_and_is_planned_in_batches(
        gateway, centre, hook):
    def skipped():
        return centre.sql("SELECT count(*) FROM message WHERE reason = 'opted_out'")[0][0]
    centre.publish(*[event(f"visit-{n}", ahead(days=5)) for n in range(450)])
    until_equal(lambda: centre.sql("SELECT count(*) FROM message"), [(900,)])
    centre.roles.stop()
    centre.start("web", "inbound", port=centre.port)
    centre.publish(event("due"))
    centre.expect("due", "scheduled", "scheduled")
    assert gateway.reply("STOP")["outcome"] == "opted_out"
    assert skipped() == 0

    centre.start("scheduler", "worker")
    until_equal(skipped, 902)
    assert hook.messages() == []
    assert gateway.reply("START")["outcome"] == "opted_in"
    until_equal(skipped, 0)
    hook.expect(1, "due")
    until_equal(lambda: centre.sql("SELECT count(*) FROM phone_replan"), [(0,)])


@pytest.mark.slow
def test_a_reply_finds_its_appointment_among_more_than_are_locked(gateway, centre, hook):
    centre.publish(*[event(f"visit-{n}") for n in range(120)])
    messages = hook.expect(120)
    centre.settle()
    codes = [code_in(message) for message in messages]
    assert gateway.reply("1")["outcome"] == "ambiguous"
    for message in [each for each in messages if codes.count(code_in(each)) == 1][:8]:
        reply = gateway.reply(f"1 {code_in(message)}")
        assert (reply["outcome"], reply["appointmentUuid"]) == (
            "confirmed", message["appointmentUuid"])


@pytest.mark.slow
def test_a_tenant_that_cannot_be_read_is_set_aside_until_it_is_mended(centre, hook):
    for tenant in ("clinic", "lost"):
        centre.quick.add_tenant(tenant, name="Kept name")
    inbound = centre.start("inbound")
    centre.publish(event("kept"), event("cancelled"), tenant="lost")
    until(lambda: len(centre.quick.messages()) == 4)
    inbound.stop()
    stored = centre.sql("SELECT * FROM message WHERE tenant_id = 'lost'")
    centre.sql("UPDATE tenant SET settings = REPLACE(settings, 'Nairobi', 'Atlantis')"
               " WHERE id = 'lost'")

    roles = centre.start(rejected_quota=1)
    centre.publish(event("cancelled"), tenant="lost", kind="CANCELLED")
    centre.publish(event("new"), tenant="lost")
    centre.publish(event("other"))
    hook.expect(1, "other")
    assert ["set aside" in row["reason"] for row in centre.rows("rejected", "list")] == [True] * 2
    assert centre.sql("SELECT * FROM message WHERE tenant_id = 'lost'") == stored
    for command in (["status"], ["tenant", "list"]):
        assert "Africa/Atlantis" in centre.cli(*command)
        assert [(row["tenantId"], row["state"]) for row in centre.rows(*command)][0] == (
            "lost", "set_aside")
    assert "Africa/Atlantis" in centre.cli("check", status=1)
    assert 'clinicwire_set_aside{kind="tenants"} 1' in metrics(roles)
    assert "timezone" in centre.refusal("tenant", "set", "lost", "--remind=2h", status=2)

    centre.cli("tenant", "set", "lost", "--timezone=Africa/Nairobi")
    until_equal(lambda: centre.quick.rows("rejected", "list"), [])
    centre.settle()
    assert sorted(each["appointmentUuid"] for each in hook.messages()) == ["kept", "new", "other"]
    assert centre.site("lost")["name"] == "Kept name"
    assert 'clinicwire_set_aside{kind="tenants"} 0' in metrics(roles)


def test_damaged_credentials_are_issued_again(centre):
    centre.quick.add_tenant()
    centre.sql("UPDATE tenant SET sealed_credentials = 'damaged'")
    assert "damaged" in centre.rows("tenant", "list")[0]["problem"]
    assert "new credentials" in centre.cli("tenant", "set", "clinic", "--name=Clinic")
    assert centre.rows("tenant", "list")[0]["state"] == "active"


def test_a_provider_that_cannot_be_read_is_passed_over_until_it_is_mended(centre, hook):
    centre.go_public()
    centre.quick.add_provider("first", "webhook", url=f"{hook.url}/first")
    centre.quick.add_tenant(provider="first,hook")
    centre.sql("UPDATE provider SET sealed_settings = 'damaged' WHERE name = 'first'")
    roles = centre.start(port=centre.port)
    centre.publish(event("a"))
    hook.expect(1)
    assert "provider first is set aside" in centre.cli("status")
    assert "provider first is set aside" in centre.cli("check", status=1)
    assert centre.rows("provider", "list")[0]["state"] == "set_aside"
    assert 'clinicwire_set_aside{kind="providers"} 1' in metrics(roles)
    assert http(f"{centre.url}/hooks/first/reply", "{}")[0] == 503

    centre.cli("provider", "set", "first", f"--set=url={hook.url}/first")
    centre.publish(event("b"))
    hook.expect(2)
    assert [request.path for request in hook.requests] == ["/", "/first"]


@pytest.mark.slow
@pytest.mark.parametrize("fault, cure, error", [
    ("CREATE TRIGGER fussy BEFORE INSERT ON appointment FOR EACH ROW"
     " IF LEFT(NEW.uuid, 3) = 'bad' THEN SIGNAL SQLSTATE '45000'; END IF",
     "DROP TRIGGER fussy", 1644),
    ("ALTER TABLE appointment MODIFY uuid VARCHAR(8) NOT NULL",
     "ALTER TABLE appointment MODIFY uuid VARCHAR(64) NOT NULL", 1406),
    ("ALTER TABLE appointment ADD CONSTRAINT fussy CHECK (LEFT(uuid, 3) <> 'bad')",
     "ALTER TABLE appointment DROP CONSTRAINT fussy", 4025),
    ("ALTER TABLE appointment ADD UNIQUE fussy (uuid(8))",
     "ALTER TABLE appointment DROP KEY fussy", 1062)],
    ids=["trigger", "too long", "constraint", "unique"])
def test_an_event_that_the_database_refuses_holds_up_no_other(centre, fault, cure, error):
    centre.quick.add_tenant()
    uuids = [f"bad-visit-{n}" if n in (0, 17, 18, 39) else f"ok-{n}" for n in range(40)]
    bad = 3 if error == 1062 else 4
    centre.sql(fault)
    centre.publish(*[event(uuid, ahead(days=5)) for uuid in uuids])
    inbound = centre.start("inbound")
    until_equal(lambda: len(centre.quick.appointments()), 40 - bad)
    until(lambda: f'clinicwire_events_total{{result="rejected"}} {bad}' in metrics(inbound))
    assert f'clinicwire_events_total{{result="applied"}} {40 - bad}' in metrics(inbound)
    assert all(f"error {error}" in row["reason"] for row in centre.rows("rejected", "list"))
    assert "dependency.down" not in inbound.log
    assert f"0 accepted, {bad} refused again" in centre.cli("rejected", "replay")
    centre.sql(cure)
    assert f"{bad} accepted" in centre.cli("rejected", "replay")


@pytest.mark.slow
def test_an_answer_that_the_database_refuses_holds_up_no_other(centre, hook):
    centre.quick.add_tenant()
    centre.sql("CREATE TRIGGER fussy BEFORE UPDATE ON attempt FOR EACH ROW"
               " IF NEW.outcome = 'accepted' AND NEW.appointment_id IN"
               " (SELECT id FROM appointment WHERE uuid = 'bad')"
               " THEN SIGNAL SQLSTATE '45000'; END IF")
    uuids = [f"ok-{n}" for n in range(10)]
    centre.publish(*[event(uuid) for uuid in uuids[:5] + ["bad"] + uuids[5:]])
    roles = centre.start()
    until(lambda: "outcome.refused" in roles.log)
    centre.publish(event("later"))
    for uuid in uuids + ["later"]:
        centre.expect(uuid, "sent", "scheduled")
    until_equal(lambda: centre.states("bad")[0], "unknown worker_died", timeout=60)
    assert len(hook.requests) == 12
    assert "dependency.down" not in roles.log


@pytest.mark.slow
@pytest.mark.parametrize("last_answer", [200, HANG_UP])
def test_a_finding_is_reported_until_it_has_gone_or_may_have(centre, hook, last_answer):
    centre.quick.add_tenant(clinical="reconciliation", findings_contact="0711000009")
    centre.sql("INSERT INTO pending_order VALUES ('clinic', 'old', 1, 0)")
    hook.answer = lambda request: 429 if len(hook.requests) < 3 else last_answer
    clinical = centre.start("clinical", retry_wait="100ms")
    until_equal(lambda: centre.sql("SELECT count(*) FROM attempt"), [(3,)])
    assert not centre.sql("SELECT * FROM task")
    assert centre.rows("findings")[0]["reportedAt"]
    assert len(hook.requests) == 3 and clinical.log.count("pending_order") == 1


def test_rejected_events_have_a_quota_for_each_tenant_and_one_for_strangers(centre):
    for tenant in ("clinic", "other"):
        centre.quick.add_tenant(tenant)
    roles = centre.start(rejected_quota=3)
    centre.publish(*[f"bad {n}".encode() for n in (1, 2, 3, 4, 5, 1)])
    admin = centre.servers.amqp_url("external", centre.name)
    for n in range(4):
        centre.publish(b"bad", tenant=f"stranger{n}", url=admin)
    centre.publish(b"bad", tenant="other")
    kept = ["clinic"] * 3 + ["other", "stranger0", "stranger1", "stranger2"]

    def tenants():
        return sorted(row["tenantId"] for row in centre.quick.rows("rejected", "list"))
    until_equal(tenants, kept)
    for command in (["status"], ["rejected", "list"]):
        said = centre.cli(*command)
        assert "2 refused events of clinic" in said and "1 refused events of unknown" in said
    assert "clinicwire_rejected_over_quota 3" in metrics(roles)
    assert "rejected.over_quota" in roles.log
    centre.cli("rejected", "replay", "--rejected-quota=1")
    assert tenants() == kept


def peak_megabytes(daemon):
    with open(f"/proc/{daemon.process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


@pytest.mark.slow
def test_a_sync_file_of_tiny_lines_is_refused_in_little_memory(centre):
    centre.go_public()
    centre.quick.add_tenant(clinical="sync")
    token = centre.token("courier", "--tenant", "clinic")
    web = centre.quick.start("web", port=centre.port)
    before = peak_megabytes(web)
    junk = b"clinicwire-sync 1 clinic\n" + b"a\n" * 10_000_000 + b"end AAAA\n"
    assert "altered" in centre.api(token, "sync-batches", junk, 400)["error"]
    assert peak_megabytes(web) - before < 10
    (centre.folder / "junk").write_bytes(junk)
    assert "altered" in centre.quick.refusal(
        "import", centre.folder / "junk",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20)))
    assert not centre.sql("SELECT * FROM batch") and not centre.sql("SELECT * FROM batch_part")


@pytest.mark.slow
def test_an_import_that_was_cut_short_applies_nothing_and_can_be_repeated(centre):
    centre.quick.add_tenant(clinical="sync")
    site = Site(centre)
    site.openmrs.book_many(600, ahead(days=5))
    path = centre.folder / "file"
    site.cli("export", path)
    centre.sql("CREATE TRIGGER cut BEFORE INSERT ON batch_part FOR EACH ROW"
               " IF NEW.number > 0 THEN SIGNAL SQLSTATE '45000'; END IF")
    centre.refusal("import", path)
    assert len(centre.sql("SELECT number FROM batch_part")) == 1
    assert centre.rows("imports") == [] and not centre.sql("SELECT * FROM task")
    centre.sql("DROP TRIGGER cut")

    upkeep = centre.start("scheduler", detail_retention="1s")
    until(lambda: not centre.sql("SELECT id FROM batch UNION SELECT batch_id FROM batch_part"))
    upkeep.stop()
    assert "600 events" in centre.cli("import", path)
    centre.start("clinical")
    until_equal(lambda: centre.sql("SELECT count(*) FROM appointment"), [(600,)])


def test_idle_connections_make_room_for_a_callback(gateway, centre, closing):
    centre.roles.stop()
    web = centre.quick.start("web", port=centre.port, request_timeout="5m")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for _ in range(1010):
        closing(socket.create_connection(("127.0.0.1", centre.port)))
    assert gateway.call("reply", {"from": PHONE, "text": "STOP"}) == 200
    assert "http.too_many_connections" in web.log
    assert web.log.count("http.too_many_connections") < 5
    assert any(line.startswith('clinicwire_http_connections_closed_total{limit="server"}')
               for line in metrics(web))
