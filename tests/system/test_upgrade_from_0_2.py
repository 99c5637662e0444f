"""What release 0.2.0 was the first to store still has its effect after an upgrade."""
import json

import pytest

from harness.agent_state import outbox
from harness.basics import SANITIZED, ahead, day, free_port, iso, until, until_equal
from harness.centre import PHONE, event
from harness.gateway import Gateway
from harness.release import release
from harness.site import Site
from harness.upgrade import set_up_on_release, upgrade
from test_access import Device, invite, with_token
import test_reply_privacy as privacy
from test_restore import dump, load, opted_out

pytestmark = pytest.mark.slow

APPOINTMENTS = "appointments --tenant clinic"


@pytest.fixture
def centre(blank_centre, hook):
    """On release 0.2.0, with the tenant `clinic`. Nothing runs yet."""
    set_up_on_release(2, blank_centre, hook).add_tenant()
    return blank_centre


def visit(uuid, start, patient, **fields):
    return event(uuid, start, patientUuid=f"patient-{patient}", patientIdentifier=f"MRN-{patient}",
                 phoneNumber=f"+2547000002{patient:02}", **fields)


def test_calls_and_call_only_marks_still_hold(centre, hook):
    desk = centre.token("desk", "--tenant=clinic")
    roles = centre.start(port=centre.port)
    centre.publish(visit("promised", day(-3), 1, status="Missed"),
                   visit("not-rung", day(-3), 2, status="Missed"),
                   visit("wrong-number", day(3), 3), visit("call-only", day(3), 4),
                   visit("dead", day(3), 5), visit("dead-too", day(4), 5),
                   visit("slip", day(3), 6), visit("slip-too", day(4), 6))
    until_equal(lambda: len(centre.appointments()), 8)
    for uuid, outcome in [("dead", "no_answer"), ("dead-too", "died"), ("slip", "died"),
                          ("slip-too", "no_answer")]:
        centre.api(desk, "calls", {"appointmentUuid": uuid, "outcome": outcome})
    centre.cli("call", "promised", "--tenant=clinic", "--outcome=will_come", f"--on={day(2):%F}",
               "--note=Hana nauli — Wanjirũ")
    centre.api(desk, "calls", {"appointmentUuid": "wrong-number", "outcome": "wrong_number"})
    centre.api(desk, "call-only", {"appointmentUuid": "call-only"})
    roles.stop()

    upgrade(centre, APPOINTMENTS, "messages", "overdue --tenant clinic --all", "report attendance")
    centre.start(port=centre.port)
    assert [row["appointmentUuid"] for row in centre.api(desk, "overdue")["rows"]] == ["not-rung"]
    assert {row["appointmentUuid"]: row["lastCallNote"]
            for row in centre.rows("overdue", "--tenant=clinic", "--all")} == {
        "promised": "Hana nauli — Wanjirũ", "not-rung": None}
    centre.publish(visit("wrong-number", ahead(hours=5), 3), kind="UPDATED")
    centre.publish(visit("call-only-again", ahead(hours=5), 4), visit("texted", ahead(hours=5), 2))
    centre.publish(visit("dead-again", ahead(hours=5), 5), visit("slip-again", day(5), 6))
    centre.expect("dead-again", "skipped deceased", "skipped deceased")
    centre.expect("slip-again", "scheduled", "scheduled")
    centre.expect("call-only-again", "skipped call_only", "skipped call_only")
    centre.expect("texted", "sent", "scheduled")
    assert centre.states("wrong-number")[-1] == "skipped wrong_number"
    centre.settle()
    assert [each["appointmentUuid"] for each in hook.messages()] == ["texted"]


def test_replies_and_opt_outs_get_their_privacy_and_fail_closed(centre):
    desk, nurse = privacy.make_art_private(centre)
    gateway = Gateway(centre)
    roles = centre.start(port=centre.port)
    privacy.store(centre, privacy.visit(1, "ART"), privacy.visit(2, "ART"), privacy.visit(3, "OPD"))
    for patient in (1, 2, 3):
        privacy.write(gateway, patient, f"Words {patient}")
        privacy.write(gateway, patient, "STOP")
    privacy.store(centre, privacy.visit(1, "ART", phoneNumber=PHONE), kind="UPDATED")
    roles.stop()

    upgrade(centre, "replies --all", "optout list")
    centre.start(port=centre.port)
    privacy.store(centre, privacy.visit(2, "ART", phoneNumber=PHONE),
                  privacy.visit(3, "OPD", phoneNumber=PHONE), kind="UPDATED")
    assert privacy.texts(centre, desk) == ["STOP", "Words 3"]
    assert privacy.listed(centre, desk) == [privacy.number(3)]
    assert (len(privacy.texts(centre, nurse)), len(privacy.listed(centre, nurse))) == (6, 3)
    privacy.write(gateway, 3, "START", writtenAt=iso(ahead(minutes=-10)))
    assert len(opted_out(centre)) == 3
    privacy.forget(centre, 3)
    assert "Words 3" not in privacy.texts(centre, nurse)


