"""Slow or failing work holds up no other."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.basics import until, until_equal
from harness.centre import event
from harness.programs import http

POOL_SIZE = 8


def test_stuck_pages_hold_up_neither_a_change_of_settings_nor_a_stop(gateway, centre, hook):
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    centre.roles.stop()
    centre.start("web", port=centre.port)
    token = centre.quick.token("desk", "--tenant=clinic")
    centre.api(token, "findings")
    with ThreadPoolExecutor(POOL_SIZE) as browsers, centre.servers.sql(centre.name) as blocker:
        blocker.query("LOCK TABLES finding WRITE")
        pages = [browsers.submit(centre.api, token, "findings") for _ in range(POOL_SIZE)]
        until_equal(lambda: centre.sql(
            "SELECT count(*) FROM information_schema.processlist WHERE db = %s"
            " AND state LIKE '%%metadata lock' AND info LIKE 'SELECT %%opened_at%%FROM finding%%'",
            centre.name), [(POOL_SIZE,)])
        centre.quick.cli("tenant", "set", "clinic", "--name=Renamed")
        assert gateway.reply("STOP")["outcome"] == "opted_out"
        assert not any(page.done() for page in pages)
        blocker.query("UNLOCK TABLES")
    assert [page.result()["rows"] for page in pages] == [[]] * POOL_SIZE


def test_a_failing_chore_stops_no_other_and_shows_until_it_is_mended(centre):
    centre.quick.add_tenant()
    centre.sql("RENAME TABLE phone_replan TO aside")
    centre.sql("UPDATE audit SET at = 1")
    roles = centre.start("scheduler", wait=False)
    until_equal(lambda: centre.quick.rows("audit"), [])
    assert "replanning numbers" in roles.log and http(f"{roles.url}/health/ready")[0] == 503
    centre.sql("RENAME TABLE aside TO phone_replan")
    until(lambda: http(f"{roles.url}/health/ready")[0] == 200)


@pytest.mark.slow
def test_a_failing_review_stops_no_other(centre):
    centre.quick.add_tenant()
    centre.sql("RENAME TABLE shared_phone TO aside")
    roles = centre.start("scheduler", wait=False)
    # The review that notes what is down comes after that of shared phones.
    until_equal(lambda: centre.sql("SELECT servers_down FROM inbound_progress"), [("database",)])
    assert "shared phones" in roles.log and http(f"{roles.url}/health/ready")[0] == 503
    centre.sql("RENAME TABLE aside TO shared_phone")
    until(lambda: http(f"{roles.url}/health/ready")[0] == 200)
