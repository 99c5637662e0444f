"""The guides' own commands, typed on booted Debian systems. Booting is dear, so each test is a
machine's whole story."""
import re
import subprocess

import pytest

from harness.basics import ROOT, until, until_equal
from harness.machine import Machine
from harness.packages import packages_for
from harness.programs import json_lines
from harness.release import release_packages

pytestmark = [pytest.mark.slow, pytest.mark.long]

NAME = "reminders.example.org"
SETUP = f"clinicwire-setup {NAME}"
APT = {r"\[Y/n\]": "y"}
BACKUPS = "/var/backups/clinicwire"
SENT = "/var/lib/clinicwire/sent.jsonl"


def guide(page, heading):
    """The blocks of commands in one section."""
    text = (ROOT / "docs" / f"{page}.md").read_text()
    section = re.split(r"\n#+ ", text.split(f"# {heading}\n")[1])[0]
    return re.findall(r"```sh\n(.*?)```", section, re.S)


@pytest.fixture
def boot(tmp_path, closing):
    def booted(suite, name):
        machine = closing(Machine(suite, name, tmp_path))
        machine.boot()
        return machine
    return booted


def hand_over(machine, packages):
    machine.run("rm -f *.deb build/*.deb")
    machine.receive(packages["clinicwire"], "build")
    machine.receive(packages["clinicwire-agent"])


def install_openmrs(site):
    site.sql("""CREATE DATABASE openmrs; CREATE USER openmrs@localhost IDENTIFIED BY 'its-own';
                GRANT ALL ON openmrs.* TO openmrs@localhost""")
    site.sql((ROOT / "deploy/demo-openmrs.sql").read_text(), "openmrs")
    site.write("/var/lib/OpenMRS/openmrs-runtime.properties",
               "connection.url=jdbc:mysql://localhost:3306/openmrs\n"
               "connection.username=openmrs\nconnection.password=its-own\n")


def book(site, number, name="Amina"):
    site.sql(f"""
        SET NAMES utf8mb4;
        INSERT INTO person (person_id, uuid) VALUES ({number}, UUID());
        INSERT INTO person_name (person_id, given_name) VALUES ({number}, '{name}');
        INSERT INTO patient (patient_id) VALUES ({number});
        INSERT INTO person_attribute (person_id, person_attribute_type_id, value)
            VALUES ({number}, 1, '07000000{number:02}');
        INSERT INTO patient_appointment (patient_id, start_date_time, uuid)
            VALUES ({number}, UTC_TIMESTAMP() + INTERVAL 8 HOUR, UUID())""", "openmrs")


def expect_reminders(centre, *numbers):
    """Each of those patients has had one, and nobody has had another."""
    sent = centre.path(SENT)

    def reminded():
        return sorted(re.findall(r"\+2547000000(\d\d)", sent.read_text() if sent.exists() else ""))
    until_equal(reminded, [f"{number:02}" for number in numbers], timeout=150)


def book_a_non_latin_name_after_a_restart(machine, number):
    name = "ሰላም Wanjirũ"
    machine.write("texts.ini", "[en]\nreminder = {site}: [{name}, ]see you on {date}.\n")
    machine.run("""clinicwire tenant set hospital-nairobi --templates-file texts.ini
                   systemctl restart clinicwire-agent""")
    book(machine, number, name)
    until(lambda: name in str(json_lines(machine.path(SENT).read_text())), timeout=150)
    assert machine.run("systemctl show --property=NRestarts clinicwire-agent") == "NRestarts=0\n"


def add_the_clinic(centre):
    centre.type(guide("operator-guide", "With the Debian package")[1])
    centre.run("clinicwire tenant set hospital-nairobi --quiet none")


def set_up_the_agent(site, tenant="hospital-nairobi"):
    def run_the_sql(screen):
        site.sql(re.search(r"CREATE USER.*GRANT SELECT[^;]*", screen, re.S)[0])
        return ""
    commands = guide("site-guide", "On a plain server")[2]
    site.type(commands.replace("hospital-nairobi", tenant), {
        r"(screen show|time zone does).*: $": "Africa/Nairobi",
        r"paid by the megabyte.*: $": "",
        r"Enter to see the SQL\): ": "", r"when that is done.*: ": run_the_sql})


def become_a_site(machine):
    machine.run(f"echo 127.0.0.1 {NAME} >>/etc/hosts")
    book(machine, 1)
    machine.type(guide("site-guide", "On a plain server")[0], APT)
    set_up_the_agent(machine)


