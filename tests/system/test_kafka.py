"""Critical results from a real Kafka."""
import json
import re

import pytest

from harness.basics import iso, now, until, until_equal
from harness.kafka import LIBRARY_NUMBER, LIBRARY_VERSION, PASSWORD, USER, Kafka
from harness.peers import Link
from harness.programs import http

PAGING = {"clinical": "paging", "attending": "0711000001", "backup": "0711000002"}


@pytest.fixture
def kafka(servers, tmp_path, closing):
    return closing(Kafka(tmp_path, servers.ca_file.parent))


def alert(name, **fields):
    return {"eventType": "CRITICAL_RESULT", "alertId": name, "timestamp": iso(now()),
            "result": f"Potassium of {name}", **fields}


def alerts(centre):
    return sorted((row["tenantId"], row["alertId"]) for row in centre.quick.rows("alerts"))


def start_role(centre, kafka, *roles, **settings):
    usual = {"kafka_brokers": kafka.address, "kafka_topic": "alerts", "kafka_group": "alerts"}
    return centre.start(*roles, **{**usual, **settings})


def metric(role, name):
    found = re.search(rf'^clinicwire_kafka_{name}{{topic="alerts"}} (\d+)',
                      http(f"{role.url}/metrics")[1], re.M)
    return found and int(found[1])


@pytest.mark.slow
def test_history_is_passed_over_and_a_bad_record_blocks_nothing(centre, hook, kafka):
    centre.add_tenant(sealing="required", **PAGING)
    centre.add_tenant("other", **PAGING)
    centre.add_tenant("barred", **PAGING)
    kafka.add_topic("alerts")
    kafka.produce("alerts", alert("old", tenantId="clinic"))
    start_role(centre, kafka, "kafka", kafka_tenants="clinic, other").stop()

    bad = [b"\xff not JSON", None, alert("barred", tenantId="barred"), alert("nobody's"),
           alert("undated", tenantId="clinic", timestamp="yesterday"),
           alert("long", tenantId="clinic", result="x" * 70000)]
    kafka.produce("alerts", *bad, *bad, *[alert("by field", tenantId="clinic")] * 3)
    kafka.produce("alerts", alert("by header"), alert("two minds", tenantId="clinic"),
                  headers={"tenantId": " Other"})
    roles = start_role(centre, kafka, kafka_tenants="clinic, other")
    until_equal(lambda: kafka.committed("alerts"), 18)
    assert alerts(centre) == [("clinic", "by field"), ("other", "by header")]
    hook.expect(2)
    reasons = [row["reason"].split(":")[0] for row in centre.rows("rejected", "list")]
    assert sorted(reasons) == ["tenantId"] * 6 + ["timestamp"]
    kafka.transact("alerts", alert("kept", tenantId="clinic"), commit=True)
    kafka.transact("alerts", alert("undone", tenantId="clinic"), commit=False)
    until_equal(lambda: kafka.committed("alerts"), 22)
    hook.expect(3)
    until_equal(lambda: (metric(roles, "lag"), metric(roles, "up")), (0, 1))
    assert "Potassium" not in roles.log


@pytest.mark.slow
def test_each_alert_pages_once_through_kills_and_a_rebalance(centre, hook, kafka):
    centre.add_tenant(**PAGING)
    kafka.add_topic("alerts")
    centre.quick.start("clinical")
    names = []

    def stream():
        batch = [f"a{len(names) + number}" for number in range(60)]
        names.extend(batch)
        kafka.produce("alerts", *map(alert, batch))

    first = start_role(centre, kafka, "kafka", kafka_tenant="clinic")
    until_equal(lambda: kafka.members("alerts"), 1)
    stream()
    until(lambda: centre.sql("SELECT count(*) FROM alert")[0][0])
    first.kill()
    stream()
    second = start_role(centre, kafka, "kafka", kafka_tenant="clinic")
    third = start_role(centre, kafka, "kafka", kafka_tenant="clinic")
    stream()
    until_equal(lambda: kafka.committed("alerts"), len(names))
    until_equal(lambda: kafka.members("alerts"), 2)
    stream()
    kafka.close()
    until(lambda: "kafka" in http(f"{second.url}/health/ready")[1])
    assert (http(f"{second.url}/health/ready")[0], metric(second, "up")) == (503, 0)
    third.stop()
    kafka.start()
    stream()
    until_equal(lambda: kafka.committed("alerts"), len(names), timeout=120)
    paged = [re.search(r"of (a\d+)", each["text"])[1] for each in hook.expect(len(names))]
    assert sorted(paged) == sorted(names)
    until_equal(lambda: http(f"{second.url}/health/ready")[0], 200)