def test_each_patient_stays_in_their_arm_of_a_trial(centre, hook):
    patients = range(40)

    def reminded_of_a_visit(name, start):
        uuids = {f"{name}-{patient}": patient for patient in patients}
        centre.publish(*[visit(uuid, start, patient, serviceName="ART")
                         for uuid, patient in uuids.items()])
        until(lambda: set(uuids) <= set(centre.quick.appointments()))
        centre.settle()
        return sorted(each["to"] for each in hook.messages() if each["appointmentUuid"] in uuids)

    centre.cli("programme", "add", "art", "--remind=1d")
    centre.cli("programme", "add", "nothing", "--remind=none")
    centre.cli("tenant", "set", "clinic", "--programmes=ART = art")
    centre.cli("trial", "start", "first", "--programme=art", "--arms=nothing,art", "--yes")
    roles = centre.start()
    reminded = reminded_of_a_visit("before", ahead(hours=5))
    assert 0 < len(reminded) < len(patients)
    roles.stop()

    upgrade(centre, APPOINTMENTS, "messages", "programme list", "programme show art", "trial list",
            "report attendance --trial first")
    centre.start()
    assert reminded_of_a_visit("after", ahead(hours=20)) == reminded
    assert len(hook.requests) == 2 * len(reminded)


def test_a_private_mapping_that_matched_nothing_is_warned_of_and_stops_nothing(centre):
    def book(uuid, patient):
        centre.publish(visit(uuid, ahead(hours=5), patient, serviceName=uuid, serviceUuid=uuid))

    centre.cli("programme", "add", "art", "--private=yes")
    centre.cli("tenant", "set", "clinic", "--programmes=ART Clinic = art")
    roles = centre.start()
    book("CCC", 1)
    centre.expect("CCC", "sent", "scheduled")
    roles.stop()

    upgrade(centre, APPOINTMENTS, "messages")
    centre.start()
    book("Dental", 2)
    centre.expect("Dental", "sent", "scheduled")
    assert centre.states("CCC") == ["sent", "scheduled"]
    for command in ("init", "status"):
        assert '"ART Clinic = art" matches no service that clinic' in centre.cli(command)
    assert [row["service"] for row in centre.rows("tenant", "show", "clinic")[0]["services"]] == [
        "CCC", "Dental"]
    centre.cli("tenant", "set", "clinic", "--programmes=ART Clinic = art, PMTCT = art")
    centre.cli("init")
    assert centre.states("Dental") == ["sent", "skipped unmapped_service"]


def test_people_and_tokens_keep_their_access_and_gain_none(centre):
    # The cookie's name and attributes depend on whether the public address is HTTPS.
    centre.env = {"CLINICWIRE_PUBLIC_URL": centre.url.replace("http:", "https:")}
    centre.add_tenant("other")
    tokens = {"operator": centre.token("operator"), "desk": centre.token("desk", "--tenant=clinic"),
              "revoked": centre.token("revoked")}
    centre.cli("token", "revoke", "revoked")
    roles = centre.start(port=centre.port)
    used_link = invite(centre, "Wanjirũ", "--role=lead", "--tenants=clinic")
    lead = Device(centre, used_link)
    assert "; Secure" in lead.set_cookie
    removed = Device(centre, invite(centre, "Removed", "--tenants=clinic"))
    centre.cli("people", "remove", "Removed")
    unused_link = invite(centre, "Desk", "--tenants=clinic")
    roles.stop()

    upgrade(centre, "people list", "token list")
    centre.start(port=centre.port)

    def statuses(device):
        return [device.call(path)[0] for path in (
            "appointments?tenant=clinic", "people", "appointments?tenant=other", "overview")]

    assert statuses(lead) == [200, 200, 403, 403]
    assert json.loads(lead.call("me")[1])["name"] == "Wanjirũ"
    assert statuses(Device(centre, unused_link)) == [200, 403, 403, 403]
    assert statuses(removed) == [401] * 4
    assert removed.call("sign-in", {"invitation": used_link.split("=")[1]})[0] == 403
    assert statuses(with_token(centre, tokens["operator"])) == [200] * 4
    assert statuses(with_token(centre, tokens["desk"])) == [200, 403, 403, 403]
    assert statuses(with_token(centre, tokens["revoked"])) == [401] * 4


