"""The Debian packages, the portable agent and the Compose files."""
import json
import os
import re
import shutil

import pytest

from harness.basics import OPTIMISED, ROOT, tool
from harness.programs import run
from harness.release import make_packages
from harness.site import Site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    return make_packages(OPTIMISED, tmp_path_factory.mktemp("packages"))


def test_the_packages_are_clean_and_run_the_main_job(packages, centre, hook, tmp_path):
    root = tmp_path / "root"
    for package in packages.values():
        run(["dpkg-deb", "--extract", package, root])
    # The maintainer's address is a placeholder until someone who publishes them sets it.
    run(["lintian", "--allow-root", "--fail-on", "error", "--suppress-tags", "bogus-mail-host",
         *packages.values()])
    assert not re.search("icu|phonenumber",
                         run(["dpkg-deb", "-f", packages["clinicwire-agent"], "Depends"]).stdout)
    (units,) = root.glob("**/lib/systemd/system")
    for unit in units.glob("*.service"):
        unit.write_text(re.sub("=(/usr/(bin|share))", rf"={root}\1", unit.read_text()))
        run(["systemd-analyze", "security", "--offline=yes", "--threshold=20", unit])
    for unit in units.iterdir():
        assert run(["systemd-analyze", "verify", "--man=no", unit]).stderr == ""

    def completions(*words):
        return run(["bash", "-c", f"""source {root}/usr/share/bash-completion/completions/clinicwire
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _clinicwire "$1" "${{@: -1}}"; echo "${{COMPREPLY[@]}}" """, "-",
                    root / "usr/bin/clinicwire", *words]).stdout.split()
    assert completions("ten") == ["tenant"]
    assert completions("tenant", "ad") == ["add"]
    assert completions("tenant", "add", "--agent") == ["--agent-config"]

    centre.build = root / "usr/bin"
    centre.add_tenant()
    centre.start()
    site = Site(centre)
    site.build = centre.build
    site.openmrs.book("a")
    site.start()
    hook.expect(1, "a")


@pytest.mark.parametrize("name", ["clinicwire", "clinicwire-agent"])
def test_every_key_in_an_example_config_is_real(name):
    example = (ROOT / f"deploy/examples/{name}.ini").read_text()
    flags = run([OPTIMISED / name, "run", "--help-settings"]).stdout
    keys = re.findall(r"^#?(\w+) = ", example, re.M)
    assert keys and all(f"--{key.replace('_', '-')}=" in flags for key in keys)


def test_the_portable_agent_needs_only_a_shell(running, hook, mysql, tmp_path):
    root = tmp_path / "root"
    for folder in ("bin", "opt", "proc", "dev", "etc"):
        (root / folder).mkdir(parents=True)
    shutil.copy("/bin/busybox", root / "bin")
    for applet in ("sh", "readlink"):
        (root / "bin" / applet).symlink_to("busybox")
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    tarball = run([ROOT / "deploy/tarball", OPTIMISED, tmp_path]).stdout.strip()
    run(["tar", "-C", root / "opt", "-xzf", tarball])

    site = Site(running, server=mysql)
    site.openmrs.book("a")
    shutil.copy(site.config, root / "agent.ini")
    site.config = "/agent.ini"
    as_root = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    inside = site.command("run", state_dir="/state")[1:]
    program = "/opt/clinicwire-agent/bin/clinicwire-agent"
    running.launch([*as_root, "/usr/sbin/chroot", root, program, *inside], "portable")
    hook.expect(1, "a")
    site.expect_agreement()


def compose(*files, **env):
    words = [word for path in files for word in ("-f", path)]
    return json.loads(run([tool("docker", "docker-compose"), *words, "config", "--format", "json"],
                          env=env).stdout)["services"]


def test_compose_publishes_two_ports_and_has_no_default_password(tmp_path):
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets"))
    folder = tmp_path / "deploy/compose"
    run([folder / "prepare", "reminders.example.org"])
    config = (folder / "secrets/centre/clinicwire.ini").read_text()
    assert len(set(re.findall(r":(\w{48})@", config))) == 3
    run([folder / "prepare", "reminders.example.org"])
    assert (folder / "secrets/external/password").read_text().strip() in config
    run(["openssl", "verify", "-CAfile", folder / "secrets/centre/ca.pem", "-verify_hostname",
         "reminders.example.org", folder / "secrets/external/server.pem"])

    services = compose(folder / "compose.yaml")
    assert {name: [port["published"] for port in service["ports"]]
            for name, service in services.items() if "ports" in service} == {
                "external": ["5671"], "web": ["443"]}
    for role in ("inbound", "scheduler", "worker", "web", "clinical"):
        assert services[role]["command"][:2] == ["run", role]
        assert "init" in services[role]["depends_on"]
    for service in services.values():
        assert all(os.path.exists(volume["source"]) for volume in service["volumes"]
                   if volume["type"] == "bind")

    (tmp_path / "openmrs.yaml").write_text("services: {db: {image: mariadb}}")
    beside = compose(tmp_path / "openmrs.yaml", folder / "openmrs-agent.yaml",
                     CLINICWIRE_SOURCE=str(ROOT))
    assert beside["clinicwire-agent"]["build"]["target"] == "agent"
