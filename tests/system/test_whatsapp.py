"""WhatsApp, against a stand-in that is checked against Meta's specification."""
import csv
import json

import jsonschema
import pytest

from harness.basics import ahead, shared, slow_case, until, until_equal
from harness.centre import PHONE, event
from harness.channels import Meta, open_channel, provider_row
from harness.gateway import RestApi
from harness.programs import http
from harness.site import Site

COVERED = {"consent_covers_whatsapp": "yes"}
DIALLED = "+5491155550104"
ALIAS = "+541155550104"


@pytest.fixture
def meta(centre, closing):
    return open_channel(Meta, centre, closing, tenant=COVERED, price="0.004 USD")


def specification():
    found = json.loads(shared("whatsapp/whatsapp_messages.openapi.json").read_text())
    # Its own pattern for a button's index refuses "0".
    for part in (found["components"]["schemas"]["TemplateComponent"],
                 found["components"]["schemas"]["ButtonComponent"]["allOf"][1]):
        part["properties"]["index"]["pattern"] = "^[0-9]$"
    # And its TextMessage refuses the fields that every message must have.
    del found["components"]["schemas"]["TextMessage"]["allOf"][1]["additionalProperties"]
    return found


def check(content, schema):
    jsonschema.validate(content, {"$ref": f"#/components/schemas/{schema}",
                                  "components": specification()["components"]})


def outcomes(centre):
    return [row["outcome"] for row in centre.rows("replies", "--all")]


def stored_references(centre):
    return str(centre.sql("SELECT reference FROM attempt UNION SELECT reference FROM receipt"))


def test_requests_and_sample_webhooks_fit_the_specification(meta, centre, hook):
    examples = specification()["paths"]["/whatsapp/webhooks"]["post"]["requestBody"]["content"][
        "application/json"]["examples"]
    centre.publish(event("a"))
    sent = meta.await_taken(1)
    check(sent, "TemplateMessage")
    body, *buttons = sent["template"]["components"]
    check(body, "BodyComponent")
    for parameter in body["parameters"]:
        check(parameter, "TextParameter")
    for button in buttons:
        check(button, "ButtonComponent")
        check(button["parameters"][0], "ButtonPayloadParameter")
    assert (len(body["parameters"]), [each["index"] for each in buttons]) == (2, ["0", "1"])
    check(meta.batch(meta.status(sent, "failed", 131026)), "WebhookPayload")
    centre.cli("provider", "test", "whatsapp", f"--to={PHONE}", "--text=Hello")
    check(meta.await_taken(2), "TextMessage")
    assert "wamid" not in stored_references(centre)

    assert {meta.deliver(example["value"]) for example in examples.values()} == {200}
    texts = [row["text"] for row in centre.rows("replies", "--all")]
    samples = [example["value"]["entry"][0]["changes"][0]["value"] for example in examples.values()]
    ids = {each["id"] for value in samples for each in value.get("messages", [])}
    assert len(texts) == len(ids)
    assert {"Does it come in another color?", "[WhatsApp location]"} <= set(texts)


def test_the_handshake_and_the_signature(meta, centre):
    url = f"{centre.rows('provider', 'show', 'whatsapp')[0]['replyUrl']}?hub.mode=subscribe"
    assert http(f"{url}&hub.verify_token=words&hub.challenge=115") == (200, "115")
    assert http(f"{url}&hub.verify_token=guess&hub.challenge=115")[0] == 403
    assert meta.deliver(meta.batch(meta.text("STOP")), b"guess") == 403
    meta.tell(meta.text("STOP"), number_id="2")
    assert outcomes(centre) == []
    meta.tell(*[{"statuses": [{"id": "x" * 200, "status": "deleted"}]}] * 999, meta.text("Last"))
    assert outcomes(centre) == ["no_appointment"]
    assert meta.post('{"object":"whatsapp_business_account","entry":[]}', {
        "X-Hub-Signature-256":
        "sha256=56a21e195072d3c07ec2bbf608e0dfeaf322e1917ec30f0cb399c2a43588216e"}) == 200