def test_a_parked_message_waits_on_and_then_goes_once(centre, hook):
    def parked():
        return centre.sql("SELECT parked_on FROM message WHERE parked_on IS NOT NULL")

    centre.add_provider("spare", "webhook", url=hook.url)
    centre.add_tenant("other", provider="spare")
    centre.cli("provider", "pause", "hook")
    roles = centre.start()
    centre.publish(event("parked"))
    until_equal(parked, [("hook",)])
    roles.stop()

    upgrade(centre, "messages", "provider list")
    centre.start()
    centre.publish(event("elsewhere"), tenant="other")
    centre.expect("elsewhere", "sent", "scheduled")
    assert (parked(), hook.messages("parked")) == ([("hook",)], [])
    centre.cli("provider", "resume", "hook")
    centre.expect("parked", "sent", "scheduled")
    centre.stop_daemons()
    assert (parked(), len(hook.messages("parked"))) == ([], 1)


def test_restoring_an_old_backup_replays_the_old_journal(centre, hook):
    restarted = "+254700000002"
    centre.add_tenant("closed")
    centre.token("left")
    centre.cli("people", "invite", "Left", "--tenants=clinic")
    roles = centre.start(port=centre.port)
    centre.publish(event("stopped"), event("restarted", phoneNumber=restarted),
                   visit("forgotten", day(3), 1))
    hook.expect(2)
    centre.expect("forgotten", "scheduled", "scheduled")
    centre.settle()
    backup = dump(centre)
    for text, sender in (("STOP", PHONE), ("STOP", restarted), ("START", restarted)):
        Gateway(centre).reply(text, sender)
    centre.cli("forget", "--tenant=clinic", "--patient=MRN-1", "--yes")
    centre.cli("token", "revoke", "left")
    centre.cli("people", "remove", "Left")
    centre.cli("tenant", "remove", "closed", "--yes")
    until_equal(lambda: centre.sql("SELECT DISTINCT published_at > 0 FROM journal"), [(1,)])
    roles.stop()

    upgrade(centre, "optout list")
    load(centre, backup)
    centre.cli("init")
    assert (opted_out(centre), len(centre.rows("token", "list"))) == (set(), 1)
    centre.start()
    centre.expect_hold("restore")
    centre.cli("restored")
    assert opted_out(centre) == {PHONE}
    assert centre.appointments()["forgotten"]["erased"]
    assert centre.rows("token", "list") == centre.rows("people", "list") == []
    assert [row["tenantId"] for row in centre.rows("tenant", "list")] == ["clinic"]
    centre.expect("stopped", "sent", "skipped opted_out")
    centre.expect("restarted", "sent", "scheduled")
    centre.publish(visit("later", ahead(hours=24, seconds=2), 2))
    hook.expect(1, "later")
    assert len(hook.requests) == 3


def test_the_agent_remembers_what_it_has_read_and_what_it_excludes(centre):
    centre.cli("tenant", "set", "clinic", "--sealing=off")
    centre.cli("tenant", "config", "clinic", "--agent-config", centre.agent_config("clinic"))
    site = Site(centre)
    openmrs = site.openmrs
    # With no broker, all that the agent finds stays in its outbox.
    site.settings.update(exclude_services="GBV",
                         broker_url=f"amqp://clinic:none@127.0.0.1:{free_port()}/")
    private = openmrs.add("appointment_service", name="GBV")
    patient = openmrs.patient()
    openmrs.book("came", day(-3), patient)
    openmrs.attend(patient, day(-3))
    openmrs.book("private", appointment_service_id=private)
    site.build = release(2)
    site.start()
    until(lambda: site.status()["backlog"])
    site.agent.stop()
    [came] = outbox(site.state_dir)
    assert came["appointmentUuid"] == "came" and f"{day(-3):%F}" in came.values()

    openmrs.sql("UPDATE appointment_service SET name = 'Wellness' WHERE name = 'GBV'")
    openmrs.book("booked-meanwhile")
    site.build = SANITIZED
    site.start()
    until(lambda: "capture.changes" in site.agent.log)
    site.agent.stop()
    kept, *added = outbox(site.state_dir)
    assert kept == came
    assert [(each["appointmentUuid"], each.get("catchUp", False)) for each in added] == [
        ("booked-meanwhile", False)]
