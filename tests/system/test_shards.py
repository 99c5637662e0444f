"""One tenant's backlog keeps no other shard waiting."""
import pytest

from harness.basics import ahead, free_port, until, until_equal
from harness.centre import event

FIRST, SECOND = "appointment.inbound", "appointment.inbound.2"


def depths(centre):
    return centre.depth("external", FIRST), centre.depth("external", SECOND)


@pytest.mark.slow
@pytest.mark.parametrize("busy, queue, small", [("clinic", FIRST, "other"),
                                                ("other", SECOND, "clinic")])
def test_unread_events_hold_their_own_shard_alone(centre, hook, busy, queue, small):
    centre.quick.add_tenant()
    centre.quick.add_tenant("other")
    inbound = centre.start("inbound")
    centre.publish(event("held"), event("cancelled"), tenant=busy)
    until(lambda: len(centre.messages()) == 4)
    inbound.stop()
    centre.go_public()
    with centre.connect() as hoarder:
        hoarder.channel().basic_consume(queue, lambda *delivery: None)
        centre.publish(event("cancelled"), tenant=busy, kind="CANCELLED")
        until(lambda: centre.sql("SELECT max(advanced_at) < (UNIX_TIMESTAMP() - 2) * 1e6"
                                 " FROM inbound_progress")[0][0])
        centre.start(port=centre.port)
        assert centre.expect_hold("unread_events", 2)["tenantId"] is None
        centre.publish(event("free"), tenant=small)
        hook.expect(1, "free")
        assert len(hook.requests) == 1
        seen = {tenant: centre.api(centre.token(tenant, f"--tenant={tenant}"), "holds")["rows"]
                for tenant in (busy, small)}
        assert (len(seen[busy]), seen[small]) == (1, [])
    hook.expect(1, "held")
    centre.settle()
    assert len(hook.requests) == 2
    until_equal(centre.holds, {})


def test_each_event_goes_to_one_queue_whoever_else_listens(centre):
    centre.quick.add_tenant()
    centre.quick.add_tenant("other")
    with centre.connect() as connection:
        channel = connection.channel()
        channel.queue_declare("theirs", durable=True)
        channel.queue_bind("theirs", "appointment.exchange", "appointment.#")
    centre.publish(event("a"), tenant="other")
    assert depths(centre) == (0, 1)
    assert f"1 waiting in {SECOND}" in centre.cli("check")
    centre.publish(event("b"), tenant="unknown",
                   url=centre.servers.amqp_url("external", centre.name))
    assert (depths(centre), centre.depth("external", "theirs")) == ((1, 1), 2)


@pytest.mark.slow
def test_a_tenant_that_is_added_again_leaves_its_old_shard(centre):
    for tenant in ("clinic", "other"):
        centre.quick.add_tenant(tenant)
    for tenant in ("clinic", "other"):
        centre.quick.cli("tenant", "remove", tenant, "--yes")
    centre.agent_config("other").unlink()
    centre.add_tenant("other")
    centre.publish(event("a"), tenant="other")
    assert depths(centre) == (1, 0)


@pytest.mark.slow
def test_what_the_first_queue_had_before_init_is_stored_first(centre, hook):
    centre.quick.add_tenant()
    centre.quick.add_tenant("other")
    with centre.connect() as connection:
        channel = connection.channel()
        channel.queue_unbind(SECOND, f"{FIRST}.shards", "appointment.other.*")
        channel.queue_bind(FIRST, "appointment.exchange", "appointment.#")
    centre.publish(*[event(f"old-{number}", ahead(days=9)) for number in range(1500)],
                   tenant="other")
    assert "events of 1 tenants" in centre.cli("check", status=1)
    centre.cli("init")
    centre.publish(event("new"), tenant="other")
    assert depths(centre) == (1500, 1)
    centre.start()
    hook.expect(1, "new")
    assert centre.sql("SELECT uuid FROM appointment ORDER BY heard_at DESC LIMIT 1") == [("new",)]
    assert len(centre.appointments("other")) == 1501


@pytest.mark.slow
def test_an_empty_queue_clears_nothing_while_the_first_has_its_tenants_events(centre, hook):
    centre.quick.add_tenant()
    centre.quick.add_tenant("other")
    inbound = centre.start("inbound")
    visit = event("cancelled")
    centre.publish(event("kept"), visit, tenant="other")
    until(lambda: len(centre.quick.messages()) == 4)
    inbound.stop()
    with centre.connect() as connection:
        channel = connection.channel()
        channel.queue_purge(SECOND)
        channel.queue_unbind(SECOND, f"{FIRST}.shards", "appointment.other.*")
    centre.publish(visit, tenant="other", kind="CANCELLED")
    centre.cli("init")
    until(lambda: centre.sql("SELECT max(advanced_at) < (UNIX_TIMESTAMP() - 2) * 1e6"
                             " FROM inbound_progress")[0][0])
    centre.start("scheduler", "worker")
    centre.expect_hold("unread_events", 2)
    assert (depths(centre)[1], hook.requests) == (0, [])
    centre.start("inbound")
    centre.expect("cancelled", "skipped cancelled", "skipped cancelled")
    hook.expect(1, "kept")


@pytest.mark.slow
def test_nothing_is_read_until_init_has_bound_the_shards(centre, hook):
    centre.quick.add_tenant()
    centre.sql("UPDATE inbound_progress SET sorted_at = NULL")
    centre.publish(event("a"))
    assert "run `clinicwire init`" in centre.refusal("run", "inbound",
                                                     f"--http-listen=127.0.0.1:{free_port()}")
    assert centre.appointments() == {}
    centre.cli("init")
    centre.start()
    hook.expect(1)
