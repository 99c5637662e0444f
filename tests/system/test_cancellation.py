"""From a patient's 2 to a cancelled row. OpenMRS's REST API is a stand-in."""
import json

import pika
import pytest

from harness.basics import ahead, iso, shared, until, until_equal
from harness.centre import PHONE
from harness.gateway import RestApi
from harness.kannel import Kannel
from harness.site import Site


def outcome(centre):
    return centre.rows("replies", "--all")[0]["outcome"]


@pytest.fixture
def clinic(gateway, centre, closing):
    site = Site(centre)
    site.rest = closing(RestApi(site.openmrs))
    site.settings.update(site.rest.settings)
    site.openmrs.book("a")
    return site


def start_and_remind(site, **settings):
    site.start(**settings)
    site.centre.expect("a", "sent", "scheduled")
    site.expect_state("in_sync")


@pytest.mark.slow
def test_from_kannels_smsc_across_an_outage_to_openmrs_and_back(centre, closing):
    centre.go_public()
    centre.add_provider("sms", "kannel", username="clinicwire", password="kannel-secret",
                        replies="yes", **{"from": "12345"})
    kannel = closing(Kannel(centre.folder, centre.rows("provider", "show", "sms")[0]["replyUrl"]))
    centre.cli("provider", "set", "sms", f"--set=url={kannel.url}")
    centre.add_tenant(provider="sms", notify_changes="no")
    centre.start(port=centre.port)
    site = Site(centre)
    site.settings.update(closing(RestApi(site.openmrs)).settings)
    site.openmrs.book("a")
    site.start()
    centre.expect("a", "delivered", "scheduled")
    site.expect_state("in_sync")

    site.agent.stop()
    kannel.smsc.sendall(b"254700000001 12345 ucs2 %09%68\n")  # a Devanagari 2
    until(lambda: centre.depth("external", "commands.clinic"))
    assert centre.states("a") == ["delivered", "skipped cancel_requested"]
    assert len(kannel.parts()) == 1

    site.start()
    until_equal(lambda: outcome(centre), "cancelled")
    assert site.openmrs.live()["a"][0] == "Cancelled"
    until_equal(lambda: len(kannel.parts()), 2)
    assert kannel.parts()[1][0] == PHONE and b"is cancelled" in kannel.parts()[1][1]
    story = centre.cli("why", "a")
    assert "receipt: delivered" in story and 'replied "२"' in story
    kannel.reply("254700000001", "12345", "Stop")
    until_equal(lambda: outcome(centre), "opted_out")


@pytest.mark.slow
def test_the_legacy_module_is_cancelled_its_own_way(gateway, centre, closing):
    site = Site(centre, files=[shared("openmrs/refapp-2.6-legacy/schema.sql")])
    site.openmrs.book_legacy("a", ahead(hours=5))
    start_and_remind(site, **closing(RestApi(site.openmrs)).settings)
    gateway.reply("2")
    until_equal(lambda: outcome(centre), "cancelled")
    assert site.openmrs.sql("SELECT status FROM appointmentscheduling_appointment") == [
        ("CANCELLED",)]


@pytest.mark.slow
def test_it_waits_out_openmrs_and_a_lost_command_and_can_be_undone(clinic, gateway, centre, hook):
    start_and_remind(clinic)
    clinic.rest.answer = lambda request: 503
    gateway.reply("2")
    until(lambda: clinic.rest.requests)
    assert outcome(centre) == "cancelling" and len(hook.messages()) == 1
    clinic.rest.answer = clinic.rest.serve
    assert hook.expect(2)[1]["kind"] == "cancelled"

    clinic.openmrs.edit("a", status="Scheduled")
    assert hook.expect(3)[2]["kind"] == "changed"
    assert "scheduled" in centre.states("a")


@pytest.mark.slow
@pytest.mark.parametrize("change, expected", [
    ({"start_date_time": "2099-01-01 09:00"}, "moved"), ({"status": "CheckedIn"}, "begun")])
def test_it_is_dropped_if_the_appointment_changed_meanwhile(clinic, gateway, centre, change,
                                                            expected):
    start_and_remind(clinic)
    clinic.agent.stop()
    gateway.reply("2")
    until(lambda: centre.depth("external", "commands.clinic"))
    assert "cannot be called back" in centre.refusal("replies", "close", gateway.reply("1")["id"],
                                                     "--remind")
    clinic.openmrs.edit("a", **change)
    clinic.start()
    until(lambda: "cancellation.declined" in clinic.agent.log)
    until_equal(lambda: centre.rows("replies", "--all")[-1]["outcome"], expected)
    assert clinic.rest.requests == []
    until_equal(lambda: centre.states("a").count("scheduled"), 2 if expected == "moved" else 0)


@pytest.mark.slow
def test_without_write_back_it_is_for_staff_until_they_cancel(clinic, gateway, centre, hook):
    start_and_remind(clinic, openmrs_url="")
    gateway.reply("2")
    until_equal(lambda: [row["outcome"] for row in centre.rows("replies")], ["no_write_back"])
    assert len(hook.messages()) == 1
    clinic.openmrs.edit("a", status="Cancelled")
    assert hook.expect(2)[1]["kind"] == "cancelled"
    until_equal(lambda: centre.rows("replies"), [])


@pytest.mark.slow
def test_a_bad_password_never_locks_the_account(clinic, gateway, centre):
    clinic.settings["openmrs_password"] = "wrong"
    start_and_remind(clinic)
    for _ in range(3):
        reply = gateway.reply("2")
        until_equal(lambda: outcome(centre), "refused")
        assert "openmrs_password" in centre.rows("replies")[0]["detail"]
        centre.cli("replies", "close", reply["id"], "--remind")
        assert centre.states("a") == ["sent", "scheduled"]
        clinic.agent.stop()
        clinic.start()
    assert clinic.rest.failed_logins == 1
    for _ in range(8):
        assert "openmrs_password" in clinic.cli("check", status=1)
    assert "accepts the login" in clinic.cli("check", openmrs_password="Rest-secret1")


def test_a_site_obeys_no_forged_command_and_reads_no_others(clinic, centre):
    centre.add_tenant("other")
    start_and_remind(clinic)
    start = iso(ahead(hours=5))
    with centre.connect() as connection:
        for command in ("cancel", "delete"):
            connection.channel().basic_publish("", "commands.clinic", json.dumps(
                {"schemaVersion": 1, "command": command, "appointmentUuid": "a",
                 "startDateTime": start}))
    until_equal(lambda: clinic.agent.log.count("command.refused"), 2)
    assert clinic.rest.requests == []
    with centre.servers.amqp(centre.agent_setting("other", "broker_url")) as connection:
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="ACCESS_REFUSED"):
            connection.channel().basic_get("commands.clinic")
