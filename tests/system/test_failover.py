"""An operator's steps with a primary and its replica. The chaos test promotes under load."""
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


def test_the_server_that_is_ahead_leads_and_the_other_is_rebuilt(pair):
    servers, first, second = pair.servers, pair.primary, pair.replica
    assert "is the primary" in pair.lead(second, status=1).stderr
    assert "not the primary" in pair.replication(second, "alone", status=1).stderr
    assert "is a primary" in pair.replication(first, "load", status=1).stderr

    servers.control("kill", first)
    assert "is it running?" in pair.replication(first, "alone", status=1).stderr
    pair.promote()
    pair.await_proxy()
    assert "no replica" in run(pair.centre.command("check"), status=1).stdout
    pair.replication(second, "alone")
    write(pair, "a")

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
