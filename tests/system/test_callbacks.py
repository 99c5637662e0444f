"""Providers' callbacks: who may make them, and what a receipt does."""
import base64
import hmac
import socket
from urllib.parse import urlencode

import pytest

from harness.basics import free_port, until, until_equal
from harness.centre import PHONE, event
from harness.peers import HANG_UP
from harness.programs import http

SID = "AC" + "0" * 32
AT_ACCEPTS = (201, {"SMSMessageData": {"Recipients": [
    {"statusCode": 101, "messageId": "ATXid_1", "cost": "KES 0.8000"}]}})


def test_receipts_in_any_order_end_as_delivered_once(gateway, centre, hook):
    centre.publish(event("a"))
    [message] = hook.expect(1)
    centre.expect("a", "sent", "scheduled")
    for status in ("delivered", "sent", "failed", "delivered"):
        gateway.receipt(message, status)
        assert centre.states("a") == ["delivered", "scheduled"]
    assert 'clinicwire_messages_total{state="delivered"} 1\n' in http(f"{centre.url}/metrics")[1]
    assert centre.cli("why", "a").count("receipt: delivered") == 1


def test_a_failure_outranks_a_late_sent(gateway, centre, hook):
    centre.publish(event("a"))
    [message] = hook.expect(1)
    gateway.receipt(message, "failed")
    gateway.receipt(message, "sent")
    centre.settle()
    assert centre.states("a") == ["failed undelivered", "scheduled"]


@pytest.mark.slow
@pytest.mark.parametrize("answer", [200, 500, HANG_UP])
def test_a_receipt_before_the_answer_is_the_last_word(gateway, centre, hook, answer):
    hook.answer = lambda request: gateway.receipt(hook.messages()[0], "delivered") or answer
    centre.publish(event("a"))
    until(lambda: centre.sql("SELECT 1 FROM attempt WHERE outcome IS NOT NULL"))
    assert centre.states("a") == ["delivered", "scheduled"]
    assert len(hook.requests) == 1


def test_a_receipt_settles_an_unknown(gateway, centre, hook):
    hook.answer = lambda request: HANG_UP
    centre.publish(event("a"))
    centre.expect("a", "unknown no_answer", "scheduled")
    gateway.receipt(hook.messages()[0], "sent")
    assert centre.states("a") == ["sent", "scheduled"]


def test_what_is_not_genuine_or_is_too_large_changes_nothing(gateway, centre):
    stop = {"from": PHONE, "text": "STOP"}
    assert gateway.call("reply", stop, secret="another") == 403
    assert gateway.call("reply", stop, age=600) == 403
    assert gateway.call("reply", {**stop, "padding": "x" * 3 * 2**20}) == 413
    assert http(f"{centre.url}/hooks/hook/reply", "{}")[0] == 403
    assert http(f"{centre.url}/hooks/nobody/reply", "{}")[0] == 403
    assert gateway.call("reply", {"text": "STOP"}) == 400
    assert centre.rows("replies", "--all") == centre.rows("optout", "list") == []


def test_a_request_that_trickles_is_cut_off(centre):
    port = free_port()
    centre.start("web", port=port, request_timeout="1s")
    with socket.create_connection(("127.0.0.1", port)) as slow:
        slow.sendall(b"POST /hooks/hook/reply HTTP/1.1\r\nX-Slow: ")

        def is_cut():
            try:
                slow.sendall(b"x")
            except OSError:
                return True
        until(is_cut)


def test_nothing_is_acknowledged_while_the_database_is_down(gateway, centre):
    centre.servers.control("stop", "mariadb")
    assert gateway.call("reply", {"from": PHONE, "text": "STOP"}) == 503
    centre.servers.control("start", "mariadb")
    assert gateway.reply("STOP")["outcome"] == "opted_out"


def test_the_web_role_serves_tls_and_refuses_to_be_public_without(centre):
    folder = centre.servers.folder
    assert "behind_proxy" in centre.refusal("run", "web", "--http-listen", "192.0.2.1:8080")
    assert "its own key" in centre.refusal(
        "run", "web", "--http-listen", "127.0.0.1:1", "--tls-cert-file", folder / "server.pem",
        "--tls-key-file", folder / "ca.key")
    port = free_port()
    centre.start("web", wait=False, port=port, tls_cert_file=folder / "server.pem",
                 tls_key_file=folder / "server.key")
    ready = f"localhost:{port}/health/ready"
    until_equal(lambda: http(f"https://{ready}", context=centre.servers.tls)[0], 200)
    assert http(f"http://{ready}")[0] == 0


