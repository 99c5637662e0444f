"""A phone as the gateway. The phone is a stand-in."""
import pytest

from harness.basics import until, until_equal
from harness.centre import PHONE, event
from harness.channels import Handset, open_channel, provider_row
from harness.clinic import raise_alert
from harness.gateway import code_in


def test_receipts_and_replies_are_signed_and_a_resend_is_not_taken_for_a_repeat(centre, closing):
    phone = open_channel(Handset, centre, closing)
    centre.publish(event("a"))
    first = phone.await_taken(1)
    assert first["phoneNumbers"] == [PHONE] and 3600 < first["ttl"] <= 5 * 3600
    assert phone.report("sms:delivered", b"guess", messageId=first["id"]) == 403
    assert phone.report("sms:delivered", messageId="someone else's") == 200
    # As when the SIM card has no airtime.
    failure = {"messageId": first["id"], "reason": "RESULT_ERROR_GENERIC_FAILURE"}
    phone.report("sms:failed", **failure)
    centre.expect("a", "failed undelivered", "scheduled")

    centre.cli("messages", "resend", centre.messages("a")[0]["id"], "--yes")
    second = phone.await_taken(2)
    centre.expect("a", "sent", "scheduled")
    phone.report("sms:failed", **failure)
    phone.report("sms:sent", messageId=first["id"])
    assert centre.sql("SELECT receipt FROM attempt ORDER BY number") == [(2,), (0,)]
    phone.report("sms:delivered", messageId=second["id"])
    centre.expect("a", "delivered", "scheduled")

    said = {"messageId": "1f", "message": f"1 {code_in(second['textMessage'])}"}
    for minute in (1, 1, 2):
        phone.report("sms:received", phoneNumber="0700000001", receivedAt=f"10:0{minute}", **said)
    phone.report("sms:batch:received", messages=[
        {"messageId": "2f", "sender": PHONE, "message": "STOP"}])
    assert sorted(row["outcome"] for row in centre.rows("replies", "--all")) == [
        "confirmed", "confirmed", "opted_out"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["login", "throttle", "stall", "hang up"])
def test_a_fault_is_retried_and_sends_once(centre, hook, closing, fault):
    phone = open_channel(Handset, centre, closing, then="", timeout="3s")
    phone.faults = [fault]
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    assert len(phone.requests) > 1 and len(phone.taken) == 1


@pytest.mark.slow
def test_a_quiet_phone_is_down_until_it_pings(centre, hook, closing):
    phone = open_channel(Handset, centre, closing, quiet_after="1s")
    down = until(lambda: (row := provider_row(centre, "android"))["state"] == "down" and row)
    assert "gone quiet" in down["problem"]
    centre.publish(event("a"))
    hook.expect(1)
    assert not phone.requests
    centre.cli("provider", "set", "android", "--set=quiet_after=1h")
    centre.sql("UPDATE provider SET call_due_at = 1 WHERE name = 'android'")
    assert provider_row(centre, "android")["state"] == "down"
    assert phone.report("system:ping") == 200
    assert provider_row(centre, "android")["state"] == "up"


@pytest.mark.slow
def test_messages_keep_their_interval(centre, closing):
    phone = open_channel(Handset, centre, closing, interval="1s")
    centre.publish(*[event(f"v{number}", phoneNumber=f"070000001{number}") for number in range(3)])
    until_equal(lambda: len(phone.taken), 3)
    [(first, last)] = centre.sql("SELECT min(started_at), max(started_at) FROM attempt")
    assert last - first >= 1.9 * 10**6


def test_with_no_signal_the_next_provider_gets_it(centre, hook, closing):
    phone = open_channel(Handset, centre, closing)
    centre.publish(event("a"))
    phone.report("sms:failed", messageId=phone.await_taken(1)["id"],
                 reason="Send result: RESULT_ERROR_NO_SERVICE")
    hook.expect(1)


@pytest.mark.slow
def test_a_page_that_failed_is_not_taken_for_a_repeat(centre, closing):
    phone = open_channel(Handset, centre, closing, tenant={
        "clinical": "paging", "attending": "0711000001", "backup": "0711000002"})
    raise_alert(centre, "a")
    for count in (1, 2):
        phone.report("sms:failed", messageId=phone.await_taken(count)["id"])
    assert phone.await_taken(3)["phoneNumbers"] == ["+254711000002"]
