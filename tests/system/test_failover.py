"""An operator's steps with a primary and its replica. The chaos test promotes under load."""
import os
import select
import shutil
import socket

import pytest

from harness.basics import until
from harness.centre import Centre
from harness.programs import run
from harness.replication import Pair
from harness.servers import memory_folder, private_servers

pytestmark = pytest.mark.slow


@pytest.fixture
def pair(tmp_path):
    with private_servers(memory_folder()) as servers:
        centre = Centre(servers, tmp_path).quick
        pair = Pair(servers, centre.name)
        pair.adopt(centre)
        pair.centre = centre
        centre.cli("init")
        yield pair


def write(pair, name):
    pair.centre.add_provider(name, "file", path=pair.centre.folder / name)


def expect_on_both(pair, *names):
    assert pair.differing_tables() == []
    assert pair.sql(pair.replica, f"SELECT name FROM {pair.database}.provider ORDER BY name") == [
        (name,) for name in names]


def client_that_sees_words(folder, word):
    """A PATH whose mariadb client reads read_only as MariaDB 12 gives it: OFF, or another word."""
    folder.mkdir()
    client = folder / "mariadb"
    client.write_text(f"""#!/bin/bash
        word="IF(@@read_only, '{word}', 'OFF')"
        sed "s/@@read_only/$word/g" | {shutil.which("mariadb")} "${{@//@@read_only/$word}}"
        """)
    client.chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def expect_roles_to_be_told_apart(pair):
    assert "is the primary" in pair.lead(pair.replica, status=1).stderr
    assert "not the primary" in pair.replication(pair.replica, "alone", status=1).stderr
    assert "is a primary" in pair.replication(pair.primary, "load", status=1).stderr
    pair.lead(pair.primary)
    pair.follow()


def kill_the_primary_amid_callers(pair):
    """Some call before the proxy has marked it down, and none may be left waiting."""
    log = pair.servers.folder / "haproxy.log"
    outages = log.read_text().count("has no server available")
    callers = []

    def is_marked_down():
        callers.append(socket.create_connection(("127.0.0.1", pair.servers.port("haproxy"))))
        return log.read_text().count("has no server available") > outages
    pair.servers.control("kill", pair.primary)
    until(is_marked_down)
    until(lambda: len(select.select(callers, [], [], 0)[0]) == len(callers), timeout=10)
    for caller in callers:
        caller.close()


def test_the_server_that_is_ahead_leads_and_the_other_is_rebuilt(pair):
    servers, first, second = pair.servers, pair.primary, pair.replica
    for word in ("ON", "NO_LOCK", "NO_LOCK_NO_ADMIN"):
        pair.env = client_that_sees_words(pair.centre.folder / word, word)
        expect_roles_to_be_told_apart(pair)
    pair.env = {}
    expect_roles_to_be_told_apart(pair)

    kill_the_primary_amid_callers(pair)
    assert "is it running?" in pair.replication(first, "alone", status=1).stderr
    pair.promote()
    pair.await_proxy()
    assert "no replica" in run(pair.centre.command("check"), status=1).stdout
    pair.replication(second, "alone")
    write(pair, "a")

    # A crash drops the commits of the last second or so, which only a replica would have kept.
    pair.sql(second, "FLUSH LOCAL ENGINE LOGS")
    servers.control("kill", second)
    servers.control("start", first)
    assert "cannot ask" in pair.lead(first, status=1).stderr
    servers.control("start", second)
    assert "later commits" in pair.lead(first, status=1).stderr
    pair.lead(second)
    pair.follow()
    pair.await_proxy()
    write(pair, "b")
    expect_on_both(pair, "a", "b")

    pair.sql(first, f"SET sql_log_bin = 0; DROP TABLE {pair.database}.provider")
    write(pair, "c")
    until(lambda: pair.sql(first, "SHOW STATUS LIKE 'Slave_running'") == [("Slave_running", "OFF")])
    with pytest.raises(AssertionError, match="stopped short"):
        pair.follow()
    pair.replication(first, "load", input=pair.replication(second, "dump", pair.database).stdout)
    pair.follow()
    write(pair, "d")
    expect_on_both(pair, "a", "b", "c", "d")
    assert "each commit is flushed" in pair.centre.cli("check")