@pytest.mark.slow
def test_from_a_tapped_cancel_to_a_cancelled_row(centre, hook, closing):
    meta = open_channel(Meta, centre, closing)
    site = Site(centre)
    site.settings.update(closing(RestApi(site.openmrs)).settings)
    for uuid, phone, channel in [("a", "0700000001", " whatsapp"), ("twin", "0700000001", "SMS"),
                                 ("unasked", "0700000003", None)]:
        patient = site.openmrs.patient(phone)
        if channel:
            site.openmrs.set_attribute(patient, "Channel", channel)
        site.openmrs.book(uuid, patient=patient)
    site.start(channel_attribute="Channel")
    sent = meta.await_taken(1)
    assert {each["appointmentUuid"] for each in hook.expect(2)} == {"twin", "unasked"}
    site.expect_state("in_sync")
    tap = meta.tap(sent, "Cancel")
    meta.tell(meta.status(sent, "read"), tap, meta.status(sent, "delivered"))
    meta.tell(tap, meta.status(sent, "sent"))
    until_equal(lambda: outcomes(centre), ["cancelled"])
    assert site.openmrs.sql("SELECT uuid FROM patient_appointment WHERE status = 'Cancelled'") == [
        ("a",)]
    assert centre.states("a")[0] == "delivered"


def test_an_id_that_holds_the_number_is_never_stored_or_shown(meta, centre):
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    status = meta.status(meta.taken[0], "delivered")
    del status["statuses"][0]["biz_opaque_callback_data"]
    meta.tell(status, {"statuses": [{"id": "wamid.of-another-program", "status": "sent"}]})
    centre.expect("a", "delivered", "scheduled")
    assert centre.sql("SELECT count(reference) FROM receipt") == [(2,)]
    assert "wamid" not in stored_references(centre)
    charges = csv.DictReader(centre.cli("messages", "--csv").splitlines())
    assert {row["providerMessageId"] for row in charges} == {""}


def test_stop_and_start_from_another_id_hold_for_the_number_dialled(meta, centre):
    centre.publish(event("a", phoneNumber=DIALLED, patientIdentifier="100GEJ"))
    centre.expect("a", "sent", "scheduled")
    meta.tell(meta.text("Where?", ALIAS), meta.text("STOP", ALIAS))
    centre.expect("a", "sent", "skipped opted_out")
    assert {row["from"] for row in centre.rows("replies", "--all", "--tenant=clinic")} == {DIALLED}
    meta.tell(meta.text("START", ALIAS))
    centre.expect("a", "sent", "scheduled")
    assert centre.rows("optout", "list") == []

    meta.tell(meta.text("STOP", ALIAS))
    centre.cli("forget", "--tenant", "clinic", "--patient", "100GEJ", "--yes")
    meta.tell(meta.status(meta.taken[0], "delivered"))
    assert centre.sql("SELECT count(*) FROM attempt_alias") == [(0,)]
    meta.tell(meta.text("START", ALIAS))
    assert centre.rows("optout", "list") == []


def test_a_reply_is_not_given_to_one_of_two_clinics_that_spell_its_number_differently(meta, centre):
    centre.quick.add_tenant("other", provider="whatsapp", **COVERED)
    centre.publish(event("a", phoneNumber=DIALLED))
    centre.publish(event("b", phoneNumber=ALIAS), tenant="other")
    for uuid in "ab":
        centre.expect(uuid, "sent", "scheduled")
    meta.tell(meta.text("Can I come later?", ALIAS))
    [reply] = centre.rows("replies")
    assert (reply["tenantId"], reply["appointmentUuid"]) == (None, None)


@pytest.mark.parametrize("fault", [None, slow_case("hang up")])
def test_a_stop_that_came_before_its_id_was_known_holds_once_it_is(meta, centre, fault):
    meta.tell(meta.text("STOP", ALIAS))
    meta.faults = [fault]
    centre.publish(event("a", phoneNumber=DIALLED))
    if fault:
        centre.expect("a", "unknown no_answer", "scheduled")
        meta.tell(meta.status(meta.taken[0], "sent"))
    centre.expect("a", "sent", "skipped opted_out")
    centre.cli("optout", "lift", "--phone", DIALLED)
    assert centre.rows("optout", "list") == []
    meta.tell(meta.status(meta.taken[0], "delivered"))
    centre.expect("a", "delivered", "scheduled")


def test_a_number_that_looks_like_a_landline_gets_whatsapp_and_no_sms(centre, hook, closing):
    meta = open_channel(Meta, centre, closing, tenant={"region": "AR"})
    centre.publish(event("a", phoneNumber="11 5555-0102", preferredChannel="WhatsApp"),
                   event("unasked", phoneNumber="11 5555-0103"))
    sent = meta.await_taken(1)
    assert sent["to"] == "+541155550102"
    centre.expect("unasked", "skipped landline", "skipped landline")
    meta.tell(meta.status(sent, "failed", 131026))
    centre.expect("a", "failed not_on_whatsapp", "scheduled")
    token = centre.quick.token("desk", "--tenant=clinic")
    assert {row["appointmentUuid"] for row in centre.api(token, "calls?days=2")["rows"]} == {
        "a", "unasked"}
    assert not hook.requests


