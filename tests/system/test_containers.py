"""What the Compose files ask of their containers, tried in namespaces with no Docker engine."""
import os
import shutil
import subprocess

import pytest
import yaml

from harness.basics import ROOT, tool, until
from harness.programs import run

pytestmark = pytest.mark.slow


@pytest.fixture
def unshare():
    command = ["unshare", "--mount-proc", "--uts", "--net", "--pid", "--kill-child", "true"]
    if subprocess.run(command, capture_output=True).returncode != 0:
        pytest.skip("needs the right to make namespaces")
    return command[:-1]


def service(file, name):
    return yaml.safe_load((ROOT / "deploy/compose" / file).read_text())["services"][name]


def test_a_broker_becomes_healthy_under_its_own_host_name(unshare, tmp_path):
    programs = tool("rabbitmq", "rabbitmq-server").parent
    broker = service("compose.yaml", "external")
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets"))
    run([tmp_path / "deploy/compose/prepare", "reminders.example.org"])
    secrets = tmp_path / "deploy/compose/secrets/external"
    (tmp_path / "rabbitmq.conf").write_text(
        (ROOT / "deploy/rabbitmq/rabbitmq.conf").read_text()
        + (secrets / "private.conf").read_text().replace("/secrets/", f"{secrets}/"))
    # As in a container, its name is not 127.0.0.1.
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost\n127.0.0.2 {broker['hostname']}\n")
    check = " ".join(broker["healthcheck"]["test"][3:])
    script = f"""
        mount --bind hosts /etc/hosts; hostname {broker['hostname']}; ip link set lo up
        rabbitmq-server >broker.log 2>&1 &
        until grep -q 'completed with' broker.log; do kill -0 $!; sleep 1; done
        until {check}; do [ $((tries += 1)) -lt 5 ]; done
    """
    run([*unshare, "bash", "-ec", script], cwd=tmp_path, env={
        "PATH": f"{programs}:{os.environ['PATH']}:/usr/sbin", "HOME": str(tmp_path),
        "RABBITMQ_CONFIG_FILE": str(tmp_path / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(tmp_path / "deploy/rabbitmq/enabled_plugins"),
        "RABBITMQ_MNESIA_BASE": str(tmp_path / "data"), "RABBITMQ_LOG_BASE": str(tmp_path),
        **broker.get("environment", {})})


def test_the_agent_resyncs_with_no_temporary_folder(unshare, site, tmp_path):
    """Only its volumes can be written to, and here the test's folder stands for them."""
    agent = service("openmrs-agent.yaml", "clinicwire-agent")
    volumes = {volume.split(":")[-1] for volume in agent["volumes"]}
    environment = {name: str(tmp_path) if value in volumes else value
                   for name, value in agent.get("environment", {}).items()}
    site.openmrs.book_many(1500)
    script = f"""
        mount --bind {tmp_path} {tmp_path}
        for each in /tmp /var/tmp; do
            mount --rbind $each $each; mount -o remount,bind,ro $each
        done
        cd /var/tmp; exec env -u TMPDIR "$@"
    """
    site.agent = site.centre.launch(
        ["unshare", "--mount", "bash", "-ec", script, "agent", *site.command("run")], "agent",
        environment)
    site.expect_agreement()
    site.centre.sql("DELETE FROM message; DELETE FROM appointment; DELETE FROM tally")
    site.centre.cli("tenant", "resync", "clinic")
    until(lambda: "I/O" in site.agent.log
          or site.centre.sql("SELECT count(*) FROM appointment") == [(1500,)])
    assert "I/O" not in site.agent.log
