"""Both programs reach a database as they were told to, whichever client library they run on."""
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.basics import slow_case, until
from harness.lone_database import LoneDatabase
from harness.programs import ENVIRONMENT


@pytest.fixture(scope="module")
def database():
    with LoneDatabase() as started:
        yield started


@pytest.fixture(params=["centre", "agent"])
def reach(request, centre, database):
    """Gives how the program logged in, as a set of "plain" and "TLS", and what it printed."""
    if request.param == "agent":
        centre.quick.add_tenant()

    def attempt(host, tls, ca_file=None, env=None):
        url = f"mariadb://visitor:secret@{host}:{database.port}/visited"
        config = centre.folder / "link.ini"
        if request.param == "centre":
            command, prefix = [centre.build / "clinicwire", "status"], ""
            base = centre.config.read_text().replace("database_url", "# database_url")
            base = base.replace("ca_file", "# ca_file")
        else:
            command, prefix = [centre.build / "clinicwire-agent", "check"], "openmrs_"
            base = (f"state_dir = {centre.folder}\nopenmrs_timezone = UTC\n"
                    + centre.agent_config("clinic").read_text())
        settings = {"database_url": url, "database_tls": "yes" if tls else "no", "ca_file": ca_file}
        config.write_text(base + "".join(f"\n{prefix}{key} = {value}"
                                         for key, value in settings.items() if value))
        database.forget_logins()
        done = subprocess.run([*command, "--config", config], env={**ENVIRONMENT, **(env or {})},
                              capture_output=True, text=True, timeout=120)
        # The database is empty, which each program reports once it has logged in.
        assert done.returncode == 1, done.stderr
        return database.logins("visitor"), done.stdout + done.stderr
    return attempt


def test_a_database_without_tls_is_reached_only_if_plain_text_is_allowed(reach, database):
    database.offer(None)
    for host in ("127.0.0.1", "localhost"):
        assert reach(host, tls=False)[0] == {"plain"}
        logins, said = reach(host, tls=True, ca_file=database.ca_file)
        assert not logins and "SSL is required" in said


@pytest.mark.parametrize("host", ["127.0.0.1", slow_case("localhost")])
def test_tls_needs_a_trusted_certificate_with_the_right_name(reach, database, host):
    system_trusts_it = {"SSL_CERT_FILE": str(database.ca_file)}

    def is_refused(**options):
        logins, said = reach(host, tls=True, **options)
        return not logins and "(error 2026)" in said

    database.offer("right")
    assert reach(host, tls=False)[0] == {"plain"}
    assert reach(host, tls=True, ca_file=database.ca_file)[0] == {"TLS"}
    assert reach(host, tls=True, env=system_trusts_it)[0] == {"TLS"}
    assert is_refused()
    assert is_refused(env={"MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1"})

    database.offer("misnamed")
    assert is_refused(ca_file=database.ca_file)
    assert is_refused(env=system_trusts_it)

    database.offer("self-signed")
    assert is_refused(ca_file=database.ca_file)
    assert is_refused()
    assert reach(host, tls=False)[0] == {"plain"}


def test_a_row_that_changed_under_a_snapshot_is_a_conflict_to_retry(centre):
    """The trigger reads a row, waits while the test changes it, and then writes it."""
    centre.quick.add_tenant()
    centre.sql("""CREATE TABLE contested (id INT PRIMARY KEY, writes INT);
        INSERT INTO contested VALUES (1, 0);
        CREATE TABLE tries (seen INT) ENGINE = MyISAM;
        CREATE TRIGGER contest BEFORE UPDATE ON tenant FOR EACH ROW BEGIN
            SET SESSION innodb_snapshot_isolation = ON;
            SELECT writes INTO @seen FROM contested;
            INSERT INTO tries VALUES (@seen);
            DO GET_LOCK('contest', 60);
            UPDATE contested SET writes = writes + 1;
        END""")
    with ThreadPoolExecutor() as pool:
        with centre.servers.sql(centre.name) as rival:
            rival.cursor().execute("DO GET_LOCK('contest', 60)")
            command = pool.submit(centre.cli, "tenant", "set", "clinic", "--name", "Renamed")
            until(lambda: command.done() or centre.sql(
                "SELECT 1 FROM information_schema.processlist WHERE state = 'User lock'"))
            rival.cursor().execute("UPDATE contested SET writes = 10")
        command.result()
    assert centre.sql("SELECT seen FROM tries") == [(0,), (10,)]
    assert centre.sql("SELECT writes FROM contested") == [(11,)]