class Twilio:
    """Behind a proxy that takes https://reminders.example.org/centre to the web role."""
    PUBLIC = "https://reminders.example.org/centre"

    def __init__(self, centre, hook):
        hook.answer = lambda request: (201, {"sid": "SM1"})
        centre.add_provider("sms", "twilio", url=hook.url, account_sid=SID, auth_token="12345",
                            replies="yes", **{"from": "+15005550006"})
        centre.add_tenant(provider="sms")
        self.web = centre.start(public_url=self.PUBLIC)

    def post(self, url, form, signed_url=None):
        url = url.split("#")[0]
        content = (signed_url or url) + "".join(map("".join, sorted(form.items())))
        signature = base64.b64encode(hmac.digest(b"12345", content.encode(), "sha1")).decode()
        return http(url.replace(self.PUBLIC, self.web.url), urlencode(form),
                    {"X-Twilio-Signature": signature})


def test_twilio_calls_back_through_a_proxy(centre, hook):
    twilio = Twilio(centre, hook)
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    url = hook.requests[0].form["StatusCallback"]
    receipt = {"MessageSid": "SM1", "MessageStatus": "delivered", "To": PHONE}
    assert twilio.post(url, receipt, signed_url="https://elsewhere.example.org/")[0] == 403
    assert centre.states("a")[0] == "sent"
    assert twilio.post(url, receipt) == (200, "<Response/>")
    assert centre.states("a")[0] == "delivered"

    [shown] = centre.rows("provider", "show", "sms", "--public-url", Twilio.PUBLIC)
    with_port = shown["replyUrl"].split("#")[0].replace(".org/", ".org:443/")
    reply = {"MessageSid": "SM2", "From": PHONE, "Body": "Cancel "}
    assert twilio.post(shown["replyUrl"], reply, with_port)[0] == 200
    assert centre.states("a")[1] == "skipped opted_out"
    assert [row["outcome"] for row in centre.rows("replies")] == ["opted_out_by_cancel"]


@pytest.fixture
def africas_talking(centre, hook):
    centre.go_public()
    centre.add_provider("sms", "africastalking", url=hook.url, username="u", api_key="k")
    centre.add_tenant(provider="sms")
    centre.start(port=centre.port)
    [urls] = centre.rows("provider", "show", "sms")
    assert http(urls["optOutUrl"][:-1] + "_", urlencode({"phoneNumber": PHONE}))[0] == 403

    def post(hook_name, **form):
        assert http(urls[f"{hook_name}Url"], urlencode(form))[0] == 200
    return post


def test_a_receipt_waits_for_the_reference_that_it_names(africas_talking, centre, hook):
    hook.answer = lambda request: africas_talking(
        "receipt", id="ATXid_1", status="Success", phoneNumber=PHONE) or AT_ACCEPTS
    centre.publish(event("a"))
    centre.expect("a", "delivered", "scheduled")
    assert "Reply 1" not in hook.requests[0].form["message"]
    africas_talking("optOut", phoneNumber=PHONE, senderId="CLINIC")
    assert centre.states("a")[1] == "skipped opted_out"


@pytest.mark.slow
@pytest.mark.repeats("Two visits share a number and a time, and this provider is not told which.")
def test_a_number_settles_an_unknown_only_if_it_has_just_one(africas_talking, centre, hook):
    hook.answer = lambda request: HANG_UP
    other = "+254700000002"
    centre.publish(event("a"), event("b", phoneNumber=other), event("c", phoneNumber=other))
    until_equal(lambda: len(centre.rows("messages", "--state", "unknown")), 3)
    africas_talking("receipt", id="ATXid_2", status="Success", phoneNumber=other)
    africas_talking("receipt", id="ATXid_1", status="Failed", phoneNumber=PHONE,
                    failureReason="UserInBlackList")
    assert centre.states("a") == ["failed undelivered", "scheduled"]
    assert centre.states("b")[0] == centre.states("c")[0] == "unknown no_answer"
