"""A phone as the gateway. The phone is a stand-in."""
import pytest

from harness.basics import ahead, until, until_equal
from harness.centre import PHONE, event
from harness.channels import Handset, open_channel, provider_row
from harness.clinic import raise_alert
from harness.gateway import code_in
from harness.programs import run


@pytest.mark.repeats("An operator resends what the phone failed to send.")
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
    assert [each.method for each in phone.requests].count("POST") > 1 and len(phone.taken) == 1


@pytest.mark.slow
def test_a_quiet_phone_is_down_until_it_pings(centre, hook, closing):
    phone = open_channel(Handset, centre, closing, quiet_after="1s")
    down = until(lambda: (row := provider_row(centre, "android"))["state"] == "down" and row)
    assert "gone quiet" in down["problem"]
    centre.publish(event("a"))
    hook.expect(1)
    assert [each.path for each in phone.requests] == ["/devices"]
    centre.cli("provider", "set", "android", "--set=quiet_after=1h")
    centre.sql("UPDATE provider SET call_due_at = 1 WHERE name = 'android'")
    assert provider_row(centre, "android")["state"] == "down"
    assert phone.report("system:ping", device="another") == 200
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


@pytest.mark.repeats("The phone failed to send each.", at_most=7)
def test_a_failure_that_proves_nothing_left_passes_to_the_next_provider(centre, hook, closing):
    phone = open_channel(Handset, centre, closing)
    reasons = ["Can't send message: No SIMs found", "sendSMS: Invalid phone number", "TTL expired",
               *[f"Send result: RESULT_{name} (its meaning)" for name in (
                   "ERROR_NO_SERVICE", "RIL_RADIO_NOT_AVAILABLE", "RIL_NETWORK_NOT_READY",
                   "RIL_SIM_ABSENT")]]
    for count, reason in enumerate(reasons, 1):
        centre.publish(event(f"v{count}", phoneNumber=f"070000001{count}"))
        phone.report("sms:failed", messageId=phone.await_taken(count)["id"], reason=reason)
        hook.expect(count)


def add_phone(centre, phone, status=0):
    settings = [f"--set={key}={value}" for key, value in phone.SETTINGS.items()]
    done = run(centre.command("provider", "add", "android", "--type=android", *settings,
                              f"--set=url={phone.url}"), status)
    return done.stdout + done.stderr


@pytest.mark.repeats("An operator tests the provider twice.")
def test_one_phone_of_the_account_is_chosen_and_kept(centre, hook, closing):
    phone = closing(Handset(centre))
    phone.phones = ["old", "new"]
    said = add_phone(centre, phone, status=2)
    assert "--set device_id=" in said and "old (Tecno, last seen 2026-12-30), new" in said
    phone.phones = ["new"]
    assert "Its device_id is new." in add_phone(centre, phone)
    phone.phones = ["second", "new"]
    centre.cli("provider", "test", "android", f"--to={PHONE}")
    assert phone.await_taken(1)["deviceId"] == "new"

    # As after the app is installed again, here on the phone's own server.
    phone.phones, phone.list_path = ["again"], "/device"
    assert "no such phone" in centre.refusal("provider", "test", "android", f"--to={PHONE}")
    centre.cli("provider", "set", "android", "--set=device_id=")
    centre.cli("provider", "test", "android", f"--to={PHONE}")
    assert phone.await_taken(2)["deviceId"] == "again"


@pytest.mark.slow
def test_nothing_is_sent_until_the_phone_is_known_and_the_scheduler_finds_it(centre, closing):
    phone = closing(Handset(centre))
    phone.phones = []
    assert "the account has no phone" in add_phone(centre, phone)
    centre.quick.add_tenant(provider="android")
    roles = centre.start(retry_wait="50ms")
    centre.publish(event("a"))
    until(lambda: "device_id is not known" in (provider_row(centre, "android")["problem"] or ""))
    assert "no phone" in centre.refusal("provider", "test", "android", f"--to={PHONE}")
    assert {each.method for each in phone.requests} == {"GET"}
    roles.stop()
    phone.phones = ["phone-1"]
    centre.start()
    assert phone.await_taken(1)["deviceId"] == "phone-1"


def await_recall(phone, sent):
    until_equal(lambda: phone.states[sent["id"]], "Cancelling")


