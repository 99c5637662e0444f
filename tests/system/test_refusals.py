"""Refusals that are the provider's fault, and those that are the number's."""
import pytest

from harness.basics import iso, now, until_equal
from harness.centre import event


def number(index):
    return f"+2547000001{index:02}"


def provider(centre):
    return centre.rows("provider", "list")[0]


def count_in(centre, state):
    return len(centre.rows("messages", "--state", state))


@pytest.mark.slow
def test_all_of_a_run_goes_once_the_gateway_is_back(running, hook):
    hook.answer = lambda request: 401 + len(hook.requests) % 4
    running.publish(*[event(f"visit-{index}", phoneNumber=number(index)) for index in range(4)])
    until_equal(lambda: count_in(running, "failed"), 4)
    assert provider(running)["state"] == "up"
    running.publish(*[event(f"visit-{index}", phoneNumber=number(index)) for index in range(4, 33)])
    until_equal(lambda: provider(running)["state"], "down")
    assert "refused in a row: HTTP 40" in provider(running)["problem"]
    until_equal(lambda: count_in(running, "failed"), 0)

    accepted = []
    bad = [number(index) for index in range(2, 8)]
    hook.answer = lambda request: (404 if any(each in request.body for each in bad)
                                   else accepted.append(request) or 200)
    running.cli("provider", "test", "hook", "--to", number(99))
    assert provider(running)["state"] == "up"
    until_equal(lambda: (count_in(running, "sent"), count_in(running, "failed")), (27, 6))
    assert len(accepted) == 28
    assert provider(running)["state"] == "up"


@pytest.mark.slow
def test_a_blacklisting_is_no_stop_and_old_ones_can_be_found(centre, hook):
    hook.answer = lambda request: (201, {"SMSMessageData": {"Recipients": [{"statusCode": 406}]}})
    centre.add_provider("sms", "africastalking", url=hook.url, username="clinics", api_key="key")
    centre.add_tenant(provider="sms")
    centre.start()
    centre.publish(event("a", phoneNumber=number(1)))
    centre.expect("a", "failed refused", "scheduled")
    assert centre.rows("optout", "list") == []

    # As release 1 left them, beside one that staff added.
    centre.sql("UPDATE attempt SET detail = 'status 406: the patient has opted out'")
    for index in 1, 2:
        centre.cli("optout", "add", "--phone", number(index))
    centre.sql("UPDATE opt_out SET sender = 'provider sms'")
    centre.cli("optout", "add", "--phone", number(3))
    doubtful = centre.rows("optout", "list", "--doubtful")
    assert [(row["phone"], row["cause"]) for row in doubtful] == [
        (number(1), "blacklist"), (number(2), "unknown")]


@pytest.mark.slow
def test_failing_pages_open_the_circuit(centre, hook):
    hook.answer = lambda request: 503
    centre.go_public()
    centre.add_tenant(clinical="paging", attending=number(1), backup=number(2))
    centre.start(port=centre.port)
    centre.publish(*[{"alertId": name, "timestamp": iso(now()), "result": "Potassium 7",
                      "patientIdentifier": name} for name in "abcde"],
                   prefix="clinical", kind="CRITICAL_RESULT")
    until_equal(lambda: provider(centre)["state"], "down")
