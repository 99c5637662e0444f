"""Short runs of the chaos test and the benchmarks, so that both keep working."""
import shutil
import sys

import pytest

from harness.basics import ROOT, SANITIZED, tool
from harness.programs import Daemon, json_lines, run

pytestmark = pytest.mark.slow
HARNESS = {"PYTHONPATH": str(ROOT / "tests/system")}


def chaos(*flags, status=0, **env):
    return run([sys.executable, "-m", "chaos", *flags], status, {**HARNESS, **env}).stdout


def test_the_promises_hold_under_faults():
    assert chaos("--seed=1", "--faults=20", "--events=1000", "--build", SANITIZED).count(
        "kept: ") == 8


def test_a_cluster_of_rabbitmq_4_loses_its_leader_under_load():
    folder = tool("rabbitmq", "rabbitmq-server").parent
    assert "lose_leader" in chaos("--seed=1", "--cluster", "--faults=1", "--events=500",
                                  RABBITMQ_BIN=str(folder))


def test_the_checker_notices_an_ack_before_its_commit(tmp_path):
    source, build = tmp_path / "source", tmp_path / "build"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build*", ".git"))
    inbound = source / "processor/inbound/inbound.c"
    code = inbound.read_text()
    ack = "broker_ack_through(inbound->link.broker, inbound->last_tag, &error)"
    commit = "STORE_TRY(inbound->store, ingest_storable, inbound->batch, mode, &refused)"
    assert code.count(ack) == code.count(commit) == 1
    inbound.write_text(code.replace(ack, "true").replace(
        commit, f"({ack.replace('&error', 'NULL')}, {commit})"))
    run(["cmake", "-S", source, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug"])
    run(["cmake", "--build", build])
    assert "BROKEN: the centre agrees with OpenMRS" in chaos(
        "--seed=1", "--only=kill_inbound_before_its_commit", "--faults=4", "--events=200",
        "--build", build, status=1)


def test_a_kill_does_not_hide_an_earlier_crash(tmp_path):
    crashed, alive = Daemon(["false"], tmp_path / "log"), Daemon(["sleep", "1h"], tmp_path / "log")
    crashed.process.wait()
    crashed.kill()
    alive.kill()
    assert (crashed.ended_on_purpose, alive.ended_on_purpose) == (False, True)


def test_a_benchmark_runs_beside_its_baselines():
    [figures] = json_lines(run([sys.executable, ROOT / "tests/bench/main.py", "inbound", "--json",
                                "--rounds=1", "--size=0.02"], env=HARNESS).stdout)
    assert figures["of_bare_batched"] == pytest.approx(
        figures["inbound_per_s"] / figures["bare_batched_per_s"], abs=0.001)
