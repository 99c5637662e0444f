"""Nothing is lost and nothing is sent twice, whatever is killed."""
import math
import random
import re
import shutil
import threading
import time
from collections import Counter

import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import event
from harness.programs import http
from harness.site import Site

COUNT = 1500
ENDINGS = "notification.queue.endings"


def check_each_went_once(centre, hook, count):
    """Only a call that was in flight at the fault may be unknown."""
    until_equal(lambda: len(centre.appointments()), count, timeout=120)
    centre.settle()
    due = [row for row in centre.messages() if row["state"] != "scheduled"]
    states = Counter(row["state"] for row in due)
    received = {message["id"] for message in hook.messages()}
    assert hook.repeated() == []
    assert states["sent"] + states["unknown"] == count == len(due)
    assert {row["id"] for row in due if row["state"] == "sent"} <= received
    return states


def slowly(request):
    time.sleep(0.05)
    return 200


@pytest.fixture
def busy_site(centre, hook):
    hook.answer = slowly
    centre.cli("provider", "set", "hook", "--set", "concurrency=20", "--set", "timeout=5s")
    centre.add_tenant()
    site = Site(centre)
    site.openmrs.book_many(COUNT)
    return site


@pytest.mark.parametrize("victim, sign_of_work", [
    ("agent", "agent.started"), ("inbound", "state=scheduled"),
    ("scheduler", "state=queued"), ("worker", "state=sent")])
@pytest.mark.slow
def test_sigkill_mid_stream(busy_site, hook, victim, sign_of_work):
    centre = busy_site.centre
    start = {role: lambda role=role: centre.start(role)
             for role in ("inbound", "scheduler", "worker")}
    start["agent"] = busy_site.start
    daemons = {name: begin() for name, begin in start.items()}
    until(lambda: sign_of_work in daemons[victim].log)
    if victim == "agent":
        until(lambda: busy_site.status()["watched"] > 0)
    daemons[victim].kill()
    assert len(hook.requests) < COUNT
    start[victim]()
    states = check_each_went_once(centre, hook, COUNT)
    assert states["unknown"] <= (40 if victim == "worker" else 0)