@pytest.mark.slow
def test_a_waiting_reminder_is_recalled_when_its_visit_is_cancelled(centre, closing):
    phone = open_channel(Handset, centre, closing)
    start = ahead(hours=5)
    centre.publish(event("a", start), event("kept", phoneNumber="0700000002"))
    phone.await_taken(2)
    [reminder] = [each for each in phone.taken if each["phoneNumbers"] == [PHONE]]
    centre.publish(event("a", start), kind="CANCELLED")
    await_recall(phone, reminder)
    phone.await_taken(3)
    # The relay's "Cancelling" proves nothing, as the phone may have sent it already.
    assert centre.states("a")[0] == "sent"
    assert ["is cancelled" in text for text in phone.come_online()] == [True, False]
    until_equal(lambda: centre.quick.states("a")[0], "skipped cancelled")
    assert centre.states("kept")[0] == "sent"
    assert "recalled before it left the phone" in centre.cli("why", "a")


def test_a_message_that_a_dead_phone_never_sends_puts_its_patient_on_the_call_list(centre, closing):
    phone = open_channel(Handset, centre, closing)
    centre.publish(event("lost"), event("went", phoneNumber="0700000002"))
    for uuid in ("lost", "went"):
        centre.expect(uuid, "sent", "scheduled")
    [went] = [each for each in phone.taken if each["phoneNumbers"] != [PHONE]]
    phone.states[went["id"]] = "Delivered"
    centre.sql("UPDATE message SET wake_at = wake_at - 1800e6 WHERE state = 'sent'")
    centre.expect("went", "delivered", "scheduled")
    centre.expect("lost", "unknown no_answer", "scheduled")
    token = centre.quick.token("desk", "--tenant=clinic")
    assert [row["appointmentUuid"] for row in centre.api(token, "calls?days=2")["rows"]] == ["lost"]
    assert len(phone.come_online()) == 1
    centre.expect("lost", "sent", "scheduled")


def test_a_recall_that_the_gateway_refuses_is_logged_and_asked_again(centre, closing):
    phone = open_channel(Handset, centre, closing)
    centre.publish(event("a"))
    sent = phone.await_taken(1)
    phone.answer = lambda request: 401
    phone.report("sms:received", sender=PHONE, message="STOP")
    until(lambda: "recall.failed" in centre.roles.log and "login refused" in centre.roles.log)
    phone.answer = phone.serve
    await_recall(phone, sent)


@pytest.mark.repeats("The phone dropped the first.")
def test_a_recalled_reminder_goes_again_if_the_change_is_undone(centre, closing):
    phone = open_channel(Handset, centre, closing, tenant={"notify_changes": "no"})
    start = ahead(hours=5)
    centre.publish(event("a", start))
    first = phone.await_taken(1)
    centre.publish(event("a", start), kind="CANCELLED")
    await_recall(phone, first)
    centre.publish(event("a", start, status="Scheduled"), kind="UPDATED")
    centre.expect("a", "sent", "scheduled")
    phone.report("sms:cancelled", messageId=first["id"])
    assert phone.await_taken(2)["textMessage"] == first["textMessage"]
    assert len(phone.come_online()) == 1
    centre.expect("a", "sent", "scheduled")


def test_a_recall_that_comes_too_late_repeats_nothing(centre, closing):
    phone = open_channel(Handset, centre, closing)
    centre.publish(event("a"))
    phone.states[phone.await_taken(1)["id"]] = "Delivered"
    phone.report("sms:received", sender=PHONE, message="STOP")
    centre.expect("a", "delivered", "skipped opted_out")
    assert len(phone.taken) == 1


@pytest.mark.repeats("The phone dropped the first.")
def test_a_visit_that_shared_a_recalled_reminder_gets_its_own(centre, closing):
    phone = open_channel(Handset, centre, closing, tenant={"notify_changes": "no"})
    start = ahead(hours=5)
    centre.publish(*[event(uuid, start, patientUuid="p") for uuid in "ab"])
    shared = phone.await_taken(1)
    until_equal(lambda: sorted(centre.quick.states(uuid)[0] for uuid in "ab"),
                ["sent", "skipped combined"])
    carrier, other = sorted("ab", key=centre.states)
    centre.publish(event(carrier, start, patientUuid="p"), kind="CANCELLED")
    await_recall(phone, shared)
    assert phone.come_online() == []
    phone.await_taken(2)
    centre.expect(other, "sent", "scheduled")


@pytest.mark.slow
@pytest.mark.repeats("The phone failed to send the backup's first page.")
def test_a_page_that_failed_is_not_taken_for_a_repeat(centre, closing):
    phone = open_channel(Handset, centre, closing, tenant={
        "clinical": "paging", "attending": "0711000001", "backup": "0711000002"})
    raise_alert(centre, "a")
    for count in (1, 2):
        phone.report("sms:failed", messageId=phone.await_taken(count)["id"])
    assert phone.await_taken(3)["phoneNumbers"] == ["+254711000002"]
