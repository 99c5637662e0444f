"""The demo, and an install, as the README gives them."""
import re

import pytest

from harness.basics import OPTIMISED, ROOT, ahead, shared, until
from harness.programs import http, run

pytestmark = pytest.mark.slow
DEMO = ROOT / "deploy/demo"


def test_the_demo_checks_itself_and_its_pasted_commands_work():
    said = run([DEMO, "--keep"]).stdout
    folder = re.search(r"--stop (\S+)", said)[1]
    try:
        assert "none was lost or sent twice" in said
        address, token = re.search(r"(http://\S+)/#token=(\S+)", said).groups()
        assert "jacmel" in http(f"{address}/api/v1/sites", None,
                                {"Authorization": f"Bearer {token}"})[1]
        pasted = re.search(r"try it:\n(.*)\nTo stop it", said, re.S)[1]
        run(["bash", "-ec", pasted])
        until(lambda: "try-it" in open(f"{folder}/sent.jsonl").read())
        # The folder is in /tmp, which on Debian 13 is memory.
        assert int(run(["du", "--summarize", "--block-size=1M", folder]).stdout.split()[0]) < 250
    finally:
        run([DEMO, "--stop", folder])


def test_the_demo_on_a_real_dump(tmp_path):
    folder = shared("openmrs/o3-3.7.1")
    moved = tmp_path / "moved.sql"
    moved.write_text(f"UPDATE patient_appointment SET start_date_time = '{ahead(days=3):%F %T}';")
    said = run([DEMO, "--openmrs-dump", folder / "schema.sql", folder / "rows.sql", moved]).stdout
    assert "appointments: 23." in said
    assert "skipped (no_phone)" in said


def test_the_readme_names_the_packages_that_the_scripts_build_with():
    named = re.search(r"sudo apt install (build-essential.*?)\ncmake ",
                      (ROOT / "README.md").read_text(), re.S)[1]
    used = run(["bash", "-c", 'source "$0"; echo "${BUILD_PACKAGES[@]}"',
                ROOT / "deploy/lib/packages.sh"]).stdout
    assert set(named.split()) - {"\\"} == set(used.split())


def test_installed_programs_need_nothing_from_the_checkout(blank_centre, tmp_path):
    run(["cmake", "--install", OPTIMISED, "--prefix", tmp_path / "prefix"])
    blank_centre.build = tmp_path / "prefix/bin"
    assert "schema" in blank_centre.cli("init", cwd="/")
    for program in ("clinicwire", "clinicwire-agent"):
        assert str(ROOT).encode() not in (blank_centre.build / program).read_bytes()