@pytest.mark.slow
def test_no_offset_is_committed_while_the_database_is_away(centre, kafka, closing):
    centre.add_tenant(**PAGING)
    port = centre.servers.port("mariadb")
    link = closing(Link(port))
    url = re.search(r"database_url = (\S+)", centre.config.read_text())[1]
    centre.env = {"CLINICWIRE_DATABASE_URL": url.replace(f":{port}/", f":{link.port}/")}
    role = start_role(centre, kafka, "kafka", kafka_tenant="clinic", wait=False)
    centre.env = {}
    until(lambda: "Unknown topic" in role.log)
    link.cut()
    kafka.add_topic("alerts")
    kafka.produce("alerts", alert("a"), alert("b"))
    until_equal(lambda: (metric(role, "lag"), kafka.members("alerts")), (2, 1))
    role.stop()
    assert kafka.committed("alerts") == 0
    start_role(centre, kafka, "kafka", kafka_tenant="clinic")
    until_equal(lambda: alerts(centre), [("clinic", "a"), ("clinic", "b")])


@pytest.mark.slow
def test_tls_and_the_login_are_checked(centre, kafka):
    centre.add_tenant(**PAGING)
    kafka.add_topic("alerts")
    secure = {"kafka_brokers": f"localhost:{kafka.tls_port}", "kafka_tenant": "clinic",
              "kafka_user": USER, "kafka_tls": "yes"}
    trusting = {"kafka_ca_file": centre.servers.ca_file}

    def start(password, **more):
        centre.env = {"CLINICWIRE_KAFKA_PASSWORD": password}
        role = start_role(centre, kafka, "kafka", wait=False, **secure, **more)
        centre.env = {}
        return role

    def refusal(password, problem, **more):
        role = start(password, **more)
        until(lambda: problem in role.log)
        role.stop()
        assert password not in role.log
        return role.log

    def expect_to_read(name, **more):
        role = start(PASSWORD, **trusting, **more)
        until_equal(lambda: metric(role, "up"), 1)
        kafka.produce("alerts", json.dumps(alert(name)))
        until(lambda: ("clinic", name) in alerts(centre))
        role.stop()

    refusal(PASSWORD, "certificate verify failed")
    blame_of_password = "check kafka_user, kafka_password and kafka_sasl"
    assert "librdkafka" not in refusal("wrong-secret", blame_of_password, kafka_sasl="PLAIN",
                                       **trusting)
    expect_to_read("by plain", kafka_sasl="PLAIN")
    if LIBRARY_NUMBER < 0x02060100:
        said = refusal(PASSWORD, f"librdkafka {LIBRARY_VERSION}, even with the right", **trusting)
        assert "2.6.1 or later" in said and "kafka_sasl = PLAIN" in said
    else:
        assert "librdkafka" not in refusal("wrong-secret", blame_of_password, **trusting)
        expect_to_read("by scram")


@pytest.mark.parametrize("flags, status, problem", [
    ([], 2, "needs kafka_brokers"),
    (["--kafka-brokers=127.0.0.1:1"], 1, "needs either kafka_tenant"),
    (["--kafka-brokers=kafka://127.0.0.1:1", "--kafka-tenant=a"], 1, "write host:port"),
])
def test_settings_that_cannot_work_are_refused(blank_centre, flags, status, problem):
    assert problem in blank_centre.refusal("run", "kafka", *flags, status=status)


@pytest.mark.slow
def test_a_stop_does_not_wait_for_a_commit_that_cannot_be_made(centre, kafka):
    centre.add_tenant(**PAGING)
    kafka.add_topic("alerts")
    role = start_role(centre, kafka, "kafka", kafka_tenant="clinic")
    until_equal(lambda: kafka.members("alerts"), 1)
    kafka.produce("alerts", *[alert(f"a{number}") for number in range(200)])
    until(lambda: "state=received" in role.log)
    kafka.close()
    until_equal(lambda: metric(role, "up"), 0)
    role.stop()
    assert "centre.stopped" in role.log
