"""Providers that misbehave, limits, and resending."""
import json
import time

import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import event
from harness.peers import HANG_UP, HttpPeer


def many(count, start=None):
    return [event(f"visit-{number}", start) for number in range(count)]


def count_in(centre, state):
    return len(centre.rows("messages", "--state", state))


def provider_state(centre):
    return centre.rows("provider", "list")[0]["state"]


def test_each_misbehaviour_is_called_once(running, hook):
    running.cli("provider", "set", "hook", "--set", "timeout=3s")
    answers = {"fine": lambda request: 200, "hangs-up": lambda request: HANG_UP,
               "stalls": hook.stall, "gateway": lambda request: 504, "refuses": lambda request: 422}
    hook.answer = lambda request: answers[json.loads(request.body)["appointmentUuid"]](request)
    # One at a time, so that the hang-up comes on a reused connection, which libcurl would retry.
    for uuid, state in {"fine": "sent", "hangs-up": "unknown no_answer",
                        "stalls": "unknown no_answer", "gateway": "unknown no_answer",
                        "refuses": "failed refused"}.items():
        running.publish(event(uuid))
        running.expect(uuid, state, "scheduled")
    assert len(hook.requests) == 5


@pytest.mark.repeats("The provider drops a repeated key.")
def test_an_idempotent_provider_is_asked_again_with_the_same_key(running, hook):
    running.cli("provider", "set", "hook", "--set", "idempotent=true")
    hook.answer = lambda request: HANG_UP if len(hook.requests) == 1 else 200
    running.publish(event("a"))
    running.expect("a", "sent", "scheduled")
    assert len(hook.requests) == 2 and len(hook.repeated()) == 1


@pytest.mark.slow
def test_an_outage_opens_the_circuit_and_uses_up_no_attempts(running, hook):
    running.cli("provider", "set", "hook", "--set", "concurrency=5")
    hook.answer = lambda request: 503
    running.publish(*many(60))
    until_equal(lambda: provider_state(running), "down")
    running.publish(event("expires", ahead(seconds=8)))
    running.expect("expires", "skipped superseded", "skipped provider_unavailable")
    calls = len(hook.requests)
    until(lambda: len(hook.requests) >= calls + 2)
    assert len(hook.requests) < 30
    assert count_in(running, "failed") == 0

    accepted = []
    hook.answer = lambda request: accepted.append(request) or 200
    until_equal(lambda: count_in(running, "sent"), 60)
    assert len(accepted) == 60
    assert accepted[-1].at - accepted[0].at > 2
    assert provider_state(running) == "up"


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["down", "paused"])
def test_nothing_is_written_for_a_message_that_waits(running, hook, trouble):
    running.cli("provider", "set", "hook", "--set", "concurrency=5")
    hook.answer = lambda request: 503
    if trouble == "paused":
        running.cli("provider", "pause", "hook")
    running.publish(*many(60))
    until(lambda: running.sql("SELECT count(parked_on) >= 59 FROM message")[0][0])
    running.sql("""CREATE TABLE written (id CHAR(32));
        CREATE TRIGGER written AFTER UPDATE ON message FOR EACH ROW
            INSERT INTO written VALUES (NEW.id)""")
    calls = len(hook.requests)
    if trouble == "down":
        until(lambda: len(hook.requests) >= calls + 3)
    probes = {message["id"] for message in hook.messages()[max(calls - 1, 0):]}
    assert len({name for name, in running.sql("SELECT id FROM written")} - probes) <= 1
    assert len(probes) >= 3 or trouble == "paused"

    hook.answer = lambda request: 200
    running.cli("provider", "resume", "hook")
    until_equal(lambda: count_in(running, "sent"), 60)


def test_a_parked_message_takes_a_route_that_its_clinic_is_given(running, hook):
    running.quick.cli("provider", "pause", "hook")
    running.quick.add_provider("spare", "webhook", url=hook.url)
    running.publish(event("a"))
    until_equal(lambda: running.sql("SELECT max(parked_on) FROM message"), [("hook",)])
    assert "the provider is down, busy or paused" in running.cli("why", "a")
    running.cli("tenant", "set", "clinic", "--provider=hook,spare")
    hook.expect(1, "a")


