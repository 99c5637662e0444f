"""The database goes back to a backup. test_init.py has the restore that is done by the book."""
import base64
import json

import pytest

from harness.basics import ahead, day, free_port, until, until_equal
from harness.centre import PHONE, event
from harness.programs import http, run
from harness.sealing import data_keys, seal
from harness.servers import query
from test_access import Device, invite

JOURNAL = "notification.queue.journal"
KINDS = "reminder", "changed", "cancelled"


def dump(centre):
    return run(["mariadb-dump", f"--defaults-file={centre.servers.folder}/client.cnf",
                "--single-transaction", "--hex-blob", centre.name]).stdout


def load(centre, backup):
    query(centre.servers.sql(), f"DROP DATABASE {centre.name}; CREATE DATABASE {centre.name}")
    run(["mariadb", f"--defaults-file={centre.servers.folder}/client.cnf", centre.name],
        input=backup)


def opted_out(centre):
    return {row["phone"] for row in centre.rows("optout", "list")}


def without_broker():
    """With this flag a command cannot tell that the database has gone back."""
    return f"--internal-broker-url=amqp://a:b@127.0.0.1:{free_port()}"


def restore(centre, backup):
    """As docs/backup.md has it, once the roles have stopped."""
    load(centre, backup)
    centre.quick.cli("init")
    return centre.cli("restored")


def publish_entry(centre, number, entry):
    """Puts it in the journal as 0.2.0 would, after all that is there."""
    [(centre_id,)] = centre.sql("SELECT centre_id FROM clinicwire")
    sealed = seal(data_keys(centre)["sealing"], f"journal {number:032}",
                  json.dumps({"version": 1, **entry}).encode())
    with centre.connect("internal") as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.basic_publish("", JOURNAL, json.dumps({
            "version": 1, "centreId": centre_id, "generation": 10**9, "number": number,
            "id": f"{number:032}", "sealed": base64.b64encode(sealed).decode()}))


def journal(centre):
    with centre.connect("internal") as connection:
        channel = connection.channel()
        return list(iter(lambda: channel.basic_get(JOURNAL)[2], None))


def entered(centre):
    """Each table that the journal brings back, with every column that a role does not write."""
    tables = {
        "tenant": "id, settings, provisioned, removing, follow_up_since, shard",
        "provider": "name, type, by_email, idempotent, takes_replies, sender, paused",
        "announcement": "id, tenant_id, day, announced_at, withdrawn",
        "token": "name, tenant_id, hash, created_at, expires_at, programmes",
        "staff_sign_in": "hash, member_id",
        **dict.fromkeys(["programme", "trial", "staff_member", "shared_phone"], "*")}
    return {name: centre.sql(f"SELECT {columns} FROM {name} ORDER BY 1")
            for name, columns in tables.items()}


def copied(centre):
    until_equal(lambda: centre.sql("SELECT count(*) FROM journal WHERE published_at IS NULL"),
                [(0,)])


def test_a_programme_made_private_since_the_backup_is_never_shown(gateway, centre):
    quick = centre.quick

    def visits():
        rows = centre.api(token, f"appointments?from={day(3):%F}&to={day(5):%F}")["rows"]
        return {row["appointmentUuid"] for row in rows}

    quick.cli("programme", "add", "art")
    token = quick.token("desk", "--tenant=clinic")
    centre.publish(event("general", day(4), serviceName="Dental"),
                   event("private", day(4), serviceName="ART", phoneNumber="+254700000002"))
    until_equal(visits, {"general", "private"})
    backup = dump(centre)
    quick.cli("programme", "set", "art", "--private=yes")
    quick.cli("tenant", "set", "clinic", "--programmes=ART = art")
    assert visits() == {"general"}
    centre.roles.stop()

    load(centre, backup)
    centre.start("web", port=centre.port)
    assert http(f"{centre.url}/api/v1/appointments", None,
                {"Authorization": f"Bearer {token}"})[0] == 503
    assert "run `clinicwire restored`" in quick.cli("init")
    assert "run `clinicwire restored`" in centre.refusal("programme", "set", "art", "--remind=3d")
    centre.cli("restored")
    assert visits() == {"general"}