@pytest.mark.slow
def test_a_button_answers_only_for_its_own_visit_and_time(meta, centre):
    centre.publish(event("a"))
    old = meta.await_taken(1)
    centre.publish(event("b", ahead(hours=9)))
    other = meta.await_taken(2)
    centre.publish(event("a", ahead(hours=7)), kind="UPDATED")
    new = meta.await_taken(3)
    centre.settle()
    for sent, label, outcome, uuid in [(old, "Cancel", "changed", "a"),
                                       (new, "Confirm", "confirmed", "a"),
                                       (other, "Confirm", "confirmed", "b")]:
        meta.tell(meta.tap(sent, label))
        latest = centre.rows("replies", "--all")[0]
        assert (latest["outcome"], latest["appointmentUuid"]) == (outcome, uuid)


@pytest.mark.repeats("Meta failed to send the first.")
def test_not_on_whatsapp_moves_on_once_and_is_remembered(meta, centre, hook):
    centre.publish(event("a"))
    sent = meta.await_taken(1)
    for _ in range(2):
        meta.tell(meta.status(sent, "failed", 131026), meta.status(sent, "sent"))
        hook.expect(1)
    centre.publish(event("b", ahead(hours=9)))
    hook.expect(2)
    centre.expect("a", "sent", "scheduled")
    assert len(meta.taken) == 1
    assert centre.sql("SELECT cost_millionths FROM attempt WHERE provider = 'whatsapp'") == [(0,)]


@pytest.mark.repeats("Meta failed to send the first.")
def test_a_failure_that_comes_before_the_answer_moves_on_too(meta, centre, hook):
    def fail_first(request):
        answer = meta.serve(request)
        meta.tell(meta.status(meta.taken[0], "failed", 131026))
        return answer
    meta.answer = fail_first
    centre.publish(event("a"))
    centre.expect("a", "sent", "scheduled")
    hook.expect(1)


def test_nothing_moves_on_that_may_have_gone_or_no_longer_holds(meta, centre, hook):
    centre.quick.cli("tenant", "set", "clinic", "--notify-changes=no")
    centre.publish(event("a"))
    meta.tell(meta.status(meta.await_taken(1), "failed", 131000))
    centre.expect("a", "failed undelivered", "scheduled")
    start = ahead(hours=5)
    centre.publish(event("b", start, phoneNumber="0700000002"))
    sent = meta.await_taken(2)
    centre.publish(event("b", start, phoneNumber="0700000002"), kind="CANCELLED")
    centre.expect("b", "sent", "skipped cancelled")
    meta.tell(meta.status(sent, "failed", 131026))
    centre.expect("b", "failed not_on_whatsapp", "skipped cancelled")
    assert not hook.requests


@pytest.mark.slow
@pytest.mark.parametrize("fault, state, taken, texted", [
    ("login", "sent", 0, 1), ("credit", "sent", 0, 1), ("absent", "sent", 0, 1),
    ("throttle", "sent", 1, 0), ("stall", "unknown no_answer", 1, 0),
    ("hang up", "unknown no_answer", 1, 0)])
def test_a_fault_sends_no_duplicate(meta, centre, hook, fault, state, taken, texted):
    if fault == "stall":
        centre.quick.cli("provider", "set", "whatsapp", "--set=timeout=3s")
    meta.faults = [fault]
    centre.publish(event("a"))
    centre.expect("a", state, "scheduled")
    assert (len(meta.taken), len(hook.requests)) == (taken, texted)
    if taken:
        meta.tell(meta.status(meta.taken[0], "delivered"))
        centre.expect("a", "delivered", "scheduled")
        assert centre.sql("SELECT segments, cost_millionths FROM attempt WHERE receipt > 0") == [
            (0, 4000)]


@pytest.mark.repeats("Meta failed to send the first.")
def test_an_unpaid_account_that_accepts_everything_shows_as_down(meta, centre, hook):
    centre.publish(event("a"))
    meta.tell(meta.status(meta.await_taken(1), "failed", 131042))
    hook.expect(1)
    row = provider_row(centre, "whatsapp")
    assert row["state"] == "down" and "payment" in row["problem"]


