"""Events that cannot be taken in."""
import json

import pika

import pytest

from harness.basics import until_equal
from harness.centre import event


def test_each_bad_event_is_kept_with_its_cause_and_holds_up_nothing(running, hook):
    bad = [
        (b"{not json", "JSON"),
        (b"", "empty"),
        (b"[1]", "object"),
        (b"[" * 5000, "nesting"),
        (b'{"appointmentUuid": "\xc0\x80"}', "UTF-8"),
        (event("big", instructions="x" * 70000), "64 KiB"),
        (event("huge", instructions="x" * 3000000), "64 KiB"),
        (event(None), "appointmentUuid"),
        (event("u" * 65), "appointmentUuid"),
        (event("a", timestamp=""), "timestamp"),
        (event("a", startDateTime="2027-02-30T09:00:00Z"), "startDateTime"),
        (event("a", tenantId="another"), "tenantId"),
        (event("a", eventType="CANCELLED"), "eventType"),
        (event("a", consent="maybe"), "consent"),
        (event("a", schemaVersion=99), "schemaVersion"),
    ]
    running.publish(*[body for body, _ in bad], event("good"))
    hook.expect(1, "good")
    reasons = [row["reason"] for row in running.rows("rejected", "list")]
    assert len(reasons) == len(bad)
    for _, cause in bad:
        reasons.remove(next(reason for reason in reasons if cause in reason))
    assert list(running.appointments()) == ["good"]


@pytest.mark.slow
def test_an_unknown_tenants_event_is_replayed_once_it_is_added(running, hook):
    body = event("a")
    running.publish(body, tenant="late", url=running.servers.amqp_url("external", running.name))
    until_equal(lambda: [row["tenantId"] for row in running.rows("rejected", "list")], ["late"])
    [row] = running.rows("rejected", "list", "--tenant", "late")
    assert json.loads(running.rows("rejected", "show", row["id"])[0]["body"]) == body
    assert "0 accepted, 1 refused again" in running.cli("rejected", "replay")

    running.add_tenant("late")
    assert "1 accepted" in running.cli("rejected", "replay", row["id"])
    assert hook.expect(1)[0]["tenantId"] == "late"
    assert running.rows("rejected", "list") == []


@pytest.mark.slow
def test_deeply_nested_amqp_headers_do_not_stop_inbound(running, hook):
    table = b"\0\0\0\0"
    for _ in range(15000):
        table = (len(table) + 3).to_bytes(4, "big") + b"\x01aF" + table

    class Nested(pika.BasicProperties):
        def encode(self):
            return [pika.BasicProperties.FLAG_HEADERS.to_bytes(2, "big"), table]

    with running.servers.amqp(running.agent_setting("clinic", "broker_url")) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.basic_publish("appointment.exchange", "appointment.clinic.CREATED",
                              json.dumps(event("nested")), Nested())
    running.publish(event("good"))
    hook.expect(1, "good")