@pytest.mark.slow
@pytest.mark.parametrize("server", ["external", "internal", "mariadb"])
def test_a_server_is_killed_and_restarted_mid_stream(busy_site, hook, server):
    centre = busy_site.centre
    roles = centre.start()
    busy_site.start()
    until(lambda: hook.requests)
    centre.servers.control("kill", server)
    name = "database" if server == "mariadb" else f"{server}_broker"
    until(lambda: name in http(roles.url + "/health/ready")[1])
    assert http(roles.url + "/health/ready")[0] == 503
    assert http(roles.url + "/health/live")[0] == 200
    if server != "mariadb":
        busy_site.openmrs.book_many(100, prefix="during")
    centre.servers.control("start", server)
    if server == "mariadb":
        busy_site.openmrs.book_many(100, prefix="after")
    assert check_each_went_once(centre, hook, COUNT + 100)["unknown"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("way", ["killed", "killed for long", "stopped", "killed after an alarm"])
def test_answers_outlast_a_worker_that_ends_while_the_database_is_down(centre, hook, way):
    may_answer = threading.Event()

    def answer(request):
        may_answer.wait()
        return 503 if '"busy"' in request.body and len(hook.requests) == 2 else 200
    hook.answer = answer
    centre.add_tenant()
    centre.start("inbound", "scheduler")
    worker = centre.start("worker")
    centre.publish(event("taken"), event("busy"))
    until_equal(lambda: len(hook.requests), 2)
    centre.servers.control("kill", "mariadb")
    if way == "stopped":
        worker.process.terminate()
        with centre.connect("internal") as connection:
            until_equal(lambda: connection.channel().queue_declare(
                ENDINGS, passive=True).method.consumer_count, 0)
    if "alarm" in way:
        centre.servers.control("ctl", "internal", "set_vm_memory_high_watermark", "0")
        try:
            may_answer.set()
            until(lambda: "outcomes.uncopied" in worker.log)
        finally:
            centre.servers.control("ctl", "internal", "set_vm_memory_high_watermark", "0.4")
        assert "dependency.down name=internal_broker" not in worker.log
    may_answer.set()
    until_equal(lambda: sum(map(int, re.findall(r"outcomes.copied count=(\d+)", worker.log))), 2)
    if "killed" in way:
        worker.kill()
    worker.stop()
    with centre.connect("internal") as connection:
        copy = until(lambda: connection.channel().basic_get(ENDINGS)[2])
        assert b"outcome" not in copy
        connection.channel().basic_publish("", ENDINGS, copy[:-1])

    centre.servers.control("start", "mariadb")
    if "for long" in way:
        until_equal(lambda: centre.states("taken")[0], "unknown worker_died", timeout=60)
    worker = centre.start("worker")
    centre.expect("taken", "sent", "scheduled")
    centre.expect("busy", "sent", "scheduled")
    assert len(hook.requests) == 3
    worker.stop()
    assert f"job.refused queue={ENDINGS}" in worker.log
    assert centre.depth("internal", ENDINGS) == 0
    assert re.search(rf"\b0 waiting in {ENDINGS}", centre.cli("check"))


@pytest.mark.slow
def test_two_of_each_role(busy_site, hook):
    centre = busy_site.centre
    both = [centre.start(), centre.start()]
    busy_site.start()
    assert check_each_went_once(centre, hook, COUNT)["unknown"] == 0
    assert all("state=sent" in daemon.log for daemon in both)


@pytest.mark.slow
def test_a_job_that_the_broker_lost_is_queued_again(centre, hook):
    centre.add_tenant()
    centre.start("inbound", "scheduler")
    centre.publish(event("a"))
    until_equal(lambda: centre.depth("internal", "notification.queue"), 1)
    with centre.connect("internal") as connection:
        connection.channel().queue_purge("notification.queue")
    centre.start("worker")
    hook.expect(1)


@pytest.mark.slow
def test_roles_start_without_the_database_and_spend_no_deliveries(centre, hook):
    centre.add_tenant()
    centre.servers.control("stop", "mariadb")
    roles = centre.start(wait=False)
    centre.publish(event("a"))
    until(lambda: "dependency.down name=database for=inbound" in roles.log)
    assert centre.depth("external", "appointment.inbound") == 1
    centre.servers.control("start", "mariadb")
    hook.expect(1)


def test_an_unroutable_event_stays_in_the_outbox(site, hook):
    site.centre.roles.stop()
    with site.centre.connect() as connection:
        connection.channel().exchange_unbind("appointment.inbound.shards", "appointment.exchange",
                                             "appointment.#")
    site.openmrs.book("a")
    agent = site.start()
    until(lambda: agent.log.count("has no queue for what was sent") >= 2)
    assert site.status()["backlog"] == 1
    site.centre.start()
    hook.expect(1)


@pytest.mark.slow
def test_the_agent_drains_while_openmrs_is_down(site, link, hook):
    link.cut()
    site.openmrs.book("a")
    site.start()
    until_equal(lambda: site.status()["backlog"], 1)
    site.agent.kill()
    site.openmrs.sql(f"DROP DATABASE `{site.openmrs.name}`")
    link.mend()
    site.start()
    hook.expect(1)
    assert until(lambda: site.status()["openmrsProblem"])
    site.expect_state("behind")


@pytest.mark.slow
def test_an_old_confirm_never_removes_a_newer_event(site, link):
    site.start(heartbeat_interval="1h")
    site.expect_state("in_sync")
    link.swallow_replies = True
    site.openmrs.book("a", ahead(days=3))
    until(lambda: site.centre.appointments())
    link.swallow_requests = True
    site.openmrs.edit("a", status="Cancelled")
    until(lambda: site.agent.log.count("capture.changes") == 2)
    assert site.status()["backlog"] == 1
    link.cut()
    link.mend()
    site.expect_agreement()


@pytest.mark.slow
def test_a_blocked_broker_holds_nothing_up_for_good(site, hook):
    servers = site.centre.servers
    servers.control("ctl", "external", "set_vm_memory_high_watermark", "0")
    try:
        site.start()
        until(lambda: "takes no messages" in (site.status()["brokerProblem"] or ""))
        site.openmrs.book("a")
        until_equal(lambda: site.status()["backlog"], 1)
        site.agent.stop()
    finally:
        servers.control("ctl", "external", "set_vm_memory_high_watermark", "0.4")
    site.start()
    hook.expect(1)


@pytest.mark.slow
def test_a_silent_broker_is_given_up(site, link, hook):
    site.start()
    site.expect_state("in_sync")
    link.swallow_requests = link.swallow_replies = True
    site.openmrs.book("a")
    until(lambda: site.status()["brokerProblem"], timeout=120)
    link.mend()
    hook.expect(1, timeout=120)


def test_a_second_agent_on_one_state_folder_is_refused(site):
    site.start()
    site.expect_state("in_sync")
    assert "another agent is already running" in site.cli("run", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.repeats("A visit may be edited back to what it was.", at_most=math.inf)
def test_random_edits_kills_and_outages_end_in_agreement(site, link, hook, seed):
    chance = random.Random(seed)
    centre, openmrs = site.centre, site.openmrs
    uuids = [f"visit-{number}" for number in range(15)]

    def some_time():
        return ahead(hours=chance.choice([5, 9, 50, 200]))

    def book(uuid):
        openmrs.sql("DELETE FROM patient_appointment WHERE uuid = %s", uuid)
        openmrs.book(uuid, some_time())

    def restart_agent(lose_state):
        site.agent.kill()
        if lose_state:
            shutil.rmtree(site.state_dir, ignore_errors=True)
        site.start()

    def restart_centre():
        centre.roles.kill()
        centre.roles = centre.start(wait=False)

    edits = [
        book, book,
        lambda uuid: openmrs.edit(uuid, start_date_time=openmrs.wall(some_time())),
        lambda uuid: openmrs.edit(uuid, status=chance.choice(["Cancelled", "Scheduled"])),
        lambda uuid: openmrs.edit(uuid, voided=chance.randrange(2)),
        lambda uuid: openmrs.sql("DELETE FROM patient_appointment WHERE uuid = %s", uuid),
    ]
    faults = [lambda: restart_agent(False), lambda: restart_agent(True), restart_centre,
              link.cut, link.mend, link.mend]
    centre.cli("provider", "set", "hook", "--set", "timeout=2s")
    site.start()
    for _ in range(30):
        for _ in range(4):
            chance.choice(edits)(chance.choice(uuids))
        if chance.random() < 0.7:
            until(lambda: site.status()["lastRead"])
        chance.choice(faults)()
    link.mend()
    site.expect_agreement()
    centre.settle()
    assert hook.requests and hook.repeated() == []


def test_a_role_leaves_a_database_that_has_become_read_only(centre, hook):
    centre.sql(f"CREATE OR REPLACE USER plain@'127.0.0.1'; GRANT ALL ON {centre.name}.*"
               " TO plain@'127.0.0.1'")
    centre.add_tenant()
    url = f"mariadb://plain@127.0.0.1:{centre.servers.port('mariadb')}/{centre.name}"
    centre.start("inbound", database_url=url)

    def connections():
        return set(centre.sql("SELECT id FROM information_schema.processlist WHERE user = 'plain'"))
    before = connections()
    centre.sql("SET GLOBAL read_only = 1")
    try:
        centre.publish(event("a"))
        until(lambda: before - connections())
    finally:
        centre.sql("SET GLOBAL read_only = 0")
    until(centre.appointments)