def test_typed_words_go_to_staff_and_stop_holds_for_sms_too(meta, centre, hook):
    staff = centre.quick.token("desk", "--tenant=clinic")
    centre.publish(event("a"))
    meta.await_taken(1)
    meta.tell(meta.text("2"))
    [reply] = centre.rows("replies")
    assert reply["outcome"] == "unclear"
    centre.api(staff, "replies/answer", {"id": reply["id"], "text": "Do you mean cancel?"})
    assert meta.await_taken(2)["text"] == {"body": "Do you mean cancel?"}
    centre.sql("UPDATE reply SET received_at = received_at - 25 * 3600e6")
    centre.api(staff, "replies/answer", {"id": reply["id"], "text": "Please ring us."})
    assert hook.expect(1)[0]["text"] == "Please ring us."

    meta.tell(meta.text("Stop"))
    centre.publish(event("b", ahead(hours=9), preferredChannel="SMS"))
    centre.expect("b", "skipped opted_out", "skipped opted_out")


def test_a_hidden_sender_is_heard_and_a_late_start_undoes_no_stop(meta, centre):
    centre.publish(event("a"))
    meta.await_taken(1)
    centre.expect("a", "sent", "scheduled")
    [question], [stop], [start] = (meta.text(words)["messages"]
                                   for words in ("Where?", "STOP", "START"))
    del question["from"], stop["from"]
    meta.tell({"messages": [question, {**stop, "context": {"id": "wamid.1"}},
                            {**start, "timestamp": "100"}]})
    centre.expect("a", "sent", "skipped opted_out")
    assert {row["outcome"] for row in centre.rows("replies", "--tenant=clinic")} == {
        "unclear", "still_opted_out"}


def test_a_message_with_no_template_passes_on(centre, hook, closing):
    texts = centre.folder / "templates.ini"
    texts.write_text("[pt-br]\nreminder = lembrete: Olá {name}, até {date}[ às {time}].\n")
    meta = open_channel(Meta, centre, closing, tenant=COVERED, templates_file=texts)
    [shown] = centre.rows("provider", "show", "whatsapp")[0]["templatesToSubmit"]
    assert (shown["language"], shown["text"]) == ("pt_BR", "Olá {{1}}, até {{2}}.")
    assert "message_send_ttl_seconds = 43200" in centre.cli("provider", "show", "whatsapp")
    centre.publish(event("named", language="Portuguese", patientName="Ana\n     Lima"),
                   event("nameless", language="pt"), event("english", patientName="Ann"))
    template = meta.await_taken(1)["template"]
    assert template["components"][0]["parameters"][0]["text"] == "Ana Lima"
    assert {each["appointmentUuid"] for each in hook.expect(2)} == {"nameless", "english"}

    centre.settle()
    centre.quick.cli("tenant", "set", "clinic", "--provider=whatsapp", "--remind=24h")
    centre.publish(event("alone"), event("declined", preferredChannel="No WhatsApp"))
    centre.expect("alone", "skipped no_template")
    centre.expect("declined", "skipped no_whatsapp_consent")
    token = centre.quick.token("desk", "--tenant=clinic")
    until(lambda: {"alone", "declined"} <= {
        row["appointmentUuid"] for row in centre.api(token, "calls?days=2")["rows"]})
    centre.cli("provider", "set", "whatsapp", "--set=templates=")
    centre.expect("alone", "sent")


def test_a_parked_message_is_looked_at_again_if_a_provider_was_passed_over(centre, hook, closing):
    texts = centre.folder / "templates.ini"
    texts.write_text("[pt-br]\nreminder = lembrete: Olá {name}, até {date}.\n")
    open_channel(Meta, centre, closing, tenant=COVERED, templates_file=texts)
    centre.quick.cli("provider", "pause", "hook")
    centre.publish(event("english"), event("declined", preferredChannel="No WhatsApp"))
    until_equal(lambda: dict(centre.sql(
        "SELECT uuid, wake_at < expires_at FROM message m JOIN appointment a"
        " ON a.id = m.appointment_id WHERE parked_on = 'hook'")), {"english": 1, "declined": 0})


def test_twilio_refuses_a_whatsapp_sender(centre):
    assert "--type whatsapp" in centre.refusal(
        "provider", "add", "one", "--type=twilio", f"--set=account_sid=AC{'0' * 32}",
        "--set=auth_token=a", "--set=from=WhatsApp:+15550783881", status=2)
