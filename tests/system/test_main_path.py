"""From a row in OpenMRS, or a plugin's event, to the provider."""
import base64
import hashlib
import hmac
from datetime import timedelta
from zoneinfo import ZoneInfo

import pika
import pytest

from harness.basics import ahead, iso, now, parse_time, shared, until, until_equal
from harness.centre import PHONE, event
from harness.programs import http
from harness.site import Site

NAIROBI = ZoneInfo("Africa/Nairobi")


def test_real_openmrs_rows_reach_the_webhook(running, hook):
    folder = shared("openmrs/o3-3.7.1")
    site = Site(running, files=[folder / "schema.sql", folder / "rows.sql"], zone="UTC")
    openmrs = site.openmrs
    for (person,) in openmrs.sql("SELECT patient_id FROM patient"):
        openmrs.set_attribute(person, "Telephone Number", f"0700 {person:06}")
    # A patient's visits are over an hour apart, so that each has a text of its own.
    openmrs.sql("UPDATE patient_appointment JOIN (SELECT uuid, ROW_NUMBER() OVER (PARTITION BY"
                " patient_id, status) AS place FROM patient_appointment) visits USING (uuid)"
                " SET end_date_time = NULL, start_date_time = %s + INTERVAL 61 * place MINUTE",
                openmrs.wall(ahead(hours=2)))
    due = openmrs.sql("SELECT uuid, patient_id, start_date_time FROM patient_appointment"
                      " WHERE status = 'Scheduled' AND NOT voided")
    assert due

    site.start()
    site.expect_agreement()
    running.settle()

    sent = {message["appointmentUuid"]: message for message in hook.expect(len(due))}
    for uuid, person, start in due:
        assert sent[uuid]["to"] == f"+254700{person:06}"
        assert f"at {start + timedelta(hours=3):%H:%M}." in sent[uuid]["text"]


def test_reminders_are_planned_24_hours_and_1_hour_before(site, hook):
    start = ahead(days=3)
    site.openmrs.book("a", start)
    site.start()
    site.centre.expect("a", "scheduled", "scheduled")
    assert [row["dueAt"] for row in site.centre.messages()] == [
        iso(start - timedelta(hours=24)), iso(start - timedelta(hours=1))]
    assert hook.requests == []


def test_a_reminder_goes_when_it_is_due_and_not_before(running, hook):
    start = ahead(hours=1, seconds=4)
    running.publish(event("a", start))
    running.expect("a", "skipped superseded", "sent")
    assert hook.requests[0].at >= (start - timedelta(hours=1)).timestamp()


def test_the_eleven_field_plugin_form(running, hook):
    start = ahead(hours=5)
    running.publish({
        "tenantId": "clinic", "eventType": "created", "timestamp": int(now().timestamp() * 1000),
        "appointmentUuid": "a", "patientUuid": "p", "patientName": "Patient One",
        "phoneNumber": "0700 000001", "startDateTime": f"{start.astimezone(NAIROBI):%FT%T}",
        "endDateTime": None, "serviceName": "HIV Clinic", "status": "Scheduled"})
    [message] = hook.expect(1)
    local = start.astimezone(NAIROBI)
    assert message == {
        "id": running.messages()[0]["id"], "tenantId": "clinic", "appointmentUuid": "a",
        "kind": "reminder", "to": PHONE, "expiresAt": iso(start),
        "text": f"clinic: a reminder of your appointment on {local:%A, %-d %B at %H:%M}."}
    assert hook.requests[0].headers["Idempotency-Key"] == message["id"]


def test_the_webhook_is_signed(running, hook):
    secret = "whsec_" + base64.b64encode(b"k" * 24).decode()
    running.cli("provider", "set", "hook", "--set", "secret_file=-", input=secret + "\n")
    running.publish(event("a"))
    hook.expect(1)
    headers = hook.requests[0].headers
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{hook.requests[0].body}"
    digest = hmac.new(b"k" * 24, signed.encode(), hashlib.sha256).digest()
    assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


def test_changes_in_openmrs_stop_move_and_bring_back_reminders(site):
    centre, openmrs = site.centre, site.openmrs
    changes = {
        "cancelled": "UPDATE patient_appointment SET status = 'Cancelled' WHERE patient_id = %s",
        "checked_in": "UPDATE patient_appointment SET status = 'CheckedIn' WHERE patient_id = %s",
        "voided": "DELETE FROM patient_appointment WHERE patient_id = %s",
        "deceased": "UPDATE person SET dead = 1 WHERE person_id = %s",
        "patient_voided": "UPDATE patient SET voided = 1 WHERE patient_id = %s",
        "no_phone": "UPDATE person_attribute SET voided = 1 WHERE person_id = %s",
    }
    patients = {reason: openmrs.patient() for reason in changes}
    for reason, patient in patients.items():
        openmrs.book(reason, ahead(days=3), patient)
    openmrs.book("moved", ahead(days=3))
    openmrs.book("history", ahead(days=-90))  # Before the watched days.
    site.start()
    until_equal(lambda: len(centre.messages()), 14)

    for reason, statement in changes.items():
        openmrs.sql(statement, patients[reason])
    openmrs.edit("moved", start_date_time=openmrs.wall(ahead(days=9)))
    for reason in changes:
        centre.expect(reason, f"skipped {reason}", f"skipped {reason}")
    centre.expect("moved", "skipped rescheduled", "skipped rescheduled", "scheduled", "scheduled")

    openmrs.edit("cancelled", status="Scheduled")
    openmrs.set_attribute(patients["no_phone"], "Telephone Number", "0700000002")
    centre.expect("cancelled", "scheduled", "scheduled")
    centre.expect("no_phone", "scheduled", "scheduled")
    assert "history" not in centre.appointments()