@pytest.mark.slow
def test_unknown_outcomes_open_the_circuit_too(running, hook):
    running.cli("provider", "set", "hook", "--set", "concurrency=2")
    hook.answer = lambda request: HANG_UP
    running.publish(*many(40))
    until_equal(lambda: provider_state(running), "down")
    hook.answer = lambda request: 200
    running.settle()
    assert count_in(running, "unknown") < 15
    assert len(hook.requests) == 40 and hook.repeated() == []


@pytest.mark.slow
def test_retry_after_holds_every_worker(running, hook):
    running.start("worker")
    hook.answer = lambda request: (429, "", {"Retry-After": 4}) if len(hook.requests) == 1 else 200
    running.publish(event("first"))
    until_equal(lambda: provider_state(running), "down")
    running.publish(*many(6))
    until_equal(lambda: count_in(running, "sent"), 7)
    assert hook.requests[1].at - hook.requests[0].at >= 4


@pytest.mark.slow
def test_a_rate_limit_holds_across_workers(running, hook):
    running.cli("provider", "set", "hook", "--set", "rate=20")
    running.start("worker")
    began = time.time()
    running.publish(*many(100))
    hook.expect(100)
    for number, request in enumerate(sorted(hook.requests, key=lambda request: request.at)):
        assert request.at >= began + number / 20 - 0.15


@pytest.mark.slow
def test_a_stalled_provider_delays_no_other(running, hook, closing):
    running.cli("provider", "set", "hook", "--set", "concurrency=10", "--set", "timeout=2m")
    hook.answer = hook.stall
    other = closing(HttpPeer())
    running.add_provider("other", "webhook", url=other.url)
    running.add_tenant("second", provider="other")
    running.publish(*many(50))
    hook.expect(10)
    running.publish(event("a"), tenant="second")
    other.expect(1)
    assert len(hook.requests) == 10
    hook.released.set()


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["paused", "unreachable"])
def test_the_next_provider_takes_over(centre, hook, trouble):
    centre.add_provider("first", "webhook", url="http://127.0.0.1:1")
    if trouble == "paused":
        centre.cli("provider", "pause", "first")
    centre.add_tenant(provider="first,hook")
    centre.start(retry_wait="100ms")
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    assert len(centre.rows("messages", "--provider", "hook")) == len(hook.requests) == 1


@pytest.mark.slow
def test_a_budget_warns_and_then_stops(running, hook):
    running.cli("tenant", "set", "clinic", "--monthly-budget", "5")
    running.publish(*many(4))
    hook.expect(4)
    assert "budget: 4 of 5" in running.cli("status")
    until(lambda: "budget.low" in running.roles.log)
    running.publish(event("a"), event("b"))
    until_equal(lambda: [row["reason"] for row in running.rows("messages", "--state", "skipped")],
                ["over_budget"])
    hook.expect(5)
    running.cli("tenant", "set", "clinic", "--monthly-budget", "10")
    hook.expect(6)


def test_resend_asks_and_sends_only_what_still_holds(running, hook):
    hook.answer = lambda request: 400
    running.publish(event("holds"), event("cancelled"))
    until_equal(lambda: count_in(running, "failed"), 2)
    running.publish(event("cancelled", startDateTime=None), kind="CANCELLED")
    running.expect("cancelled", "failed refused", "skipped cancelled")
    hook.answer = lambda request: 200
    assert "--yes" in running.refusal("messages", "resend", status=2)
    assert running.rows("messages", "--state", "failed", "--since", "1h") == []
    said = running.cli("messages", "resend", "--state", "failed", "--since", "2d", "--yes")
    assert "2 failed messages match" in said and "1 will be sent again" in said
    running.expect("holds", "sent", "scheduled")
    assert len(hook.requests) == 3


@pytest.mark.repeats("An operator resends an unknown message.")
def test_a_second_resend_of_a_failed_message_does_not_repeat_an_unknown_one(gateway, centre, hook):
    hook.answer = lambda request: 400
    centre.publish(event("a"))
    centre.expect("a", "failed refused", "scheduled")
    token = centre.quick.token("operator")
    failed = {"id": centre.messages("a")[0]["id"]}
    hook.answer = lambda request: 504
    assert centre.api(token, "unreached/resend", failed)["resent"] == 1
    centre.expect("a", "unknown no_answer", "scheduled")
    assert centre.api(token, "unreached/resend", failed)["resent"] == 0
    assert centre.api(token, "dead-letters/discard", failed) == {"discarded": 0}
    assert len(hook.requests) == 2
    assert centre.api(token, "unreached/resend", {**failed, "unknownToo": True})["resent"] == 1
    hook.expect(3)