def state_of(machine):
    """What a run that changes nothing leaves alone."""
    return machine.run("""
        find /etc /var/backups /var/lib/dpkg/status -printf '%p %T@ %m %g\\n' | sort
        systemctl show --property=Id,MainPID clinicwire clinicwire-broker mariadb rabbitmq-server
    """)


def expect_refusal(machine, command, words):
    before = state_of(machine)
    said = machine.run(command, status=1)
    assert words in said and "Nothing was changed" in said
    assert state_of(machine) == before


def expect_no_warning(centre):
    findings = centre.run("clinicwire check").splitlines()
    assert any("durability" in line for line in findings)
    assert [line for line in findings if re.match("warn|fail", line, re.I)] == []


def public_ports(machine):
    addresses = [line.split()[3] for line in machine.run("ss -Hltn").splitlines()]
    return {int(address.rpartition(":")[2]) for address in addresses
            if not address.startswith(("127.", "[::1]"))}


def look_before_setting_up(centre):
    before = state_of(centre)
    assert "Install the package mariadb-server" in centre.run(f"{SETUP} --dry-run")
    assert state_of(centre) == before
    expect_refusal(centre, SETUP, "--yes")
    assert "HOST_NAME" in centre.run(f"clinicwire-setup https://{NAME}", status=2)


def expect_privacy(centre, screen):
    assert public_ports(centre) == {443, 4369, 5671}
    assert "guest" not in centre.run("rabbitmqctl -n clinicwire@localhost list_users")
    journal = centre.run("journalctl --no-pager")
    for name in ("database", "broker"):
        password = centre.path(f"/etc/clinicwire/secrets/{name}-password").read_text().strip()
        assert password not in screen + journal
        assert centre.attempt(f"runuser -u person -- grep -rls {password} /etc").stdout == ""


def served_certificate(centre, port):
    return centre.run(f"""
        openssl s_client -connect 127.0.0.1:{port} -CAfile /etc/clinicwire/centre/ca.pem \\
            -verify_hostname {NAME} -verify_return_error 2>/dev/null | openssl x509""")


def renew_certificates(centre):
    centre.run("echo 'max_attempts = 4' >>/etc/clinicwire/clinicwire.ini")
    before = state_of(centre)
    assert "nothing to change" in centre.run(SETUP)
    assert state_of(centre) == before
    expect_refusal(centre, "clinicwire-setup other.example.org --yes", "agent_broker_address")

    files = {5671: "/etc/clinicwire/broker/server.pem", 443: "/etc/clinicwire/centre/web.pem"}
    for file in files.values():
        centre.run(f"""cd /etc/clinicwire/secrets
                       openssl req -x509 -key {file.replace(".pem", ".key")} -subj /CN=old \\
                           -addext subjectAltName=DNS:{NAME} -CA ca.pem -CAkey ca.key -days 30 \\
                           -out /tmp/old.pem
                       cat /tmp/old.pem >{file}""")
    centre.run(f"{SETUP} --yes")
    until(lambda: 443 in public_ports(centre))
    for port, file in files.items():
        centre.run(f"openssl x509 -in {file} -noout -checkend {800 * 86400}")
        assert served_certificate(centre, port) == centre.path(file).read_text()
    assert "max_attempts = 4" in centre.path("/etc/clinicwire/clinicwire.ini").read_text()


def back_up(centre):
    assert "02:30" in centre.run("systemctl list-timers clinicwire-backup.timer")
    old, recent = (f"{BACKUPS}/clinicwire-2020010{day}T023000Z.sql.gz" for day in (1, 2))
    centre.run(f"touch -d '15 days ago' {old}; touch -d '13 days ago' {recent}")
    before = centre.run(f"ls -lA {BACKUPS}")
    centre.sql("CREATE TABLE gone (id INT); CREATE VIEW broken AS SELECT id FROM gone;"
               "DROP TABLE gone", "clinicwire")
    centre.run("systemctl start clinicwire-backup", status=1)
    assert centre.run(f"ls -lA {BACKUPS}") == before
    centre.sql("DROP VIEW broken", "clinicwire")

    centre.type(guide("backup", "The nightly backup")[0])
    assert centre.path(recent).exists() and not centre.path(old).exists()


