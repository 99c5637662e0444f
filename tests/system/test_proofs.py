"""Short runs of the chaos test and the benchmarks, so that both keep working."""
import re
import shlex
import shutil
import sys

import pytest

from harness.basics import OPTIMISED, ROOT, SANITIZED, tool
from harness.programs import Daemon, json_lines, run

pytestmark = pytest.mark.slow
HARNESS = {"PYTHONPATH": str(ROOT / "tests/system")}


def chaos(*flags, status=0, **env):
    return run([sys.executable, "-m", "chaos", *flags], status, {**HARNESS, **env}).stdout


@pytest.mark.long
def test_the_promises_hold_under_faults():
    assert chaos("--seed=1", "--failover", "--faults=20", "--events=1000", "--build",
                 SANITIZED).count("kept: ") == 18


@pytest.mark.long
def test_a_cluster_of_rabbitmq_4_loses_its_leader_under_load():
    folder = tool("rabbitmq", "rabbitmq-server").parent
    assert "lose_leader" in chaos("--seed=1", "--cluster", "--faults=1", "--events=500",
                                  RABBITMQ_BIN=str(folder))


def build_with(folder, *changes):
    """Gives the optimised programs with changes to the centre. Each change is a file, a text in it,
    and its replacement. Those files are compiled, and linked ahead of the library that has them."""
    commands = [shlex.split(line.removeprefix(": && ").removesuffix(" && :")) for line in run(
        ["ninja", "-C", OPTIMISED, "-t", "commands", "clinicwire"]).stdout.splitlines()]
    sources = {path: (ROOT / path).read_text() for path, _, _ in changes}
    for path, old, new in changes:
        assert sources[path].count(old) == 1, old
        sources[path] = sources[path].replace(old, new)
    objects = []
    for path, code in sources.items():
        [usual] = [words for words in commands if words[-2:] == ["-c", str(ROOT / path)]]
        objects.append(folder / f"{len(objects)}.o")
        run([*usual[:usual.index("-MD")], "-o", objects[-1], "-c", "-x", "c", "-"], input=code)
    link = commands[-1]
    at = link.index("-o")
    run([*link[:at], *objects, "-o", folder / "clinicwire", *link[at + 2:]], cwd=OPTIMISED)
    shutil.copy(OPTIMISED / "clinicwire-agent", folder)
    return folder


@pytest.mark.long
def test_the_checker_notices_an_ack_before_its_commit(tmp_path):
    inbound = "processor/inbound/inbound.c"
    ack = "broker_ack_through(inbound->link.broker, inbound->last_tag, &error)"
    commit = "STORE_TRY(inbound->store, store_hand, inbound)"
    build = build_with(tmp_path, (inbound, ack, "true"),
                       (inbound, commit, f"({ack.replace('&error', 'NULL')}, {commit})"))
    assert "BROKEN: the centre agrees with OpenMRS" in chaos(
        "--seed=1", "--only=kill_inbound_before_its_commit", "--faults=4", "--events=200",
        "--build", build, status=1)


def returning(answer, file, function):
    path = f"processor/rules/hold/{file}"
    head = re.search(rf"^\w+ {function}\([^{{]*{{", (ROOT / path).read_text(), re.M)[0]
    return path, head, f"{head} return {answer};"


@pytest.mark.long
def test_the_checker_notices_useless_holds_and_an_ignored_rebooking(tmp_path):
    build = build_with(tmp_path, returning("doubts->now", "doubts.c", "doubts_horizon"),
                       returning("REASON_NONE", "doubts.c", "doubts_stop_tenant"),
                       returning("false", "doubts.c", "doubts_put_back"),
                       returning("false", "mass_change.c", "mass_change_is_undone"),
                       ("processor/rules/attendance/other_visits.c", "is_rebooked |=",
                        "is_rebooked &="))
    verdict = chaos("--seed=1", "--only=stop_inbound", "--only=clone_site", "--only=edit_in_mass",
                    "--faults=3", "--events=100", "--build", build, status=1)
    assert "BROKEN: nothing is sent against what the broker had confirmed" in verdict
    assert "BROKEN: nobody is followed up whose visit or rebooking" in verdict
    assert "BROKEN: nothing done in a copy of a site reaches a patient" in verdict
    assert "BROKEN: no mass edit that is undone reaches a patient" in verdict
    assert "BROKEN: no hold outlasts its cause" in verdict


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
