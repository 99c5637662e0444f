"""No role uses a database whose upgrade has not ended."""
from harness.basics import until
from harness.centre import event


def test_a_connection_that_was_made_before_a_conversion_began_stops_too(centre):
    centre.quick.add_tenant()
    inbound = centre.start("inbound")
    # As when an older backup is restored and migrated while the role is idle.
    centre.sql("INSERT INTO conversion (name) VALUES ('notes')")
    centre.publish(event("a"))
    until(lambda: inbound.process.poll() is not None)
    centre.daemons.remove(inbound)
    assert inbound.process.returncode != 0 and "upgrade has not ended" in inbound.log
    assert centre.sql("SELECT count(*) FROM appointment") == [(0,)]
    centre.quick.cli("init")
    centre.start("inbound")
    until(lambda: "a" in centre.quick.appointments())
