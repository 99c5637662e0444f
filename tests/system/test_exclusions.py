"""Exclusions that outlast a rename and a lost state folder, and the command that mends them."""
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness.basics import until
from harness.programs import json_lines
from harness.site import Site
from test_agent_setup import run_setup
from test_openmrs import published

ART = "0a1b2c3d-0000-4000-8000-000000000001"
PRISON = "0a1b2c3d-0000-4000-8000-000000000002"
NOBODY = 65534


@pytest.fixture
def site(centre):
    centre.quick.add_tenant(sealing="off")
    site = Site(centre)
    openmrs = site.openmrs
    openmrs.book("art", appointment_service_id=openmrs.add("appointment_service",
                                                           name="ART Clinic", uuid=ART))
    openmrs.book("prison", location_id=openmrs.add("location", name="Prison", uuid=PRISON))
    openmrs.book("open")
    return site


def append(site, lines):
    with open(site.config, "a") as config:
        config.write(lines)


def rename(site):
    site.openmrs.sql("UPDATE appointment_service SET name = 'Care, Adult' WHERE uuid = %s;"
                     " UPDATE location SET name = 'Annex' WHERE uuid = %s", ART, PRISON)


def test_check_pins_exclusions_and_the_running_agent_does_not_mind(site):
    append(site, "# Ours\nexclude_services = ART Clinic\nExclude-Locations=prison\nearly_days = 2")
    site.config.chmod(0o640)
    before = site.config.read_text()
    assert published(site).keys() == {"open"}
    site.start()
    until(lambda: site.status()["lastRead"])
    site.cli("check")
    pinned = site.config.read_text()
    assert pinned == before.replace("ART Clinic", f"ART Clinic = {ART}").replace(
        "Exclude-Locations=prison", f"exclude_locations = prison = {PRISON}")
    assert site.config.stat().st_mode & 0o777 == 0o640
    assert not site.status()["configChanged"]
    assert "pins:" not in site.cli("check") and site.config.read_text() == pinned
    site.config.write_text(pinned.replace(ART, f"{ART} added-by-hand"))
    assert site.status()["configChanged"]
    site.agent.stop()

    rename(site)
    shutil.rmtree(site.state_dir)
    assert published(site).keys() == {"open"}
    assert {each["result"] for each in site.findings(0) if "exclude" in each["check"]} == {"ok"}


def test_setup_pins_them_and_keeps_the_pins(site):
    flags = ("--openmrs-database-url", site.openmrs.url, "--openmrs-timezone", "Africa/Nairobi")
    run_setup(site, *flags, "--exclude-services", "ART Clinic")
    rename(site)
    assert "All is ready" in run_setup(site)
    assert f"= ART Clinic = {ART}\n" in (site.centre.folder / "etc/agent.ini").read_text()


def test_what_cannot_be_pinned_is_a_warning_with_the_line_to_write(site):
    def warning(**settings):
        before = site.config.read_text()
        [finding] = [each for each in site.findings(0, **settings) if each["check"] == "pins"]
        assert site.config.read_text() == before and finding["result"] == "warning"
        assert f'"ART Clinic = {ART}"' in finding["detail"]
        return finding["detail"]

    assert "a flag or the environment" in warning(exclude_services="ART Clinic")
    append(site, "exclude_services = ART Clinic\n")
    site.config.chmod(0o400)
    assert "is read-only" in warning()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give files away")
def test_root_pins_what_only_the_state_remembers_and_the_agents_user_keeps_the_file(site):
    append(site, "exclude_services = ART Clinic\n")
    with tempfile.TemporaryDirectory() as folder:
        site.settings["state_dir"] = Path(folder)
        published(site)
        rename(site)
        for path in (site.config, folder, *Path(folder).iterdir()):
            os.chown(path, NOBODY, NOBODY)
        assert "now has its uuids" in site.cli("check")
        assert {path.stat().st_uid for path in (site.config, *Path(folder).iterdir())} == {NOBODY}
    assert f"ART Clinic = {ART}" in site.config.read_text()


def test_exclude_mends_what_was_renamed_before_it_was_pinned(site):
    append(site, "exclude_services = ART Clinic, Dentl\n")
    rename(site)
    site.start()
    until(lambda: "NOTHING is sent" in site.cli("status"))
    site.agent.stop()
    assert "clinicwire-agent exclude" in site.cli("check", status=1)
    assert "exclude --mend 'ART Clinic' --to" in site.cli("exclude")

    assert "has no service" in site.cli("exclude", "--mend=ART Clinic", "--to=Annex", status=1)
    site.cli("exclude", "--mend=art clinic", "--to=Care, Adult")
    assert "still keeps" in site.cli("exclude", f"--mend={ART}", "--to=Consultation", status=1)
    assert "--yes" in site.cli("exclude", "--drop=Dentl", status=2)
    site.cli("exclude", "--drop=Dentl", "--yes")
    for _ in range(2):
        site.cli("exclude", "--location=annex")
    assert site.config.read_text().endswith(
        f"exclude_services = {ART}\nexclude_locations = Annex = {PRISON}\n")
    assert [(row["kind"], row["uuid"]) for row in json_lines(site.cli("exclude", "--json"))
            if row["excluded"]] == [("service", ART), ("location", PRISON)]
    assert published(site).keys() == {"open"}

    site.cli("exclude", "--drop=Annex", "--yes")
    assert "exclude_locations" not in site.config.read_text()
    assert published(site).keys() == {"prison"}