def test_what_people_entered_comes_back(gateway, centre, hook, tmp_path):
    quick = centre.quick
    quick.add_provider("spare", "webhook", url=hook.url)
    for name in ("a", "b", "dropped"):
        quick.cli("programme", "add", name)
    quick.token("desk", "--tenant=clinic", "--programmes=dropped")
    leaving = Device(centre, invite(centre, "Leaving", "--tenants=clinic"))
    signing_out = Device(centre, invite(centre, "Out", "--tenants=clinic", "--programmes=dropped"))
    link = invite(centre, "Joining", "--tenants=clinic")
    backup = dump(centre)

    quick.add_provider("second", "webhook", url=f"{hook.url}/second")
    quick.cli("provider", "remove", "spare")
    quick.cli("provider", "pause", "hook")
    quick.add_tenant("added", provider="second", follow_up="1d")
    rotating = tmp_path / "rotating.ini"
    quick.cli("tenant", "rotate", "clinic", "--agent-config", rotating)
    quick.cli("tenant", "pause", "clinic", "--from=2099-12-25", "--to=2099-12-25")
    quick.cli("tenant", "set", "clinic", "--programmes=ART = a")
    quick.cli("programme", "remove", "dropped")
    quick.cli("trial", "start", "first", "--programme=a", "--arms=a,b", "--yes")
    quick.cli("phones", "allow", "--tenant=clinic", f"--phone={PHONE}")
    quick.token("new", "--tenant=added")
    quick.cli("people", "remove", "Leaving")
    quick.cli("people", "set", "Joining", "--role=lead")
    invite(centre, "Invited", "--tenants=added")
    joined = Device(centre, link)
    assert signing_out.call("sign-out", {})[0] == 200
    centre.roles.stop()
    before = entered(centre)

    restore(centre, backup)
    assert entered(centre) == before
    quick.cli("tenant", "config", "clinic", "--agent-config", tmp_path / "again.ini")
    assert (tmp_path / "again.ini").read_text() == rotating.read_text()
    centre.start(port=centre.port)
    assert [each.call("me")[0] for each in (joined, leaving, signing_out)] == [200, 401, 401]
    centre.publish(event("at-added", ahead(hours=24, seconds=1)), tenant="added")
    hook.expect(1, "at-added")
    assert hook.requests[0].path == "/second"


def test_a_resumed_tenant_and_an_announcement_send_nothing_again(running, hook):
    centre = running.quick
    announcing = "announce", "--tenant=clinic", f"--on={day(4):%F}", "--text=Closed", "--yes"
    centre.cli("tenant", "pause", "clinic")
    centre.publish(event("due"), event("later", day(4)))
    until_equal(lambda: len(centre.appointments()), 2)
    backup = dump(centre)
    centre.cli("tenant", "resume", "clinic")
    centre.cli(*announcing)
    hook.expect(2)
    running.roles.stop()

    restore(running, backup)
    assert len(centre.rows("announce", "list")) == 1
    assert "Recipients: 0\n" in running.cli(*announcing)
    assert centre.states("due")[0] == centre.states("later")[0] == "unknown restored"
    centre.start()
    centre.settle()
    assert len(hook.requests) == 2


def test_long_settings_come_back_and_a_change_after_the_restore_stands(centre, tmp_path):
    quick = centre.quick
    quick.add_tenant()
    quick.token("desk", "--tenant=clinic")
    quick.cli("programme", "add", "art")
    backup = dump(centre)
    text = '"ሰ" "" "" "" "" ' * 36
    codes = "am ar de en es fr ha hi ig it lg ln mg ny om pt rn rw sn so st sw ti tn ts ur wo xh"
    (tmp_path / "texts.ini").write_text("".join(
        f"[{code}]\n" + "".join(f"{kind} = {text}{{date}}\n" for kind in KINDS)
        for code in codes.split()))
    quick.cli("tenant", "set", "clinic", f"--templates-file={tmp_path}/texts.ini")
    quick.cli("token", "set", "desk", "--programmes=art")
    roles = quick.start("scheduler")
    copied(centre)
    roles.stop()
    tenants = entered(centre)["tenant"]
    assert max(json.loads(body)["size"] for body in journal(centre)) > 131072

    load(centre, backup)
    quick.cli("token", "revoke", "desk", without_broker())
    for _ in range(2):
        centre.cli("restored")
        assert (entered(centre)["tenant"], centre.rows("token", "list")) == (tenants, [])
        load(centre, backup)


def test_a_booking_that_a_plugin_publishes_again_is_not_reminded_twice(running, hook):
    backup = dump(running)
    booking = event("a")
    running.publish(booking)
    running.expect("a", "sent", "scheduled")
    running.roles.stop()
    restore(running, backup)
    running.start()
    running.publish(booking, event("new", phoneNumber="+254700000002"))
    running.expect("a", "unknown restored", "scheduled")
    hook.expect(1, "new")