def add_a_debian_11_site(centre, site, tarball):
    site.connect(centre, NAME)
    site.run("apt-get install -y mariadb-server")
    install_openmrs(site)
    book(site, 11)
    centre.run("""clinicwire tenant add old-clinic --name Old --timezone Africa/Nairobi \\
                      --region KE --provider trial --quiet none --agent-config old-clinic.ini""")
    site.receive(centre.path("old-clinic.ini"))
    site.receive(tarball)
    site.type(guide("site-guide", "On a plain server")[1])
    set_up_the_agent(site, "old-clinic")
    assert site.run("systemctl show -p ProtectSystem -p Documentation clinicwire-agent") == (
        "ProtectSystem=strict\nDocumentation=\n")
    # That visit's reminder was due before the restore, so for all the centre knows it has gone.
    until(lambda: "restored" in centre.run("clinicwire messages --tenant old-clinic --json"), 150)
    book(site, 12)


def test_a_new_machine_reminds_through_a_reboot_a_renewal_and_a_restore(boot, tmp_path):
    packages = packages_for("trixie", tmp_path)
    centre = boot("trixie", "centre")
    hand_over(centre, packages)
    install, set_up = guide("operator-guide", "With the Debian package")[0].splitlines()
    centre.type(install, APT)
    look_before_setting_up(centre)
    screen = centre.type(set_up, {r"Go on\? ": "y"})
    add_the_clinic(centre)
    expect_no_warning(centre)
    install_openmrs(centre)
    become_a_site(centre)
    expect_reminders(centre, 1)

    centre.reboot()
    book(centre, 2)
    expect_reminders(centre, 1, 2)
    assert centre.run("systemctl --failed --no-legend") == ""
    expect_privacy(centre, screen)
    back_up(centre)

    # The backup does not know of this reminder, which must not go again.
    book_a_non_latin_name_after_a_restart(centre, 3)
    expect_reminders(centre, 1, 2, 3)
    renew_certificates(centre)
    centre.type(guide("backup", "The database was lost")[0])
    add_a_debian_11_site(centre, boot("bullseye", "site"), packages["tarball"])
    book(centre, 4)
    until_equal(lambda: len(json_lines(centre.run(
        "clinicwire appointments --tenant hospital-nairobi --json"))), 4, timeout=150)
    expect_reminders(centre, 1, 2, 3, 4, 12)

    centre.run("apt-get remove -y clinicwire")
    assert public_ports(centre) == {4369}
    assert centre.path(f"{BACKUPS}/latest.sql.gz").exists()


def install_own_servers(machine):
    """In use by others already, with a TLS port of their own."""
    machine.write("/etc/rabbitmq/enabled_plugins", "[rabbitmq_management].\n")
    machine.write("/etc/rabbitmq/rabbitmq.conf", "listeners.ssl.default = 5671\n"
                  "ssl_options.certfile = /etc/rabbitmq/own.pem\n"
                  "ssl_options.keyfile = /etc/rabbitmq/own.key\n")
    machine.run("""
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=own \\
            -keyout /etc/rabbitmq/own.key -out /etc/rabbitmq/own.pem
        chmod a+r /etc/rabbitmq/own.key
        apt-get install -y mariadb-server rabbitmq-server
        rabbitmqctl add_user clinicwire secret
        rabbitmqctl set_user_tags clinicwire administrator""")
    machine.sql("""CREATE USER clinicwire@localhost IDENTIFIED BY 'secret';
                   GRANT ALL ON clinicwire.* TO clinicwire@localhost""")
    install_openmrs(machine)


def install_with_own_servers(machine):
    machine.write("editor", """#!/bin/bash
cat >>"${@: -1}" <<INI
database_url = mariadb://clinicwire:secret@localhost/clinicwire
external_broker_url = amqp://clinicwire:secret@localhost/clinicwire
external_admin_url = http://clinicwire:secret@localhost:15672
INI
""")
    machine.path("editor").chmod(0o755)
    machine.type("export EDITOR=$PWD/editor\n"
                 + guide("operator-guide", "With your own servers")[0], APT)


def upgrade(machine, packages):
    hand_over(machine, packages)
    old_agent = machine.run("systemctl show --property=MainPID clinicwire-agent")
    machine.type(guide("operator-guide", "The centre")[0], APT)
    book(machine, 2)
    expect_reminders(machine, 1, 2)
    machine.type(guide("site-guide", "On a plain server")[0], APT)
    assert machine.run("systemctl show --property=MainPID clinicwire-agent") != old_agent
    book(machine, 3)
    expect_reminders(machine, 1, 2, 3)
    (site,) = json_lines(machine.run("clinicwire status --tenant hospital-nairobi --json"))
    assert site["version"] == packages["clinicwire-agent"].name.split("_")[1]


