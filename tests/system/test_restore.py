"""The database goes back to a backup. test_init.py has the restore that is done by the book."""
import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import PHONE, event
from harness.programs import run
from harness.servers import query


def dump(centre):
    return run(["mariadb-dump", f"--defaults-file={centre.servers.folder}/client.cnf",
                "--single-transaction", "--hex-blob", centre.name]).stdout


def load(centre, backup):
    query(centre.servers.sql(), f"DROP DATABASE {centre.name}; CREATE DATABASE {centre.name}")
    run(["mariadb", f"--defaults-file={centre.servers.folder}/client.cnf", centre.name],
        input=backup)


def opted_out(centre):
    return {row["phone"] for row in centre.rows("optout", "list")}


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
    centre.quick.cli("provider", "resume", "hook")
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
    centre.cli("forget", "--tenant=clinic", "--patient=100GEJ", "--yes")
    centre.cli("token", "revoke", "left")
    centre.cli("tenant", "remove", "closed", "--yes")
    centre.cli("tenant", "rotate", "clinic", "--agent-config", centre.agent_config("clinic"))
    centre.cli("tenant", "rotate", "clinic", "--finish", "--force")

    with centre.connect("internal") as connection:
        channel = connection.channel()
        bodies = [channel.basic_get("notification.queue.journal")[2] for _ in range(4)]
    assert all(bodies) and not any(b"100GEJ" in body or b"closed" in body for body in bodies)
    for _ in range(2):
        load(centre, backup)
        assert "4 opt-outs, erasures and revocations" in centre.cli("restored")
        centre.cli("init")
        assert centre.appointments()["a"]["erased"] and centre.rows("token", "list") == []
        assert [row["tenantId"] for row in centre.rows("tenant", "list")] == ["clinic"]
        centre.publish(event("b"), url=centre.agent_setting("clinic", "broker_url").split(",")[0])