def test_older_entries_are_replayed_and_an_unknown_one_removes_nothing(centre):
    centre.go_public()
    centre.quick.add_tenant()
    centre.quick.token("left")
    invite(centre, "Left", "--tenants=clinic")
    [(token, person)] = centre.sql("SELECT hash, id FROM token, staff_member")
    publish_entry(centre, 1, {"kind": "revoke_token", "secret": token})
    publish_entry(centre, 2, {"kind": "remove_person", "secret": person})
    publish_entry(centre, 3, {"kind": "row", "row": json.dumps({
        "schema": 1, "table": "provider", "saved": {"name": "hook", "paused": "1", "gone": "x"}})})
    centre.cli("restored")
    assert centre.rows("token", "list") == centre.rows("people", "list") == []
    assert centre.sql("SELECT type, paused FROM provider") == [("webhook", 1)]

    before = entered(centre)
    publish_entry(centre, 4, {"kind": "merge_tenant", "tenantId": "clinic"})
    assert "newer release; upgrade" in centre.refusal("restored")
    assert entered(centre) == before and "restore" in centre.holds()


@pytest.mark.slow
def test_a_change_to_thousands_of_tenants_comes_back(centre):
    centre.quick.add_tenant()
    key = data_keys(centre)["sealing"]
    [(settings,)] = centre.sql("SELECT settings FROM tenant")
    rows = [(f"t{n}", settings, seal(key, f"credentials t{n}", b"{}")) for n in range(2000)]
    centre.sql("INSERT INTO tenant (id, settings, sealed_credentials) VALUES "
               + ", ".join(["%s"] * len(rows)), *rows)
    backup = dump(centre)
    centre.quick.cli("tenant", "pause", "--all", "--yes")
    copied(centre)
    before = entered(centre)
    load(centre, backup)
    assert entered(centre) != before
    centre.quick.start("scheduler")
    centre.expect_hold("restore")
    until_equal(lambda: centre.sql("SELECT replay_wanted FROM journal_position"), [(0,)])
    assert entered(centre) == before


@pytest.mark.slow
def test_an_unannounced_restore_is_noticed_and_a_stop_comes_back(gateway, centre, hook):
    other = "+254700000002"
    centre.quick.cli("provider", "pause", "hook")
    centre.publish(event("a"), event("b", phoneNumber=other))
    until(lambda: len(centre.messages()) == 4)
    backup = dump(centre)
    centre.quick.cli("provider", "resume", "hook")
    hook.expect(2)
    for text, sender in (("STOP", PHONE), ("STOP", other), ("START", other)):
        gateway.reply(text, sender)
    centre.roles.stop()

    load(centre, backup)
    centre.quick.cli("provider", "resume", "hook", without_broker())
    centre.start()
    hold = centre.expect_hold("restore")
    until_equal(lambda: opted_out(centre), {PHONE})
    assert "clinicwire restored" in centre.refusal("holds", "release", hold["id"], "--yes")
    centre.cli("restored")
    centre.publish(event("c", ahead(hours=24, seconds=2), phoneNumber=other))
    hook.expect(1, "c")
    assert centre.states("b")[0] == "unknown restored"
    assert (len(hook.requests), centre.holds()) == (3, {})


@pytest.mark.slow
def test_erasures_and_revocations_come_back_every_time(running, hook):
    centre = running
    centre.add_tenant("closed")
    centre.token("left")
    centre.publish(event("a", ahead(days=3), patientIdentifier="100GEJ", patientName="Wanjiru"))
    until(centre.appointments)
    centre.roles.stop()
    backup = dump(centre)
    [(had,)] = centre.sql("SELECT count(*) FROM journal")
    centre.cli("forget", "--tenant=clinic", "--patient=100GEJ", "--yes")
    centre.cli("token", "revoke", "left")
    centre.cli("tenant", "remove", "closed", "--yes")
    centre.cli("tenant", "rotate", "clinic", "--agent-config", centre.agent_config("clinic"))
    centre.cli("tenant", "rotate", "clinic", "--finish", "--force")
    lost = centre.sql("SELECT count(*) FROM journal")[0][0] - had

    bodies = journal(centre)
    assert len(bodies) == had + lost and lost >= 5
    assert not any(b"100GEJ" in body or b"closed" in body for body in bodies)
    for _ in range(2):
        assert f"\n{lost} changes came back" in restore(centre, backup)
        assert "closed" not in [user["name"] for user in centre.servers.api("external", "users")]
        assert centre.appointments()["a"]["erased"] and centre.rows("token", "list") == []
        assert [row["tenantId"] for row in centre.rows("tenant", "list")] == ["clinic"]
        centre.publish(event("b"), url=centre.agent_setting("clinic", "broker_url").split(",")[0])
