"""`setup` and `check`, as a new site meets them."""
import re
import socket
import ssl
import threading

import pytest

from harness.basics import SANITIZED, shared
from harness.programs import run
from harness.site import Site


@pytest.fixture
def o3(centre):
    centre.add_tenant()
    folder = shared("openmrs/o3-3.7.1")
    site = Site(centre, files=[folder / "schema.sql", folder / "rows.sql"], zone="UTC")
    site.openmrs.book("a")
    return site


def run_setup(site, *flags, host="127.0.0.1", **options):
    folder = site.centre.folder
    servers = site.centre.servers
    (folder / "openmrs-runtime.properties").write_text(
        f"connection.url=jdbc\\:mysql\\://{host}\\:{servers.port('mariadb')}/{site.openmrs.name}"
        f"?autoReconnect\\=true\r\nconnection.username=admin\r\n"
        f"connection.password={servers.password}\r\n")
    done = run([SANITIZED / "clinicwire-agent", "setup", site.config, "--config",
                folder / "etc/agent.ini", "--state-dir", site.state_dir, "--yes", *flags],
               cwd=folder, **options)
    return done.stdout + done.stderr


def failures(site, **settings):
    return {finding["check"]: finding["detail"] for finding in site.findings(1, **settings)
            if finding["result"] == "failed"}


def test_setup_leads_to_a_running_agent(o3, hook):
    centre = o3.centre
    said = run_setup(o3, "--admin-user", "admin", "--admin-password-file", "-",
                     input=centre.servers.password)
    assert "stores times in UTC" in said
    assert "the account can only read" in said
    installed = centre.folder / "etc/agent.ini"
    assert installed.stat().st_mode & 0o777 == 0o600
    assert centre.servers.password not in installed.read_text()
    centre.start()
    centre.launch([SANITIZED / "clinicwire-agent", "run", "--config", installed], "agent")
    hook.expect(1, "a")


def test_setup_prints_the_sql_without_an_administrators_password(o3):
    said = run_setup(o3, status=1)
    o3.openmrs.sql("".join(re.findall(r"^  ((?:CREATE USER|GRANT) .*;)$", said, re.M)))
    assert "All is ready" in run_setup(o3)


def test_setup_does_not_allow_plain_text_to_another_host_unasked(o3):
    # Linux takes 0.0.0.0 for this machine, and the agent does not.
    assert "--allow-plaintext" in run_setup(o3, host="0.0.0.0", status=2)
    assert not (o3.centre.folder / "etc/agent.ini").exists()


def test_check_names_each_mistake_with_its_fix(o3):
    assert re.search(r"1 of \d+ upcoming have a phone", o3.cli("check"))
    assert "openmrs_timezone" in failures(o3, openmrs_timezone="Africa/Nairobi")["time zone"]
    assert "GRANT SELECT" in failures(
        o3, openmrs_database_url=o3.openmrs.url.replace("reader-secret", "wrong"))["database"]
    assert "phone_attribute" in failures(o3, phone_attribute="Mobile")["database"]
    assert "state_dir" in failures(o3, state_dir=o3.config / "below-a-file")["state folder"]
    assert "Dentl" in failures(o3, exclude_services="Dentl")["exclude_services"]
    assert "tenant" in failures(o3, tenant="another")["routing key"]
    url = o3.centre.agent_setting("clinic", "broker_url")
    assert "tenant config" in failures(o3, broker_url=url.replace("clinic:", "clinic:x"))["broker"]
    o3.openmrs.sql("REPLACE INTO global_property (property, property_value, uuid)"
                   " VALUES ('sms.enableAppointmentReminderSMSAlert', 'true', UUID())")
    assert "hear twice" in failures(o3)["OpenMRS's own SMS"]


def issue_certificate(folder, ca_folder, name, days):
    run(["openssl", "req", "-new", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}",
         "-addext", f"subjectAltName=DNS:{name}", "-keyout", "peer.key", "-out", "peer.csr"],
        cwd=folder)
    signer = (["-CA", ca_folder / "ca.pem", "-CAkey", ca_folder / "ca.key"] if ca_folder
              else ["-signkey", "peer.key"])
    run(["openssl", "x509", "-req", "-in", "peer.csr", "-copy_extensions", "copy", "-days", days,
         *signer, "-out", "peer.pem"], cwd=folder)


@pytest.mark.slow
@pytest.mark.parametrize("name, days, trusted, newest, words", [
    ("localhost", -1, True, ssl.TLSVersion.TLSv1_3, "expired"),
    ("elsewhere.example", 9, True, ssl.TLSVersion.TLSv1_3, "name"),
    ("localhost", 9, False, ssl.TLSVersion.TLSv1_3, "CA"),
    ("localhost", 9, True, ssl.TLSVersion.TLSv1_2, "TLS 1.3")])
def test_the_agent_says_nothing_to_a_doubtful_broker(centre, name, days, trusted, newest, words):
    centre.add_tenant()
    issue_certificate(centre.folder, centre.servers.folder if trusted else None, name, days)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(centre.folder / "peer.pem", centre.folder / "peer.key")
    context.maximum_version = newest
    heard = []

    def serve(listener):
        try:
            heard.append(context.wrap_socket(listener.accept()[0], server_side=True).recv(100))
        except OSError:
            heard.append(b"")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        peer = threading.Thread(target=serve, args=(listener,))
        peer.start()
        url = f"amqps://clinic:secret@localhost:{listener.getsockname()[1]}"
        assert words in failures(Site(centre, files=None), broker_url=url)["broker"]
        peer.join()
    assert heard == [b""]


def test_the_broker_refuses_tls_1_2(servers):
    context = ssl.create_default_context(cafile=servers.ca_file)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with socket.create_connection(("127.0.0.1", servers.port("external"))) as connection:
        with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
            context.wrap_socket(connection, server_hostname="localhost")
