"""Each provider: Kannel and SMTP for real, Twilio and Africa's Talking from their contracts."""
import base64
import email
import email.policy
import json
import re
import ssl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from harness.basics import ahead, free_port, shared, until, until_equal
from harness.centre import PHONE, event
from harness.kannel import Kannel
from harness.repeats import STAND_INS, Text

SID = "AC" + "0" * 32
HINDI = "नमस्ते, आपकी मुलाक़ात तय है। कृपया समय पर आइए और अपना कार्ड साथ लाइए। धन्यवाद।"


def say_only_instructions(centre, provider):
    texts = centre.folder / "texts"
    texts.write_text("[en]\nreminder = [{instructions}]")
    centre.add_tenant(provider=provider, templates_file=texts)
    centre.start()


@pytest.mark.slow
@pytest.mark.parametrize("text, encoding, parts", [
    ("0123456789" * 20, "utf-8", 2), (HINDI, "utf-16-be", 2), ("موعدك غدا", "utf-16-be", 1),
    ("ቀጠሮ አለዎት", "utf-16-be", 1)], ids=["200 characters", "Hindi", "Arabic", "Amharic"])
def test_a_text_arrives_whole_through_kannel(centre, closing, text, encoding, parts):
    kannel = closing(Kannel(centre.folder))
    centre.add_provider("sms", "kannel", url=kannel.url, username="clinicwire",
                        password="kannel-secret", **{"from": "12345"})
    say_only_instructions(centre, "sms")
    centre.publish(event("a", phoneNumber="+254 700 000001", instructions=text))
    until_equal(lambda: len(kannel.parts()), parts)
    assert {to for to, _ in kannel.parts()} == {PHONE}
    assert b"".join(data for _, data in kannel.parts()).decode(encoding) == text
    assert centre.site()["segmentsThisMonth"] == parts


def test_provider_test_explains_kannels_refusal(centre, closing):
    kannel = closing(Kannel(centre.folder))
    centre.add_provider("sms", "kannel", url=kannel.url, username="clinicwire", password="wrong")
    test = ["provider", "test", "sms", "--to", PHONE]
    assert "check username and password" in centre.refusal(*test)
    centre.cli("provider", "set", "sms", "--set", "password=kannel-secret")
    assert "set from" in centre.refusal(*test)
    centre.cli("provider", "set", "sms", "--set", "from=12345")
    centre.cli(*test)
    until_equal(kannel.parts, [(PHONE, b"This is a test from Clinicwire.")])


