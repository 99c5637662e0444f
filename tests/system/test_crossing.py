"""A booted centre goes from Debian 12 to 13, by the operator guide's own commands."""
import json
import re

import pytest

from harness.basics import until, until_equal
from harness.centre import event
from harness.debian_root import fetch
from harness.machine import HOME, Machine
from harness.packages import packages_for
from harness.programs import json_lines
from test_booted import (APT, BACKUPS, SETUP, add_the_clinic, become_a_site, book,
                         expect_no_warning, expect_refusal, expect_reminders, guide, hand_over,
                         install_openmrs, public_ports)

pytestmark = [pytest.mark.slow, pytest.mark.long]

SAVED = "/var/lib/clinicwire/saved-queues"
UPGRADE = ("DEBIAN_FRONTEND=noninteractive apt-get --yes --option Dpkg::Options::=--force-confold"
           " full-upgrade")
# No agent has these patients' events, so no resync can hide their loss.
ONLY_ON_THE_BROKER = range(20, 40)
OPTED_OUT = "+254700000009"
PUBLISH = """
import base64, json, ssl, sys, urllib.request
password = open("/etc/clinicwire/secrets/broker-password").read().strip()
login = base64.b64encode(f"admin:{password}".encode()).decode()
trust = ssl.create_default_context(cafile="/etc/clinicwire/centre/ca.pem")
for line in sys.stdin:
    message = {"routing_key": "appointment.plugin.CREATED", "payload": line,
               "payload_encoding": "string", "properties": {"delivery_mode": 2}}
    request = urllib.request.Request(
        "https://localhost:15771/api/exchanges/clinicwire/appointment.exchange/publish",
        json.dumps(message).encode(), {"Authorization": f"Basic {login}"})
    assert json.load(urllib.request.urlopen(request, context=trust))["routed"]
"""


def set_up_a_working_centre(centre, packages):
    hand_over(centre, packages)
    centre.type(guide("operator-guide", "With the Debian package")[0], {**APT, r"Go on\? ": "y"})
    add_the_clinic(centre)
    centre.run("""clinicwire tenant add plugin --name Plugin --timezone Africa/Nairobi \\
                      --region KE --provider trial --quiet none --agent-config plugin.ini""")
    install_openmrs(centre)
    become_a_site(centre)
    expect_reminders(centre, 1)


def opt_out_after_a_backup(centre):
    """So that only the journal can bring it back."""
    centre.run(f"""systemctl start clinicwire-backup
                   cp {BACKUPS}/latest.sql.gz earlier.sql.gz
                   clinicwire optout add --tenant hospital-nairobi --phone {OPTED_OUT}""")


def queue_events(centre):
    def confirmed():
        return centre.run("journalctl --unit=clinicwire-agent").count("outbox.confirmed")
    centre.run("systemctl stop clinicwire")
    before = confirmed()
    book(centre, 2)
    until(lambda: confirmed() > before, timeout=150)
    centre.write("publish.py", PUBLISH)
    centre.run("python3 publish.py", input="\n".join(
        json.dumps(event(f"visit-{number}", phoneNumber=f"07000000{number}", patientName="Wanjiru"))
        for number in ONLY_ON_THE_BROKER))


def download_debian_13(centre):
    """From outside, since the machine has no network."""
    centre.run("sed -i s/bookworm/trixie/ /etc/apt/sources.list")
    fetch("Debian 13's packages", "chroot", centre.root, "sh", "-ec",
          "apt-get update; apt-get --yes --download-only full-upgrade;"
          f" apt-get --yes --download-only install {HOME}/build/*.deb")


def upgrade_without_saving(centre):
    packages = centre.run("dpkg-query --show")
    assert "sudo clinicwire broker save" in centre.run(UPGRADE, status=100)
    assert centre.run("dpkg-query --show") == packages


def look_at_the_stranded_broker(centre):
    until(lambda: "cannot read the data that 3.10 left"
          in centre.run("journalctl --boot --unit=clinicwire-broker"))
    centre.run(f"mv {SAVED} .")
    expect_refusal(centre, f"{SETUP} --yes", "were not saved")
    centre.run(f"mv saved-queues {SAVED}")


def opted_out(centre):
    return [row["phone"] for row in json_lines(centre.run("clinicwire optout list --json"))]


def test_a_centre_crosses_from_debian_12_to_13_and_loses_nothing(closing, tmp_path):
    packages = {}
    for suite in ("bookworm", "trixie"):
        (tmp_path / suite).mkdir()
        packages[suite] = packages_for(suite, tmp_path / suite)
    save, install, finish = guide("operator-guide", "From Debian 12 to 13")
    centre = closing(Machine("bookworm", "centre", tmp_path))
    centre.boot()
    set_up_a_working_centre(centre, packages["bookworm"])
    opt_out_after_a_backup(centre)
    queue_events(centre)
    hand_over(centre, packages["trixie"])
    download_debian_13(centre)
    centre.run("mkdir build-debian-13; mv build build-debian-13/release")
    upgrade_without_saving(centre)

    saved = re.search(r"Saved (\d+) messages", centre.type(save))[1]
    centre.run(UPGRADE)
    centre.type(install, APT)
    centre.reboot()
    assert "libicu76" in centre.run("dpkg-query --show --showformat='${Depends}' clinicwire")
    assert centre.sql("SELECT VERSION()").startswith("11.8")
    book(centre, 3)
    look_at_the_stranded_broker(centre)
    assert f" {saved} put back" in centre.type(finish, {r"Go on\? ": "y"})

    # The site was not touched, so the third shows that its old login works.
    expect_reminders(centre, 1, 2, 3, *ONLY_ON_THE_BROKER)
    assert centre.run("rabbitmqctl -n clinicwire@localhost version").startswith("4.")
    assert centre.run("clinicwire holds --json") == ""
    expect_no_warning(centre)
    assert public_ports(centre) == {443, 4369, 5671}
    assert centre.run("ls -d /var/lib/clinicwire-broker* /var/lib/clinicwire/s*").split() == [
        "/var/lib/clinicwire-broker", "/var/lib/clinicwire/sent.jsonl"]
    assert "nothing to change" in centre.run(SETUP)

    centre.run(f"cp earlier.sql.gz {BACKUPS}/latest.sql.gz")
    assert "\n1 changes" in centre.type(guide("backup", "The database was lost")[0])
    until_equal(lambda: opted_out(centre), [OPTED_OUT])