def test_a_cancellation_stops_a_job_that_is_already_queued(centre, hook):
    centre.add_tenant()
    centre.start("inbound", "scheduler")
    centre.publish(event("a"), event("b"))
    until_equal(lambda: centre.depth("internal", "notification.queue"), 2)
    centre.publish({"appointmentUuid": "a", "timestamp": iso(now())}, kind="CANCELLED")
    centre.expect("a", "skipped cancelled", "skipped cancelled")
    centre.start("worker")
    centre.expect("b", "sent", "scheduled")
    assert centre.depth("internal", "notification.queue") == 0
    assert [message["appointmentUuid"] for message in hook.messages()] == ["b"]


def test_repeated_and_reordered_events_change_nothing(running, hook):
    older = event("a", ahead(days=9), timestamp=iso(ahead(minutes=-5)))
    newer = event("a")
    running.publish(newer, older, newer, older, event("last", ahead(days=3)))
    running.expect("last", "scheduled", "scheduled")
    running.expect("a", "sent", "scheduled")
    assert running.appointments()["a"]["startDateTime"] == newer["startDateTime"]
    assert len(hook.requests) == 1
    story = running.cli("why", "a")
    assert "ignored: a newer event had come first" in story
    assert running.cli("why", "--tenant", "clinic", "--phone", "0700 000001").count("Start:") == 2


def test_one_tenant_cannot_act_as_another(running):
    running.add_tenant("clinic2")
    own = running.agent_setting("clinic", "broker_url")
    with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="ACCESS_REFUSED"):
        running.publish(event("a"), tenant="clinic2", url=own)
    attempts = [
        lambda channel: channel.basic_publish("", "appointment.inbound", "{}"),
        lambda channel: channel.basic_publish("", "commands.clinic2", "{}"),
        lambda channel: channel.basic_get("commands.clinic2"),
        lambda channel: channel.basic_get("appointment.inbound"),
        lambda channel: channel.queue_bind("commands.clinic", "appointment.exchange", "#"),
    ]
    for attempt in attempts:
        with running.servers.amqp(own) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="ACCESS_REFUSED"):
                attempt(channel)


def test_the_same_uuid_at_two_tenants_is_two_appointments(running, hook):
    running.add_tenant("added-later", name="Added Later", timezone="Asia/Kathmandu")
    start = ahead(hours=5)
    running.publish(event("a", start))
    running.publish(event("a", start), tenant="added-later")
    texts = {message["tenantId"]: message["text"] for message in hook.expect(2)}
    assert f"{start + timedelta(hours=3):%H:%M}" in texts["clinic"]
    assert f"{start + timedelta(hours=5, minutes=45):%H:%M}" in texts["added-later"]


@pytest.mark.slow
def test_queue_names_come_from_the_environment(blank_centre, hook):
    centre = blank_centre
    names = ["appointment_exchange", "inbound_queue", "commands_prefix", "notification_queue",
             "notification_dlq", "cancellation_queue", "clinical_queue", "clinical_exchange",
             "paging_queue", "paging_dlq", "escalation_queue", "discharge_queue",
             "reconciliation_queue", "sync_queue"]
    centre.env = {f"CLINICWIRE_{name.upper()}": f"other.{name}" for name in names}
    centre.cli("init")
    centre.add_provider("hook", "webhook", url=hook.url)
    centre.add_tenant()
    centre.start()
    site = Site(centre)
    site.openmrs.book("a")
    site.start()
    hook.expect(1)
    site.expect_agreement()
    for broker in ("external", "internal"):
        queues = [queue["name"] for queue in centre.servers.api(broker, f"queues/{centre.name}")]
        assert queues and all(name.startswith("other.") for name in queues)


@pytest.mark.slow
def test_a_worker_has_hundreds_of_calls_in_flight_and_finishes_them_on_sigterm(site, hook):
    hook.answer = hook.stall
    site.centre.cli("provider", "set", "hook", "--set", "timeout=2m")
    site.openmrs.book_many(300)
    site.start()
    hook.expect(300)
    site.centre.roles.process.terminate()
    until(lambda: http(site.centre.roles.url + "/health/ready")[0] != 200)
    hook.released.set()
    site.centre.roles.stop()
    assert len(site.centre.rows("messages", "--state", "sent")) == 300


@pytest.mark.slow
def test_retries_double_then_go_to_the_dlq_and_can_be_replayed(running, hook):
    hook.answer = lambda request: 503
    running.publish(event("a"))
    running.expect("a", "failed attempts_exhausted", "scheduled")
    first, second, third = (request.at for request in hook.requests)
    assert second - first >= 1
    assert third - second >= 2
    until_equal(lambda: running.depth("internal", "notification.dlq"), 1)
    assert [row["appointmentUuid"] for row in running.rows("dlq", "list")] == ["a"]

    hook.answer = lambda request: 200
    assert "Send these 1 again? Add --yes" in running.refusal("dlq", "replay", status=2)
    assert "attempts_exhausted" in running.cli("dlq", "replay", "--yes")
    running.expect("a", "sent", "scheduled")
    assert running.rows("dlq", "list") == []
    until_equal(lambda: running.depth("internal", "notification.dlq"), 0)
    assert len(hook.requests) == 4
    assert parse_time(running.messages("a")[0]["attemptedAt"]) <= now()