class Mailbox:
    def __init__(self, servers, starttls=True):
        self.mails = []
        STAND_INS.append(self)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(servers.folder / "server.pem", servers.folder / "server.key")
        self.server = Controller(
            self, "127.0.0.1", free_port(), tls_context=context if starttls else None,
            require_starttls=starttls, auth_required=starttls, authenticator=self.authenticate)
        self.server.start()
        self.settings = {"url": f"smtp://localhost:{self.server.port}", "username": "clinicwire",
                         "password": "mail-secret", "from": "clinic@example.org",
                         "ca_file": servers.ca_file}

    def authenticate(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"mail-secret", handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append((envelope.rcpt_tos,
                           email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    def accepted(self):
        return [Text(to, mail.get_content(), mail["Message-ID"].lstrip("<").split("@")[0])
                for recipients, mail in self.mails for to in recipients]

    def close(self):
        self.server.stop()


def test_email_follows_an_sms_that_surely_was_not_sent(centre, hook, closing):
    mailbox = closing(Mailbox(centre.servers))
    centre.add_provider("mail", "smtp", **mailbox.settings)
    say_only_instructions(centre, "hook,mail")
    centre.cli("tenant", "set", "clinic", "--name", "Hôpital Bcc: x@example.org")
    hook.answer = lambda request: 504 if "doubtful" in request.body else 400
    centre.publish(event("refused", email="one@example.org", instructions=HINDI),
                   event("doubtful", email="two@example.org", instructions="Come."),
                   event("bounced", email="nobody@example.org", instructions="Come."))
    centre.expect("refused", "sent", "scheduled")
    centre.expect("doubtful", "unknown no_answer", "scheduled")
    centre.expect("bounced", "failed refused", "scheduled")
    [(recipients, mail)] = mailbox.mails
    assert recipients == ["one@example.org"]
    assert mail["Subject"] == "A message from Hôpital Bcc: x@example.org"
    assert mail.get_content() == HINDI


def test_email_never_goes_without_starttls_or_with_a_wrong_password(centre, closing):
    test = ["provider", "test", "mail", "--to", "one@example.org"]
    plain = closing(Mailbox(centre.servers, starttls=False))
    centre.add_provider("mail", "smtp", **plain.settings)
    assert "SSL" in centre.refusal(*test)
    secure = closing(Mailbox(centre.servers))
    centre.cli("provider", "set", "mail", "--set", f"url={secure.settings['url']}",
               "--set", "password=wrong")
    assert "check username, password" in centre.refusal(*test)
    assert plain.mails == secure.mails == []


def test_twilio_requests_fit_its_published_specification(centre, hook):
    specification = json.loads(shared("twilio/twilio_messages.openapi.json").read_text())
    route = "/2010-04-01/Accounts/{AccountSid}/Messages.json"
    operation = specification["paths"][route]["post"]
    [(content_type, content)] = operation["requestBody"]["content"].items()
    example = next(iter(
        operation["responses"]["201"]["content"]["application/json"]["examples"].values()))
    hook.answer = lambda request: (201, example["value"])
    centre.add_provider("sms", "twilio", url=hook.url, account_sid=SID, auth_token="token",
                        **{"from": "MG" + "1" * 32})
    say_only_instructions(centre, "sms")
    centre.publish(event("a", ahead(hours=20), instructions="A & B + C"))
    centre.expect("a", "sent", "scheduled")

    [request] = hook.requests
    assert request.path == route.format(AccountSid=SID)
    assert request.headers["Content-Type"] == content_type
    assert base64.b64decode(request.headers["Authorization"][6:]).decode() == f"{SID}:token"
    assert set(content["schema"]["required"]) <= set(request.form)
    for name, value in request.form.items():
        rule = content["schema"]["properties"][name]
        assert re.search(rule.get("pattern", ""), value)
        assert rule["type"] != "integer" or value.isdigit()
    assert (request.form["To"], request.form["Body"]) == (PHONE, "A & B + C")
    assert request.form["ValidityPeriod"] == "36000"


def africas_talking(code):
    return 201, {"SMSMessageData": {"Recipients": [
        {"statusCode": code, "number": PHONE, "cost": "KES 0.8000", "messageId": "ATXid_1"}]}}


@pytest.mark.parametrize("kind, settings, answers", [
    ("twilio", {"account_sid": SID, "auth_token": "token", "from": "+15005550006"}, [
        ((201, {"sid": "SM1"}), None), ((201, "<html>"), "may or may not"),
        ((400, {"code": 21211}), "for good"), ((401, {"code": 20003}), "account"),
        ((429, {"code": 20429}), "not sent"), (500, "may or may not")]),
    ("africastalking", {"username": "clinics", "api_key": "key"}, [
        (africas_talking(101), None), (africas_talking(403), "for good"),
        (africas_talking(405), "out of credit"), (africas_talking(500), "may or may not"),
        ((201, {"SMSMessageData": {"Recipients": []}}), "check from"),
        ((401, "The supplied authentication is invalid"), "api_key")])])
@pytest.mark.repeats("An operator tests the provider again and again.", at_most=4)
def test_each_answer_has_its_outcome(centre, hook, kind, settings, answers):
    centre.add_provider("sms", kind, url=hook.url, **settings)
    for answer, complaint in answers:
        hook.answer = lambda request: answer
        said = centre.refusal("provider", "test", "sms", "--to", PHONE, status=int(bool(complaint)))
        assert (complaint or "") in said
    assert len(until(lambda: hook.requests)) == len(answers)
    assert PHONE in hook.requests[0].form.values()