def start_a_single_role(machine):
    machine.run("""echo CLINICWIRE_HTTP_LISTEN=127.0.0.1:8081 >/etc/clinicwire/worker.env
                   systemctl start clinicwire@worker""")
    until(lambda: " 200 " in machine.attempt("""exec 3<>/dev/tcp/127.0.0.1/8081
        printf 'GET /health/ready HTTP/1.0\\r\\n\\r\\n' >&3; head -n 1 <&3""").stdout)


def others_state(machine):
    return machine.run("""
        systemctl show --property=MainPID mariadb rabbitmq-server
        find /etc/rabbitmq /etc/mysql -printf '%p %T@\\n' | sort
        rabbitmqctl list_users; rabbitmqctl list_vhosts
        mariadb-dump --skip-comments openmrs""")


def kill_in_step(machine, command, words):
    with subprocess.Popen(machine.enter("setsid", "bash", "-c", f"echo $$; exec {command}"),
                          stdout=subprocess.PIPE, text=True) as setup:
        group = setup.stdout.readline().strip()
        assert any(line.startswith("[") and words in line for line in setup.stdout)
        machine.run(f"kill -KILL -- -{group}")


def set_up_beside_own_servers(machine):
    command = f"{SETUP} --yes --broker-port 5673 --web-port=8443"
    expect_refusal(machine, command, "has been edited")
    machine.run("""systemctl stop clinicwire clinicwire@worker clinicwire-agent
                   mv /etc/clinicwire/clinicwire.ini /var/lib/clinicwire/master.key .""")
    expect_refusal(machine, f"{SETUP} --yes", "port 5671 is taken")
    expect_refusal(machine, f"{SETUP} --yes --broker-port 5673 --web-port 15672", "--web-port")
    machine.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 2")
    expect_refusal(machine, command, "can lose commits")
    machine.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
    expect_refusal(machine, command, "named clinicwire")
    machine.sql("DROP DATABASE clinicwire; DROP USER clinicwire@localhost")

    before = others_state(machine)
    ports = public_ports(machine)
    for step in ("private CA", "Issue", "Start clinicwire-broker", "clinicwire init", "Back up"):
        kill_in_step(machine, command, step)
    machine.run(command)
    machine.run("clinicwire provider add trial --type file --set path=/var/lib/clinicwire/trial")
    expect_no_warning(machine)
    assert public_ports(machine) == ports | {5673, 8443}
    assert others_state(machine) == before


@pytest.mark.debian(12)
def test_release_1_upgrades_and_setup_leaves_its_servers_alone(boot, tmp_path):
    machine = boot("bookworm", "centre")
    hand_over(machine, release_packages(1, tmp_path / "release-1"))
    machine.run("apt-get install -y openssl")
    install_own_servers(machine)
    install_with_own_servers(machine)
    add_the_clinic(machine)
    become_a_site(machine)
    expect_reminders(machine, 1)
    upgrade(machine, packages_for("bookworm", tmp_path))
    book_a_non_latin_name_after_a_restart(machine, 4)
    expect_reminders(machine, 1, 2, 3, 4)
    start_a_single_role(machine)
    set_up_beside_own_servers(machine)


def test_what_the_demo_and_the_tests_install_does_not_listen_after_a_reboot(boot):
    machine = boot("trixie", "laptop")
    machine.run("apt-get install -y cron")
    for script in ("say.sh", "packages.sh"):
        machine.receive(ROOT / "deploy/lib" / script)
    own = "systemctl show --property=MainPID,UnitFileState,ActiveState cron"
    before = machine.run(own)
    machine.type("""source say.sh; source packages.sh
                    ensure_packages cron rabbitmq-server haproxy kannel prometheus""")
    assert machine.run(own) == before
    assert machine.run("ss -Hltun") == ""

    machine.reboot()
    started = machine.run("systemctl list-units --type=service,socket --no-legend")
    assert "cron.service" in started
    assert re.findall("rabbitmq|epmd|haproxy|kannel|prometheus", started) == []
    assert machine.run("ss -Hltun") == ""

    machine.run("systemctl enable --now rabbitmq-server")
    assert 5672 in public_ports(machine)
