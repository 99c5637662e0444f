"""A change to one tenant concerns no other, and nothing is decided by the settings before it."""
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import event


@contextmanager
def stalled(centre, write):
    """Stops each such write, as in "INSERT ON audit", within its transaction. It gives a function
    that starts work in the background, and one that waits until a write has been stopped."""
    operation, _, condition = write.partition(" WHEN ")
    centre.sql(f"CREATE TRIGGER stall BEFORE {operation} FOR EACH ROW DO IF({condition or 1},"
               " GET_LOCK(DATABASE(), 60) + RELEASE_LOCK(DATABASE()), 0)")
    with ThreadPoolExecutor() as pool, centre.servers.sql(centre.name) as blocker:
        blocker.cursor().execute("DO GET_LOCK(DATABASE(), 60)")
        yield pool.submit, lambda: until(lambda: running_in(centre, "state = 'User lock'"))


def running_in(centre, condition):
    return centre.sql("SELECT 1 FROM information_schema.processlist WHERE db = DATABASE()"
                      f" AND id <> CONNECTION_ID() AND {condition}")


def until_one_waits_to_lock(centre, table):
    until(lambda: running_in(centre, f"info RLIKE 'FROM {table} .*(FOR UPDATE|SHARE MODE)$'"
                                     " AND time_ms > 200"))


def names(centre):
    return dict(centre.sql("SELECT id, JSON_VALUE(settings, '$.name') FROM tenant"))


@pytest.mark.parametrize("write", ["INSERT ON audit WHEN NEW.subject = 'slow'",
                                   "UPDATE ON tenant_revision WHEN NEW.tenant_id = 'slow'"],
                         ids=["in_its_work", "at_its_commit"])
def test_a_stuck_change_holds_up_nothing_at_another_clinic(gateway, centre, hook, write):
    centre.quick.add_tenant("slow")
    token = centre.quick.token("desk", "--tenant=slow")
    with stalled(centre, write) as (start, until_stalled):
        change = start(centre.cli, "tenant", "set", "slow", "--remind=2d", "--name=Slow")
        until_stalled()
        centre.publish(event("a"))
        centre.expect("a", "sent", "scheduled")
        assert gateway.reply("STOP")["outcome"] == "opted_out"
        assert centre.api(token, "findings")["rows"] == []
        # Changes take turns only to commit.
        if "audit" in write:
            centre.quick.cli("tenant", "set", "clinic", "--remind=3d", "--name=Other")
            assert names(centre) == {"clinic": "Other", "slow": None}
        assert not change.done()
    change.result()
    assert names(centre)["slow"] == "Slow"


def test_an_attempt_that_was_being_begun_at_a_pause_is_not_made(running, hook):
    with stalled(running, "INSERT ON attempt") as (start, until_stalled):
        running.publish(event("a"))
        until_stalled()
        pause = start(running.quick.cli, "tenant", "pause", "clinic")
        until(lambda: running.quick.rows("tenant", "list")[0]["state"] == "paused")
    pause.result()
    until_equal(lambda: running.sql("SELECT state, wake_at = expires_at FROM message"),
                [("scheduled", 1)] * 2)
    assert running.sql("SELECT count(*) FROM attempt") == [(0,)]
    running.quick.cli("tenant", "resume", "clinic")
    running.expect("a", "sent", "scheduled")


def test_a_visit_that_was_being_stored_at_a_change_has_the_new_settings(centre):
    centre.quick.add_tenant()
    centre.start("inbound")
    with stalled(centre, "INSERT ON appointment") as (_, until_stalled):
        centre.publish(event("a", ahead(days=9)))
        until_stalled()
        centre.quick.cli("tenant", "set", "clinic", "--remind=3d,2d,1d")
    centre.expect("a", "scheduled", "scheduled", "scheduled")


def test_two_changes_to_one_tenant_are_both_kept(centre):
    centre.quick.add_tenant()
    with stalled(centre, "INSERT ON audit") as (start, until_stalled):
        first = start(centre.cli, "tenant", "set", "clinic", "--name=First")
        until_stalled()
        second = start(centre.cli, "tenant", "set", "clinic", "--groups=second")
        until_one_waits_to_lock(centre, "tenant")
    first.result(), second.result()
    assert centre.sql("SELECT JSON_VALUE(settings, '$.name'), JSON_VALUE(settings, '$.groups')"
                      " FROM tenant") == [("First", "second")]


@pytest.mark.parametrize("is_used_first", [True, False], ids=["used_first", "removed_first"])
@pytest.mark.parametrize("kind, flag", [("provider", "--provider=spare"),
                                        ("programme", "--programmes=ART = spare")])
@pytest.mark.slow
def test_nothing_is_removed_as_a_tenant_starts_to_use_it(centre, kind, flag, is_used_first):
    centre.quick.add_tenant()
    centre.quick.add_provider("spare", "file", path=centre.folder / "sent")
    centre.quick.cli("programme", "add", "spare")
    commands = [("tenant", "set", "clinic", flag), (kind, "remove", "spare")]
    winner, loser = commands if is_used_first else reversed(commands)
    with stalled(centre, "INSERT ON audit") as (start, until_stalled):
        won = start(centre.cli, *winner)
        until_stalled()
        lost = start(centre.refusal, *loser)
        until_one_waits_to_lock(centre, "clinicwire")
    won.result()
    assert ("clinic" if is_used_first else f"unknown {kind} spare") in lost.result()
    assert centre.quick.rows("tenant", "list")[0]["state"] == "active"


def test_a_page_is_served_while_the_whole_centre_is_locked(gateway, centre):
    token = centre.quick.token("desk", "--tenant=clinic")
    centre.quick.cli("programme", "add", "unread")
    with centre.servers.sql(centre.name) as blocker:
        blocker.begin()
        for table in ("clinicwire", "tenant", "tenant_revision"):
            blocker.cursor().execute(f"SELECT 1 FROM {table} FOR UPDATE")
        assert centre.api(token, "findings")["rows"] == []


def test_a_role_reads_again_only_the_tenant_that_changed(centre):
    centre.quick.add_tenant()
    centre.quick.add_tenant("other")
    roles = centre.start("inbound")
    # A role that read this tenant again would set it aside.
    centre.sql("UPDATE tenant SET settings = 'damaged' WHERE id = 'other'")
    centre.quick.cli("tenant", "set", "clinic", "--remind=1d")
    centre.publish(event("a", ahead(days=9)))
    centre.publish(event("b", ahead(days=9)), tenant="other")
    until_equal(lambda: centre.sql("SELECT tenant_id, count(*) FROM message GROUP BY 1 ORDER BY 1"),
                [("clinic", 1), ("other", 2)])
    assert "tenant.set_aside" not in roles.log


def test_a_change_that_plans_do_not_depend_on_reads_no_visit(centre):
    centre.quick.add_tenant()
    roles = centre.start("inbound")
    centre.publish(event("a", ahead(days=9)))
    centre.expect("a", "scheduled", "scheduled")
    roles.stop()
    centre.sql("RENAME TABLE appointment TO visits_aside, message TO messages_aside")
    centre.cli("tenant", "set", "clinic", "--groups=west", "--alert-limit=1h", "--sealing=off")
    assert centre.sql("SELECT replan_after FROM tenant") == [(None,)]
    centre.sql("RENAME TABLE visits_aside TO appointment, messages_aside TO message")
    centre.cli("tenant", "set", "clinic", "--groups=east", "--remind=3d,24h,1h")
    assert centre.states("a") == ["scheduled"] * 3
